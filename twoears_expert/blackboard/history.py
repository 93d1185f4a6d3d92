"""Data of any kind under any category, indexed by time (report 3.2.3)."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable
from operator import attrgetter
from typing import Any, NamedTuple


class Entry(NamedTuple):
    time_s: float
    items: list[Any]


_time_s = attrgetter("time_s")


class History:
    """Keeps each category's newest `horizon_s` seconds, so memory stays flat."""

    def __init__(self, horizon_s: float = 10.0) -> None:
        self.horizon_s = horizon_s
        self._entries: defaultdict[Hashable, list[Entry]] = defaultdict(list)

    def add(self, category: Hashable, item: Any, time_s: float, append: bool = False) -> None:
        """Store `item` in place of, or with `append` beside, what that moment already holds."""
        entries = self._entries[category]
        if not entries or entries[-1].time_s < time_s:
            entries.append(Entry(time_s, [item]))
        elif entries[index := bisect_left(entries, time_s, key=_time_s)].time_s != time_s:
            entries.insert(index, Entry(time_s, [item]))
        elif append:
            entries[index].items.append(item)
        else:
            entries[index].items[:] = [item]
        while entries[0].time_s < entries[-1].time_s - self.horizon_s:
            del entries[0]

    def at(self, category: Hashable, time_s: float) -> list[Any]:
        entry = self.last(category, time_s)
        return entry.items if entry and entry.time_s == time_s else []

    def last(self, category: Hashable, time_s: float = float("inf")) -> Entry | None:
        """The newest entry at or before `time_s`."""
        entries = self._entries[category]
        index = bisect_right(entries, time_s, key=_time_s)
        return entries[index - 1] if index else None

    def next(self, category: Hashable, time_s: float) -> Entry | None:
        """The oldest entry after `time_s`."""
        return next(iter(self.block(category, time_s)), None)

    def since(self, category: Hashable, after_s: float) -> list[Any]:
        """The items after `after_s`, oldest first. It is quick when they are few."""
        items: list[Any] = []
        for time_s, newer in reversed(self._entries[category]):
            if time_s <= after_s:
                break
            items[:0] = newer
        return items

    def block(self, category: Hashable, after_s: float, until_s: float = float("inf")) -> list[Entry]:
        """The entries after `after_s`, up to and including `until_s`."""
        entries = self._entries[category]
        return entries[
            bisect_right(entries, after_s, key=_time_s) : bisect_right(entries, until_s, key=_time_s)
        ]
