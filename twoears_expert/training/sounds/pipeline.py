"""From examples to a model: select features, search settings by cross-validation, calibrate, and fit."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import ParameterGrid, StratifiedGroupKFold

from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.hearing.what import SoundModel
from twoears_expert.hearing.what.feature_set import DEFAULT_FAMILIES, FeatureSet
from twoears_expert.hearing.what.sound_model import Scaling, probabilities
from twoears_expert.progress import StagedProgress
from twoears_expert.training.sounds.audition import Audition
from twoears_expert.training.sounds.calibration import calibrate
from twoears_expert.training.sounds.clips import (
    GENERIC_SOUNDS,
    LEAST_RECORDINGS,
    UNKNOWN,
    Clip,
    generated,
)
from twoears_expert.training.sounds.examples import Examples, joined, specimens_of
from twoears_expert.training.sounds.measures import bac2
from twoears_expert.training.sounds.problem import Problem
from twoears_expert.training.sounds.selection import SELECTIONS
from twoears_expert.training.sounds.trainers import TRAINERS

FOLDS = 4
MOST_EXAMPLES = 14000  # the SVM's kernel matrix then takes 1.6 GB
LEAST_EVENTS = 12
GENERIC_CLIPS = 25  # of each kind
LEAST_DEVIATION = 1e-3


@dataclass(frozen=True)
class Recipe:
    features: FeatureSet = field(default_factory=FeatureSet)
    trainer: str = "svm"
    selection: str = "none"

    def __post_init__(self) -> None:
        for noun, name, known in (
            ("trainer", self.trainer, TRAINERS),
            ("selection", self.selection, SELECTIONS),
        ):
            if name not in known:
                raise TwoEarsError(f"There is no {noun} {name!r}. {suggestion(name, known)}")
        if own := TRAINERS[self.trainer].own_family:
            if self.features.families not in (DEFAULT_FAMILIES, (own,)) or self.selection != "none":
                raise TwoEarsError(
                    f"The {self.trainer} trainer has features of its own. Leave out --features and --select."
                )
            object.__setattr__(self, "features", replace(self.features, families=(own,)))


class Outcome(NamedTuple):
    """A model, and how its recipe did on recordings that were held out."""

    model: SoundModel
    search: list[tuple[dict[str, float], float]]  # settings and their mean BAC2, best first
    examples: Examples
    probabilities: np.ndarray  # (example, label), from the folds that had not heard it

    @property
    def answers(self) -> np.ndarray:
        """For each example the likeliest class, where the one after the last label stands for none."""
        return np.column_stack([self.probabilities, 1 - self.probabilities.sum(axis=1)]).argmax(axis=1)

    @property
    def confusion(self) -> np.ndarray:
        return _confusion(self.examples, self.model.labels, self.answers)


def teach(
    clips: Sequence[Clip],
    recipe: Recipe,
    audition: Audition,
    base: SoundModel,
    report: StagedProgress = lambda stage, share_done: None,
) -> Outcome:
    """A model to join `base`. Generated sounds and the base's specimens show it what its classes are not."""
    labels = tuple(sorted({clip.label for clip in clips} - {UNKNOWN}))
    generic = generated(UNKNOWN, GENERIC_SOUNDS, GENERIC_CLIPS)
    examples = audition.examples([*clips, *generic], recipe.features, report)
    if specimens := specimens_of(base, recipe.features):
        examples = joined([examples, specimens[~np.isin(specimens.labels, labels)]])
    return train(examples, labels, recipe, report)


def train(
    examples: Examples,
    labels: tuple[str, ...],
    recipe: Recipe,
    report: StagedProgress = lambda stage, share: None,
) -> Outcome:
    """Examples with any other label are counter-examples, and there must be some."""
    rng = np.random.default_rng(0)
    examples = examples.at_most(MOST_EXAMPLES, rng)
    _check_heard(examples, labels)
    grid = list(ParameterGrid(TRAINERS[recipe.trainer].grid))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # cross-validation shows what a rough fit costs
        held_out = _cross_validate(examples, labels, recipe, grid, report)
        marks = [float(bac2(_confusion(examples, labels, each.argmax(axis=1))).mean()) for each in held_out]
        ranking = np.argsort(np.negative(marks), kind="stable")

        report("Fitting the model", 0)
        features, scaling, problem = _without_idle_families(examples, labels, recipe)
        classifier = TRAINERS[recipe.trainer].fit(problem, **grid[ranking[0]])

    evidence = held_out[ranking[0]]
    calibration = calibrate(evidence, examples.classes(labels), _expected_weights(examples, labels))
    kept = examples.with_columns(recipe.features.columns(features.families))
    model = SoundModel(labels, features, scaling, classifier, calibration, kept.as_specimens(labels, rng))
    search = [(grid[place], marks[place]) for place in ranking]
    return Outcome(model, search, examples, probabilities(calibration.log_odds(evidence)))


