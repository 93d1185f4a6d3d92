"""A blackboard system put together from a setup, and run one tick at a time."""

import hashlib
from collections.abc import Callable, Mapping

from twoears_expert.blackboard import Blackboard, BlackboardSystem, Fact, KnowledgeSource, Mode, Posting
from twoears_expert.blackboard.board import ASSUMED
from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.reasoning.pack_code import PackSource
from twoears_expert.reasoning.problems import MISHAPS, KnowledgeError, mishap
from twoears_expert.rulebook import PROLOG
from twoears_expert.scene import SceneBuilder
from twoears_expert.sources.effectors import Attention, Neck
from twoears_expert.sources.engines import PrologSource, RuleSource
from twoears_expert.sources.setup import Setup
from twoears_expert.sources.tracker import Tracker

CLOCK = "clock"

Maker = Callable[[], KnowledgeSource]


class Assembly:
    """`sensors` makes the shipped sources that hear the input. A what-if has a `stand_in` for each."""

    def __init__(
        self,
        setup: Setup,
        sensors: Mapping[str, Maker],
        stand_in: Callable[[KnowledgeSource], KnowledgeSource] = lambda source: source,
    ) -> None:
        self.setup = setup
        self._stand_in = stand_in
        self.knowledge = knowledge = setup.knowledge()
        self.board = Blackboard(knowledge.types, setup.settings(knowledge))
        self.system = BlackboardSystem(self.board)
        self.scene_builder = SceneBuilder()
        self.prolog, self.neck = PrologSource(knowledge), Neck(setup.head_range_deg)
        self._assumptions = [(one, knowledge.pattern(one.fact)) for one in setup.assumptions]
        self._in_force: list[bool] = []
        self._head_range = Fact.of("head_range", *setup.head_range_deg)
        for assumption, pattern in self._assumptions:
            if assumption.holds and None in pattern.args:
                raise TwoEarsError(f"To assume {assumption.fact}, give every argument a value.")
        self._wire(sensors)
        self.sensors = {name: source for name, source in self.system.sources.items() if source.hears_input()}
        if isinstance(attention := self.system.sources.get(Attention.name), Attention):
            attention.arrange([], [], [])

    def tick(self, time_s: float) -> tuple[list[Posting], list[tuple[str, str]]]:
        """Returns what was posted, and the events that were raised."""
        self.board.time_s = time_s
        self.board.state(CLOCK, {self._head_range: (), Fact.of("now", time_s): ()})
        if self._assumptions:
            self._apply_assumptions()
        try:
            events = self.system.run()
        except KnowledgeError:
            raise
        except MISHAPS as error:
            self._blame_pack(error)
            if self._assumptions and isinstance(error, TypeError | ValueError | ArithmeticError):
                assumed = ", ".join(map(str, self.setup.assumptions))
                raise TwoEarsError(
                    f"A knowledge source cannot use these values: {assumed} ({error})."
                ) from error
            raise
        postings = self.board.take_journal()
        self.scene_builder.add(postings)
        return postings, events

    def _apply_assumptions(self) -> None:
        in_force = [assumption.covers(self.board.time_s) for assumption, _ in self._assumptions]
        if in_force != self._in_force:
            self._in_force = in_force
            active = [pair for pair, applies in zip(self._assumptions, in_force, strict=True) if applies]
            for name in self.sensors:  # a run stores only what was posted, and a replay must go alike
                self.board.drop_unposted(name)
            self.board.hide(pattern for assumption, pattern in active if not assumption.holds)
            self.board.state(ASSUMED, {Fact.of(name, *args): () for one, (name, args) in active if one.holds})

    def _wire(self, sensors: Mapping[str, Maker]) -> None:
        makers: dict[str, Maker] = {
            Tracker.name: Tracker,
            PROLOG: lambda: self.prolog,
            RuleSource.name: lambda: RuleSource(self.knowledge),
            Neck.name: lambda: self.neck,
            Attention.name: Attention,
            **sensors,
        }
        for name in self.setup.blueprint.sources:
            if name not in makers:
                raise TwoEarsError(f"There is no knowledge source {name}. {suggestion(name, makers)}")
            self._add(makers[name]())
        for connection in self.setup.blueprint.connections:
            self.system.bind(*connection)
        if sensors:  # a scenario test has none: all its measurements are given
            for found in self.knowledge.sources:
                self._add_pack_source(found)
            for found in self.knowledge.sources:
                self._bind_pack_source(found)

    def _add(self, source: KnowledgeSource) -> None:
        self.system.add(self._stand_in(source) if source.hears_input() else source)

    def _add_pack_source(self, found: PackSource) -> None:
        try:
            source = found.kind()
            source.fingerprint += hashlib.sha256(found.file.text.encode()).hexdigest()
            self._add(source)
        except MISHAPS as error:
            raise KnowledgeError([mishap(error, [found.file.label], found.place)]) from error

    def _bind_pack_source(self, found: PackSource) -> None:
        """It runs after the source that it names, and Prolog runs once after all of them."""
        source = found.kind
        try:
            self.system.bind(source.after, source.name, Mode.REPLACE_OLD)
        except TwoEarsError as error:
            raise KnowledgeError([mishap(error, [], found.place)]) from error
        if PROLOG in self.system.sources and source.after not in (PROLOG, RuleSource.name):
            feeding = [binding.source for binding in self.system.bindings if binding.sink == PROLOG]
            self.system.bind([*feeding, source.name], PROLOG, Mode.REPLACE_PARALLEL_OLD)

    def _blame_pack(self, error: BaseException) -> None:
        for found in self.knowledge.sources:
            problem = mishap(error, [found.file.label], found.place._replace(line=0))
            if problem.place.line:
                message = f"The knowledge source {found.kind.name} stopped: {problem.message}"
                raise KnowledgeError([problem._replace(message=message)]) from error
