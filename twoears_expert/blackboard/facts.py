"""Facts: flat statements whose arguments are numbers or text."""

from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from numbers import Real
from typing import NamedTuple

from twoears_expert.errors import TwoEarsError

Value = str | int | float

LEVELS = ("measurement", "event", "scene", "control")
MAX_FIELDS = 8
DECIMALS = 6
LARGEST_NUMBER = 1e15


def tidy(value: object) -> Value:
    """One spelling per value, so that 30.0 is 30 and 0.1 + 0.2 is 0.3 in both engines."""
    if type(value) is float:
        # Most have been rounded already, and rounding to decimals is slow.
        if -1e9 < value < 1e9 and (value * 1e6 + 0.5) // 1 / 1e6 == value:
            return int(value) if value.is_integer() else value
    elif type(value) is str:
        return value
    elif isinstance(value, (bool, str)):
        return str(value).lower() if isinstance(value, bool) else str(value)
    elif not isinstance(value, (int, float, Real)):
        raise TwoEarsError(f"A fact holds numbers and text only, not {value!r}.")
    number = round(float(value), DECIMALS)
    if not (isfinite(number) and abs(number) < LARGEST_NUMBER):
        raise TwoEarsError(f"A fact cannot hold {number}: numbers stay below {LARGEST_NUMBER:g}.")
    return int(number) if number.is_integer() else number


class Fact(NamedTuple):
    name: str
    args: tuple[Value, ...]

    @staticmethod
    def of(name: str, *args: object) -> "Fact":
        return Fact(name, tuple([tidy(arg) for arg in args]))


class Pattern(NamedTuple):
    """A fact with gaps: None stands for any value."""

    name: str
    args: tuple[Value | None, ...]

    def matches(self, fact: Fact) -> bool:
        return self.name == fact.name and all(
            wanted is None or wanted == value for wanted, value in zip(self.args, fact.args, strict=True)
        )


@dataclass(frozen=True)
class FactType:
    """The one declaration from which the Prolog term, the experta fact and the English come."""

    name: str
    fields: tuple[str, ...]
    level: str
    sentence: str

    @cached_property
    def quantities(self) -> tuple[int, ...]:
        """The places of the fields whose names give a unit."""
        return tuple(
            place for place, field in enumerate(self.fields) if field.endswith(("_deg", "_s", "_db"))
        )


@dataclass(slots=True, eq=False)
class Posting:
    """A fact's stay on the blackboard. Ids count up, so it held from `id` until the id `ended`."""

    id: int
    fact: Fact
    time_s: float
    producer: str
    parents: tuple[int, ...] = ()
    ended: int | None = None
