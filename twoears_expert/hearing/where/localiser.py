"""From a tick's binaural cues to glimpses of direction."""

from operator import attrgetter
from typing import NamedTuple

import numpy as np

from twoears_expert.geometry import lateral_deg
from twoears_expert.hearing.where.cues import HOP_S, Cues, audible_frames
from twoears_expert.hearing.where.head_model import AZIMUTHS_DEG, STEP_DEG, HeadModel
from twoears_expert.hearing.where.traits import TraitTracker

MOST_GLIMPSES = 4
LEAST_PEAK_S = 0.0005  # a twentieth of a frame
FOOT_S = 0.00001  # where a peak's slopes end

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
    """The highest peaks over LATERALS_DEG, each gathering its slopes and placed at their centre."""
    remaining_s = list(heard_s)
    glimpses: list[Glimpse] = []
    while len(glimpses) < MOST_GLIMPSES and (height_s := max(remaining_s)) >= LEAST_PEAK_S:
        total_s = moment = in_front_s = 0.0
        for place in _hill(remaining_s, remaining_s.index(height_s)):
            total_s += remaining_s[place]
            moment += remaining_s[place] * place
            in_front_s += front_s[place]
            remaining_s[place] = 0.0
        centre_deg = min(moment / total_s * STEP_DEG - 90, 90.0)
        glimpses.append(Glimpse(centre_deg, total_s, min(in_front_s / total_s, 1.0)))
    return sorted(glimpses, key=attrgetter("heard_s"), reverse=True)


def _hill(heights_s: list[float], top: int) -> range:
    """The places around a top, for as long as they descend."""
    first = last = top
    while first > 0 and FOOT_S < heights_s[first - 1] <= heights_s[first]:
        first -= 1
    while last < len(heights_s) - 1 and FOOT_S < heights_s[last + 1] <= heights_s[last]:
        last += 1
    return range(first, last + 1)
