"""One listener's, or one inquiry's, facts in a shared knowledge base."""

from collections.abc import Collection, Iterable, Mapping
from itertools import starmap
from typing import Any

from twoears_expert.blackboard import Fact, Pattern, Value
from twoears_expert.reasoning import swipl
from twoears_expert.reasoning.knowledge import Knowledge
from twoears_expert.reasoning.terms import Term, Written, written


class Prover:
    """Sends Prolog only what has changed, and everything again when another prover has been at work."""

    def __init__(self, knowledge: Knowledge, settings: Mapping[str, Value], concludes: bool = True) -> None:
        """Unless it `concludes`, it only answers from the facts that it is given, such as recorded ones."""
        self.knowledge = knowledge
        self._concludes = concludes
        self.conclusions: dict[str, list[Fact]] = {}
        self._facts: dict[Fact | Term, str] = {}  # in Prolog's order, with the text that it was sent
        self._settings = dict(settings)
        self._withheld: tuple[Pattern, ...] = ()

    def hold(self, facts: Iterable[Fact | Term], withheld: tuple[Pattern, ...] = ()) -> Collection[str]:
        """Reason from these facts, never concluding what is `withheld`. Names the changed conclusions."""
        return self.change(dict.fromkeys(self._facts, False) | dict.fromkeys(facts, True), withheld)

    def change(self, holding: Mapping[Any, bool], withheld: tuple[Pattern, ...] = ()) -> Collection[str]:
        """The same, given only the facts that may have changed, and whether each holds now."""
        facts, removed, added = self._facts, [], []
        for fact, holds in holding.items():
            if holds and fact not in facts:
                facts[fact] = text = written(fact)
                added.append(text)
            elif not holds and fact in facts:
                removed.append(facts.pop(fact))
        with swipl.lock:
            if self.knowledge.holder is not self or withheld != self._withheld:
                self._withheld = withheld
                return self._start_again()
            return self._update(removed, added) if removed or added else ()

    def set(self, name: str, value: Value) -> None:
        old, self._settings[name] = self._settings[name], value
        with swipl.lock:
            if self.knowledge.holder is self:
                self._update([_setting(name, old)], [_setting(name, value)])

    def call(self, predicate: str, *args: Any) -> Any:
        with swipl.lock:
            if self.knowledge.holder is not self:
                self._start_again()
            return self.knowledge.call(predicate, *args)

    def _start_again(self) -> Collection[str]:
        self.knowledge.call("reset")
        self.conclusions = {name: [] for name in sorted(self.knowledge.conclusions)}
        settings = starmap(_setting, self._settings.items())
        withheld = (written(Term("$withheld", (pattern,))) for pattern in self._withheld)
        self._update([], [*settings, *withheld, *self._facts.values()])
        return self.conclusions.keys()

    def _update(self, removed: list[str], added: list[str]) -> Collection[str]:
        self.knowledge.holder = None  # until it has succeeded
        lists = Written(f"[{','.join(removed)}],[{','.join(added)}]")
        changes = self.knowledge.call("update" if self._concludes else "exchange", lists)
        self.knowledge.holder = self
        for name, *rows in changes:
            before = self.conclusions[name]
            self.conclusions[name] = [
                before[row] if type(row) is int else Fact(name, tuple(row)) for row in rows
            ]
        return [change[0] for change in changes]


def _setting(name: str, value: Value) -> str:
    return written(Term("setting", (name, value)))
