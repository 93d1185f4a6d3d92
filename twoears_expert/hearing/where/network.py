"""A network from a frame's cells to the directions that sound in it (after Ma, May and Brown 2017).

Each band has a small layer of its own, and dense layers combine them. Unlike a product of likelihoods, it can
hear a second and a third source beside the strongest.
"""

from typing import NamedTuple

import numpy as np

from twoears_expert.frontend.layers import Layer

NETWORK_STEP_DEG = 2.5
NETWORK_AZIMUTHS_DEG = np.arange(NETWORK_STEP_DEG - 180, 180 + NETWORK_STEP_DEG, NETWORK_STEP_DEG)


class DirectionNetwork(NamedTuple):
    band_weights: np.ndarray  # (band, unit, one of CELL_TRAITS)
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
