"""Scenario tests: facts and expectations, a line each. See docs/testing.md."""

import re
from dataclasses import dataclass, field
from math import isfinite
from pathlib import Path
from typing import NamedTuple

from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.formats.text import read_code

SUFFIX = ".scenario"
MAX_BYTES = 1_000_000
EXAMPLES = {
    "test": "test A turn settles it",
    "set": "set rival_ratio = 0.5",
    "disable": "disable give_up",
    "at": "at 1.5",
    "given": "given believed(s1)",
    "drop": "drop believed(s1)",
    "without": "without confused(_)",
    "expect": "expect confused(s1)",
}
_STATEMENT = re.compile(r"([^\s:]*)\s*:?\s*(.*)")
_UP_TO_COMMENT = re.compile(r"""(?:[^#%'"]|'[^']*'|"[^"]*"|['"])*""")


class Statement(NamedTuple):
    word: str
    text: str
    line: int


@dataclass
class Moment:
    time_s: float | None = None  # None until an `at` gives it one
    statements: list[Statement] = field(default_factory=list)

    def saying(self, *words: str) -> list[Statement]:
        return [statement for statement in self.statements if statement.word in words]


@dataclass
class Scenario:
    title: str
    path: Path
    line: int
    moments: list[Moment] = field(default_factory=lambda: [Moment()])

    def saying(self, word: str) -> list[Statement]:
        return [statement for moment in self.moments for statement in moment.saying(word)]

    def add(self, statement: Statement) -> None:
        moment = self.moments[-1]
        if statement.word != "at":
            moment.statements.append(statement)
        elif moment.time_s is None and not moment.saying("expect"):
            moment.time_s = _seconds(statement.text)
        elif (time_s := _seconds(statement.text)) > (moment.time_s or 0):
            self.moments.append(Moment(time_s))
        else:
            raise TwoEarsError(f"Time must go on: {time_s:g} s does not come after {moment.time_s or 0:g} s.")


def read_scenarios(path: Path) -> list[Scenario]:
    scenarios: list[Scenario] = []
    for number, line in enumerate(read_code(path, "scenario file", MAX_BYTES).split("\n"), 1):
        try:
            if not (statement := _statement(line.strip(), number)):
                continue
            if statement.word == "test":
                scenarios.append(Scenario(statement.text, path, number))
            elif scenarios:
                scenarios[-1].add(statement)
            else:
                raise TwoEarsError(f"Start with a line such as `{EXAMPLES['test']}`.")
        except TwoEarsError as error:
            raise TwoEarsError(f"{path}:{number}: {error}") from error
    for scenario in scenarios:
        if not scenario.saying("expect"):
            raise TwoEarsError(f"{path}:{scenario.line}: This test expects nothing. Add an `expect` line.")
    return scenarios


def _statement(line: str, number: int) -> Statement | None:
    if not line or line.startswith(("#", "%")):
        return None
    word, text = _STATEMENT.findall(line)[0]
    if (word := word.lower()) not in EXAMPLES:
        raise TwoEarsError(f"A line cannot start with `{word}`. {suggestion(word, EXAMPLES)}")
    if word != "test":
        text = _UP_TO_COMMENT.findall(text)[0].strip().removesuffix(".")
    if not text or (word == "set" and "=" not in text):
        raise TwoEarsError(f"Write it like `{EXAMPLES[word]}`.")
    return Statement(word, text, number)


def _seconds(text: str) -> float:
    try:
        if isfinite(time_s := float(text.removesuffix("s"))) and time_s >= 0:
            return time_s
    except ValueError:
        pass
    raise TwoEarsError(f"`{text}` is not a time in seconds. Write it like `{EXAMPLES['at']}`.")
