"""Learning how far to trust each cell, from the whole frame's success.

Each frame bets its posterior on the directions and on "no direction", and training maximises the
logarithm of the winnings. No cell has a target of its own, so scikit-learn's networks do not apply.
"""

from typing import NamedTuple

import numpy as np

from twoears_expert.hearing.where.mixtures import CueMixtures
from twoears_expert.hearing.where.traits import TRAITS
from twoears_expert.hearing.where.weighting import CellWeighting
from twoears_expert.progress import Progress
from twoears_expert.training.adam import descend

UNITS = 24
BATCH_FRAMES = 128
LEARNING_RATE = 0.01


class Frames(NamedTuple):
    """Training frames, along the first axis."""

    itd_s: np.ndarray  # (frame, band)
    ild_db: np.ndarray  # (frame, band)
    traits: np.ndarray  # (frame, trait, band)
    payoffs: np.ndarray  # (frame, class): what a bet on each direction, then on none, returns


def fit_weighting(
    mixtures: CueMixtures,
    frames: Frames,
    steps: int,
    rng: np.random.Generator,
    report: Progress,
) -> CellWeighting:
    weighting = untrained_weighting(rng)

    def batch_gradient() -> list[np.ndarray]:
        chosen = rng.integers(len(frames.payoffs), size=BATCH_FRAMES)
        itd_s, ild_db, traits, payoffs = (values[chosen] for values in frames)
        slopes = gradient(weighting, traits.swapaxes(0, 1), mixtures.log_ratios(itd_s, ild_db), payoffs)
        return [-slope for slope in slopes]

    descend(weighting, batch_gradient, steps, LEARNING_RATE, 0, report)
    return weighting


def untrained_weighting(rng: np.random.Generator) -> CellWeighting:
    """Gives every cell about the same small weight."""
    return CellWeighting(
        hidden_weights=rng.normal(0, 0.3, (UNITS, len(TRAITS))).astype(np.float32),
        hidden_biases=np.zeros((UNITS, 1), np.float32),
        output_weights=rng.normal(0, 0.01, (2, UNITS)).astype(np.float32),
        output_biases=np.array([[-0.5], [0.1]], np.float32),
    )


def gradient(
    weighting: CellWeighting, traits: np.ndarray, log_ratios: np.ndarray, payoffs: np.ndarray
) -> CellWeighting:
    """Of the mean logarithm of the frames' winnings, by each of the network's parameters."""
    posterior, weights, hidden = weighting.judge(traits, log_ratios)
    winnings = posterior * payoffs
    by_score = (winnings / winnings.sum(axis=1, keepdims=True) - posterior) / len(payoffs)
    by_trust = (log_ratios @ by_score[:, :-1, None])[..., 0] * 2 * weights * (1 - weights)
    by_doubt = np.broadcast_to(by_score[:, -1:], weights.shape)
    by_output = np.array([by_trust.ravel(), by_doubt.ravel()])
    by_hidden = (weighting.output_weights.T @ by_output) * (hidden > 0)
    return CellWeighting(
        hidden_weights=by_hidden @ traits.reshape(len(traits), -1).T,
        hidden_biases=by_hidden.sum(axis=1, keepdims=True),
        output_weights=by_output @ hidden.T,
        output_biases=by_output.sum(axis=1, keepdims=True),
    )
