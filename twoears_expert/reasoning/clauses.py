"""Prolog files, read as data."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, count
from typing import Any, NamedTuple

from twoears_expert.reasoning import swipl
from twoears_expert.reasoning.packs import SourceFile
from twoears_expert.reasoning.problems import Place, Problem
from twoears_expert.reasoning.terms import Term, as_goal

_module_numbers = count(1)


class Call(NamedTuple):
    term: Term
    standing: str  # see standing/2 in purity.pl

    @staticmethod
    def from_data(data: dict[str, Any]) -> "Call":
        return Call(as_goal(data["term"]), data["standing"])


class Condition(NamedTuple):
    text: str
    place: Place
    calls: tuple[Call, ...]


@dataclass(frozen=True, eq=False)
class Clause:
    id: int
    head: Call
    conditions: tuple[Condition, ...]
    place: Place
    last_line: int
    text: str
    singletons: tuple[str, ...]
    has_unbound_head: bool

    @property
    def indicator(self) -> str:
        return self.head.term.indicator

    def calls(self) -> Iterator[Term]:
        return (call.term for condition in self.conditions for call in condition.calls)


class Directive(NamedTuple):
    term: Term
    place: Place


@dataclass
class Reading:
    clauses: list[Clause] = field(default_factory=list)
    directives: list[Directive] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


class Reader:
    """Reads files for a Prolog module of its own, and numbers their clauses."""

    def __init__(self) -> None:
        self.module = f"twoears_kb{next(_module_numbers)}"
        self._next_id = 1

    def read(self, file: SourceFile) -> Reading:
        line_ends = list(accumulate(len(line) + 1 for line in file.text.split("\n")))

        def place(offset: int) -> Place:
            return Place(file.label, bisect_right(line_ends, offset) + 1)

        def condition(span: list[int], calls: list[dict[str, Any]]) -> Condition:
            text = " ".join(file.text[slice(*span)].split())
            return Condition(text, place(span[0]), tuple(map(Call.from_data, calls)))

        reading = Reading()
        for item in swipl.call("read_source", self.module, self._next_id, file.text, patient=True):
            self._next_id += 1
            if item["kind"] == "syntax":
                advice = "Check the commas, brackets and quotes here, and the full stop of the clause before."
                reading.problems.append(
                    Problem(Place(file.label, item["line"]), f"{item['message']}. {advice}")
                )
            elif item["kind"] == "directive":
                reading.directives.append(Directive(as_goal(item["term"]), place(item["span"][0])))
            else:
                start, end = item["span"]
                clause = Clause(
                    item["id"],
                    Call.from_data(item["head"]),
                    tuple(condition(**found) for found in item["conditions"]),
                    place(start),
                    place(end).line,
                    f"{file.text[start:end]}.",
                    tuple(item["singletons"]),
                    item["unbound"] > 0,
                )
                reading.clauses.append(clause)
        return reading
