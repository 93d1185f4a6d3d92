"""Fitting the universal background model, and the total variability of its means."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from sklearn.utils.extmath import randomized_svd

from twoears_expert.hearing.who.methods import RELEVANCE_FRAMES
from twoears_expert.hearing.who.ubm import TotalVariability, Ubm

MOST_AXES = 64
UBM_FRAMES, UBM_ITERATIONS = 80_000, 15
FACTORS, FACTOR_ITERATIONS = 100, 2
MOST_UTTERANCES = 12_000
BATCH_UTTERANCES = 250


def fit_ubm(utterances: Sequence[np.ndarray], components: int, rng: np.random.Generator) -> Ubm:
    step = -(-sum(map(len, utterances)) // UBM_FRAMES)
    frames = np.concatenate([said[rng.integers(step) :: step] for said in utterances], dtype=np.float32)
    rotation = PCA(min(frames.shape[1], MOST_AXES)).fit(frames).components_.T
    mixture = GaussianMixture(
        components,
        covariance_type="diag",
        reg_covar=0.05,
        max_iter=UBM_ITERATIONS,
        init_params="random_from_data",
        random_state=int(rng.integers(2**31)),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopped early on purpose
        mixture.fit((frames @ rotation).astype(float))
    fitted = rotation, mixture.weights_, mixture.means_, np.sqrt(mixture.covariances_)
    return Ubm(*(values.astype(np.float32) for values in fitted))


def fit_variability(ubm: Ubm, utterances: Sequence[np.ndarray]) -> TotalVariability:
    """Expectation-maximisation, from the principal components of the MAP-adapted means."""
    chosen = utterances[:: -(-len(utterances) // MOST_UTTERANCES)]
    counts, sums = map(np.array, zip(*(ubm.statistics(frames) for frames in chosen), strict=True))
    shifts = (sums / (counts + RELEVANCE_FRAMES)).reshape(len(sums), -1)
    _, lengths, directions = randomized_svd(shifts, min(FACTORS, len(sums) // 4), n_iter=2, random_state=0)
    loadings = (directions.T * lengths / len(sums) ** 0.5).reshape(*ubm.means.shape, -1)
    model = TotalVariability(ubm, loadings)
    for _ in range(FACTOR_ITERATIONS):
        model = TotalVariability(ubm, _refitted(model, counts, sums))
    return model


def _refitted(model: TotalVariability, counts: np.ndarray, sums: np.ndarray) -> np.ndarray:
    components, axes, factors = model.loadings.shape
    spread = np.tile(np.eye(factors), (components, 1, 1))  # not zero, for components that nothing reaches
    cross, prior = np.zeros((components * axes, factors)), np.zeros((factors, factors))
    for start in range(0, len(sums), BATCH_UTTERANCES):
        batch = slice(start, start + BATCH_UTTERANCES)
        precisions, evidence = model.posterior(counts[batch], sums[batch])
        covariances = np.linalg.inv(precisions)
        means = covariances @ evidence[..., None]
        moments = covariances + means * means.swapaxes(1, 2)
        spread += np.tensordot(counts[batch, :, 0], moments, (0, 0))
        cross += sums[batch].reshape(len(means), -1).T @ means[..., 0]
        prior += moments.sum(axis=0) / len(sums)
    loadings = cross.reshape(model.loadings.shape) @ np.linalg.inv(spread)
    # Rescaling the factors to the unit prior that they should have saves many iterations.
    return (loadings @ np.linalg.cholesky(prior)).astype(np.float32)
