"""The directions that the background seems to come from, learnt in lulls.

Even a diffuse background gives glimpses, most of them straight ahead, and it goes on giving them between
and beneath other sounds.
"""

from math import radians, sin

import numpy as np

from twoears_expert.memory.glimpses import TICK_S, Glimpse

LULL_TICKS = 30  # over which it is averaged
STEPS = 12  # from the nose to an ear, even in the sine of the angle as the cues are


class Ambience:
    def __init__(self, sure_s: float) -> None:
        """It counts fully after `sure_s` of lulls, and not at all during the first third of that."""
        self._sure_ticks = max(round(sure_s / TICK_S), 1)
        self.share = 0.0  # of a lull's time that has any direction
        self._ticks = 0
        self._lulls: list[tuple[float, np.ndarray]] = []  # when, and the share from near each place
        self._sums = np.zeros(2 * STEPS + 3)

    def learn(self, time_s: float, glimpses: list[Glimpse]) -> None:
        """From one tick of a lull."""
        self._ticks = min(self._ticks + 1, LULL_TICKS)
        self.share += (sum([glimpse.heard_s for glimpse in glimpses]) / TICK_S - self.share) / self._ticks
        shares = np.zeros(len(self._sums))
        for glimpse in glimpses:
            place = _place(glimpse.lateral_deg)
            shares[place - 1 : place + 2] += glimpse.heard_s / TICK_S
        self._lulls.append((time_s, shares))
        self._sums += shares
        if len(self._lulls) > LULL_TICKS:
            self._sums -= self._lulls.pop(0)[1]

    def forget_since(self, time_s: float) -> None:
        """An event has proved to begin then. Until its first pause, talk is taken for a lull."""
        while self._lulls and self._lulls[-1][0] > time_s:
            self._sums -= self._lulls.pop()[1]

    def share_at(self, azimuth_head_deg: float) -> float:
        """For how much of the time it comes from about there, or from its mirror."""
        ticks, doubtful = len(self._lulls), self._sure_ticks // 3
        if ticks <= doubtful:
            return 0.0
        sureness = min((ticks - doubtful) / (self._sure_ticks - doubtful), 1)
        return sureness * self._sums.item(_place(azimuth_head_deg)) / ticks


def _place(azimuth_head_deg: float) -> int:
    return round(STEPS * sin(radians(azimuth_head_deg))) + STEPS + 1
