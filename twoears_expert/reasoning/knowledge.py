"""A checked and installed set of packs, shared by every listener that uses it."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from twoears_expert.blackboard import Pattern
from twoears_expert.blackboard.facts import tidy
from twoears_expert.errors import TwoEarsError
from twoears_expert.reasoning import swipl
from twoears_expert.reasoning.clauses import Call
from twoears_expert.reasoning.layering import Layers, lay_packs
from twoears_expert.reasoning.lint import Linter
from twoears_expert.reasoning.outlines import RuleOutline
from twoears_expert.reasoning.packs import Pack, SourceFile
from twoears_expert.reasoning.problems import KnowledgeError, Problem
from twoears_expert.reasoning.rule_lint import rule_problems
from twoears_expert.reasoning.terms import Term
from twoears_expert.reasoning.vocabulary import SETTING


class Goal(NamedTuple):
    """A user's query, known to be safe to run."""

    text: str
    calls: list[Term]  # the whole goal first
    variables: list[str]
    places: list[tuple[str, int]]  # where the variables stand among the whole goal's arguments, from 1


def find_problems(layers: Layers) -> list[Problem]:
    """All that is wrong. What cannot be read is reported alone, since it makes all else look wrong too."""
    if any(problem.message.startswith("Syntax error") for problem in layers.problems):
        return sorted(layers.problems)
    linter = Linter(layers)
    types = {**layers.vocabulary.types, SETTING.name: SETTING}
    return sorted(
        {*layers.problems, *linter.problems(), *rule_problems([*layers.rules.values()], types, linter)}
    )


@lru_cache(maxsize=32)
def load_knowledge(
    packs: tuple[Pack, ...], disabled: tuple[str, ...] = (), run_python: bool = True
) -> "Knowledge":
    """Without `run_python` there are no rules: that is how the knowledge stored in a run is opened."""
    layers = lay_packs(packs, disabled, run_python)
    if errors := [problem for problem in find_problems(layers) if problem.is_error]:
        raise KnowledgeError(errors)
    return Knowledge(packs, disabled, layers)


class Knowledge:
    def __init__(self, packs: tuple[Pack, ...], disabled: tuple[str, ...], layers: Layers) -> None:
        self.packs, self.disabled = packs, disabled
        self.module = layers.reader.module
        self.vocabulary = layers.vocabulary
        self.types, self.settings = self.vocabulary.types, self.vocabulary.settings
        self.clauses = {clause.id: clause for clause in layers.clauses}
        self.rules, self.sources = list(layers.rules.values()), layers.sources
        self.linter = Linter(layers)
        self.holder: object = None  # the prover whose facts the module holds
        self._reader = layers.reader
        self._calls: defaultdict[str, set[str]] = defaultdict(set)
        for clause in layers.clauses:
            self._calls[clause.head.term.name].update(term.name for term in clause.calls())
        self.conclusions = self.types.keys() & self._calls.keys()
        self._install()

    @cached_property
    def premises(self) -> set[str]:
        """All that any conclusion is drawn from."""
        return self.inputs(self.conclusions)

    def inputs(self, names: Iterable[str], through_conclusions: bool = False) -> set[str]:
        """The fact types, and `setting`, that the clauses for these predicates read."""
        found = [called for name in names for called in self._calls.get(name, ())]
        for name in found:
            if through_conclusions or name not in self.types:
                found += self._calls.get(name, set()).difference(found)
        return {name for name in found if name in self.types or name == SETTING.name}

    def call(self, predicate: str, *args: Any, patient: bool = False) -> Any:
        """Ask the bridge about this knowledge. An error names the clause that caused it."""
        try:
            return swipl.call(predicate, self.module, *args, patient=patient)
        except swipl.PrologError as error:
            clause = self.clauses.get(error.clause)
            if clause is None:
                raise TwoEarsError(f"The goal stopped: {error}.") from error
            condition = clause.conditions[error.condition - 1] if error.condition else None
            doing = f"{clause.indicator} stopped" + (f" at `{condition.text}`" if condition else "")
            if error.conclusion not in ("", clause.head.term.name):
                doing += f", while deriving {error.conclusion}"
            raise KnowledgeError([Problem((condition or clause).place, f"{doing}: {error}.")]) from error

    def goal(self, text: str, knows_labels: bool = True) -> Goal:
        text = text.strip().removeprefix("?-").strip().removesuffix(".")
        try:
            read = swipl.call("read_goal", text, patient=True)
        except swipl.PrologError as error:
            raise TwoEarsError(
                f"Cannot read `{text}`. {error}. Write it like located(s1, Azimuth)."
            ) from error
        calls = list(map(Call.from_data, read["calls"]))
        if objection := next(
            filter(None, (self.linter.objection(call, knows_labels) for call in calls)), None
        ):
            raise TwoEarsError(objection)
        return Goal(text, [call.term for call in calls], read["variables"], read["places"])

    def as_pattern(self, goal: Goal) -> Pattern | None:
        """The goal as a fact with gaps, if it is no more than that."""
        name, args = goal.calls[0]
        flat = all(arg is None or isinstance(arg, str | int | float) for arg in args)
        if name in self.types and flat and len(goal.places) == len(goal.variables):
            return Pattern(name, tuple(arg if arg is None else tidy(arg) for arg in args))
        return None

    def pattern(self, text: str) -> Pattern:
        if pattern := self.as_pattern(self.goal(text)):
            return pattern
        raise TwoEarsError(
            f"`{text}` is not a single fact, such as confused(s1). `twoears rules` lists the types."
        )

    def read_outlines(self, outlines: Iterable[RuleOutline]) -> dict[int, RuleOutline]:
        """Read rules as clauses, for why-not. Returns the rule behind each new clause."""
        types, rules = {**self.types, SETTING.name: SETTING}, {}
        for outline in outlines:
            reading = self._reader.read(SourceFile(outline.place.file, "\n".join(outline.clauses(types))))
            for clause in reading.clauses:
                if problems := list(self.linter.condition_problems(clause)):
                    raise KnowledgeError(problems)
                rules[clause.id] = outline
        self.call("sandbox", list(rules), patient=True)
        return rules

    @cached_property
    def sandboxed(self) -> "Knowledge":
        """This knowledge, once library(sandbox) has vouched for it as well."""
        self.call("sandbox", list(self.clauses), patient=True)
        return self

    def _install(self) -> None:
        # A conclusion reaches more than any that it uses, and exactly as much as those in a circle with it.
        stages: defaultdict[frozenset[str], list[str]] = defaultdict(list)
        for name in sorted(self.conclusions):
            stages[frozenset({name, *self.inputs([name], through_conclusions=True)})].append(name)
        plan = [
            Term("stage", (stages[key], sorted(self.inputs(stages[key])))) for key in sorted(stages, key=len)
        ]
        types = [Term("/", (name, len(declared.fields))) for name, declared in self.types.items()]
        helpers = [
            Term("/", (name, int(arity))) for name, arity in (p.split("/") for p in self.linter.defined)
        ]
        self.call("install", types, helpers, list(self.clauses), plan, patient=True)
