"""Posts glimpses of direction, in the world frame (report 3.3.4)."""

from functools import cached_property
from itertools import pairwise

from twoears_expert.blackboard import Fact, KnowledgeSource, Trigger
from twoears_expert.geometry import apart_deg, mirror_deg, wrap_deg
from twoears_expert.hearing.where import Glimpse, HeadModel, Localiser
from twoears_expert.sources.ears import HEAD_DEG

WIDEST_DEG = 89.5  # a direction and its mirror stay apart, so that they show which way the head pointed
LATE_FRAMES = 1  # the filters delay the sound, so a frame is of where the head was this much earlier
BLUR_DEG = 3.0  # frames are pooled while the head stays within this angle


class LocaliserSource(KnowledgeSource):
    name = "localiser"

    def __init__(self, model: HeadModel, fingerprint: str) -> None:
        self.requests = {**model.requests, HEAD_DEG: HEAD_DEG}
        self.fingerprint = fingerprint
        self._model = model
        self._late_deg: list[float] = []  # the last readings of the head

    @cached_property
    def _localiser(self) -> Localiser:
        return Localiser(self._model, use_network=self.setting("localiser") == "network")

    def execute(self, trigger: Trigger) -> None:
        cues = self.features()
        frames, readings_deg = len(cues["itd"]), cues.pop(HEAD_DEG).tolist()
        readings_deg[:0] = self._late_deg or readings_deg[:1] * (LATE_FRAMES + 1)
        self._late_deg = readings_deg[-LATE_FRAMES - 1 :]
        angles_deg = readings_deg[-frames - LATE_FRAMES : -LATE_FRAMES]
        facts: list[Fact] = []
        for start, stop in pairwise(_steady_stretches(angles_deg)):
            head_deg = angles_deg[(start + stop) // 2]
            stretch = {name: cue[start:stop] for name, cue in cues.items()}
            facts += (in_world(glimpse, head_deg) for glimpse in self._localiser.glimpses(stretch))
        self.state([] if self._is_mono() else facts)

    def _is_mono(self) -> bool:
        """Only a head that can turn could tell that from a source dead ahead."""
        return bool(self.read("same_in_both_ears")) and all(
            low == high for low, high in self.values("head_range")
        )


def in_world(glimpse: Glimpse, head_deg: float) -> Fact:
    front_deg = wrap_deg(round(head_deg + min(max(glimpse.lateral_deg, -WIDEST_DEG), WIDEST_DEG), 1))
    back_deg = wrap_deg(round(mirror_deg(front_deg, head_deg), 1))
    return Fact.of("glimpse", front_deg, back_deg, round(glimpse.heard_s, 4), round(glimpse.front_share, 2))


def _steady_stretches(angles_deg: list[float]) -> list[int]:
    """The bounds of the stretches over which the head hardly moves."""
    bounds = [0]
    if len(set(angles_deg)) > 1:
        for index, angle_deg in enumerate(angles_deg):
            if apart_deg(angle_deg, angles_deg[bounds[-1]]) > BLUR_DEG:
                bounds.append(index)
    return [*bounds, len(angles_deg)] if angles_deg else []
