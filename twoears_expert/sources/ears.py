"""The front end as a knowledge source (report 3.3.2), with the sense of where the head points."""

from typing import NamedTuple

import numpy as np

from twoears_expert.blackboard import Fact, KnowledgeSource, Readiness, Trigger
from twoears_expert.frontend import FrontEnd, Request, Resampler
from twoears_expert.frontend.resampler import DELAY_SAMPLES
from twoears_expert.geometry import apart_deg, wrap_deg
from twoears_expert.hearing.signal_chain import Conditioner, MonoCheck

SAMPLE_RATE = 16000  # at which all knowledge sources hear
HEAD_DEG = "head_deg"  # request this beside features, for the head's angle at each 10 ms frame


class Heard(NamedTuple):
    """One tick of input."""

    audio: np.ndarray  # as `checked_audio` returns it
    head_deg: np.ndarray  # at the start of each 10 ms, or empty if the tick is
    is_last: bool = False


class Ears(KnowledgeSource):
    name = "ears"
    priority = 100
    fingerprint = "1"

    def __init__(self, sample_rate: int) -> None:
        self.waiting: Heard | None = None
        self._resampler = Resampler(sample_rate, SAMPLE_RATE)
        self._held = np.zeros((0 if self._resampler.delay_s else DELAY_SAMPLES, 2), np.float32)
        self._front_end = FrontEnd(SAMPLE_RATE)
        self._served: set[Request] = set()
        self._revision = -1
        self._conditioner, self._mono_check = Conditioner(), MonoCheck()
        self._tick_start_s = 0.0
        self._said: list[Fact] = []
        self._no_news: object = None  # what a still head sensed, which changes nothing if it comes again
        self._rest_deg: float | None = None  # where the last turn ended
        self._left_rest_s: float | None = None
        self._still_deg = self._still_since_s = 0.0

    def hears_input(self) -> bool:
        return True

    def precondition(self, trigger: Trigger) -> Readiness:
        return Readiness.DROP if self.waiting is None else Readiness.RUN

    def execute(self, trigger: Trigger) -> None:
        assert self.waiting is not None
        heard, self.waiting = self.waiting, None
        if self._revision != self.system.revision:
            self._follow_requests()
        history, time_s = self.system.board.history, self.time_s
        if len(heard.audio):
            history.add(HEAD_DEG, heard.head_deg, time_s)
            audio = self._resampled(self._conditioner.process(heard.audio))
            self._mono_check.follow(audio)
            for request, frames in self._front_end.process_checked(audio).items():
                history.add(request, frames, time_s)
        sensed = heard.head_deg.tolist() or [self._still_deg], heard.is_last, self._mono_check.is_mono
        if sensed != self._no_news:
            facts = self._head_facts(*sensed[:2])
            self._no_news = sensed if [fact.name for fact in facts] == ["head_still"] else None
            self._said = facts + [Fact.of("same_in_both_ears")] * self._mono_check.is_mono
        self.state(self._said)
        self._tick_start_s = time_s

    def _resampled(self, audio: np.ndarray) -> np.ndarray:
        """Audio that needs no resampling comes as late, so that every copy is cut into the same frames."""
        if not len(self._held):
            return self._resampler.process(audio)
        joined = np.concatenate([self._held, audio])
        self._held = joined[len(audio) :]
        return joined[: len(audio)]

    def _follow_requests(self) -> None:
        wanted = {request for request in self.system.requests() if isinstance(request, Request)}
        for request in wanted - self._served:
            self._front_end.add(request)
        for request in self._served - wanted:
            self._front_end.remove(request)
        self._served, self._revision = wanted, self.system.revision

    def _head_facts(self, angles_deg: list[float], is_last: bool) -> list[Fact]:
        tremor_deg, head_deg = self.setting("tremor_deg"), wrap_deg(round(angles_deg[-1], 1))
        if self._rest_deg is None:
            self._rest_deg = self._still_deg = wrap_deg(round(angles_deg[0], 1))
        moving = any(apart_deg(angle_deg, head_deg) > tremor_deg for angle_deg in set(angles_deg))
        if moving or apart_deg(head_deg, self._still_deg) > tremor_deg:
            self._still_deg, self._still_since_s = head_deg, self.time_s if moving else self._tick_start_s
        away_deg = apart_deg(head_deg, self._rest_deg)
        if away_deg <= tremor_deg and not moving:
            self._left_rest_s = None
        elif self._left_rest_s is None:
            self._left_rest_s = self._tick_start_s
        facts = [
            Fact.of("head_turning", head_deg)
            if moving
            else Fact.of("head_still", self._still_deg, self._still_since_s)
        ]
        if is_last:
            facts.append(Fact.of("input_ended"))
        if away_deg > 2 * tremor_deg and (is_last or not moving):
            facts.append(Fact.of("head_moved", self._rest_deg, head_deg, self._left_rest_s))
            self._rest_deg, self._left_rest_s = head_deg, None
        return facts
