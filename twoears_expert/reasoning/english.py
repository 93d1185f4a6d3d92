"""Values and facts in English. A field's name gives its unit."""

import re
from collections.abc import Mapping
from typing import Any

from twoears_expert.blackboard import FactType
from twoears_expert.reasoning.terms import Term, written

GAP = re.compile(r"\{(\w+)(:size)?\}")  # {turn_deg:size} is an angle without a sign

_AGGREGATES = {"max": "largest", "min": "smallest", "sum": "sum"}
MOMENTS = ("time", "since", "start", "end", "first", "last")  # with _s, these are times and not amounts
_SAID_TWICE = re.compile(r"\b(\w+) (?=any \1\b)|\bthe (?=any )")  # support any support; the any label
_SIGNS = {
    ">=": "≥",
    "=<": "≤",
    "=:=": "=",
    "=\\=": "≠",
    "\\=": "≠",
    "\\==": "≠",
    "==": "=",
    "is": "=",
    "*": "×",
}
_BINDING = {
    **dict.fromkeys(["<", ">", ">=", "=<", "=:=", "=\\=", "=", "\\=", "==", "\\==", "is", "@<", "@>"], 1),
    **dict.fromkeys(["+", "-"], 2),
    **dict.fromkeys(["*", "/", "mod"], 3),
    "^": 4,
}


def number(value: float, digits: int = 3) -> str:
    return f"{value:.1f}".removesuffix(".0") if abs(value) >= 100 and digits == 3 else f"{value:.{digits}g}"


def say(field: str, value: Any, signed: bool = True) -> str:
    """One value, with its unit."""
    stem, _, unit = field.rpartition("_")
    if value is None:
        kind = {"deg": "angle", "db": "level", "s": "time" if stem in MOMENTS else "amount"}.get(unit, field)
        return f"any {kind.replace('_', ' ')}"
    if not isinstance(value, int | float):
        return value if isinstance(value, str) else written(value)
    if unit == "deg":
        return f"{round(value):+}°" if signed and round(value) else f"{round(value)}°"
    if unit == "s":
        return (f"{value:.2g}" if 0 < abs(value) < 0.1 else f"{value:.2f}".removesuffix("0")) + " s"
    return f"{value:.0f} dB" if unit == "db" else number(value, 2 if abs(value) < 1 else 3)


def span(start_s: float, end_s: float) -> str:
    start, end = say("time_s", start_s), say("time_s", end_s)
    return start if start == end else f"{start.removesuffix(' s')}–{end}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def filled(template: str, values: Mapping[str, Any]) -> str:
    text = GAP.sub(lambda gap: say(gap[1], values.get(gap[1]), signed=not gap[2]), template)
    return _SAID_TWICE.sub("", text)


def sentence(term: tuple[str, tuple[Any, ...]], wordings: Mapping[str, FactType], digits: int = 3) -> str:
    """A fact or goal in English, or as a formula where it has no wording."""
    name, args = term
    wording = wordings.get(name)
    if wording and len(args) == len(wording.fields):
        return filled(wording.sentence, dict(zip(wording.fields, args, strict=True)))
    match name, args:
        case "\\+" | "not", (inner,):
            return f"not so: {_part(inner, wordings)}"
        case "," | ";", (first, second):
            return f"{_part(first, wordings)}, {'and' if name == ',' else 'or'} {_part(second, wordings)}"
        case "aggregate_all", ("count", inner, total):
            return f"cases in which {_part(inner, wordings)}: {formula(total)}"
        case "aggregate_all", (_, _, Term("max" | "min" as how, (value, witness))):
            return f"the {_AGGREGATES[how]} of these is {formula(value)}, of {formula(witness)}"
        case "aggregate_all", (Term("max" | "min" | "sum" as how, _), _, result):
            return f"the {_AGGREGATES[how]} of these is {formula(result)}"
        case "setting", (str() as setting, value):
            return f"{setting} is {formula(value)}"
    return formula(Term(name, args), digits)


def _part(goal: Any, wordings: Mapping[str, FactType]) -> str:
    return sentence(goal if isinstance(goal, Term) else Term(str(goal), ()), wordings)


def formula(term: Any, digits: int = 3, outer: int = 0) -> str:
    """A term as people write arithmetic."""
    match term:
        case int() | float():
            return number(term, digits)
        case list():
            return f"[{', '.join(formula(item, digits) for item in term)}]"
        case Term(name, (left, right)) if name in _BINDING:
            binding = _BINDING[name]
            sides = formula(left, digits, binding), formula(right, digits, binding + 1)
            text = f" {_SIGNS.get(name, name)} ".join(sides)
            return f"({text})" if binding < outer else text
        case Term(name, args) if args:
            return f"{name}({', '.join(formula(arg, digits) for arg in args)})"
    return written(term)
