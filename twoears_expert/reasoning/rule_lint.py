"""Mistakes in rules, most of which experta would pass over in silence."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

from twoears_expert.blackboard import FactType
from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.reasoning.english import GAP
from twoears_expert.reasoning.lint import Linter
from twoears_expert.reasoning.outlines import ConditionOutline, RuleOutline
from twoears_expert.reasoning.pack_code import LiveRule
from twoears_expert.reasoning.problems import Place, Problem
from twoears_expert.reasoning.terms import Term
from twoears_expert.rulebook import Description, Variable


def rule_problems(
    rules: Sequence[LiveRule], types: Mapping[str, FactType], linter: Linter
) -> Iterator[Problem]:
    for live in rules:
        rule = live.outline
        described = [(part.line, part.description) for part in rule.conditions if part.kind != "test"]
        described += [(rule.place.line, effect) for effect in (*rule.commits, *rule.withdraws)]
        for line, description in described:
            if objection := _objection(description, types, linter):
                yield Problem(Place(rule.place.file, line), objection)
        yield from _unmatched_variables(live)
    in_firing_order = sorted((live.outline for live in rules), key=lambda rule: -rule.salience)
    for first, second in combinations(in_firing_order, 2):
        if _hides(first, second):
            advice = f'Give it a higher salience, or replace that rule with replaces="{first.name}".'
            message = f"{second.name} is hidden by {first.name} at {first.place}, which fires first. {advice}"
            yield Problem(second.place, message, is_error=False)


def _objection(description: Description, types: Mapping[str, FactType], linter: Linter) -> str | None:
    try:
        return linter.wrong_value(Term(description.name, description.arguments(types)))
    except TwoEarsError as error:
        return str(error)


def _unmatched_variables(live: LiveRule) -> Iterator[Problem]:
    rule, matched = live.outline, set[str]()

    def unmatched(names: list[str], line: int) -> Iterator[Problem]:
        for name in names:
            if name not in matched:
                advice = suggestion(name, matched, otherwise=f"Match it first, with FIELD=MATCH.{name}.")
                yield Problem(
                    Place(rule.place.file, line), f"{rule.name} uses {name}, which has no value. {advice}"
                )

    local: set[str] = set()
    for part in rule.conditions:
        names = [value.name for value in part.description.fields.values() if isinstance(value, Variable)]
        if part.kind == "test":
            yield from unmatched(names, part.line)
        elif part.kind == "absent":
            local |= set(names) - matched
        elif late := local.intersection(names):
            message = f"A NOT uses {min(late)} before this condition gives it a value. Put the NOT after it."
            yield Problem(Place(rule.place.file, part.line), message)
        if part.kind == "match":
            matched.update(names)
    parameters = list(inspect.signature(live.rule.action).parameters)
    if not parameters or parameters[0] in matched:
        yield Problem(rule.place, f"The first argument of {rule.name} must be `do`.")
    yield from unmatched(parameters[1:] + [gap[1] for gap in GAP.finditer(rule.sentence)], rule.place.line)


def _hides(first: RuleOutline, second: RuleOutline) -> bool:
    """Whether `first` is ready whenever `second` is, and then takes away one of its conditions."""
    spoils = any(
        effect.name == part.description.name and part.description.fields.items() <= effect.fields.items()
        for part in second.conditions
        for effect in (first.commits if part.kind == "absent" else ())
    ) or any(
        effect.name == part.description.name and effect.fields.items() <= part.description.fields.items()
        for part in second.conditions
        for effect in (first.withdraws if part.kind == "match" else ())
    )
    return spoils and _implied(first.conditions, second.conditions, {})


def _implied(
    wanted: Sequence[ConditionOutline], given: Sequence[ConditionOutline], names: dict[Any, Any]
) -> bool:
    """Whether each wanted condition is among those given, once variables are renamed."""
    if not wanted:
        return True
    part = wanted[0]
    value = part.description.fields.get("value")
    if part.description.name == "setting" and isinstance(value, Variable) and value not in names:
        return _implied(wanted[1:], given, names | {value: object()})  # a setting always has some value
    for other in given:
        if (part.kind, part.description.name) == (other.kind, other.description.name):
            renamed = _renamed(part, other, names)
            if renamed is not None and _implied(wanted[1:], given, renamed):
                return True
    return False


def _renamed(part: ConditionOutline, other: ConditionOutline, names: dict[Any, Any]) -> dict[Any, Any] | None:
    mine, theirs, names = part.description.fields, other.description.fields, dict(names)
    if (part.kind == "test" and part.text != other.text) or (
        part.kind == "absent" and mine.keys() != theirs.keys()
    ):
        return None
    for field, value in mine.items():
        there = theirs.get(field, object())
        if (names.setdefault(value, there) if isinstance(value, Variable) else value) != there:
            return None
    return names
