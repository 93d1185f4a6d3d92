"""An explanation: trees of English lines, each with the place where it can be checked or changed."""

from collections import deque
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from twoears_expert.reasoning.english import say

BRIEF_LINES = 14
WIDEST_TEXT = 84  # a longer line pushes its own place to the right, and no other's

Kind = Literal["rule", "clause", "fact", "test", "absent", "setting", "failure", "remedy", "note"]


@dataclass(eq=False)
class Line:
    kind: Kind
    text: str
    where: str = ""
    time_s: float | None = None
    goal: str = ""  # in Prolog, to ask about further
    because: list["Line"] = field(default_factory=list)
    settings: list[str] = field(default_factory=list)  # those that this step uses
    minor: bool = False  # left out of the brief form
    aside: bool = False  # opened in the brief form only if it is the main reason
    folded: bool = False  # has reasons that the brief form leaves out

    def walk(self) -> Iterator["Line"]:
        yield self
        for reason in self.because:
            yield from reason.walk()


class Row(NamedTuple):
    branch: str
    text: str
    padded_where: str
    kind: Kind


@dataclass
class Explanation:
    holds: bool
    lines: list[Line]
    notes: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        return "\n".join([*("".join(row[:3]) for row in rows(self.lines)), *self.notes])


def rows(lines: list[Line]) -> list[Row]:
    """Trees laid out for print, with the places in a column."""
    laid = [row for line in lines for row in _branches(line, "", "", None)]
    widths = [len(branch + text) for branch, text, _ in laid]
    column = max((width for width in widths if width <= WIDEST_TEXT), default=0) + 2
    return [
        Row(branch, text, " " * max(column - width, 2) + line.where if line.where else "", line.kind)
        for (branch, text, line), width in zip(laid, widths, strict=True)
    ]


def _branches(line: Line, branch: str, indent: str, time_s: float | None) -> Iterator[tuple[str, str, Line]]:
    when = f"{say('time_s', line.time_s)}  " if line.time_s not in (None, time_s) else ""
    yield branch, when + line.text + " …" * line.folded, line
    for reason in line.because:
        fork, rail = ("└─ ", "   ") if reason is line.because[-1] else ("├─ ", "│  ")
        yield from _branches(reason, indent + fork, indent + rail, line.time_s or time_s)


def shorten(root: Line, keeps_folded: bool = False) -> Line:
    """Follow each step's first reason all the way down, and open the others while there is room."""
    for line in root.walk():
        line.because = [reason for reason in line.because if not reason.minor] or line.because
    spine = [root]
    while main := next((reason for reason in spine[-1].because if reason.because), None):
        spine.append(main)
    shown = 1 + sum(len(line.because) for line in spine)
    waiting = deque(reason for line in spine for reason in line.because if reason not in spine)
    while waiting:
        line = waiting.popleft()
        if not line.aside and shown + len(line.because) <= BRIEF_LINES:
            shown += len(line.because)
            waiting += line.because
        elif line.because:
            line.because, line.folded = line.because if keeps_folded else [], True
    return root
