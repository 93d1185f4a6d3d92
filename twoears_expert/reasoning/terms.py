"""Prolog terms in Python: text is an atom, None an unbound variable, and Term a compound."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from twoears_expert.rulebook import Variable

PLAIN_NAME = re.compile(r"[a-z][A-Za-z0-9_]*")
_NEEDS_ESCAPE = re.compile(r"['\\\x00-\x1f\x7f]")


class Term(NamedTuple):
    name: str
    args: tuple[Any, ...]

    @property
    def indicator(self) -> str:
        return f"{self.name}/{len(self.args)}"


class Written(str):
    """Text that is Prolog already."""


def written(value: Any) -> str:
    """Prolog text that reads back as `value`, whatever a user's text holds."""
    kind = type(value)
    if kind is float:
        text = repr(value)
        return text if "." in text else text.replace("e", ".0e")
    if kind is str:
        return _atom(value)
    if kind is int or kind is Written:
        return str(value)
    if kind is Variable:
        return f"V_{value.name}"
    if isinstance(value, tuple):  # a Term, a Fact or a Pattern
        name, args = value
        return f"{_atom(name)}({', '.join(map(written, args))})" if args else _atom(name)
    return "_" if value is None else f"[{', '.join(map(written, value))}]"


@lru_cache(maxsize=1024)
def _atom(text: str) -> str:
    if PLAIN_NAME.fullmatch(text):
        return text
    escaped = _NEEDS_ESCAPE.sub(lambda found: f"\\x{ord(found[0]):x}\\", text)
    return f"'{escaped}'"


def from_data(data: Any) -> Any:
    """The term that terms.pl sent."""
    if isinstance(data, dict):
        return Term(data["name"], tuple(map(from_data, data["args"]))) if data else None
    return list(map(from_data, data)) if isinstance(data, list) else data


def as_goal(data: Any) -> Term:
    """The same, with a bare atom as a term of no arguments."""
    term = from_data(data)
    return term if isinstance(term, Term) else Term(term if isinstance(term, str) else written(term), ())
