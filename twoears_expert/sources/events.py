"""Posts the sounds that stand out from the background, and what each sounds like (report 3.3.5)."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from twoears_expert.blackboard import Fact, KnowledgeSource, Posting, Trigger, Value
from twoears_expert.frontend import Request
from twoears_expert.hearing.events import REQUESTS, ProtoObject, Segmenter
from twoears_expert.hearing.events.background import BLOCK_FRAMES
from twoears_expert.hearing.events.edges import offset_s, onset_s
from twoears_expert.hearing.what import Namer
from twoears_expert.hearing.which.unmixer import HEAD_ANGLES
from twoears_expert.sources.ears import HEAD_DEG
from twoears_expert.sources.track_facts import Said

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
_FOREGROUND = [Fact.of("foreground", frames / BLOCK_FRAMES) for frames in range(BLOCK_FRAMES + 1)]


def new_segmenter(source: KnowledgeSource, **arguments: Any) -> Segmenter:
    return Segmenter(**arguments, **{name: source.setting(f"event_{name}") for name in SEGMENTER_SETTINGS})


@dataclass
class _Report:
    sound: ProtoObject
    start_s: float
    facts: list[Fact]
    ticks_left: int | None  # None while it goes on


class Reports(dict[str, _Report]):
    """What is said about each event: now and then while it goes on, and for a while when it is over."""

    def is_due(self, event: str, duration_s: float) -> bool:
        return duration_s >= (2 * self[event].sound.duration_s if event in self else FIRST_REPORT_S)

    def add(self, event: str, sound: ProtoObject, is_over: bool) -> None:
        start_s = self[event].start_s if event in self else onset_s(sound)
        end_s = offset_s(sound) if is_over else sound.end_s
        facts = [Fact.of("sound", event, start_s, end_s, round(sound.level_db, 1))]
        facts += [Fact.of("over", event)] * is_over
        self[event] = _Report(sound, start_s, facts, LINGER_TICKS if is_over else None)

    def age(self) -> None:
        for event, report in list(self.items()):
            if report.ticks_left is not None:
                report.ticks_left -= 1
                if not report.ticks_left:
                    del self[event]


class EventSource(KnowledgeSource):
    """The shipped sources that judge an event take its frames from here.

    Events carry the features that they are `judged_by`, and the `cues` by which a mixture is separated.
    """

    name = "events"
    fingerprint = "2"

    def __init__(self, judged_by: Mapping[str, Request], cues: Mapping[str, Request]) -> None:
        self.judged_by = {**REQUESTS, **judged_by}
        self._carried = {**cues, **self.judged_by}
        self.requests = {**self._carried, HEAD_ANGLES: HEAD_DEG}
        self.parts = Reports()  # the segregation source's
        self._reports = Reports()
        self._mixtures: dict[str, ProtoObject] = {}  # those that are over
        self._count = 1  # the number of the event that is open, or comes next
        self._said: list[Fact] = []

    @property
    def heard_s(self) -> float:
        return self._segmenter.heard_s

    def proto_object(self, event: str) -> ProtoObject | None:
        report = self._reports.get(event) or self.parts.get(event)
        return report.sound if report else None

    def mixture(self, event: str) -> tuple[ProtoObject, bool] | None:
        """All that has been heard of a mixture, and whether it is over."""
        if event in self._mixtures:
            return self._mixtures[event], True
        going = self._segmenter.open if event == f"e{self._count}" else None
        return (going, False) if going else None

    @cached_property
    def _segmenter(self) -> Segmenter:
        return new_segmenter(self, requests={**self._carried, HEAD_ANGLES: REQUESTS["ratemap"]})

    def execute(self, trigger: Trigger) -> None:
        reports, mixtures = self._reports, [event for event, _ in self.values("mixture")]
        if mixtures:
            self._hand_over(mixtures)  # before it can grow too old
        reports.age()
        for sound in self._finished():
            reports.add(f"e{self._count}", sound, is_over=True)
            self._count += 1
        event = f"e{self._count}"
        if (
            reports.is_due(event, self._segmenter.open_s)
            and event not in mixtures
            and (going := self._segmenter.open)
        ):
            reports.add(event, going, is_over=False)
        if mixtures or self._mixtures:
            self._hand_over(mixtures)
        facts = [fact for report in reports.values() for fact in report.facts]
        if self._segmenter.audible_frames:
            facts.append(_FOREGROUND[min(self._segmenter.loud_frames, BLOCK_FRAMES)])
        if facts != self._said:
            self._said = facts
            self.state(facts)

    def _finished(self) -> list[ProtoObject]:
        segmenter, frames = self._segmenter, self.features()
        cuts_s = [time_s for event, time_s in self.values("cut") if event == f"e{self._count}"]
        finished = segmenter.cut(cuts_s[0]) if cuts_s else []
        if len(frames["ratemap"]):
            finished += segmenter.push(frames)
        return finished + (segmenter.flush() if self.read("input_ended") else [])

    def _hand_over(self, mixtures: list[str]) -> None:
        """A mixture leaves the board, as its parts take its place."""
        self._mixtures = {event: sound for event, sound in self._mixtures.items() if event in mixtures}
        for event in mixtures:
            if (report := self._reports.pop(event, None)) and report.ticks_left:
                self._mixtures[event] = report.sound


class NamerSource(KnowledgeSource):
    name = "namer"

    def __init__(self, events: EventSource, namer: Namer, labels: Container[str], fingerprint: str) -> None:
        self.fingerprint = fingerprint
        self._events, self._namer, self._labels = events, namer, labels
        self._sounds: list[Posting] = []
        self._scores: dict[Value, Said] = {}  # by event

    def hears_input(self) -> bool:
        return True

    def execute(self, trigger: Trigger) -> None:
        if (sounds := self.read("sound")) != self._sounds:
            self._scores = {
                sound.fact.args[0]: self._still_good(sound) or dict.fromkeys(self._score(sound), (sound.id,))
                for sound in sounds
            }
            self._sounds = sounds
            facts = {fact: ids for scores in self._scores.values() for fact, ids in scores.items()}
            self.system.board.state(self.name, facts)

    def _still_good(self, sound: Posting) -> Said:
        """A label that leaves no doubt stands until the event is over."""
        event = sound.fact.args[0]
        scores = self._scores.get(event, {})
        if sound in self._sounds:
            return scores
        is_sure = any(float(fact.args[2]) >= self.setting("sure_label_score") for fact in scores)
        return scores if is_sure and (event,) not in self.values("over") else {}

    def _score(self, sound: Posting) -> list[Fact]:
        event = str(sound.fact.args[0])
        scores = self._namer.scores(heard) if (heard := self._events.proto_object(event)) else {}
        return [
            Fact.of("sounds_like", event, label, round(score, 2))
            for label, score in sorted(scores.items(), key=lambda pair: -pair[1])
            if score >= LEAST_SCORE and label in self._labels
        ]
