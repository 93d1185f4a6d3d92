"""From a tick's binaural cues to glimpses of direction."""

from typing import NamedTuple

import numpy as np

from twoears_expert.geometry import lateral_deg
from twoears_expert.hearing.where.cues import HOP_S, Cues, audible_frames
from twoears_expert.hearing.where.head_model import AZIMUTHS_DEG, STEP_DEG, HeadModel
from twoears_expert.hearing.where.traits import TraitTracker

MOST_GLIMPSES = 4
NEGLIGIBLE_S = 0.001

LATERALS_DEG = np.arange(-90, 90 + STEP_DEG, STEP_DEG)
_FOLD = lateral_deg(AZIMUTHS_DEG)[:, None] == LATERALS_DEG
_IN_FRONT = (1 + np.sign(90 - abs(AZIMUTHS_DEG)))[:, None] / 2  # the ears' own axis counts half
# Turns posteriors summed over frames into seconds by lateral angle: all of them, and those from the front.
_SECONDS_BY_LATERAL = HOP_S * np.array([_FOLD, _FOLD * _IN_FRONT], np.float32)


class Glimpse(NamedTuple):
    """Evidence from one tick for a direction and its front/back mirror."""

    lateral_deg: float  # head frame, from -90 to 90, left positive
    heard_s: float  # how much of the tick's time the pair accounts for
    front_share: float  # how much of that belongs to the front direction


class Localiser:
    """Follows one stream of cues."""

    def __init__(self, model: HeadModel) -> None:
        self._model = model
        self._traits = TraitTracker()

    def posterior(self, cues: Cues) -> np.ndarray:
        """The probability of each of AZIMUTHS_DEG in each new frame. The rest is "no direction"."""
        if not len(cues["itd"]):
            return np.empty((0, len(AZIMUTHS_DEG)), np.float32)
        log_ratios = self._model.mixtures.log_ratios(cues["itd"], cues["ild"])
        judgement = self._model.weighting.judge(self._traits.describe(cues), log_ratios)
        return judgement.posterior[:, :-1] * audible_frames(cues)[:, None]

    def glimpses(self, cues: Cues) -> list[Glimpse]:
        """The directions heard in a tick's new frames, strongest first."""
        heard_s, front_s = (self.posterior(cues).sum(axis=0) @ _SECONDS_BY_LATERAL).tolist()
        return peaks(heard_s, front_s)


def peaks(heard_s: list[float], front_s: list[float]) -> list[Glimpse]:
    """The strongest peaks over LATERALS_DEG, each gathering its neighbours and placed at their centre."""
    remaining_s = list(heard_s)
    glimpses = []
    for _ in range(MOST_GLIMPSES):
        top = remaining_s.index(max(remaining_s))
        hill = _hill(remaining_s, top)
        total_s = sum(remaining_s[place] for place in hill)
        if total_s < NEGLIGIBLE_S:
            break
        centre = sum(place * remaining_s[place] for place in hill) / total_s
        in_front_s = sum(front_s[place] for place in hill if remaining_s[place])
        glimpses.append(Glimpse(min(centre * STEP_DEG - 90, 90.0), total_s, min(in_front_s / total_s, 1.0)))
        remaining_s[hill.start : hill.stop] = [0.0] * len(hill)
    return sorted(glimpses, key=lambda glimpse: -glimpse.heard_s)


def _hill(heights: list[float], top: int) -> range:
    """The places around a top, for as long as they descend."""
    first = last = top
    while first > 0 and 0 < heights[first - 1] <= heights[first]:
        first -= 1
    while last < len(heights) - 1 and 0 < heights[last + 1] <= heights[last]:
        last += 1
    return range(first, last + 1)
