"""The value of a setting that would have met a failing condition."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import floor, log10
from typing import Any

from twoears_expert.blackboard import Posting, Value
from twoears_expert.blackboard.facts import tidy
from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.run_file import Tick
from twoears_expert.inquiry.record import Record
from twoears_expert.reasoning.prover import Prover
from twoears_expert.reasoning.settings import Span
from twoears_expert.rulebook import PROLOG

MOST_SETTINGS = 3
DIGITS = 2


@dataclass(frozen=True)
class Remedy:
    setting: str
    value: Value
    was: Value

    def __str__(self) -> str:
        return f"{self.setting}={self.value} would have met it, in place of {self.was}"


def find_remedies(
    record: Record, tick: Tick, postings: Iterable[Posting], attempt: dict[str, Any], settings: list[str]
) -> list[Remedy]:
    """For each of these settings that could do it alone, the value nearest to the run's own."""
    if not settings:
        return []
    prover = Prover(record.knowledge, record.settings)
    prover.hold([posting.fact for posting in postings if posting.producer != PROLOG], record.withheld(tick))
    remedies = []
    for name in settings[:MOST_SETTINGS]:
        was = record.settings[name]

        def is_met(value: Value, name: str = name) -> bool:
            try:
                prover.set(name, value)
                return bool(prover.call("reaches", attempt["asked"], attempt["clause"], attempt["met"] + 1))
            except TwoEarsError:  # at the end of a range, a clause may divide by zero
                return False

        values = (_nearest(choice, was, is_met) for choice in record.knowledge.settings[name].choices)
        if (value := next((value for value in values if value is not None), None)) is not None:
            remedies.append(Remedy(name, value, was))
        prover.set(name, was)
    return remedies


def _nearest(choice: str | Span, was: Value, is_met: Callable[[Value], bool]) -> Value | None:
    if isinstance(choice, str):
        return choice if choice != was and is_met(choice) else None
    for end in (choice.low, choice.high):
        if end != was and is_met(end):
            start = choice.low if isinstance(was, str) else was
            return start if start != was and is_met(start) else boundary(start, end, choice.whole, is_met)
    return None


def boundary(failing: float, meeting: float, whole: bool, is_met: Callable[[Value], bool]) -> Value:
    """Bisect to the round number nearest to `failing` that is met."""
    while True:
        middle = (failing + meeting) / 2
        decimals = 0 if whole else min(DIGITS - 1 - floor(log10(abs(middle) or 1)), 4)
        middle = round(middle, max(decimals, 0))
        if not min(failing, meeting) < middle < max(failing, meeting):
            return tidy(meeting)
        failing, meeting = (failing, middle) if is_met(tidy(middle)) else (middle, meeting)
