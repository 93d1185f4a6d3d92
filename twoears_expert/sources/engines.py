"""The two engines as knowledge sources: Prolog says what is true, and experta decides what to do."""

import inspect
from collections import Counter
from functools import cached_property

from twoears_expert.blackboard import Fact, KnowledgeSource, Trigger
from twoears_expert.blackboard.board import Inbox
from twoears_expert.reasoning.agenda import Activation, Agenda
from twoears_expert.reasoning.knowledge import Knowledge
from twoears_expert.reasoning.problems import MISHAPS, KnowledgeError, Place, Problem, mishap
from twoears_expert.reasoning.prover import Prover
from twoears_expert.reasoning.vocabulary import SETTING
from twoears_expert.reasoning.watchdog import Watch
from twoears_expert.rulebook import FIRING, PROLOG, RULES, Actions

ROTATE_HEAD = "RotateHead"
MAX_FIRINGS_PER_TICK = 200


class PrologSource(KnowledgeSource):
    name = PROLOG
    priority = -100  # after all that measures

    def __init__(self, knowledge: Knowledge) -> None:
        self.proved_id = 0  # the state of the board from which, and with which, it last concluded
        self._knowledge = knowledge
        self._posted: dict[str, dict[Fact, None]] = {}

    @cached_property
    def prover(self) -> Prover:
        return Prover(self._knowledge, self.system.board.settings)

    @cached_property
    def _inbox(self) -> Inbox:
        return self.system.board.subscribe(self._knowledge.premises, self.name)

    def execute(self, trigger: Trigger) -> None:
        board, prover = self.system.board, self.prover
        for name in prover.change(self._inbox.take(), board.hidden):
            old, new = self._posted.get(name, ()), dict.fromkeys(prover.conclusions[name])
            self._posted[name] = new
            for fact in old:
                if fact not in new:
                    board.withdraw(self.name, fact)
            for fact in new:
                if fact not in old or fact not in board.current:
                    board.post(self.name, fact)
        self.proved_id = board.next_id - 1


class RuleSource(KnowledgeSource):
    name = RULES
    priority = -101
    events = (ROTATE_HEAD,)

    def __init__(self, knowledge: Knowledge) -> None:
        self._rules = knowledge.rules
        self._parameters = [list(inspect.signature(live.rule.action).parameters)[1:] for live in self._rules]
        self._agenda = Agenda([live.rule for live in self._rules], {**knowledge.types, SETTING.name: SETTING})
        self._running = 0  # the position of the rule that fired last
        self._has_run = False

    @cached_property
    def _do(self) -> Actions:
        return Actions(self.system.board)

    @cached_property
    def _inbox(self) -> Inbox:
        board = self.system.board
        settings = (item for item in board.settings.items() if self._agenda.wants_setting(item[0]))
        self._agenda.change({Fact(SETTING.name, item): True for item in settings})
        return board.subscribe(self._agenda.names)

    def execute(self, trigger: Trigger) -> None:
        if self._has_run and not self._inbox.facts:
            return
        self._has_run = True
        requested = self.read("turn_requested")
        try:
            with Watch():
                self._fire_all()
        except KnowledgeError:
            raise
        except MISHAPS as error:
            raise KnowledgeError([self._blame(error)]) from error
        if self.read("turn_requested") != requested:
            self.notify(ROTATE_HEAD)

    def _fire_all(self) -> None:
        fired: list[int] = []
        while len(fired) < MAX_FIRINGS_PER_TICK:
            self._agenda.change(self._inbox.take())
            if (activation := self._agenda.pop()) is None:
                return
            fired.append(activation.position)
            self._fire(activation)
        busiest = self._rules[Counter(fired).most_common(1)[0][0]].outline
        advice = "Add a NOT condition that its own action makes false."
        raise KnowledgeError([Problem(busiest.place, f"The rule {busiest.name} fires without end. {advice}")])

    def _fire(self, activation: Activation) -> None:
        board, self._running = self.system.board, activation.position
        rule, outline = self._rules[activation.position]
        parents = tuple(board.current[fact].id for fact in activation.facts if fact.name != SETTING.name)
        self._do.cause = (board.note(self.name, Fact(FIRING, (outline.name,)), parents).id,)
        rule.action(self._do, **{name: activation.bindings[name] for name in self._parameters[self._running]})

    def _blame(self, error: BaseException) -> Problem:
        outlines = [live.outline for live in self._rules]
        place, message, _ = mishap(
            error, {outline.place.file for outline in outlines}, outlines[self._running].place
        )
        within = (o for o in outlines if o.place <= place <= Place(o.place.file, o.last_line))
        return Problem(place, f"The rule {next(within, outlines[self._running]).name} stopped: {message}")
