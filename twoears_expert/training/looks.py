"""Chooses and weighs the features by which people are known again."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from twoears_expert.training.looks_visits import Visit
from twoears_expert.training.sounds.selection import floating_search, roc_criterion

THESIS_CHOICE = ("hair LBP", "height", "clothes LBP", "face LBP")
THESIS_FEATURES = (
    *(f"{region} {kind}" for region in ("hair", "face", "collar", "clothes") for kind in ("RGB", "LBP")),
    "height",
)
RIDGE = 5e-6  # a few people cannot justify confident weights


class Trials(NamedTuple):
    """Pairs of records from different clips. A feature that either lacks has a similarity of NaN."""

    names: np.ndarray  # (feature,)
    people: np.ndarray  # (pair, 2)
    views: np.ndarray  # (pair, 2)
    as_filmed: np.ndarray
    one_setting: np.ndarray
    inner_products: np.ndarray  # (pair, feature): equation 4.4 of the thesis
    distances: np.ndarray  # (pair, feature), as in likeness()
    spreads: np.ndarray  # (pair, feature), of the two records together

    @property
    def same(self) -> np.ndarray:
        return self.people[:, 0] == self.people[:, 1]

    def where(self, kept: np.ndarray) -> "Trials":
        return Trials(self.names, *(column[kept] for column in self[1:]))

    def columns(self, names: Collection[str]) -> list[int]:
        return [self.names.tolist().index(name) for name in names]

    def inputs(self, names: Sequence[str]) -> np.ndarray:
        return np.hstack([self.distances[:, self.columns(names)], self.spreads[:, self.columns(names)]])


class Weighing(NamedTuple):
    """For one feature, these are the constants of likeness()."""

    names: Sequence[str]
    usual: np.ndarray  # the mean inputs, at which a missing feature is taken to be
    weights: np.ndarray  # of the distances, then of the spreads
    bias: float

    def scores(self, trials: Trials) -> np.ndarray:
        inputs = trials.inputs(self.names)
        return np.where(np.isnan(inputs), self.usual, inputs) @ self.weights + self.bias


def hold_trials(visits: Sequence[Visit]) -> Trials:
    """Every visit gives a record of all its views pooled, and one of every third view alone."""
    records = [*visits, *(visit._replace(views=[view]) for visit in visits for view in visit.views[1::3])]
    people, settings, clips, as_filmed = (np.array(column) for column in list(zip(*records, strict=True))[:4])
    pairs = np.argwhere(clips[:, None] < clips)
    names = list(records[0].views[0])

    def compare(name: str, power: float) -> tuple[np.ndarray, np.ndarray]:
        """The cosine between each pair's mean views, and the lengths of the two."""
        means = np.array([np.mean([view[name] ** power for view in each.views], axis=0) for each in records])
        lengths = np.where(means.any(axis=1), np.linalg.norm(means, axis=1), np.nan)[pairs]
        return (means @ means.T)[*pairs.T] / lengths.prod(axis=1), lengths

    rooted = [compare(name, 0.5) for name in names]
    return Trials(
        np.array(names),
        people[pairs],
        np.array([len(record.views) for record in records])[pairs],
        np.logical_and(*as_filmed[pairs].T),
        np.equal(*settings[pairs].T),
        np.column_stack([compare(name, 1)[0] for name in names]),
        np.column_stack([1 - cosines for cosines, _ in rooted]),
        np.column_stack([(1 - lengths).sum(axis=1) for _, lengths in rooted]),
    )


def mean_similarity(trials: Trials, names: Collection[str]) -> np.ndarray:
    """The thesis's fusion, over the features that both records have."""
    similarities = trials.inner_products[:, trials.columns(sorted(names))]
    return np.nansum(similarities, axis=1) / np.isfinite(similarities).sum(axis=1).clip(1)


def select(trials: Trials, names: Collection[str]) -> frozenset[str]:
    """The thesis's selection (4.2.4)."""
    same = trials.same
    return floating_search(names, lambda subset: roc_criterion(same, mean_similarity(trials, subset)))


def weigh(trials: Trials, names: Sequence[str]) -> Weighing:
    """Logistic regression at even prior odds, so that its scores are log-likelihood ratios."""
    inputs, same = trials.inputs(names), trials.same
    usual = np.ma.masked_invalid(inputs).mean(axis=0).filled(0)
    fit = LogisticRegression(C=1 / (RIDGE * len(same)), class_weight="balanced", solver="newton-cholesky")
    fit.fit(np.where(np.isnan(inputs), usual, inputs), same)
    return Weighing(names, usual, fit.coef_[0], float(fit.intercept_[0]))
