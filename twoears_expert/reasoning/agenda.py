"""The only module that imports experta: its matcher, fed from the blackboard, with a sound agenda."""

import collections
import collections.abc
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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
    from experta.abstract import Matcher, Strategy
    from experta.factlist import FactList
    from experta.matchers.rete.check import SameContextCheck, WhereCheck
    from experta.matchers.rete.nodes import ConflictSetNode, NotNode, OrdinaryMatchNode, WhereNode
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
        return -rule.salience, rule.position, *(activation.context[key] for key in rule.captures)


class _Entrance:
    """Tests a fact against one condition in one step, where experta takes a node and a copy per field."""

    def __init__(self, fields: Mapping[str, Any], capture: str) -> None:
        self._fields, self._capture = fields.items(), capture
        self._callbacks: list[Callable[[Any], None]] = []

    def add_child(self, node: Any, callback: Callable[[Any], None]) -> None:
        self._callbacks.append(callback)

    def admit(self, tag: Any, fact: Any) -> None:
        bindings = {self._capture: fact["__factid__"]}
        for field, wanted in self._fields:
            value = fact[field]
            if value != (bindings.setdefault(wanted.name, value) if type(wanted) is Variable else wanted):
                return
        for callback in self._callbacks:
            callback(Token._make((tag, set(), bindings)))


class _Rete(Matcher):
    """experta's joins, negations, tests and conflict sets, reached only by the facts of their own types."""

    def __init__(self, engine: Any) -> None:
        super().__init__(engine)
        self.reset()

    def reset(self) -> None:
        self._entrances: defaultdict[type, list[_Entrance]] = defaultdict(list)
        self._outcomes = [self._wired(rule, position) for position, rule in enumerate(self.engine.rules)]

    def changes(
        self, adding: Iterable[Any] = (), deleting: Iterable[Any] = ()
    ) -> tuple[list[Any], list[Any]]:
        for tag, facts in (Token.TagType.INVALID, deleting), (Token.TagType.VALID, adding):
            for fact in facts:
                for entrance in self._entrances[type(fact)]:
                    entrance.admit(tag, fact)
        found = [node.get_activations() for node in self._outcomes if node.added or node.removed]
        return [one for added, _ in found for one in added], [one for _, removed in found for one in removed]

    def _wired(self, rule: Rule, position: int) -> Any:
        # Nothing here alters a token, so each goes straight in, and not through the method that copies it.
        last: Any = None
        if not (rule.conditions and isinstance(rule.conditions[0], Description)):
            last = self._entrance(experta.InitialFact, {}, "__start")
        for place, condition in enumerate(rule.conditions):
            if isinstance(condition, TEST):
                node = WhereNode(WhereCheck(condition.function))
                last.add_child(node, node._activate)
            else:
                wanted = condition.description if isinstance(condition, NOT) else condition
                node = entrance = self._entrance(_fact_class(wanted.name), wanted.fields, f"__fact{place}")
                if last:
                    node = (OrdinaryMatchNode if wanted is condition else NotNode)(SameContextCheck())
                    last.add_child(node, node._activate_left)
                    entrance.add_child(node, node._activate_right)
            last = node
        outcome = ConflictSetNode(_marker(rule, position))
        last.add_child(outcome, outcome._activate)
        return outcome

    def _entrance(self, kind: type, fields: Mapping[str, Any], capture: str) -> Any:
        self._entrances[kind].append(entrance := _Entrance(fields, capture))
        return entrance


class _DistinctFacts(FactList):
    """The blackboard holds no fact twice, so experta need not compare their fields."""

    _get_fact_id = staticmethod(id)


class _Engine(experta.KnowledgeEngine):
    __matcher__ = _Rete
    __strategy__ = TotalOrder

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = rules
        super().__init__()
        self.facts = _DistinctFacts()
        self.facts.declare(experta.InitialFact())


class Agenda:
    """Working memory holds only the facts that some rule could match, since experta slows as it fills."""

    def __init__(self, rules: Sequence[Rule], types: Mapping[str, FactType]) -> None:
        self._types = types
        self._engine = _Engine(rules)
        self._declared: dict[Fact, int] = {}
        self._origins: dict[int, Fact] = {}
        descriptions = [c.description if isinstance(c, NOT) else c for rule in rules for c in rule.conditions]
        described = [found for found in descriptions if isinstance(found, Description)]
        self.names = {description.name for description in described}
        self._settings = {found.fields.get("name") for found in described if found.name == "setting"}

    def wants_setting(self, name: str) -> bool:
        return any(wanted == name or not isinstance(wanted, str) for wanted in self._settings)

    def change(self, holding: Mapping[Fact, bool]) -> None:
        """Bring working memory up to date with these facts, each of which holds now or does not."""
        engine, declared = self._engine, self._declared
        for fact, holds in holding.items():
            if not holds and fact in declared:
                del self._origins[engine.facts.retract(declared.pop(fact))]
        for fact, holds in holding.items():
            if holds and fact not in declared and fact.name in self.names:
                twin = _fact_class(fact.name)()
                dict.update(twin, zip(self._types[fact.name].fields, fact.args, strict=True))
                declared[fact] = engine.facts.declare(twin).__factid__
                self._origins[declared[fact]] = fact
        if any(changes := engine.get_activations()):
            engine.strategy.update_agenda(engine.agenda, *changes)

    def pop(self) -> Activation | None:
        """The next rule to fire. It will not fire again for the same facts."""
        activation = self._engine.agenda.get_next()
        if activation is None:
            return None
        rule, context = activation.rule, activation.context
        facts = tuple(self._origins[context[key]] for key in rule.captures)
        return Activation(rule.position, facts, context)


@cache
def _fact_class(name: str) -> Any:
    return type(name, (experta.Fact,), {})


@cache
def _marker(rule: Rule, position: int) -> Any:
    """What an activation knows of its rule."""
    marker = experta.Rule(position, salience=rule.salience)
    places = (place for place, condition in enumerate(rule.conditions) if isinstance(condition, Description))
    marker.position, marker.captures = position, [f"__fact{place}" for place in places]
    return marker
