"""A small residual network that integrates the cells' cues over all bands and a second of time."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from twoears_expert.hearing.what.classifiers import Axes

REACHES = (1, 2, 4, 8, 16, 3)  # for each layer, how many frames it looks back and ahead
VIEWS = 4  # that a layer has of each channel: the cell, a blend of the bands, before, and after


class Layer(NamedTuple):
    """What a layer saw and made, which training needs."""

    views: np.ndarray  # (view, channel, band, frame)
    means: np.ndarray  # (channel, band), over time
    added: np.ndarray  # (channel, band, frame)


@dataclass(frozen=True, eq=False)
class MaskNetwork:
    """Every cell has some channels, to which each layer adds. Bands share most of the weights."""

    intake: np.ndarray
    intake_biases: np.ndarray
    blends: np.ndarray
    view_weights: np.ndarray
    mean_weights: np.ndarray
    biases: np.ndarray
    outlet: np.ndarray
    outlet_biases: np.ndarray

    AXES: ClassVar[Axes] = {
        "intake": ("channel", "cue"),
        "intake_biases": ("channel",),
        "blends": ("layer", "channel", "band", "band"),
        "view_weights": ("layer", "channel", "view", "channel"),
        "mean_weights": ("layer", "channel", "channel"),
        "biases": ("layer", "channel", "band"),
        "outlet": ("channel",),
        "outlet_biases": ("band",),
    }

    def log_odds(self, cues: np.ndarray, layers: list[Layer] | None = None) -> np.ndarray:
        """(band, frame). If `layers` is given, it is filled."""
        state = np.tensordot(self.intake, cues, 1) + self.intake_biases[:, None, None]
        for number, reach in enumerate(REACHES):
            views, means = np.zeros((VIEWS, *state.shape), state.dtype), state.mean(axis=2)
            views[0] = state
            np.matmul(self.blends[number], state, out=views[1])
            views[2, ..., reach:], views[3, ..., :-reach] = state[..., :-reach], state[..., reach:]
            added = np.tensordot(self.view_weights[number], views, 2)
            added += (self.mean_weights[number] @ means + self.biases[number])[..., None]
            state += np.maximum(added, 0, out=added)
            if layers is not None:
                layers.append(Layer(views, means, added))
        return np.tensordot(self.outlet, state, 1) + self.outlet_biases[:, None]
