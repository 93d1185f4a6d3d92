"""Where an event came from."""

from collections import defaultdict
from collections.abc import Container, Reversible
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from twoears_expert.geometry import mirror_deg, wrap_deg
from twoears_expert.memory.glimpses import TICK_S, Glimpse, Tuning, Window

SEEDS = 8
MOST_GLIMPSES = 32  # the strongest say as much as all of them


class Origin(NamedTuple):
    front_deg: float
    back_deg: float
    heard_s: float
    glimpses: list[Glimpse]

    def owner(self, tracks: Container[str]) -> str | None:
        """The track that has the most of it."""
        shares = defaultdict[str, float](float)
        for glimpse in self.glimpses:
            if glimpse.owner is not None and glimpse.owner in tracks:
                shares[glimpse.owner] += glimpse.heard_s
        return max(shares, key=shares.__getitem__, default=None)


def origin(diary: Reversible[Glimpse], start_s: float, end_s: float, tuning: Tuning) -> Origin | None:
    """The direction that explains the most sound between two times, and its mirror."""
    since = takewhile(lambda glimpse: glimpse.time_s > start_s, reversed(diary))
    within = (glimpse for glimpse in since if glimpse.time_s < end_s + TICK_S)
    window = Window(tuning, sorted(within, key=lambda glimpse: -glimpse.salient_s)[:MOST_GLIMPSES])
    if not (seeds := window.glimpses[:SEEDS]):
        return None
    places_deg = np.array([[side_deg] for seed in seeds for side_deg in (seed.front_deg, seed.back_deg)])
    match = window.match(places_deg)
    best = (match.fit @ [glimpse.salient_s for glimpse in window.glimpses]).round(6).argmax()
    heard_s = window.credit_s(match.fit[best])
    say = heard_s * window.say
    azimuth_deg = wrap_deg(float(places_deg[best, 0] + say @ match.offset_deg[best] / say.sum()))
    sides_deg = azimuth_deg, mirror_deg(azimuth_deg, window.glimpses[say.argmax()].head_deg)
    front_deg, back_deg = sides_deg if match.in_front[best, say.argmax()] else sides_deg[::-1]
    glimpses = [window.glimpses[place] for place in np.flatnonzero(heard_s)]
    return Origin(front_deg, back_deg, float(heard_s.sum()), glimpses)
