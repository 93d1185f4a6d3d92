"""Pooling glimpses of direction into tracks, each with the two directions that could be its source's.

Two ears cannot tell a direction from its front/back mirror, so a track starts with both. When the head
turns, sound keeps coming from the true one and not from the other. This module only counts that evidence.
"""

from dataclasses import dataclass, field
from math import cos, exp, radians
from typing import NamedTuple

from twoears_expert.geometry import apart_deg, wrap_deg

TYPICAL_GLIMPSE_S = 0.03  # the amount of sound for which the scatter is stated
BROADSIDE_COSINE = 0.3  # towards the ears' axis the scatter grows, up to the inverse of this
MOST_STRAYS = 8
UNCONTESTED_SHARE = 0.8


class Glimpse(NamedTuple):
    """Sound from one of two directions, in the world frame."""

    front_deg: float
    back_deg: float
    heard_s: float
    front_share: float


class Tuning(NamedTuple):
    """The settings of the same names in kb/settings.pl."""

    scatter_deg: float
    gate: float
    wander_deg: float
    memory_s: float


@dataclass(slots=True, eq=False)
class Direction:
    azimuth_deg: float
    variance: float  # square degrees
    heard_s: float = 0.0
    favoured_s: float = 0.0  # the part of heard_s that the localiser gave to this side
    apart_s: float = 0.0  # the part that did not fit the track's other direction
    sole_s: float = 0.0  # the part of that which fitted no other track either

    @property
    def favour(self) -> float:
        return self.favoured_s / self.heard_s if self.heard_s else 0.5


@dataclass(slots=True, eq=False)
class Track:
    directions: list[Direction]
    first_s: float
    last_s: float
    heard_s: float = 0.0
    recent_s: float = 0.0  # heard_s, fading


class _Fit(NamedTuple):
    direction: Direction
    error_deg: float
    favour: float
    likelihood: float


@dataclass
class Bearings:
    tuning: Tuning
    named: dict[str, Track] = field(default_factory=dict)
    strays: list[Track] = field(default_factory=list)  # tracks that no rule has named yet
    time_s: float = 0.0

    @property
    def tracks(self) -> tuple[Track, ...]:
        return *self.named.values(), *self.strays

    def strongest_stray(self) -> Track | None:
        return max(self.strays, key=lambda track: track.recent_s, default=None)

    def name(self, name: str, azimuth_deg: float, mirror_deg: float) -> None:
        """Give a name to the stray track at these directions, or start a track there."""
        track = Track(self._pair(azimuth_deg, mirror_deg), self.time_s, self.time_s)
        for stray in self.strays:
            if apart_deg(stray.directions[0].azimuth_deg, azimuth_deg) < 1:
                track = self.strays.pop(self.strays.index(stray))
                break
        self.named[name] = track

    def rule_out(self, name: str, azimuth_deg: float) -> None:
        directions = self.named[name].directions
        if len(directions) > 1:
            directions.remove(min(directions, key=lambda one: apart_deg(one.azimuth_deg, azimuth_deg)))

    def advance(self, time_s: float) -> None:
        elapsed_s, self.time_s = time_s - self.time_s, time_s
        fading = exp(-elapsed_s / self.tuning.memory_s)
        # However long a source is silent, it is expected near where it was.
        wander, widest = self.tuning.wander_deg**2 * elapsed_s, self.tuning.scatter_deg**2
        for track in self.tracks:
            track.recent_s *= fading
            for direction in track.directions:
                if direction.variance < widest:
                    direction.variance += wander
        living = [track for track in self.strays if self.time_s - track.last_s < self.tuning.memory_s]
        self.strays = sorted(living, key=lambda track: -track.recent_s)[:MOST_STRAYS]

    def hear(self, glimpse: Glimpse) -> list[Track]:
        """Share a glimpse among the tracks that it fits, or start a stray with it. Returns those tracks."""
        scatter = self._scatter(glimpse.front_deg, glimpse.back_deg)
        claims = []
        for track in self.tracks:
            if fits := [
                fit for direction in track.directions if (fit := self._fit(direction, glimpse, scatter))
            ]:
                claims.append(
                    (track, fits, max(fit.likelihood for fit in fits) * (track.heard_s + 1e-3) ** 0.5)
                )
        if not claims:
            self.strays.append(
                Track(self._pair(glimpse.front_deg, glimpse.back_deg), self.time_s, self.time_s)
            )
            return self.hear(glimpse)
        total = sum(weight for _, _, weight in claims)
        for track, fits, weight in claims:
            self._credit(track, fits, glimpse.heard_s, weight / total, scatter)
        return [track for track, _, _ in claims]

    def _fit(self, direction: Direction, glimpse: Glimpse, scatter: float) -> _Fit | None:
        to_front = wrap_deg(glimpse.front_deg - direction.azimuth_deg)
        to_back = wrap_deg(glimpse.back_deg - direction.azimuth_deg)
        in_front = abs(to_front) <= abs(to_back)
        error_deg = to_front if in_front else to_back
        surprise = error_deg**2 / (scatter + direction.variance)
        if surprise > self.tuning.gate**2:
            return None
        favour = glimpse.front_share if in_front else 1 - glimpse.front_share
        return _Fit(direction, error_deg, favour, exp(-surprise / 2))

    def _credit(self, track: Track, fits: list[_Fit], heard_s: float, share: float, scatter: float) -> None:
        heard_s *= share
        track.heard_s += heard_s
        track.recent_s += heard_s
        if heard_s > TYPICAL_GLIMPSE_S / 5:
            track.last_s = self.time_s
        for direction, error_deg, favour, _ in fits:
            gain = direction.variance * heard_s / (direction.variance * heard_s + scatter * TYPICAL_GLIMPSE_S)
            gain = max(gain, heard_s / (heard_s + direction.heard_s + 1e-12))
            direction.azimuth_deg = wrap_deg(direction.azimuth_deg + gain * error_deg)
            direction.variance *= 1 - min(gain, 0.5)
            direction.heard_s += heard_s
            direction.favoured_s += heard_s * favour
            if len(fits) < len(track.directions):
                direction.apart_s += heard_s
                direction.sole_s += heard_s * (share > UNCONTESTED_SHARE)

    def _pair(self, front_deg: float, back_deg: float) -> list[Direction]:
        scatter = self._scatter(front_deg, back_deg)
        return [Direction(front_deg, scatter), Direction(back_deg, scatter)]

    def _scatter(self, front_deg: float, back_deg: float) -> float:
        """A glimpse's variance in square degrees: the ears' cues change ever less towards the side."""
        lateral_deg = 90 - apart_deg(front_deg, back_deg) / 2
        return (self.tuning.scatter_deg / max(cos(radians(lateral_deg)), BROADSIDE_COSINE)) ** 2
