"""A network from a frame's cells to the directions that sound in it (after Ma, May and Brown 2017).

Each band has a small layer of its own, and dense layers combine them. Unlike a product of likelihoods, it can
hear a second and a third source beside the strongest.
"""

from typing import NamedTuple

import numpy as np

from twoears_expert.frontend.layers import Layer
from twoears_expert.hearing.where.cues import CENTRES_HZ, Cues
from twoears_expert.hearing.where.traits import LEVEL_TRAITS, LevelTracker

NETWORK_STEP_DEG = 2.5
NETWORK_AZIMUTHS_DEG = np.arange(NETWORK_STEP_DEG - 180, 180 + NETWORK_STEP_DEG, NETWORK_STEP_DEG)

REMEMBERED = ("cosine of the phase", "sine of the phase", "ILD")
INPUTS = (*REMEMBERED, *(f"{name}, a frame ago" for name in REMEMBERED), "ITD", *LEVEL_TRAITS, "one")
_RADIANS_PER_S = (2 * np.pi * CENTRES_HZ).astype(np.float32)


class InputTracker:
    """Describes the cells of a stream to the network. Any chunking gives the same inputs."""

    def __init__(self) -> None:
        self._levels = LevelTracker()
        self._last: np.ndarray | None = None

    def describe(self, cues: Cues) -> np.ndarray:
        """The inputs for one or more new frames, as (input, frame, band), each of order 1."""
        inputs = np.ones((len(INPUTS), *cues["itd"].shape), np.float32)
        # The cross-correlation of a narrow band is all but a cosine, so its phase and height stand for it.
        phase = cues["itd"] * _RADIANS_PER_S
        inputs[0], inputs[1] = np.cos(phase), np.sin(phase)
        inputs[:2] *= 1.5 * cues["ic"]
        inputs[2] = 2 * np.tanh(cues["ild"] / 15)
        inputs[3:6, 0] = inputs[:3, 0] if self._last is None else self._last
        inputs[3:6, 1:] = inputs[:3, :-1]
        self._last = inputs[:3, -1]
        inputs[6] = cues["itd"] * 2000
        self._levels.describe(cues, inputs[7:-1])
        return inputs


class DirectionNetwork(NamedTuple):
    band_weights: np.ndarray  # (band, unit, input)
    first_weights: np.ndarray  # (unit, band × unit)
    first_biases: np.ndarray
    second_weights: np.ndarray
    second_biases: np.ndarray
    last_weights: np.ndarray  # (class, unit): NETWORK_AZIMUTHS_DEG, and then "no direction"
    last_biases: np.ndarray

    def layers(self) -> list[Layer]:
        """The last gives the log odds of each class."""
        return [
            Layer(self.band_weights, lowest=0),
            Layer(self.first_weights, self.first_biases[:, 0], lowest=0),
            Layer(self.second_weights, self.second_biases[:, 0], lowest=0),
            Layer(self.last_weights, self.last_biases[:, 0]),
        ]
