"""The directions that the background seems to come from, learnt in lulls.

Even a diffuse background gives glimpses, most of them straight ahead, and it goes on giving them between
and beneath other sounds.
"""

from math import radians, sin

import numpy as np

from twoears_expert.memory.glimpses import TICK_S, Glimpse

LULL_TICKS = 30  # over which it is averaged
# Until its first pause, talk is taken for a lull. So the first few count for little.
DOUBTFUL_TICKS, SURE_TICKS = 4, 12
STEPS = 12  # from the nose to an ear, even in the sine of the angle as the cues are


class Ambience:
    def __init__(self) -> None:
        self.share = 0.0  # of a lull's time that has any direction
        self._shares = np.zeros(2 * STEPS + 3)  # the same, from within a step of each place
        self._ticks, self._sureness = 0, 0.0

    def learn(self, glimpses: list[Glimpse]) -> None:
        """From one tick of a lull."""
        self._ticks = min(self._ticks + 1, LULL_TICKS)
        self._sureness = min(max(self._ticks - DOUBTFUL_TICKS, 0) / (SURE_TICKS - DOUBTFUL_TICKS), 1)
        weight = 1 / self._ticks
        self.share *= 1 - weight
        self._shares *= 1 - weight
        for glimpse in glimpses:
            place, share = _place(glimpse.lateral_deg), weight * glimpse.heard_s / TICK_S
            self.share += share
            self._shares[place - 1 : place + 2] += share

    def share_at(self, azimuth_head_deg: float) -> float:
        """For how much of the time it comes from about there, or from its mirror."""
        return self._sureness * self._shares.item(_place(azimuth_head_deg))


def _place(azimuth_head_deg: float) -> int:
    return round(STEPS * sin(radians(azimuth_head_deg))) + STEPS + 1
