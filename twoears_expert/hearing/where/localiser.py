"""From a tick's binaural cues to glimpses of direction."""

from functools import cache
from typing import NamedTuple

import numpy as np

from twoears_expert.frontend.cells import CellDescriber, frame_peaks
from twoears_expert.frontend.layers import softmax
from twoears_expert.geometry import lateral_deg
from twoears_expert.hearing.where.cues import CENTRES_HZ, HOP_S, Cues, audible_frames
from twoears_expert.hearing.where.head_model import STEP_DEG, HeadModel
from twoears_expert.hearing.where.network import NETWORK_STEP_DEG
from twoears_expert.hearing.where.traits import TraitTracker

PEAKS_PER_FRAME = 2
PEAK_REACH_DEG = 5.0  # straight ahead; to the side, peaks are up to 1 / BROADSIDE_COSINE times as wide
BROADSIDE_COSINE = 0.4
LEAST_PEAK = 0.1  # of a frame
JOIN_DEG = 4.0  # peaks of one tick that lie this close are one glimpse
MOST_GLIMPSES = 4
LEAST_GLIMPSE_S = 0.002

LATERALS_DEG = np.arange(-90, 90 + STEP_DEG, STEP_DEG)


class Glimpse(NamedTuple):
    """Evidence from one tick for a direction and its front/back mirror."""

    lateral_deg: float  # head frame, from -90 to 90, left positive
    heard_s: float  # how much of the tick's time the pair accounts for
    front_share: float  # how much of that belongs to the front direction


class Localiser:
    """Follows one stream of cues, with the model's network or else with its mixtures."""

    def __init__(self, model: HeadModel, use_network: bool = True) -> None:
        self._model = model
        self._layers = model.layers if use_network else []
        self._cells = CellDescriber(CENTRES_HZ) if self._layers else TraitTracker()
        self.step_deg = NETWORK_STEP_DEG if self._layers else STEP_DEG

    def posterior(self, cues: Cues) -> np.ndarray:
        """By new frame, the share of each azimuth, in steps of `step_deg`. The rest has no direction."""
        if not len(cues["itd"]):
            return np.empty((0, round(360 / self.step_deg)), np.float32)
        described = self._cells.describe(cues)
        if self._layers:
            for layer in self._layers:
                described = layer(described)
            shares = softmax(described[..., 0].T.copy())
        else:
            log_ratios = self._model.mixtures.log_ratios(cues["itd"], cues["ild"])
            shares = self._model.weighting.judge(described, log_ratios).posterior
        return shares[:, :-1] * audible_frames(cues)[:, None]

    def glimpses(self, cues: Cues) -> list[Glimpse]:
        """The directions heard in a tick's new frames, strongest first."""
        return glimpses_in(self.posterior(cues))


def glimpses_in(posterior: np.ndarray) -> list[Glimpse]:
    """Peaks are found frame by frame, since two sources that lie close together seldom share a frame."""
    peaks = frame_peaks(posterior, _circle(posterior.shape[1]), PEAKS_PER_FRAME).tolist()
    joined: list[list[float]] = []
    for share, moment, in_front in sorted(peaks, reverse=True):
        if share < LEAST_PEAK:
            break
        for total in joined:
            if abs(total[1] / total[0] - moment / share) < JOIN_DEG:
                total[:] = total[0] + share, total[1] + moment, total[2] + in_front
                break
        else:
            joined.append([share, moment, in_front])
    return [
        Glimpse(moment / share, share * HOP_S, min(in_front / share, 1.0))
        for share, moment, in_front in sorted(joined, reverse=True)[:MOST_GLIMPSES]
        if share * HOP_S >= LEAST_GLIMPSE_S
    ]


@cache
def _circle(azimuths: int) -> np.ndarray:
    azimuths_deg = np.linspace(-180, 180, azimuths + 1)[1:]
    aside_deg = lateral_deg(azimuths_deg)
    reach_deg = PEAK_REACH_DEG / np.maximum(np.cos(np.radians(aside_deg)), BROADSIDE_COSINE)
    in_front = (1 + np.sign(90 - abs(azimuths_deg))) / 2  # the ears' own axis counts half
    return np.array([aside_deg, reach_deg, in_front], np.float32)
