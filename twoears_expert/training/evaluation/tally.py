"""Counts that add up over frames and over runs, so that a folder is scored as if it were one recording."""

from dataclasses import dataclass
from operator import add
from typing import Self


@dataclass(frozen=True)
class Tally:
    def __add__(self, other: Self) -> Self:
        return type(self)(*map(add, vars(self).values(), vars(other).values()))


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None
