"""Reasoning again over a run's stored measurements, for as long as they would have been the same."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from twoears_expert.blackboard import Fact, KnowledgeSource, Posting, Readiness, Trigger
from twoears_expert.formats.run_file import Tick
from twoears_expert.inquiry.migration import is_outdated
from twoears_expert.inquiry.record import Record
from twoears_expert.reasoning.english import say
from twoears_expert.sources.assembly import Assembly
from twoears_expert.sources.ears import Ears
from twoears_expert.sources.models import Model
from twoears_expert.sources.recorder import Recorder
from twoears_expert.sources.sensors import shipped_sensors
from twoears_expert.sources.setup import Setup


class Stop(NamedTuple):
    """How many ticks are exact, and why the next is not."""

    ticks: int
    reason: str


class StandIn(KnowledgeSource):
    """Says what a source that heard the input said, in the ticks in which it ran."""

    def __init__(self, real: KnowledgeSource, record: Record) -> None:
        self.name, self.events, self.priority = real.name, real.events, real.priority
        self.fingerprint, self.starts_running = real.fingerprint, real.starts_running
        self.is_due = False
        self._record = record
        self._raises: list[str] = []
        self._says: list[Posting] = []

    def hears_input(self) -> bool:
        return True

    def cue(self, events: list[str], postings: list[Posting]) -> None:
        self.is_due = self.name in events
        if self.is_due:
            self._raises = [event for event in self.events if f"{self.name}:{event}" in events]
            self._says = [posting for posting in postings if posting.producer == self.name]

    def precondition(self, trigger: Trigger) -> Readiness:
        return Readiness.RUN if self.is_due else Readiness.DROP

    def execute(self, trigger: Trigger) -> None:
        self.is_due = False
        self.system.board.state(self.name, {posting.fact: self._parents(posting) for posting in self._says})
        for event in self._raises:
            self.notify(event)

    def _parents(self, posting: Posting) -> tuple[int, ...]:
        current = self.system.board.current
        if not posting.parents or posting.fact in current:
            return ()
        return tuple(current[old.fact].id for old in self._record.parents(posting) if old.fact in current)


class TurnCheck:
    """Tells when the head would have been asked to go elsewhere than it was."""

    def __init__(self, record: Record) -> None:
        low_deg, high_deg = record.setup.head_range_deg
        self._matters = low_deg < high_deg
        self._requests = _standing(record, record.file.of_types(["turn_requested"]))

    def after_tick(self, assembly: Assembly) -> Stop | None:
        tick, recorded = next(self._requests)
        both = recorded, assembly.board.postings("turn_requested")
        was, now = ([request.fact.args[0] for request in requests[-1:]] for requests in both)
        if self._matters and was != now:
            when = say("time_s", tick.time_s)
            return Stop(tick.tick + 1, f"the head is asked to move differently at {when}")
        return None


def replay(
    record: Record,
    setup: Setup,
    models: tuple[Model, ...],
    about: dict[str, Any],
    path: Path,
    trusts_models: bool,
    is_exact: bool = True,
) -> Stop | None:
    """Write the new run to `path`. With `trusts_models`, the recorded ones are meant, though not at hand.

    Unless it `is_exact`, the stored measurements are given whatever the reasoning asks of head and sensors.
    """
    ticks = len(record.ticks)
    if (rewired := record.file.about.get("rewired_at_tick", ticks)) < ticks:
        stop: Stop | None = Stop(rewired, "the program that made the run rewired its knowledge sources")
    else:
        stop = None
    while True:
        path.unlink(missing_ok=True)
        sensors = shipped_sensors(Ears(setup.sample_rate), models, setup)
        assembly = Assembly(setup, sensors, lambda real: StandIn(real, record))
        with record.file.checking():
            stop = _unfit_sensor(record, assembly, {*sensors} if trusts_models else set()) or stop
        recorder = Recorder(assembly, path, False, about)
        try:
            stop = _run(record, assembly, recorder, stop.ticks if stop else ticks, is_exact) or stop
        finally:
            recorder.writer.describe({"sensors": about["sensors"]})
            is_whole = recorder.ticks == ticks and (stop is None or stop.ticks >= ticks)
            recorder.writer.close(finished=is_whole and record.file.about.get("finished", False))
        if stop is None or stop.ticks >= recorder.ticks:  # or else one tick too many was written
            return None if is_whole else stop


def _unfit_sensor(record: Record, assembly: Assembly, trusted: set[str]) -> Stop | None:
    recorded = record.file.about["sensors"]
    for name, source in assembly.sensors.items():
        if name not in recorded:
            if (
                is_outdated(record.setup) and name in trusted
            ):  # it came with a later release, and stays silent
                continue
            return Stop(0, f"the knowledge source {name} was not in the run")
        if name not in trusted and source.fingerprint != recorded[name]["fingerprint"]:
            return Stop(0, f"the knowledge source {name}, or its model, is not the recorded one")
        if recorded[name]["uses_history"]:
            return Stop(0, f"the knowledge source {name} shares data that a run does not store")
        for setting in recorded[name]["settings"]:
            if assembly.board.settings.get(setting) != record.settings[setting]:
                return Stop(0, f"{setting} changes what the {name} source measures")
    return None


def _run(record: Record, assembly: Assembly, recorder: Recorder, ticks: int, is_exact: bool) -> Stop | None:
    stand_ins = [source for source in assembly.sensors.values() if isinstance(source, StandIn)]
    footprints = record.file.about["sensors"]
    watched = {"started", "stopped"}
    watched.update(*(footprints[one.name]["facts"] for one in stand_ins if is_exact))
    said = _standing(record, record.file.of_types(assembly.sensors, column="producer"))
    read = _standing(record, record.file.of_types(watched))
    turns = TurnCheck(record)
    for (tick, measurements), (_, were_read) in zip(said, read, strict=True):
        if tick.tick >= ticks:
            break
        events = tick.events.split()
        for stand_in in stand_ins:
            stand_in.cue(events, measurements)
        recorder.after_tick(*assembly.tick(tick.time_s))
        if not is_exact:
            continue
        now: list[Fact] = [p.fact for name in watched for p in assembly.board.postings(name)]
        if changed := set(now).symmetric_difference(posting.fact for posting in were_read):
            when, name = say("time_s", tick.time_s), min(fact.name for fact in changed)
            return Stop(tick.tick, f"what is measured depends on {name}, which differs at {when}")
        if stop := turns.after_tick(assembly):
            return stop
    return None


def _standing(record: Record, postings: Iterator[Posting]) -> Iterator[tuple[Tick, list[Posting]]]:
    for tick, present in record.moments(postings):
        yield tick, [posting for posting in present if posting.ended is None or posting.ended > tick.last_id]
