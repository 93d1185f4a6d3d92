"""Posts which sources are heard in the midst of others. It runs in every tick, so it is kept light."""

from collections import deque
from collections.abc import Iterator
from math import radians, sin
from typing import Any

from twoears_expert.blackboard import Fact, KnowledgeSource, Trigger

BEFORE_TICKS, AMID_TICKS, AFTER_TICKS = 6, 5, 4
TICKS = BEFORE_TICKS + AMID_TICKS + AFTER_TICKS
LEAST_HEARD_S = 0.01
WIDEST_MISS = 0.2  # between the sines of two lateral angles: 12° straight ahead, and more to the side

Rows = list[tuple[Any, ...]]


class OverlapMeter(KnowledgeSource):
    """When sources take turns, none is heard both just before and just after another.

    A glimpse that fits two sources counts for the one that was heard more, so that it makes no overlap.
    """

    name = "overlap"
    priority = -60  # after the tracker

    def __init__(self) -> None:
        self._ticks = deque[tuple[float, Rows]](
            [(0.0, [])] * (TICKS + 1), TICKS + 1
        )  # when, and the glimpses
        self._heard_s: dict[str, list[float]] = {}  # by source, in each of the last TICKS
        self._said: list[Fact] = []

    def execute(self, trigger: Trigger) -> None:
        glimpses, directions = self.values("glimpse"), self.values("direction")
        self._ticks.append((self.time_s, glimpses))
        if (sources := dict.fromkeys(source for source, *_ in directions)).keys() == self._heard_s.keys():
            self._count(glimpses, directions)
        else:  # a source is followed only some time after it began
            self._heard_s = {source: [0.0] * TICKS for source in sources}
            for _, earlier in self._ticks:
                self._count(earlier, directions)
        if (facts := list(self._facts())) or self._said:
            self.state(facts, self.read("glimpse"))
            self._said = facts

    def _count(self, glimpses: Rows, directions: Rows) -> None:
        if len(self._heard_s) < 2:
            return
        for heard_s in self._heard_s.values():
            del heard_s[0]
            heard_s.append(0.0)
        for front_deg, back_deg, glimpsed_s, _ in glimpses:
            lateral_deg = 90 - (back_deg - front_deg) % 360 / 2
            sine, head_deg = sin(radians(lateral_deg)), front_deg - lateral_deg
            fitting = [
                (sum(self._heard_s[source]), -miss, source)
                for source, azimuth_deg, _, _ in directions
                if (miss := abs(sin(radians(azimuth_deg - head_deg)) - sine)) <= WIDEST_MISS
            ]
            if fitting:
                self._heard_s[max(fitting)[-1]][-1] += glimpsed_s

    def _facts(self) -> Iterator[Fact]:
        for other, others_s in self._heard_s.items():
            around_s = min(sum(others_s[:BEFORE_TICKS]), sum(others_s[-AFTER_TICKS:]))
            for source, own_s in self._heard_s.items() if around_s >= LEAST_HEARD_S else ():
                if source != other and (amid_s := sum(own_s[BEFORE_TICKS:-AFTER_TICKS])) >= LEAST_HEARD_S:
                    span_s = self._ticks[BEFORE_TICKS][0], self._ticks[-1 - AFTER_TICKS][0]
                    yield Fact.of("heard_amid", source, other, round(amid_s, 3), round(around_s, 3), *span_s)
