"""Feature selection. Each method says which columns to keep."""

from collections.abc import Callable, Collection

import numpy as np
from sklearn.linear_model import Lasso
from sklearn.metrics import roc_curve
from sklearn.preprocessing import scale

from twoears_expert.training.sounds.gaussians import factor_analysers
from twoears_expert.training.sounds.problem import Problem
from twoears_expert.training.sounds.trainers import fit_templates

LASSO_SHARE = 0.15  # of the penalty that would leave a class no feature
FACTORS, COMPONENTS = 6, 2
LEAST_CONTRIBUTION = 0.5  # of the average: the report's t


def everything(problem: Problem) -> np.ndarray:
    return np.ones(problem.vectors.shape[1], bool)


def by_lasso(problem: Problem) -> np.ndarray:
    """The features that any class's L1-penalised regression uses (report 5.2.2)."""
    targets = scale(problem.memberships.T.astype(float))
    targets /= np.abs(problem.vectors.T @ targets).max(axis=0) / len(targets)
    lasso = Lasso(LASSO_SHARE, precompute=True, tol=0.01).fit(problem.vectors.astype(float), targets)
    return lasso.coef_.any(axis=0)


def by_factors(problem: Problem) -> np.ndarray:
    return contributing(problem.vectors)


def contributing(vectors: np.ndarray) -> np.ndarray:
    """The features that weigh enough in any component of a mixture of factor analysers (equations 5.6, 5.7).

    The report adds the noise variance to the loadings, which would give standardised features equal weights.
    """
    _, analysers = factor_analysers(vectors, FACTORS, COMPONENTS)
    weights = np.array([np.square(analyser.components_).sum(axis=0) for analyser in analysers])
    return (weights >= LEAST_CONTRIBUTION * weights.mean(axis=1, keepdims=True)).any(axis=0)


def by_sffs(problem: Problem) -> np.ndarray:
    """The families whose mean similarity to the templates gives the best ROC curve (thesis 4.3.3)."""
    similarities = {}
    for family in np.unique(problem.column_families).tolist():
        part = problem._replace(vectors=problem.vectors[:, problem.column_families == family])
        similarities[family] = fit_templates(part).evidence(part.vectors, part.levels_db).T

    def criterion(families: frozenset[str]) -> float:
        return roc_criterion(
            problem.memberships, np.mean([similarities[name] for name in sorted(families)], 0)
        )

    return np.isin(problem.column_families, list(floating_search(similarities, criterion)))


def roc_criterion(is_match: np.ndarray, similarities: np.ndarray) -> float:
    """1 less the ROC curve's least distance from the perfect corner."""
    false_rates, true_rates, _ = roc_curve(is_match.ravel(), similarities.ravel())
    return 1 - float(np.hypot(false_rates, 1 - true_rates).min())


def floating_search(items: Collection[str], criterion: Callable[[frozenset[str]], float]) -> frozenset[str]:
    """Sequential forward floating selection: add the best item, then drop any while that sets a record."""
    records: dict[int, tuple[float, frozenset[str]]] = {}  # by size

    def sets_record(candidates: list[frozenset[str]]) -> bool:
        value, best = max(((criterion(subset), subset) for subset in candidates), key=lambda pair: pair[0])
        if is_record := len(best) not in records or value > records[len(best)][0]:
            records[len(best)] = value, best
        return is_record

    chosen: frozenset[str] = frozenset()
    while len(chosen) < len(items):
        sets_record([chosen | {item} for item in items if item not in chosen])
        chosen = records[len(chosen) + 1][1]
        while len(chosen) > 2 and sets_record([chosen - {item} for item in sorted(chosen)]):
            chosen = records[len(chosen) - 1][1]
    return max(records.values(), key=lambda record: record[0])[1]


SELECTIONS = {"none": everything, "lasso": by_lasso, "factors": by_factors, "sffs": by_sffs}
