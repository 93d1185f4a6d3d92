"""The trainers that end in Gaussian mixtures: GMM, LDA, noise-adaptive LDA and factor analysers (5.2.5-7)."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA, FactorAnalysis
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.mixture import GaussianMixture

from twoears_expert.hearing.what.classifiers import Mixtures
from twoears_expert.training.sounds.problem import Problem, within_scatter

PRINCIPAL_AXES = 128
RIDGE = 0.1  # added to variances, which start at 1
NOISE_RANGE_QUANTILES = (0, 0.15, 0.4)  # of the events' levels over the background
REASSIGNMENTS = 3


class Mixture(NamedTuple):
    """Along the first axis, its components."""

    shares: np.ndarray
    means: np.ndarray
    covariances: np.ndarray


def fit_gmm(problem: Problem, axes: int, components: int) -> Mixtures:
    projection = _principal_axes(problem.vectors, axes)
    mixtures = [
        gaussian_mixture(problem.vectors[own] @ projection, components) for own in problem.memberships
    ]
    return packed([projection], [mixtures])


def fit_mfa(problem: Problem, factors: int, components: int) -> Mixtures:
    projection = _principal_axes(problem.vectors, PRINCIPAL_AXES)
    mixtures = [
        factor_mixture(problem.vectors[own] @ projection, factors, components) for own in problem.memberships
    ]
    return packed([projection], [mixtures])


def fit_lda(problem: Problem, ridge: float) -> Mixtures:
    projection, mixtures = discriminant(problem.vectors, problem.kinds, problem.memberships, ridge, noise=0)
    return packed([projection], [mixtures])


def fit_nalda(problem: Problem, ridge: float) -> Mixtures:
    """One discriminant for each range of level over the background, allowing for the scatter it adds."""
    lowest_db = np.unique(np.quantile(problem.levels_db, NOISE_RANGE_QUANTILES, method="lower"))
    ranges = lowest_db.searchsorted(problem.levels_db, "right") - 1
    usual = within_scatter(problem.vectors, problem.kinds)
    fits = []
    for number in range(len(lowest_db)):
        here = ranges == number
        excess, axes = np.linalg.eigh(within_scatter(problem.vectors[here], problem.kinds[here]) - usual)
        noise = axes * excess.clip(0) @ axes.T
        fits.append(discriminant(problem.vectors, problem.kinds, problem.memberships, ridge, noise))
    projections, mixtures = zip(*fits, strict=True)
    return packed(projections, mixtures, lowest_db)


def discriminant(
    vectors: np.ndarray, kinds: np.ndarray, memberships: np.ndarray, ridge: float, noise: np.ndarray | float
) -> tuple[np.ndarray, list[Mixture]]:
    """The LDA projection (equation 5.4) and a Gaussian per class in it, given the noise's covariance."""
    added = noise + ridge * np.eye(vectors.shape[1])
    lda = LinearDiscriminantAnalysis("eigen", covariance_estimator=_WidenedCovariance(added))
    projection = lda.fit(vectors.astype(float), kinds).scalings_[:, : len(lda.classes_) - 1]
    mixtures = [gaussian_mixture(vectors[own] @ projection, 1, ridge=1e-6) for own in memberships]
    widening = projection.T @ added @ projection
    return projection, [mixture._replace(covariances=mixture.covariances + widening) for mixture in mixtures]


def gaussian_mixture(points: np.ndarray, components: int, ridge: float = RIDGE) -> Mixture:
    fitted = GaussianMixture(components, reg_covar=ridge, tol=0.05, random_state=0).fit(points.astype(float))
    return Mixture(fitted.weights_, fitted.means_, fitted.covariances_)


def factor_mixture(points: np.ndarray, factors: int, components: int) -> Mixture:
    shares, analysers = factor_analysers(points, factors, components)
    floor = 0.01 * points.var(axis=0).mean() * np.eye(points.shape[1])
    covariances = [analyser.get_covariance() + floor for analyser in analysers]
    return Mixture(shares, np.array([analyser.mean_ for analyser in analysers]), np.array(covariances))


def factor_analysers(
    points: np.ndarray, factors: int, components: int
) -> tuple[np.ndarray, list[FactorAnalysis]]:
    """The shares and parts of a mixture of factor analysers, by EM with hard assignments."""
    points = points.astype(float)
    factors = min(factors, points.shape[1] - 1)
    owners = KMeans(components, random_state=0).fit_predict(points)
    for _ in range(REASSIGNMENTS if components > 1 else 1):
        # A component with too few points of its own stands for all of them.
        groups = [
            points[owners == n] if (owners == n).sum() > 2 * factors else points for n in range(components)
        ]
        analysers = [FactorAnalysis(factors, tol=0.05 * len(group)).fit(group) for group in groups]
        shares = (np.bincount(owners, minlength=components) + 1) / (len(points) + components)
        owners = (np.array([a.score_samples(points) for a in analysers]).T + np.log(shares)).argmax(axis=1)
    return shares, analysers


def packed(
    projections: Sequence[np.ndarray],
    mixtures: Sequence[Sequence[Mixture]],
    lowest_levels_db: Sequence[float] | np.ndarray = (0,),
) -> Mixtures:
    """From a projection, and a mixture per class, for each range of level."""
    shares, means, covariances = (
        np.array([[getattr(mixture, part) for mixture in row] for row in mixtures])
        for part in Mixture._fields
    )
    whiteners = np.linalg.inv(np.linalg.cholesky(covariances)).swapaxes(-1, -2)
    log_heights = np.log(shares) + np.linalg.slogdet(whiteners).logabsdet
    arrays = lowest_levels_db, projections, means, whiteners, log_heights
    return Mixtures(*(np.array(array, np.float32) for array in arrays))


class _WidenedCovariance:
    """Makes scikit-learn's LDA add a covariance to the scatter within each class."""

    def __init__(self, added: np.ndarray) -> None:
        self._added = added

    def fit(self, vectors: np.ndarray) -> Self:
        self.covariance_ = np.cov(vectors.T, bias=True) + self._added
        return self


def _principal_axes(vectors: np.ndarray, most: int) -> np.ndarray:
    count = min(most, np.count_nonzero(vectors.any(axis=0)), len(vectors))
    return PCA(count, svd_solver="covariance_eigh").fit(vectors).components_.T
