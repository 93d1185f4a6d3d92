"""A run file, opened for questions. None of its Python runs, and its Prolog is checked before it does."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from math import isfinite
from pathlib import Path
from typing import Any

from twoears_expert.blackboard import Fact, Pattern, Posting
from twoears_expert.blackboard.facts import tidy
from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.run_file import RunReader, Tick
from twoears_expert.reasoning.english import filled, sentence
from twoears_expert.reasoning.knowledge import Goal, Knowledge
from twoears_expert.reasoning.outlines import RuleOutline
from twoears_expert.reasoning.prover import Prover
from twoears_expert.reasoning.terms import Term
from twoears_expert.rulebook import PROLOG, Variable
from twoears_expert.scene import Scene, SceneBuilder
from twoears_expert.sources.setup import Setup

CLOCK_SLACK_S = 0.05


class NothingHeardError(TwoEarsError):
    """The run has no ticks."""


class Record:
    def __init__(self, path: Path) -> None:
        self.file = file = RunReader(path)
        self.ticks = file.ticks
        if not self.ticks:
            raise NothingHeardError(f"{path} was stopped before anything was heard. Make the run again.")
        with file.checking():
            self.setup = Setup.from_data(file.about["setup"])
            self.settings = {name: tidy(value) for name, value in file.about["settings"].items()}
            self.rules = {rule.name: rule for rule in map(RuleOutline.from_data, file.about["rules"])}
            self._last_ids = [int(tick.last_id) for tick in self.ticks]
            self._times_s = [float(tick.time_s) for tick in self.ticks]
            self.knowledge: Knowledge = self.setup.knowledge(run_python=False)

    def goal(self, text: str) -> Goal:
        """A user's own models may have taught labels that the taxonomy lacks."""
        with self.file.checking():
            is_taught = not all(shipped for *_, shipped in self.file.about.get("models", ()))
        return self.knowledge.goal(text, knows_labels=not is_taught)

    def tick_at(self, time_s: float) -> Tick:
        """The tick nearest to a time."""
        end_s = self._times_s[-1]
        if not (isfinite(time_s) and 0 <= time_s <= end_s + CLOCK_SLACK_S):
            raise TwoEarsError(
                f"The run lasts from 0 to {round(end_s, 2):g} s, so it has no moment at {time_s:g} s."
            )
        later = bisect_left(self._times_s, time_s)
        nearby = self.ticks[max(later - 1, 0) : later + 2]
        return min(reversed(nearby), key=lambda tick: abs(tick.time_s - time_s))

    def tick_of(self, id_: int) -> Tick:
        """The tick in which an id was given out."""
        return self.ticks[min(bisect_left(self._last_ids, id_), len(self.ticks) - 1)]

    def moment(self, tick: Tick) -> list[Posting]:
        """What held at the end of a tick, and what rules did during it."""
        passing = self.file.postings("id > ?1 AND id <= ?2 AND ended <= ?2", [tick.proved_id, tick.last_id])
        return [*self.file.holding_at(tick.last_id), *passing]

    def moments(self, postings: Iterator[Posting]) -> Iterator[tuple[Tick, list[Posting]]]:
        """Each tick with those of `postings`, given in order, that belong to its moment."""
        present: list[Posting] = []
        coming = next(postings, None)
        for tick in self.ticks:
            while coming and coming.id <= tick.last_id:
                present.append(coming)
                coming = next(postings, None)
            present = [
                p for p in present if p.ended is None or p.ended > tick.last_id or p.id > tick.proved_id
            ]
            yield tick, list(present)

    def consult(self, postings: Iterable[Posting], derivable: bool = False) -> Prover:
        """Prolog with these facts. If they are `derivable`, a proof goes on below what Prolog concluded."""
        postings = list(postings)
        marks = [Term("$concluded", (p.fact,)) for p in postings if derivable and p.producer == PROLOG]
        self._prover.hold([*(posting.fact for posting in postings), *marks])
        return self._prover

    def withheld(self, tick: Tick) -> tuple[Pattern, ...]:
        absent = (one for one in self.setup.assumptions if not one.holds and one.covers(tick.time_s))
        return tuple(self.knowledge.pattern(assumption.fact) for assumption in absent)

    @cached_property
    def rule_clauses(self) -> dict[int, RuleOutline]:
        """The rules, as clauses that conclude what they commit."""
        return self.knowledge.read_outlines(self.rules.values())

    @cached_property
    def words(self) -> set[str]:
        return self.file.words()

    def scene(self, until: Tick | None = None) -> Scene:
        last_id = (until or self.ticks[-1]).last_id
        builder = SceneBuilder()
        with self.file.checking():
            builder.add(
                replace(posting, ended=None) if posting.ended and posting.ended > last_id else posting
                for posting in self.file.of_types(SceneBuilder.NAMES)
                if posting.id <= last_id
            )
            return builder.scene()

    def say(self, goal: Fact | Pattern | Term, digits: int = 3) -> str:
        return sentence(goal, self.knowledge.vocabulary.wordings, digits)

    def parents(self, posting: Posting) -> list[Posting]:
        return [parent for id_ in posting.parents if id_ < posting.id and (parent := self.file.posting(id_))]

    def firing(self, fired: Posting) -> tuple[RuleOutline, dict[str, Any]]:
        """The rule that fired, and the values of its variables."""
        with self.file.checking():
            rule, parents = self.rules[str(fired.fact.args[0])], iter(self.parents(fired))
            values: dict[str, Any] = {}
            for name, fields in (part.description for part in rule.conditions if part.kind == "match"):
                if name == "setting":
                    found = {"value": self.settings.get(fields.get("name", ""))}
                elif parent := next(parents, None):
                    found = dict(zip(self.knowledge.types[name].fields, parent.fact.args, strict=True))
                else:
                    break
                values |= {v.name: found.get(field) for field, v in fields.items() if isinstance(v, Variable)}
            return rule, values

    def say_firing(self, fired: Posting) -> str:
        rule, values = self.firing(fired)
        return filled(rule.sentence, values)

    @cached_property
    def _prover(self) -> Prover:
        return Prover(self.knowledge.sandboxed, self.settings, concludes=False)