def folds(examples: Examples) -> list[tuple[np.ndarray, np.ndarray]]:
    """Rows to train on and rows to test. No recording is on both sides."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # a rare kind of counter-example
        return list(StratifiedGroupKFold(FOLDS).split(examples.vectors, examples.labels, examples.recordings))


def _cross_validate(
    examples: Examples,
    labels: tuple[str, ...],
    recipe: Recipe,
    grid: list[dict[str, float]],
    report: StagedProgress,
) -> np.ndarray:
    """(settings, row, class): held-out evidence, which as at run time is the mean over an event's blocks."""
    evidence = np.zeros((len(grid), len(examples), len(labels) + 1))
    _, events, sizes = np.unique(examples.events, return_inverse=True, return_counts=True)
    for fold, (seen, unseen) in enumerate(folds(examples)):
        scaling, problem = _pose(examples[seen], labels, recipe)
        for number, settings in enumerate(grid):
            report("Cross-validating", (fold + number / len(grid)) / FOLDS)
            classifier = TRAINERS[recipe.trainer].fit(problem, **settings)
            blocks = classifier.evidence(scaling(examples.vectors[unseen]), examples.levels_db[unseen])
            np.add.at(evidence[number], events[unseen], blocks / sizes[events[unseen], None])
    return evidence[:, events]


def _pose(examples: Examples, labels: tuple[str, ...], recipe: Recipe) -> tuple[Scaling, Problem]:
    """Standardise and select, by these examples alone."""
    scaling = Scaling(examples.vectors.mean(axis=0), 1 / (examples.vectors.std(axis=0) + LEAST_DEVIATION))
    if TRAINERS[recipe.trainer].own_family:
        scaling = Scaling(np.zeros_like(scaling.centres), np.ones_like(scaling.gains))
    problem = Problem(
        scaling(examples.vectors),
        examples.classes(labels),
        np.unique(examples.labels, return_inverse=True)[1],
        examples.weights(labels),
        examples.levels_db,
        recipe.features.column_families,
    )
    is_kept = SELECTIONS[recipe.selection](problem)
    return replace(scaling, gains=scaling.gains * is_kept), problem._replace(
        vectors=problem.vectors * is_kept
    )


def _without_idle_families(
    examples: Examples, labels: tuple[str, ...], recipe: Recipe
) -> tuple[FeatureSet, Scaling, Problem]:
    """A family of which nothing was selected need not be measured at run time."""
    scaling, problem = _pose(examples, labels, recipe)
    families = tuple(dict.fromkeys(problem.column_families[scaling.gains > 0].tolist()))
    columns = recipe.features.columns(families)
    return (
        replace(recipe.features, families=families),
        Scaling(scaling.centres[columns], scaling.gains[columns]),
        problem._replace(
            vectors=problem.vectors[:, columns], column_families=problem.column_families[columns]
        ),
    )


def _expected_weights(examples: Examples, labels: tuple[str, ...]) -> np.ndarray:
    """Counter-examples of many kinds will be heard more often than any one class.

    Not in proportion, though, since people teach the sounds that they expect to hear.
    """
    is_counter = examples.classes(labels) == len(labels)
    kinds = len(set(examples.labels[is_counter]))
    return examples.weights(labels) * np.where(is_counter, np.sqrt(kinds), 1)


def _confusion(examples: Examples, labels: tuple[str, ...], answers: np.ndarray) -> np.ndarray:
    return confusion_matrix(examples.classes(labels), answers, sample_weight=examples.weights(labels))


def _check_heard(examples: Examples, labels: tuple[str, ...]) -> None:
    for label in labels:
        own = examples[examples.labels == label]
        if len(set(own.recordings)) < LEAST_RECORDINGS or len(own) < LEAST_EVENTS:
            raise TwoEarsError(
                f"Too little of {label} stood out from the background to learn it. "
                "Add clips with sound between 80 Hz and 8 kHz, or raise --scenes."
            )
