"""The report's two stages (4.1.2). Each turns cues into the (band, frame) log odds that speech dominates."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from twoears_expert.hearing.what.classifiers import Axes, KernelMachine
from twoears_expert.hearing.which.modulation_cues import LEVEL_CUES

# Steps in (band, frame) to the cells that are integrated: the report's causal plus of 9 bands and 3 frames.
WINDOW = np.array([*((bands, 0) for bands in range(-4, 5)), (0, -1), (0, -2)])


@dataclass(frozen=True, eq=False)
class BandMixtures:
    """In each band, a Gaussian mixture of the AMS where noise dominates and one where speech does."""

    means: np.ndarray
    whiteners: np.ndarray  # Cholesky factors of the precisions
    log_heights: np.ndarray  # with the class's prior

    AXES: ClassVar[Axes] = {
        "means": ("band", "class", "component", "filter"),
        "whiteners": ("band", "class", "component", "filter", "filter"),
        "log_heights": ("band", "class", "component"),
    }

    def log_odds(self, cues: np.ndarray) -> np.ndarray:
        """Equations 4.1 and 4.2."""
        offsets = cues[:-LEVEL_CUES].swapaxes(0, 1)[:, None, None] - self.means[..., None]
        heights = self.log_heights[..., None] - np.square(self.whiteners.mT @ offsets).sum(axis=-2) / 2
        noise, speech = np.logaddexp.reduce(heights, axis=2).swapaxes(0, 1)
        return speech - noise


@dataclass(frozen=True, eq=False)
class BandMachines(BandMixtures):
    """Then, in each band, a support vector machine on the mixtures' verdicts around the cell."""

    projections: np.ndarray
    supports: np.ndarray
    weights: np.ndarray  # with `biases`, scaled to give log odds
    biases: np.ndarray

    AXES: ClassVar[Axes] = BandMixtures.AXES | {
        "projections": ("band", "neighbour", "axis"),
        "supports": ("band", "support", "axis"),
        "weights": ("band", "support"),
        "biases": ("band",),
    }

    def log_odds(self, cues: np.ndarray) -> np.ndarray:
        machines = map(KernelMachine, self.projections, self.supports, self.weights, self.biases)
        windows = neighbourhoods(super().log_odds(cues))
        return np.array([m.evidence(rows, np.empty(0)) for m, rows in zip(machines, windows, strict=True)])


def neighbourhoods(log_odds: np.ndarray) -> np.ndarray:
    """(band, frame, neighbour): the probabilities in WINDOW (equation 4.4). Edges are repeated."""
    bands, frames = (
        (np.arange(length)[:, None] + steps).clip(0, length - 1)
        for length, steps in zip(log_odds.shape, WINDOW.T, strict=True)
    )
    return logistic(log_odds)[bands[:, None], frames]


def logistic(log_odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(log_odds / 2)) / 2
