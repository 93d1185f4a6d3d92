"""Peaks: the directions from which sound keeps coming while the head points one way."""

from collections import defaultdict, deque
from dataclasses import dataclass, field
from math import cos, exp, hypot, radians
from typing import NamedTuple

from twoears_expert.geometry import apart_deg, wrap_deg

TYPICAL_GLIMPSE_S = 0.03  # the amount of sound for which the scatter is stated
FAINT_GLIMPSE_S = 0.006  # less does not show that a source is still sounding
BROADSIDE_COSINE = 0.3  # towards the ears' axis the scatter grows, up to the inverse of this
TICK_S = 0.1  # a glimpse is dated by the end of its tick
SAME_POSE_DEG = 5.0
MOST_PEAKS = 32
NEGLIGIBLE_S = 0.004
DIARY_ENTRIES = 600  # of when which peak gained how much: some twenty seconds' worth


class Tuning(NamedTuple):
    """The settings of the same names in kb/settings.pl."""

    scatter_deg: float
    head_error: float
    gate: float
    wander_deg: float
    memory_s: float
    same_place_deg: float
    pause_s: float


class Glimpse(NamedTuple):
    """Sound from one of two directions, in the world frame."""

    front_deg: float
    back_deg: float
    heard_s: float
    front_share: float

    @property
    def lateral_deg(self) -> float:
        return 90 - (self.back_deg - self.front_deg) % 360 / 2


@dataclass(slots=True, eq=False)
class Peak:
    head_deg: float
    lateral_deg: float
    variance: float  # of lateral_deg, in square degrees
    first_s: float
    last_s: float
    heard_s: float = 0.0
    recent_s: float = 0.0  # heard_s, fading
    front_s: float = 0.0  # the part of heard_s that the localiser gave to the front
    heir: "Peak | None" = None

    def merged_into(self) -> "Peak":
        return self.heir.merged_into() if self.heir else self

    @property
    def front_deg(self) -> float:
        return wrap_deg(self.head_deg + self.lateral_deg)

    @property
    def back_deg(self) -> float:
        return wrap_deg(self.head_deg + 180 - self.lateral_deg)

    def shares_pose_with(self, head_deg: float) -> bool:
        return apart_deg(self.head_deg, head_deg) <= SAME_POSE_DEG


@dataclass
class Peaks:
    tuning: Tuning
    live: list[Peak] = field(default_factory=list)
    time_s: float = 0.0
    _diary: deque[tuple[float, Peak, float]] = field(default_factory=lambda: deque(maxlen=DIARY_ENTRIES))

    def advance(self, time_s: float) -> list[Peak]:
        """Let time pass. Returns the peaks that have faded away."""
        elapsed_s, self.time_s = time_s - self.time_s, time_s
        fading = exp(-elapsed_s / self.tuning.memory_s)
        for peak in self.live:
            peak.recent_s *= fading
            # However long a source is silent, it is expected near where it was.
            if peak.variance < self._scatter(peak.lateral_deg):
                peak.variance += self.tuning.wander_deg**2 * elapsed_s
        self.live.sort(key=lambda peak: -peak.recent_s)
        kept = min(sum(peak.recent_s > NEGLIGIBLE_S for peak in self.live), MOST_PEAKS)
        self.live, faded = self.live[:kept], self.live[kept:]
        return faded

    def hear(self, glimpse: Glimpse) -> list[Peak]:
        """Share a glimpse among the peaks that it fits, or start a peak with it. Returns those peaks."""
        lateral_deg = glimpse.lateral_deg
        head_deg, scatter = glimpse.front_deg - lateral_deg, self._scatter(lateral_deg)
        claims = []
        for peak in self.live:
            if peak.shares_pose_with(head_deg):
                error_deg = wrap_deg(glimpse.front_deg - peak.front_deg)
                if (surprise := error_deg**2 / (scatter + peak.variance)) <= self.tuning.gate**2:
                    claims.append((peak, error_deg, exp(-surprise / 2) * peak.recent_s**0.5))
        if not claims:
            self.live.append(Peak(head_deg, lateral_deg, scatter, self.time_s, self.time_s))
            claims.append((self.live[-1], 0.0, 1.0))
        total = sum(weight for _, _, weight in claims)
        for peak, error_deg, weight in claims:
            self._credit(peak, glimpse, error_deg, glimpse.heard_s * weight / total, scatter)
        first, *others = sorted((peak for peak, _, _ in claims), key=lambda peak: -peak.heard_s)
        for other in others:
            if (first.lateral_deg - other.lateral_deg) ** 2 <= self.tuning.gate**2 * scatter:
                self._merge(other, into=first)
        return [peak for peak in (first, *others) if peak in self.live]

    def strongest_between(self, start_s: float, end_s: float) -> tuple[Peak, float] | None:
        """The peak that gained the most over a stretch of time, and how much."""
        gains: defaultdict[Peak, float] = defaultdict(float)
        for time_s, peak, heard_s in reversed(self._diary):
            if time_s <= start_s:
                break
            if time_s < end_s + TICK_S:
                gains[peak.merged_into()] += heard_s
        return max(gains.items(), key=lambda gain: gain[1], default=None)

    def doubt(self, peak: Peak) -> float:
        """The variance of a peak's direction. A head unlike the model errs the same way all the time."""
        bias_deg = hypot(self.tuning.scatter_deg / 2, self.tuning.head_error * peak.lateral_deg)
        glimpses = 1 + peak.heard_s / TYPICAL_GLIMPSE_S
        return bias_deg**2 * blur(peak.lateral_deg) + self._scatter(peak.lateral_deg) / glimpses

    def _credit(self, peak: Peak, glimpse: Glimpse, error_deg: float, heard_s: float, scatter: float) -> None:
        self._diary.append((self.time_s, peak, heard_s))
        peak.heard_s += heard_s
        peak.recent_s += heard_s
        peak.front_s += heard_s * glimpse.front_share
        if heard_s > FAINT_GLIMPSE_S:
            peak.last_s = self.time_s
        gain = peak.variance * heard_s / (peak.variance * heard_s + scatter * TYPICAL_GLIMPSE_S)
        # In a long pause, the background's faint glimpses must not drag the peak away.
        gain = max(gain * (heard_s > TYPICAL_GLIMPSE_S / 2), heard_s / peak.heard_s)
        peak.lateral_deg = min(max(peak.lateral_deg + gain * error_deg, -90), 90)
        peak.variance *= 1 - min(gain, 0.5)

    def _merge(self, peak: Peak, into: Peak) -> None:
        self.live.remove(peak)
        peak.heir = into
        into.heard_s += peak.heard_s
        into.recent_s += peak.recent_s
        into.front_s += peak.front_s
        into.lateral_deg += (peak.lateral_deg - into.lateral_deg) * peak.recent_s / into.recent_s
        into.first_s, into.last_s = min(into.first_s, peak.first_s), max(into.last_s, peak.last_s)

    def _scatter(self, lateral_deg: float) -> float:
        """A glimpse's variance in square degrees."""
        return (self.tuning.scatter_deg * blur(lateral_deg)) ** 2


def blur(lateral_deg: float) -> float:
    """How much coarser hearing is here than straight ahead: the ears' cues change ever less to the side."""
    return 1 / max(cos(radians(lateral_deg)), BROADSIDE_COSINE)
