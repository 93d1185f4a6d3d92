"""An audio-motor map in the localiser's place. It says where it puts each event, and takes lessons."""

from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twoears_expert.blackboard import BlackboardSystem, Fact, KnowledgeSource, Posting, Trigger
from twoears_expert.errors import TwoEarsError
from twoears_expert.geometry import apart_deg, wrap_deg
from twoears_expert.hearing.audio_motor import (
    AudioMotorMap,
    Lesson,
    OnsetCoder,
    cue_requests,
    mirrored,
    onset_count,
)
from twoears_expert.hearing.audio_motor.cues import CODE_SHAPE
from twoears_expert.hearing.where.cues import HOP_S
from twoears_expert.sources.ears import HEAD_DEG
from twoears_expert.sources.localiser import BLUR_DEG, LocaliserSource, in_world

KEPT_TICKS = 660  # longer than any event and the pause that ends it
NO_MAP = "No audio-motor map is in use. Make one with `twoears train map`, and give it as a model."
SILENCE = np.zeros(CODE_SHAPE, np.float32)


class Moment(NamedTuple):
    start_s: float
    end_s: float
    head_deg: float
    code: np.ndarray


class MapSource(KnowledgeSource):
    name = LocaliserSource.name

    def __init__(self, motor_map: AudioMotorMap, fingerprint: str) -> None:
        self.requests = {**cue_requests(motor_map.max_itd_s), HEAD_DEG: HEAD_DEG}
        self.fingerprint = fingerprint
        self.map = motor_map
        self._moments: deque[Moment] = deque(maxlen=KEPT_TICKS)
        self._coder = OnsetCoder(motor_map.max_itd_s)
        self._loaded = Fact.of("map_loaded", motor_map.error_deg)
        self._events: dict[str, tuple[np.ndarray, list[Fact]]] = {}  # those that are over, with their codes
        self._lessons: list[Posting] = []

    def execute(self, trigger: Trigger) -> None:
        self._learn()
        facts: dict[Fact, tuple[int, ...]] = dict.fromkeys([self._loaded, *self._hear()], ())
        over = {event for (event,) in self.values("over")}
        self._events = {event: known for event, known in self._events.items() if event in over}
        for sound in self.read("sound"):
            event, start_s, end_s, _ = sound.fact.args
            if (event := str(event)) in over:
                if event not in self._events:
                    self._events[event] = self._place(event, float(start_s), float(end_s))
                facts |= dict.fromkeys(self._events[event][1], (sound.id,))
        self.system.board.state(self.name, facts)

    def _hear(self) -> list[Fact]:
        """A tick in which the head sweeps has no one direction, and is passed over."""
        cues = self.features()
        if not (duration_s := len(cues["itd"]) * HOP_S):
            return []
        code, angles_deg = self._coder.encode(cues), cues[HEAD_DEG]
        head_deg = float(angles_deg[len(angles_deg) // 2])
        if apart_deg(angles_deg, np.asarray(head_deg)).max() > BLUR_DEG:
            return []
        self._moments.append(Moment(self.time_s - duration_s, self.time_s, head_deg, code))
        return [in_world(glimpse, head_deg) for glimpse in self.map.glimpses(code, duration_s)]

    def _place(self, event: str, start_s: float, end_s: float) -> tuple[np.ndarray, list[Fact]]:
        """If the head turned meanwhile, only the pose with the most onsets counts."""
        poses: dict[float, np.ndarray] = {}
        for moment in self._moments:
            if moment.end_s > start_s and moment.start_s < end_s:
                near = (pose for pose in poses if apart_deg(pose, moment.head_deg) <= BLUR_DEG)
                pose_deg = next(near, moment.head_deg)
                poses[pose_deg] = poses.get(pose_deg, 0) + moment.code
        head_deg, code = max(poses.items(), key=lambda pose: onset_count(pose[1]), default=(0.0, SILENCE))
        return code, placement(self.map, event, code, head_deg)

    def _learn(self) -> None:
        before, self._lessons = self._lessons, self.read("lesson")
        for posting in self._lessons:
            event, _, *numbers = posting.fact.args
            if posting not in before and event in self._events:
                code, lesson = self._events[str(event)][0], Lesson(*map(float, numbers))
                if lesson.spread_deg <= 0 or not 0 <= min(lesson[2:]) <= max(lesson[2:]) <= 1:
                    raise TwoEarsError(
                        f"The lesson for {event} needs a spread above 0, and shares from 0 to 1."
                    )
                self.map = self.map.taught(code, lesson, self.setting("map_rate"))


def placement(motor_map: AudioMotorMap, event: str, code: np.ndarray, head_deg: float) -> list[Fact]:
    lateral_deg, opposite_deg = (round(motor_map.locate(cues), 1) for cues in (code, mirrored(code)))
    return [
        Fact.of("mapped", event, lateral_deg, wrap_deg(round(head_deg, 1)), round(onset_count(code))),
        Fact.of("mapped_in_mirror", event, opposite_deg),
    ]


def save_adapted_map(system: BlackboardSystem, path: Path | str, overwrite: bool = False) -> None:
    """Write the map with all that it has learnt so far."""
    source = system.sources.get(MapSource.name)
    if not isinstance(source, MapSource):
        raise TwoEarsError(NO_MAP)
    errors_deg = [float(posting.fact.args[0]) for posting in system.board.postings("map_erred")]
    replace(source.map, error_deg=[source.map.error_deg, *errors_deg][-1]).save(path, overwrite)
