"""All that a rule file imports. See docs/knowledge.md.

    @rule(fact.confused(source=MATCH.source), NOT(fact.turn_requested()))
    def look_left(do, source):
        "looked left, to settle where {source} is"
        do.turn_to(45)

A rule fires once for each set of facts that meets its conditions. Its docstring is its sentence.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from twoears_expert.blackboard import Blackboard, Fact, FactType, Pattern
from twoears_expert.blackboard.facts import tidy
from twoears_expert.errors import LISTED, TwoEarsError, suggestion
from twoears_expert.geometry import apart_deg, lateral_deg, wrap_deg

__all__ = [
    "MATCH",
    "NOT",
    "TEST",
    "Actions",
    "apart_deg",
    "fact",
    "lateral_deg",
    "rule",
    "setting",
    "wrap_deg",
]

PROLOG, RULES = "prolog", "rules"  # the producers of what is concluded, and of what rules commit
FIRING = "fired"  # the fact that marks a rule's firing


class Variable(NamedTuple):
    name: str


class Description(NamedTuple):
    """A fact type with some of its fields given, as values or as variables."""

    name: str
    fields: Mapping[str, Any]

    def arguments(self, types: Mapping[str, FactType]) -> tuple[Any, ...]:
        """The fields in their declared order, with None for each that is left out."""
        if self.name not in types:
            raise TwoEarsError(f"No fact type is called {self.name}. {suggestion(self.name, types, LISTED)}")
        declared = types[self.name].fields
        for field in self.fields:
            if field not in declared:
                raise TwoEarsError(f"{self.name} has no field {field}. {suggestion(field, declared)}")
        return tuple(self.fields.get(field) for field in declared)


class NOT(NamedTuple):
    """A condition: no fact fits the description."""

    description: Description


class TEST(NamedTuple):
    """A condition: this function of matched variables is true."""

    function: Callable[..., Any]


Condition = Description | NOT | TEST


class _Variables:
    def __getattr__(self, name: str) -> Variable:
        return Variable(name)


class _Facts:
    def __getattr__(self, name: str) -> Callable[..., Description]:
        def describe(*unnamed: object, **fields: object) -> Description:
            if unnamed:
                raise TwoEarsError(f"Name each field, as in fact.{name}(source=MATCH.source).")
            return Description(name, {key: _tidy_unless_variable(value) for key, value in fields.items()})

        return describe


def _tidy_unless_variable(value: object) -> object:
    return value if isinstance(value, Variable) else tidy(value)


MATCH = _Variables()
fact = _Facts()


def setting(**one: object) -> Description:
    """A condition on a setting: `setting(turn_strategy="random")` or `setting(max_turn_deg=MATCH.limit)`."""
    if len(one) != 1:
        raise TwoEarsError("Give setting() one name, as in setting(max_turn_deg=MATCH.limit).")
    ((name, value),) = one.items()
    return fact.setting(name=name, value=value)


@dataclass(frozen=True, eq=False)
class Rule:
    conditions: tuple[Condition, ...]
    action: Callable[..., None]
    salience: int
    replaces: str | None


def rule(
    *conditions: Condition, salience: int = 0, replaces: str | None = None
) -> Callable[[Callable[..., None]], Rule]:
    """Higher salience fires first, and then the rule that was loaded first."""
    for condition in conditions:
        inner = condition.description if isinstance(condition, NOT) else condition
        if not (
            isinstance(inner, Description) or (isinstance(condition, TEST) and callable(condition.function))
        ):
            raise TwoEarsError(
                "A condition is fact.NAME(...), setting(...), NOT(fact.NAME(...)) or TEST(lambda ...)."
            )
    if not isinstance(salience, int):
        raise TwoEarsError(f"A rule's salience is a whole number, not {salience!r}.")
    return lambda action: Rule(conditions, action, salience, replaces)


class Actions:
    """What a rule can do. Every action is a fact on the blackboard, so it can be explained and replayed."""

    def __init__(self, board: Blackboard) -> None:
        self.random = Random(board.setting("random_seed"))
        self.cause: tuple[int, ...] = ()
        self._board = board
        self._ids: Counter[str] = Counter()

    @property
    def time_s(self) -> float:
        return self._board.time_s

    def setting(self, name: str) -> Any:
        return self._board.setting(name)

    def new_id(self, prefix: str) -> str:
        self._ids[prefix] += 1
        return f"{prefix}{self._ids[prefix]}"

    def commit(self, belief: Description) -> None:
        """Put a fact on the blackboard. It stays until a rule withdraws it."""
        args = belief.arguments(self._board.types)
        if None in args:
            missing = self._board.types[belief.name].fields[args.index(None)]
            raise TwoEarsError(f"To commit {belief.name}, give its {missing} too.")
        self._board.post(RULES, Fact.of(belief.name, *args), self.cause)

    def recall(self, facts: Description) -> list[dict[str, Any]]:
        """The fields of every fact that holds now and fits the description."""
        pattern, fields = self._pattern(facts), self._board.types[facts.name].fields
        found = filter(pattern.matches, (posting.fact for posting in self._board.postings(facts.name)))
        return [dict(zip(fields, one.args, strict=True)) for one in found]

    def withdraw(self, beliefs: Description) -> None:
        """Take back every fact that a rule has committed and that fits the description."""
        for committed in filter(self._pattern(beliefs).matches, self._board.offered_by(RULES)):
            self._board.withdraw(RULES, committed)

    def turn_to(self, azimuth_deg: float) -> None:
        """Ask for the head to point this way, in place of any earlier request."""
        self.withdraw(fact.turn_requested())
        self.commit(fact.turn_requested(azimuth_deg=round(wrap_deg(azimuth_deg), 1), time_s=self.time_s))

    def focus(self, knowledge_source: str) -> None:
        """Run a knowledge source, and those that feed it, ahead of others."""
        self.commit(fact.focused(knowledge_source=knowledge_source))

    def start(self, knowledge_source: str) -> None:
        self.withdraw(fact.stopped(knowledge_source=knowledge_source))
        self.commit(fact.started(knowledge_source=knowledge_source))

    def stop(self, knowledge_source: str) -> None:
        self.withdraw(fact.started(knowledge_source=knowledge_source))
        self.commit(fact.stopped(knowledge_source=knowledge_source))

    def _pattern(self, description: Description) -> Pattern:
        return Pattern(description.name, description.arguments(self._board.types))


# The fact that each shorthand above commits, and the field that its argument fills.
SHORTHANDS = {
    "turn_to": ("turn_requested", "azimuth_deg"),
    "focus": ("focused", "knowledge_source"),
    "start": ("started", "knowledge_source"),
    "stop": ("stopped", "knowledge_source"),
}
