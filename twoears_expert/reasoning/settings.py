"""Named thresholds, each with a meaning and a range."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from twoears_expert.blackboard import Value
from twoears_expert.blackboard.facts import tidy
from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.reasoning.problems import Place
from twoears_expert.reasoning.terms import Term


class Span(NamedTuple):
    low: float
    high: float
    whole: bool

    def admits(self, value: Value) -> bool:
        is_number = isinstance(value, int if self.whole else int | float)
        return is_number and self.low <= float(value) <= self.high

    def __str__(self) -> str:
        return f"{'a whole number' if self.whole else 'a number'} from {self.low:g} to {self.high:g}"


@dataclass(frozen=True)
class Setting:
    name: str
    value: Value
    choices: tuple[str | Span, ...]
    meaning: str
    place: Place  # where it got its value

    @property
    def allowed(self) -> str:
        *most, last = map(str, self.choices)
        return f"{', '.join(most)} or {last}" if most else last

    def checked(self, value: object) -> Value:
        """A value for this setting, which may be given as it is typed on a command line."""
        candidate = value.strip() if isinstance(value, str) else value
        with suppress(ValueError, TypeError):
            candidate = float(candidate) if isinstance(candidate, str) else candidate
        with suppress(TwoEarsError):
            tidied = tidy(candidate)
            if any(c.admits(tidied) if isinstance(c, Span) else c == tidied for c in self.choices):
                return tidied
        raise TwoEarsError(f"{self.name} must be {self.allowed}, not {value}.")


def choices(declared: Any) -> tuple[str | Span, ...]:
    """Read a range: a name, number(Low, High), integer(Low, High), or a list of those."""
    match declared:
        case str():
            return (declared,)
        case Term("number" | "integer" as kind, (int() | float() as low, int() | float() as high)) if (
            low <= high
        ):
            return (Span(low, high, kind == "integer"),)
        case list() if declared:
            return tuple(choice for item in declared for choice in choices(item))
    raise TwoEarsError(
        "A setting's range is number(Low, High), integer(Low, High), or a list of those and names."
    )


def find_setting(settings: Mapping[str, Setting], name: str) -> Setting:
    if name not in settings:
        raise TwoEarsError(
            f"There is no setting {name}. {suggestion(name, settings, '`twoears settings` lists them.')}"
        )
    return settings[name]


def setting_values(settings: Mapping[str, Setting], changes: Mapping[str, object]) -> dict[str, Value]:
    """Every setting's value once `changes` are made. None leaves one as it is."""
    values = {name: setting.value for name, setting in settings.items()}
    for name, value in changes.items():
        setting = find_setting(settings, name)
        values[name] = setting.value if value is None else setting.checked(value)
    return values
