"""The blackboard: which facts hold now, who says so, and on what grounds."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from twoears_expert.blackboard.facts import Fact, FactType, Pattern, Posting, Value
from twoears_expert.blackboard.history import History
from twoears_expert.errors import LISTED, TwoEarsError, suggestion

Parents = tuple[int, ...]

ASSUMED = "assumed"  # the producer of what a what-if supposes, which is never hidden


class Blackboard:
    """A fact holds while some producer offers it and no what-if hides it."""

    def __init__(self, types: Mapping[str, FactType] = {}, settings: Mapping[str, Value] = {}) -> None:
        self.types = types
        self.settings = settings
        self.time_s = 0.0
        self.history = History()
        self.current: dict[Fact, Posting] = {}
        self.hidden: tuple[Pattern, ...] = ()
        self.next_id = 1
        self._journal: list[Posting] = []
        self._by_name: defaultdict[str, dict[Fact, Posting]] = defaultdict(dict)
        self._offers: defaultdict[str, dict[Fact, Parents]] = defaultdict(dict)
        self._contested: set[str] = set()  # the types of which one producer may stand in for another
        self._inboxes: defaultdict[str, list[Inbox]] = defaultdict(list)

    def setting(self, name: str) -> Value:
        if name not in self.settings:
            advice = suggestion(name, self.settings, "`twoears settings` lists them.")
            raise TwoEarsError(f"There is no setting {name}. {advice}")
        return self.settings[name]

    def postings(self, name: str) -> list[Posting]:
        """The facts of one type that hold now, oldest first."""
        return list(self._by_name[name].values())

    def offered_by(self, producer: str) -> list[Fact]:
        return list(self._offers[producer])

    def subscribe(self, names: Collection[str], besides: str = "") -> "Inbox":
        """News of the facts of these types, starting with those that hold now."""
        inbox = Inbox(self, besides, dict.fromkeys(fact for fact in self.current if fact.name in names))
        for name in names:
            self._inboxes[name].append(inbox)
        return inbox

    def is_given(self, fact: Fact, besides: str) -> bool:
        """Whether a fact holds, and not just because the producer `besides` offers it."""
        posting = self.current.get(fact)
        return posting is not None and (
            posting.producer != besides
            or any(fact in offers for producer, offers in self._offers.items() if producer != besides)
        )

    def post(self, producer: str, fact: Fact, parents: Parents = ()) -> None:
        self._check(fact)
        self._offers[producer].setdefault(fact, parents)
        posting = self.current.get(fact)
        if posting is None and not (self.hidden and self._is_hidden(producer, fact)):
            self._begin(producer, fact, parents)
        elif posting is not None and posting.producer != producer:
            self._contested.add(fact.name)
            self._announce(producer, fact)

    def withdraw(self, producer: str, fact: Fact) -> None:
        self._offers[producer].pop(fact, None)
        if (posting := self.current.get(fact)) is None:
            return
        if posting.producer == producer:
            self._end(posting)
            if fact.name in self._contested:
                self._restore(fact)
        else:
            self._announce(producer, fact)

    def state(self, producer: str, facts: Mapping[Fact, Parents]) -> None:
        """Make `facts` all that `producer` says. What it said already keeps its time and parents."""
        offers = self._offers[producer]
        for fact in [fact for fact in offers if fact not in facts]:
            self.withdraw(producer, fact)
        for fact, parents in facts.items():
            if fact not in offers:
                self.post(producer, fact, parents)

    def note(self, producer: str, fact: Fact, parents: Parents) -> Posting:
        """Record something that happens and does not last, such as a rule's firing."""
        posting = self._record(producer, fact, parents)
        posting.ended = posting.id
        return posting

    def hide(self, patterns: Iterable[Pattern]) -> None:
        """Keep off the board whatever matches `patterns`, and bring back what no longer does."""
        self.hidden = tuple(patterns)
        self._contested.update(pattern.name for pattern in self.hidden)
        for posting in [p for p in self.current.values() if self._is_hidden(p.producer, p.fact)]:
            self._end(posting)
        for fact in [fact for offers in self._offers.values() for fact in offers]:
            self._restore(fact)

    def drop_unposted(self, producer: str) -> None:
        """Forget what a producer offers but has not got onto the board, until it says so again."""
        posted = {fact for fact, posting in self.current.items() if posting.producer == producer}
        for fact in [fact for fact in self._offers[producer] if fact not in posted]:
            self.withdraw(producer, fact)

    def take_journal(self) -> list[Posting]:
        """Everything posted since the last call."""
        journal, self._journal = self._journal, []
        return journal

    def _check(self, fact: Fact) -> None:
        declared = self.types.get(fact.name)
        if declared is None:
            raise TwoEarsError(
                f"No fact type is called {fact.name}. {suggestion(fact.name, self.types, LISTED)}"
            )
        if len(fact.args) != len(declared.fields):
            raise TwoEarsError(f"{fact.name} takes ({', '.join(declared.fields)}), not {fact.args}.")
        for place in declared.quantities:
            if isinstance(value := fact.args[place], str):
                raise TwoEarsError(
                    f"The {declared.fields[place]} of {fact.name} must be a number, not {value}."
                )

    def _is_hidden(self, producer: str, fact: Fact) -> bool:
        return producer != ASSUMED and any(pattern.matches(fact) for pattern in self.hidden)

    def _restore(self, fact: Fact) -> None:
        for producer, offers in self._offers.items():
            if fact in offers and fact not in self.current and not self._is_hidden(producer, fact):
                self._begin(producer, fact, offers[fact])

    def _record(self, producer: str, fact: Fact, parents: Parents) -> Posting:
        posting = Posting(self.next_id, fact, self.time_s, producer, parents)
        self.next_id += 1
        self._journal.append(posting)
        return posting

    def _begin(self, producer: str, fact: Fact, parents: Parents) -> None:
        self.current[fact] = self._by_name[fact.name][fact] = self._record(producer, fact, parents)
        self._announce(producer, fact)

    def _end(self, posting: Posting) -> None:
        # Ending takes an id too, so that any id names one state of the board.
        posting.ended = self.next_id
        self.next_id += 1
        fact = posting.fact
        del self.current[fact], self._by_name[fact.name][fact]
        self._announce(posting.producer, fact)

    def _announce(self, producer: str, fact: Fact) -> None:
        for inbox in self._inboxes[fact.name]:
            if inbox.besides != producer or fact.name in self._contested:
                inbox.facts[fact] = None


@dataclass(slots=True)
class Inbox:
    """The facts that may have changed since a reader last looked, leaving out what only `besides` offers."""

    board: Blackboard
    besides: str
    facts: dict[Fact, None]

    def take(self) -> dict[Fact, bool]:
        """Whether each holds now."""
        facts, self.facts = self.facts, {}
        return {fact: self.board.is_given(fact, self.besides) for fact in facts}
