"""Bindings, the agenda and the scheduler (report 3.2.2, 3.2.4 and 3.2.5)."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from math import inf
from typing import Any, NamedTuple

from twoears_expert.blackboard.board import Blackboard
from twoears_expert.blackboard.source import FIRED, KnowledgeSource, Readiness, Trigger
from twoears_expert.errors import TwoEarsError, suggestion

SCHEDULER = "scheduler"
AGENDA_EMPTY = "AgendaEmpty"
MAX_RUNS_AT_ONCE = 1000
_CLOCK_SLACK_S = 1e-9


class Mode(StrEnum):
    """Which waiting entry, of the same sink and event, a new one replaces."""

    ADD = "add"  # none
    REPLACE_OLD = "replaceOld"  # one from the same source
    REPLACE_PARALLEL = "replaceParallel"  # one from any of the binding's sources, of the same time
    REPLACE_PARALLEL_OLD = "replaceParallelOld"  # one from any of the binding's sources


class Binding(NamedTuple):
    source: str
    sink: str
    event: str
    mode: Mode
    parallel: tuple[str, ...]

    def replaces(self, old: Trigger, new: Trigger) -> bool:
        if self.mode is Mode.ADD or old.event != new.event:
            return False
        if self.mode is Mode.REPLACE_OLD:
            return old.source == new.source
        return old.source in self.parallel and (
            self.mode is Mode.REPLACE_PARALLEL_OLD or old.time_s == new.time_s
        )


@dataclass(slots=True, eq=False)
class Pending:
    sink: str
    trigger: Trigger


@dataclass
class Footprint:
    """What a source has consulted, which tells a what-if whether its measurements still stand."""

    settings: set[str] = field(default_factory=set)
    facts: set[str] = field(default_factory=set)
    uses_history: bool = False


class BlackboardSystem:
    """Knowledge sources around a blackboard. They can be added, removed and rebound at any time."""

    def __init__(self, board: Blackboard | None = None) -> None:
        self.board = board or Blackboard()
        self.sources: dict[str, KnowledgeSource] = {}
        self.agenda: list[Pending] = []
        self.footprints: defaultdict[str, Footprint] = defaultdict(Footprint)
        self.revision = 0  # counts changes of wiring and focus
        self._bindings: defaultdict[tuple[str, str], list[Binding]] = defaultdict(list)
        self._focus: Counter[str] = Counter()
        self._last_run_s: dict[str, float] = {}
        self._raised: list[tuple[str, str]] = []

    @property
    def bindings(self) -> list[Binding]:
        return [binding for bindings in self._bindings.values() for binding in bindings]

    def add(self, source: KnowledgeSource) -> None:
        if source.name in self.sources or source.name == SCHEDULER:
            raise TwoEarsError(f"There is already a knowledge source called {source.name}. Rename one.")
        source.system = self
        self.sources[source.name] = source
        self.revision += 1

    def remove(self, name: str) -> None:
        """Take a source out, with its bindings, its waiting entries and its facts."""
        self.unbind(source=name)
        self.unbind(sink=name)
        del self.sources[name]
        self.board.state(name, {})

    def bind(
        self,
        sources: str | Iterable[str],
        sinks: str | Iterable[str],
        mode: str = Mode.ADD,
        event: str = FIRED,
    ) -> None:
        """Put each sink on the agenda whenever one of the sources raises `event`."""
        sources, sinks = _names(sources), _names(sinks)
        if mode not in list(Mode):
            raise TwoEarsError(f"There is no binding mode {mode}. {suggestion(mode, Mode)}")
        for source in sources:
            declared = (AGENDA_EMPTY,) if source == SCHEDULER else (FIRED, *self._source(source).events)
            if event not in declared:
                raise TwoEarsError(f"{source} never raises {event}. {suggestion(event, declared)}")
        sinks = tuple(self._source(sink).name for sink in sinks)
        for source in sources:
            for sink in sinks:
                self.restore(Binding(source, sink, event, Mode(mode), sources))

    def restore(self, binding: Binding) -> None:
        """Put a binding in, in place of any between the same two sources for the same event."""
        bindings = self._bindings[binding.source, binding.event]
        bindings[:] = [*(other for other in bindings if other.sink != binding.sink), binding]
        self.revision += 1

    def unbind(self, source: str | None = None, sink: str | None = None) -> None:
        """Cut the bindings from `source` to `sink`, and drop what they left waiting. None means any."""
        for name in {source, sink} - {None, SCHEDULER}:
            self._source(str(name))

        def kept(from_name: str, to_name: str) -> bool:
            return source not in (None, from_name) or sink not in (None, to_name)

        for bindings in self._bindings.values():
            bindings[:] = [binding for binding in bindings if kept(binding.source, binding.sink)]
        self.agenda = [entry for entry in self.agenda if kept(entry.trigger.source, entry.sink)]
        self.revision += 1

    def focus(self, name: str, upstream: bool = True) -> None:
        """Raise a source's priority by one and, with `upstream`, that of all that it depends on."""
        chain = [self._source(name).name]
        for sink in chain if upstream else ():
            chain += {b.source for b in self.bindings if b.sink == sink} - {SCHEDULER, *chain}
        self._focus.update(chain)
        self.revision += 1

    def reset_focus(self) -> None:
        self._focus.clear()
        self.revision += 1

    def priority(self, name: str) -> int:
        return self.sources[name].priority + self._focus.get(name, 0)

    def requests(self) -> set[Hashable]:
        return {request for source in self.sources.values() for request in source.requests.values()}

    def notify(self, source: str, event: str, data: Any = None) -> None:
        self._raised.append(key := (source, event))
        if bindings := self._bindings[key]:
            agenda, trigger = self.agenda, Trigger(source, event, self.board.time_s, data)
            for binding in bindings:
                for entry in agenda[:]:
                    if entry.sink == binding.sink and binding.replaces(entry.trigger, trigger):
                        agenda.remove(entry)
                agenda.append(Pending(binding.sink, trigger))

    def run(self) -> list[tuple[str, str]]:
        """Raise AGENDA_EMPTY, then run sources until none can. Returns the (source, event) pairs raised.

        Entries that must wait stay on the agenda for a later call.
        """
        self._raised = []
        self.notify(SCHEDULER, AGENDA_EMPTY)
        while self._run_next():
            pass
        return self._raised

    def _run_next(self) -> bool:
        sources, focus = self.sources, self._focus.get
        for entry in sorted(
            self.agenda, key=lambda entry: -sources[entry.sink].priority - focus(entry.sink, 0)
        ):
            source = sources[entry.sink]
            if source.max_rate_hz < inf and self._is_resting(source):
                continue
            readiness = source.precondition(entry.trigger)
            if readiness is Readiness.WAIT:
                continue
            self.agenda.remove(entry)
            if readiness is Readiness.RUN:
                self._execute(source, entry.trigger)
                return True
        return False

    def _is_resting(self, source: KnowledgeSource) -> bool:
        rested_s = self.board.time_s - self._last_run_s.get(source.name, -inf)
        return rested_s + _CLOCK_SLACK_S < 1 / source.max_rate_hz

    def _execute(self, source: KnowledgeSource, trigger: Trigger) -> None:
        if len(self._raised) > MAX_RUNS_AT_ONCE:
            raise TwoEarsError(
                f"{source.name} is bound in a circle that never rests. Cut one of its bindings."
            )
        self._last_run_s[source.name] = self.board.time_s
        source.execute(trigger)
        self.notify(source.name, FIRED)

    def _source(self, name: str) -> KnowledgeSource:
        if name not in self.sources:
            raise TwoEarsError(f"There is no knowledge source {name}. {suggestion(name, self.sources)}")
        return self.sources[name]


def _names(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
