"""One listener's, or one inquiry's, facts in a shared knowledge base."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from twoears_expert.blackboard import Fact, Pattern, Value
from twoears_expert.reasoning import swipl
from twoears_expert.reasoning.knowledge import Knowledge
from twoears_expert.reasoning.terms import Term


class Prover:
    """Sends Prolog only what has changed, and everything again when another prover has been at work."""

    def __init__(self, knowledge: Knowledge, settings: Mapping[str, Value], concludes: bool = True) -> None:
        """Unless it `concludes`, it only answers from the facts that it is given, such as recorded ones."""
        self.knowledge = knowledge
        self._concludes = concludes
        self.conclusions: dict[str, list[Fact]] = {}
        self._facts: dict[Fact | Term, None] = {}  # a set that keeps its order
        self._settings = dict(settings)
        self._withheld: tuple[Pattern, ...] = ()

    def hold(self, facts: Iterable[Fact | Term], withheld: tuple[Pattern, ...] = ()) -> Collection[str]:
        """Reason from these facts, never concluding what is `withheld`. Names the changed conclusions."""
        before, now = self._facts, dict.fromkeys(facts)
        self._facts = now
        with swipl.lock:
            if self.knowledge.holder is not self or withheld != self._withheld:
                self._withheld = withheld
                return self._start_again()
            removed, added = [f for f in before if f not in now], [f for f in now if f not in before]
            return self._update(removed, added) if removed or added else ()

    def set(self, name: str, value: Value) -> None:
        old, self._settings[name] = self._settings[name], value
        with swipl.lock:
            if self.knowledge.holder is self:
                self._update([Fact("setting", (name, old))], [Fact("setting", (name, value))])

    def call(self, predicate: str, *args: Any) -> Any:
        with swipl.lock:
            if self.knowledge.holder is not self:
                self._start_again()
            return self.knowledge.call(predicate, *args)

    def _start_again(self) -> Collection[str]:
        self.knowledge.call("reset")
        self.conclusions = {name: [] for name in sorted(self.knowledge.conclusions)}
        settings = [Fact("setting", item) for item in self._settings.items()]
        self._update(
            [], [*settings, *(Term("$withheld", (pattern,)) for pattern in self._withheld), *self._facts]
        )
        return self.conclusions.keys()

    def _update(self, removed: list[Any], added: list[Any]) -> Collection[str]:
        self.knowledge.holder = None  # until it has succeeded
        changes = self.knowledge.call("update" if self._concludes else "exchange", removed, added)
        self.knowledge.holder = self
        if not self._concludes:
            return ()
        for name, *rows in changes:
            self.conclusions[name] = [Fact(name, tuple(row)) for row in rows]
        return [change[0] for change in changes]
