"""The only module that imports experta: its matcher, fed from the blackboard, with a sound agenda."""

import collections
import collections.abc
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from twoears_expert.blackboard import Fact, FactType
from twoears_expert.rulebook import NOT, TEST, Description, Rule, Variable


@contextmanager
def _importing_experta() -> Iterator[None]:
    """Its pinned frozendict needs a name that Python 3.10 removed, and it configures the root logger."""
    handlers = logging.root.handlers[:]
    collections.Mapping = collections.abc.Mapping  # type: ignore[attr-defined]
    try:
        yield
    finally:
        del collections.Mapping  # type: ignore[attr-defined]
        logging.root.handlers[:] = handlers


with _importing_experta():
    import experta
    from experta.abstract import Strategy
    from experta.matchers.rete.nodes import BusNode
    from experta.matchers.rete.token import Token


class Activation(NamedTuple):
    position: int  # of the rule
    facts: tuple[Fact, ...]  # one for each condition that matches a fact
    bindings: dict[str, Any]


class TotalOrder(Strategy):
    """Salience, then the rule's position, then the age of its facts.

    experta's own strategy breaks ties by chance, and among ties it fails to find withdrawn activations.
    """

    def _update_agenda(self, agenda: Any, added: Iterable[Any], removed: Iterable[Any]) -> None:
        gone = set(map(self._rank, removed))
        kept = [activation for activation in agenda.activations if self._rank(activation) not in gone]
        agenda.activations = sorted([*kept, *added], key=self._rank, reverse=True)  # the last fires first

    @staticmethod
    def _rank(activation: Any) -> tuple[Any, ...]:
        rule = activation.rule
        return -rule.salience, rule.position, *(activation.context[key].__factid__ for key in rule.captures)


class _SortingBus(BusNode):
    """Hands a fact to the tests of its own type. experta's bus copies it to those of every type."""

    def __init__(self, bus: Any) -> None:
        super().__init__()
        self.children = bus.children
        self._by_type = {child.node.matcher.fact_type: child.callback for child in bus.children}

    def add(self, fact: Any) -> None:
        self._by_type[type(fact)](Token.valid(fact))

    def remove(self, fact: Any) -> None:
        self._by_type[type(fact)](Token.invalid(fact))


class _Engine(experta.KnowledgeEngine):
    __strategy__ = TotalOrder

    def __init__(self, rules: list[Any]) -> None:
        self._rules = rules
        super().__init__()
        self.matcher.root_node = _SortingBus(self.matcher.root_node)
        self.reset()

    def get_rules(self) -> list[Any]:
        return self._rules


class Agenda:
    """Working memory holds only the facts that some rule could match, since experta slows as it fills."""

    def __init__(self, rules: Sequence[Rule], types: Mapping[str, FactType]) -> None:
        self._types = types
        self._engine = _Engine([_compiled(rule, position) for position, rule in enumerate(rules)])
        self._declared: dict[Fact, Any] = {}
        self._origins: dict[int, Fact] = {}
        descriptions = [c.description if isinstance(c, NOT) else c for rule in rules for c in rule.conditions]
        described = [found for found in descriptions if isinstance(found, Description)]
        self.names = {description.name for description in described}
        self._settings = {found.fields.get("name") for found in described if found.name == "setting"}

    def wants_setting(self, name: str) -> bool:
        return any(wanted == name or not isinstance(wanted, str) for wanted in self._settings)

    def hold(self, facts: Iterable[Fact]) -> None:
        """Make working memory these facts, by difference."""
        wanted, engine = dict.fromkeys(fact for fact in facts if fact.name in self.names), self._engine
        if wanted.keys() == self._declared.keys():
            return
        for fact in [fact for fact in self._declared if fact not in wanted]:
            del self._origins[engine.facts.retract(self._declared.pop(fact))]
        for fact in wanted:
            if fact not in self._declared:
                fields = dict(zip(self._types[fact.name].fields, fact.args, strict=True))
                self._declared[fact] = declared = engine.facts.declare(
                    _fact_class(fact.name).from_iter(fields)
                )
                self._origins[declared.__factid__] = fact
        engine.strategy.update_agenda(engine.agenda, *engine.get_activations())

    def pop(self) -> Activation | None:
        """The next rule to fire. It will not fire again for the same facts."""
        activation = self._engine.agenda.get_next()
        if activation is None:
            return None
        rule, context = activation.rule, activation.context
        facts = tuple(self._origins[context[key].__factid__] for key in rule.captures)
        return Activation(rule.position, facts, context)


@cache
def _fact_class(name: str) -> Any:
    return type(name, (experta.Fact,), {})


@cache
def _compiled(rule: Rule, position: int) -> Any:
    conditions, captures = [], list[str]()
    for condition in rule.conditions:
        if isinstance(condition, TEST):
            conditions.append(experta.TEST(condition.function))
        elif isinstance(condition, NOT):
            conditions.append(experta.NOT(_pattern(condition.description)))
        else:
            captures.append(f"__fact{len(captures)}")
            conditions.append(captures[-1] << _pattern(condition))

    def marker() -> None:
        """experta rebuilds its rules, keeping only the attributes of their function."""

    vars(marker).update(position=position, captures=captures)
    start = [] if rule.conditions and isinstance(rule.conditions[0], Description) else [experta.InitialFact()]
    return experta.Rule(*start, *conditions, salience=rule.salience)(marker)


def _pattern(description: Description) -> Any:
    fields = description.fields.items()
    return _fact_class(description.name).from_iter(
        (field, getattr(experta.MATCH, value.name) if isinstance(value, Variable) else value)
        for field, value in fields
    )
