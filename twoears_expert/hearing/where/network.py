"""A network from a frame's cells to the directions that sound in it (after Ma, May and Brown 2017).

Each band has a small layer of its own, and dense layers combine them. Unlike a product of likelihoods, it can
hear a second and a third source beside the strongest.
"""

from typing import NamedTuple

import numpy as np

from twoears_expert.hearing.where.cues import BANDS, CENTRES_HZ, Cues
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
        """The inputs for one or more new frames, as (band, input, frame), each of order 1."""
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
        return inputs.transpose(2, 0, 1).copy()


class DirectionNetwork(NamedTuple):
    band_weights: np.ndarray  # (band, unit, input)
    first_weights: np.ndarray  # (unit, band × unit)
    first_biases: np.ndarray
    second_weights: np.ndarray
    second_biases: np.ndarray
    last_weights: np.ndarray  # (class, unit): NETWORK_AZIMUTHS_DEG, and then "no direction"
    last_biases: np.ndarray

    def activity(self, inputs: np.ndarray) -> list[np.ndarray]:
        """Of each layer, by (unit, frame). The last is the share of the frame that each class has."""
        in_bands = np.maximum(self.band_weights @ inputs, 0).reshape(BANDS * self.band_weights.shape[1], -1)
        first = np.maximum(self.first_weights @ in_bands + self.first_biases, 0)
        second = np.maximum(self.second_weights @ first + self.second_biases, 0)
        scores = self.last_weights @ second + self.last_biases
        odds = np.exp(np.maximum(scores - scores.max(axis=0), -40))
        return [in_bands, first, second, odds / odds.sum(axis=0)]
