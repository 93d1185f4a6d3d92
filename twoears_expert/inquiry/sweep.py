"""The values of a setting at which the outcome of a run flips."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from math import floor, log10
from typing import TypeVar

from twoears_expert.blackboard import Value
from twoears_expert.blackboard.facts import tidy
from twoears_expert.errors import TwoEarsError
from twoears_expert.inquiry.change import Change
from twoears_expert.inquiry.differences import scene_differences
from twoears_expert.inquiry.explanation import Explanation, Line
from twoears_expert.inquiry.run import Run
from twoears_expert.inquiry.what_if import WhatIf
from twoears_expert.reasoning.settings import Setting, Span, find_setting

FIRST_STEPS = 8  # an outcome that lies wholly between two of these values can be missed
MOST_TRIALS = 60

Trial = TypeVar("Trial")


@dataclass(frozen=True)
class Stretch:
    """Neighbouring values that gave the same outcome."""

    low: Value
    high: Value
    fidelity: str
    outcome: list[str]  # how it differs from the original


@dataclass(frozen=True)
class Sweep:
    setting: str
    stretches: list[Stretch]
    notes: list[str]

    @property
    def flips(self) -> list[tuple[Value, Value]]:
        """The last value before each flip, and the first after it."""
        return [(before.high, after.low) for before, after in pairwise(self.stretches)]

    def explanation(self) -> Explanation:
        lines = [
            Line(
                "note",
                f"{self.setting} {one.low}" + (f" to {one.high}" if one.high != one.low else ""),
                one.fidelity,
                because=[Line("rule", text) for text in one.outcome],
            )
            for one in self.stretches
        ]
        flips = ", ".join(f"between {before} and {after}" for before, after in self.flips)
        verdict = f"The outcome flips {flips}." if flips else "The outcome does not flip."
        return Explanation(bool(flips), lines, [verdict, *self.notes])

    def __str__(self) -> str:
        return str(self.explanation())


def setting_of(run: Run, change: Change, name: str) -> Setting:
    return find_setting(change.applied_to(run.record.setup)[0].knowledge(run_python=False).settings, name)


def explore(
    setting: Setting,
    low: object,
    high: object,
    trial: Callable[[Value], Trial],
    look_between: Callable[[Trial, Trial], bool],
) -> dict[float, Trial]:
    """Trials at even steps, and then half way between neighbours for as long as that is worth a look."""
    start, end = setting.checked(low), setting.checked(high)
    if isinstance(start, str) or isinstance(end, str) or start >= end:
        raise TwoEarsError(f"A sweep runs from a lower number to a higher one, not from {low} to {high}.")
    whole = all(choice.whole for choice in setting.choices if isinstance(choice, Span))
    decimals = 0 if whole else max(2 - floor(log10(end - start) + 0.5), 0)  # about a hundredth of the span
    trials: dict[float, Trial] = {}

    def try_value(value: float) -> None:
        value = min(max(round(value, decimals), start), end)
        if value not in trials:
            trials[value] = trial(tidy(value))

    for step in range(FIRST_STEPS + 1):
        try_value(start + (end - start) * step / FIRST_STEPS)
    tried = 0
    while tried < len(trials) < MOST_TRIALS:
        tried = len(trials)
        for before, after in pairwise(sorted(trials)):
            if look_between(trials[before], trials[after]):
                try_value((before + after) / 2)
    return trials


def sweep(original: Run, change: Change, name: str, low: object, high: object, goal: str | None) -> Sweep:
    """The outcome is the scene but for slight shifts or, with a `goal`, whether that ever holds."""
    trials = explore(
        setting_of(original, change, name),
        low,
        high,
        lambda value: _Trial(WhatIf(original, change + Change({name: value})), goal),
        lambda before, after: not before.is_like(after),
    )
    values = sorted(trials)
    firsts = [0, *(n for n in range(1, len(values)) if not trials[values[n - 1]].is_like(trials[values[n]]))]
    stretches = [
        Stretch(
            tidy(values[first]),
            tidy(values[stop - 1]),
            ", ".join(dict.fromkeys(trials[value].fidelity for value in values[first:stop])),
            trials[values[first]].outcome,
        )
        for first, stop in pairwise([*firsts, len(values)])
    ]
    return Sweep(name, stretches, trials[values[0]].notes)


class _Trial:
    def __init__(self, what_if: WhatIf, goal: str | None) -> None:
        self._scene, self._is_cut_short = what_if.scene, what_if.fidelity == "until"
        self.notes = what_if.notes
        self._holds = None if goal is None else bool(what_if.run and what_if.run.ask(goal))
        self.outcome = [one.text for one in what_if.changes if not one.slight] or ["as in the run"]
        if goal is not None:
            self.outcome = [f"{goal} {'holds' if self._holds else 'never holds'}"]
        self.fidelity = what_if.fidelity_text if self._is_cut_short else what_if.fidelity

    def is_like(self, other: "_Trial") -> bool:
        if self._is_cut_short != other._is_cut_short or self._holds is not None:
            return (self._is_cut_short, self._holds) == (other._is_cut_short, other._holds)
        return all(difference.slight for difference in scene_differences(self._scene, other._scene))
