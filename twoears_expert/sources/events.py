"""Posts the sounds that stand out from the background, and what each sounds like (report 3.3.5)."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from twoears_expert.blackboard import Fact, KnowledgeSource, Posting, Trigger
from twoears_expert.frontend import Request
from twoears_expert.hearing.events import REQUESTS, ProtoObject, Segmenter
from twoears_expert.hearing.what import Namer

FIRST_REPORT_S = 0.5  # of an event that is still going on, which is then reported each time it has doubled
LINGER_TICKS = 6  # for which a finished event stays on the board: enough for all that follows from it
LEAST_SCORE = 0.02
SEGMENTER_SETTINGS = (
    "start_db",
    "continue_db",
    "range_db",
    "takeover_db",
    "pause_s",
    "absorb_s",
    "longest_s",
)


@dataclass
class _Report:
    sound: ProtoObject
    ticks_left: int | None = None  # None while it goes on


class EventSource(KnowledgeSource):
    """The shipped sources that judge an event take its frames from here."""

    name = "events"
    fingerprint = "1"

    def __init__(self, requests: Mapping[str, Request]) -> None:
        self._requests = {**REQUESTS, **requests}
        self.requests = self._requests
        self._reports: dict[str, _Report] = {}
        self._count = 1  # the number of the event that is open, or comes next

    def proto_object(self, event: str) -> ProtoObject | None:
        return self._reports[event].sound if event in self._reports else None

    @cached_property
    def _segmenter(self) -> Segmenter:
        return Segmenter(
            self._requests, **{name: self.setting(f"event_{name}") for name in SEGMENTER_SETTINGS}
        )

    def execute(self, trigger: Trigger) -> None:
        before = dict(self._reports)
        for event, report in before.items():
            if report.ticks_left is not None:
                report.ticks_left -= 1
                if not report.ticks_left:
                    del self._reports[event]
        for sound in self._finished():
            self._reports[f"e{self._count}"] = _Report(sound, LINGER_TICKS)
            self._count += 1
        if going := self._segmenter.open:
            last = self._reports.get(event := f"e{self._count}")
            if going.duration_s >= (2 * last.sound.duration_s if last else FIRST_REPORT_S):
                self._reports[event] = _Report(going)
        if list(map(id, before.values())) != list(map(id, self._reports.values())):
            self.state(self._facts())

    def _finished(self) -> list[ProtoObject]:
        segmenter, frames = self._segmenter, self.features()
        cuts_s = [time_s for event, time_s in self.values("cut") if event == f"e{self._count}"]
        finished = segmenter.cut(cuts_s[0]) if cuts_s else []
        if len(frames["ratemap"]):
            finished += segmenter.push(frames)
        return finished + (segmenter.flush() if self.read("input_ended") else [])

    def _facts(self) -> Iterator[Fact]:
        for event, report in self._reports.items():
            sound = report.sound
            yield Fact.of("sound", event, sound.start_s, sound.end_s, round(sound.level_db, 1))
            if report.ticks_left:
                yield Fact.of("over", event)


class NamerSource(KnowledgeSource):
    name = "namer"

    def __init__(self, events: EventSource, namer: Namer, labels: Container[str], fingerprint: str) -> None:
        self.fingerprint = fingerprint
        self._events, self._namer, self._labels = events, namer, labels
        self._scores: dict[Posting, list[Fact]] = {}

    def hears_input(self) -> bool:
        return True

    def execute(self, trigger: Trigger) -> None:
        if (sounds := self.read("sound")) != list(self._scores):
            self._scores = {sound: self._scores.get(sound) or self._score(sound) for sound in sounds}
            facts = {fact: (sound.id,) for sound, scores in self._scores.items() for fact in scores}
            self.system.board.state(self.name, facts)

    def _score(self, sound: Posting) -> list[Fact]:
        event = str(sound.fact.args[0])
        scores = self._namer.scores(heard) if (heard := self._events.proto_object(event)) else {}
        return [
            Fact.of("sounds_like", event, label, round(score, 2))
            for label, score in sorted(scores.items(), key=lambda pair: -pair[1])
            if score >= LEAST_SCORE and label in self._labels
        ]
