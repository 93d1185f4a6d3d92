"""Running scenario tests, with no audio, and writing a moment of a run as one."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from twoears_expert.blackboard import Fact
from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.run_file import Tick
from twoears_expert.formats.scenario_file import Scenario, Statement
from twoears_expert.inquiry.explanation import Line
from twoears_expert.inquiry.record import Record
from twoears_expert.inquiry.run import Run
from twoears_expert.reasoning.knowledge import Knowledge
from twoears_expert.reasoning.packs import Pack
from twoears_expert.reasoning.problems import KnowledgeError, Place, Problem
from twoears_expert.reasoning.settings import setting_values
from twoears_expert.reasoning.terms import written
from twoears_expert.rulebook import FIRING, PROLOG, RULES
from twoears_expert.sources.assembly import Assembly
from twoears_expert.sources.blueprint import REASONING_ALONE
from twoears_expert.sources.recorder import Recorder
from twoears_expert.sources.setup import Assumption, Setup

_NEGATED = re.compile(r"not\s+(.*)", re.IGNORECASE)


@dataclass
class Verdict:
    scenario: Scenario
    failures: list[Line] = field(default_factory=list)
    fired: set[Place] = field(default_factory=set)  # the clauses and rules


def run_scenario(scenario: Scenario, packs: tuple[Pack, ...]) -> Verdict:
    assembly = Assembly(scenario_setup(scenario, packs), sensors={})
    knowledge, verdict = assembly.knowledge, Verdict(scenario)
    knowledge.call("take_held")
    with TemporaryDirectory(prefix="twoears") as scratch:
        _play(scenario, assembly, path := Path(scratch, "scenario.run"))
        verdict.fired = {knowledge.clauses[id_].place for id_ in knowledge.call("take_held")}
        with Run(path) as run:
            record = run.record
            verdict.fired |= {
                record.rules[str(one.fact.args[0])].place
                for one in record.file.of_types([FIRING])
                if one.fact.args[0] in record.rules
            }
            for moment in scenario.moments:
                for statement in moment.saying("expect"):
                    with _blaming(scenario, statement):
                        verdict.failures += _unmet(run, moment.time_s or 0, scenario, statement)
    return verdict


def scenario_setup(scenario: Scenario, packs: tuple[Pack, ...]) -> Setup:
    """Checks every line on the way, so that a mistake is reported where it stands."""
    disabled: tuple[str, ...] = ()
    knowledge = Setup(packs).knowledge()
    for statement in scenario.saying("disable"):
        with _blaming(scenario, statement):
            knowledge = Setup(packs, disabled=(disabled := (*disabled, statement.text))).knowledge()
    settings, assumptions, range_deg = {}, [], (0.0, 0.0)
    for moment in scenario.moments:
        for statement in moment.statements:
            with _blaming(scenario, statement):
                if statement.word == "set":
                    name, _, value = map(str.strip, statement.text.partition("="))
                    settings[name] = setting_values(knowledge.settings, {name: value})[name]
                elif statement.word == "expect":
                    knowledge.goal(_expectation(statement.text)[0])
                elif statement.word == "given":
                    if (fact := _given(knowledge, statement.text)).name == "head_range":
                        range_deg = float(fact.args[0]), float(fact.args[1])
                elif statement.word != "disable":
                    knowledge.pattern(statement.text)
        assumptions += [Assumption(one.text, False, moment.time_s or 0) for one in moment.saying("without")]
    return Setup(packs, 16000, range_deg, None, settings, disabled, tuple(assumptions), REASONING_ALONE)


def moment_as_scenario(record: Record, tick: Tick, title: str, expectations: Sequence[str]) -> str:
    """A test that gives what Prolog saw at this tick. By default it expects what was concluded and fired."""
    setup, knowledge = record.setup, record.knowledge
    read = knowledge.inputs(knowledge.conclusions) | {"head_range"}
    read |= {part.description.name for rule in record.rules.values() for part in rule.conditions}
    read |= {call.name for text in expectations for call in knowledge.goal(_expectation(text)[0]).calls}
    before = [
        p for p in record.file.holding_at(tick.proved_id) if p.producer != PROLOG and p.fact.name != "now"
    ]
    outcomes = [
        posting.fact
        for posting in record.moment(tick)
        if posting.fact.name == FIRING
        or (posting.producer == PROLOG and knowledge.types[posting.fact.name].level == "scene")
    ]
    if not (expectations or outcomes):
        raise TwoEarsError("Nothing was concluded about the scene at this moment. Say what to expect.")
    changed = {**setup.blueprint.settings, **setup.changed_settings}
    lines = [
        *(f"set {name} = {value}" for name, value in changed.items()),
        *(f"disable {target}" for target in setup.disabled),
        f"at {tick.time_s:g}",
        *(f"without {written(pattern)}" for pattern in record.withheld(tick)),
        *(f"given {written(posting.fact)}" for posting in before if posting.fact.name in read),
        *(f"expect {text}" for text in expectations or dict.fromkeys(map(written, outcomes))),
    ]
    return "\n    ".join([f"test {title}", *lines]) + "\n"


def _play(scenario: Scenario, assembly: Assembly, path: Path) -> None:
    """Given facts are posted as if rules had committed them, so that rules can withdraw them too."""
    board, knowledge = assembly.board, assembly.knowledge
    recorder = Recorder(assembly, path, False, {})
    try:
        for moment in scenario.moments:
            board.time_s = moment.time_s or 0.0
            for word, text, _ in moment.saying("given", "drop"):
                if word == "drop":
                    for fact in filter(knowledge.pattern(text).matches, board.offered_by(RULES)):
                        board.withdraw(RULES, fact)
                elif (fact := _given(knowledge, text)).name != "head_range":
                    board.post(RULES, fact)
            recorder.after_tick(*assembly.tick(board.time_s))
    finally:
        recorder.writer.close(finished=True)


def _given(knowledge: Knowledge, text: str) -> Fact:
    name, args = knowledge.pattern(text)
    if None in args:
        raise TwoEarsError(
            f"A given fact needs a value for each of {', '.join(knowledge.types[name].fields)}."
        )
    if name == "now":
        raise TwoEarsError("Give the time with a line such as `at 1.5`.")
    if name == "head_range" and any(isinstance(arg, str) for arg in args):
        raise TwoEarsError("The head's range is two angles, such as head_range(-90, 90).")
    return Fact.of(name, *args)


def _expectation(text: str) -> tuple[str, bool]:
    negated = _NEGATED.fullmatch(text)
    return (negated[1], False) if negated else (text, True)


def _unmet(run: Run, time_s: float, scenario: Scenario, statement: Statement) -> list[Line]:
    goal, is_wanted = _expectation(statement.text)
    if bool(run.ask(goal, time_s)) == is_wanted:
        return []
    reasons = (run.why_not if is_wanted else run.why)(goal, time_s).lines
    return [
        Line("failure", f"expected {statement.text}", f"{scenario.path}:{statement.line}", because=reasons)
    ]


@contextmanager
def _blaming(scenario: Scenario, statement: Statement) -> Iterator[None]:
    try:
        yield
    except KnowledgeError:
        raise
    except TwoEarsError as error:
        raise KnowledgeError([Problem(Place(str(scenario.path), statement.line), str(error))]) from error
