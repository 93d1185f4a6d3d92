"""Posts which sources are heard in the midst of others. It runs in every tick, so it is kept light."""

from collections import deque
from collections.abc import Iterator
from math import radians, sin
from typing import Any, NamedTuple

from twoears_expert.blackboard import Fact, KnowledgeSource, Trigger

BEFORE_TICKS, AMID_TICKS, AFTER_TICKS = 6, 5, 4
TICKS = BEFORE_TICKS + AMID_TICKS + AFTER_TICKS
LEAST_HEARD_S = 0.01
WIDEST_MISS = 0.2  # between the sines of two lateral angles: 12° straight ahead, and more to the side
LULL_TICKS, LULL_MARGIN = 10, 1.5  # over how many a source's part in the background is judged, and how warily

Rows = list[tuple[Any, ...]]


class _Tick(NamedTuple):
    time_s: float
    glimpses: Rows
    loud_share: float | None  # None in a lull


class _Tally:
    """How much of the foreground came from one source. The background has directions too, and is left out."""

    def __init__(self) -> None:
        self.heard_s = [0.0] * TICKS
        self._in_lulls_s, self._lulls = 0.0, 0  # per tick, and over how many

    def add(self, heard_s: float, loud_share: float | None) -> None:
        if loud_share is None:
            self._lulls = min(self._lulls + 1, LULL_TICKS)
            self._in_lulls_s += (heard_s - self._in_lulls_s) / self._lulls
        del self.heard_s[0]
        self.heard_s.append(max(heard_s - LULL_MARGIN * self._in_lulls_s, 0) * (loud_share or 0))


class OverlapMeter(KnowledgeSource):
    """When sources take turns, none is heard both just before and just after another.

    A glimpse that fits two sources counts for the one that was heard more, so that it makes no overlap.
    """

    name = "overlap"
    priority = -60  # after the tracker

    def __init__(self) -> None:
        self._ticks = deque([_Tick(0.0, [], None)] * (TICKS + 1), TICKS + 1)
        self._tallies: dict[str, _Tally] = {}
        self._said: list[Fact] = []

    def execute(self, trigger: Trigger) -> None:
        directions, foreground = self.values("direction"), self.values("foreground")
        self._ticks.append(
            tick := _Tick(self.time_s, self.values("glimpse"), foreground[0][0] if foreground else None)
        )
        if (sources := {one[0]: None for one in directions}).keys() == self._tallies.keys():
            self._count(tick, directions)
        else:  # a source is followed only some time after it began
            self._tallies = {source: self._tallies.get(source) or _Tally() for source in sources}
            for earlier in self._ticks:
                self._count(earlier, directions)
        if (facts := list(self._facts())) or self._said:
            self.state(facts, self.read("glimpse"))
            self._said = facts

    def _count(self, tick: _Tick, directions: Rows) -> None:
        gains_s = dict.fromkeys(self._tallies, 0.0)
        for front_deg, back_deg, glimpsed_s, _ in tick.glimpses:
            lateral_deg = 90 - (back_deg - front_deg) % 360 / 2
            sine, head_deg = sin(radians(lateral_deg)), front_deg - lateral_deg
            fitting = [
                (sum(self._tallies[source].heard_s), -miss, source)
                for source, azimuth_deg, _, _ in directions
                if (miss := abs(sin(radians(azimuth_deg - head_deg)) - sine)) <= WIDEST_MISS
            ]
            if fitting:
                gains_s[max(fitting)[-1]] += glimpsed_s
        for source, tally in self._tallies.items():
            tally.add(gains_s[source], tick.loud_share)

    def _facts(self) -> Iterator[Fact]:
        for other, around in self._tallies.items():
            around_s = min(sum(around.heard_s[:BEFORE_TICKS]), sum(around.heard_s[-AFTER_TICKS:]))
            for source, amid in self._tallies.items() if around_s >= LEAST_HEARD_S else ():
                if (
                    source != other
                    and (amid_s := sum(amid.heard_s[BEFORE_TICKS:-AFTER_TICKS])) >= LEAST_HEARD_S
                ):
                    span_s = self._ticks[BEFORE_TICKS].time_s, self._ticks[-1 - AFTER_TICKS].time_s
                    yield Fact.of("heard_amid", source, other, round(amid_s, 3), round(around_s, 3), *span_s)
