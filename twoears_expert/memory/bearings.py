"""Tracks, each with the two directions that could be its source's, and the peaks that bear them out.

Two ears cannot tell a direction from its front/back mirror, so a track starts with both. When the head
turns, a peak stays with the true one. Recent peaks are shared out afresh whenever something changes, so
an early mistake does not last. This module only counts that evidence.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from math import exp, inf
from typing import NamedTuple

from twoears_expert.geometry import apart_deg, wrap_deg
from twoears_expert.memory.peaks import Peak, Peaks, blur

UNCONTESTED_SHARE = 0.8
STALE_VARIANCE = 9.0  # after a pause, a vague track may not claim whatever starts up anywhere near it
HELD_GATE = 1.5
LEAST_CLAIM_S = 0.01  # the standing of a track that has no sound of its own yet

Place = tuple[Peak, float, float, float]  # with its front and back directions, and their variance


@dataclass(slots=True)
class Tally:
    """Seconds of sound that fit a direction."""

    heard_s: float = 0.0
    favoured_s: float = 0.0  # the part that the localiser gave to this side
    apart_s: float = 0.0  # the part that did not fit the track's other direction
    sole_s: float = 0.0  # the part of that which fitted no other track either

    @property
    def favour(self) -> float:
        return self.favoured_s / self.heard_s if self.heard_s else 0.5


@dataclass(slots=True, eq=False)
class Direction:
    azimuth_deg: float
    variance: float  # square degrees
    tally: Tally = field(default_factory=Tally)
    past: Tally = field(default_factory=Tally)  # from peaks that have faded
    anchor: tuple[float, float] = (0.0, inf)  # the azimuth and variance when the last of those did


@dataclass(slots=True, eq=False)
class Track:
    directions: list[Direction]
    first_s: float
    last_s: float = 0.0
    heard_s: float = 0.0
    past_s: float = 0.0
    own_s: float = 0.0  # of heard_s, what no other track could claim
    shares: dict[Peak, float] = field(default_factory=dict)
    fits: dict[Peak, list["Fit"]] = field(default_factory=dict)

    @property
    def recent_s(self) -> float:
        return sum(share * peak.recent_s for peak, share in self.shares.items())


class Fit(NamedTuple):
    direction: Direction
    azimuth_deg: float  # the peak's, on the direction's side
    in_front: bool
    variance: float
    likelihood: float


class Bearings:
    def __init__(self, peaks: Peaks) -> None:
        self.peaks = peaks
        self.tracks: dict[str, Track] = {}

    def follow(self, name: str, azimuth_deg: float, mirror_deg: float) -> None:
        """Start a track at these directions."""
        variance = self.peaks.tuning.scatter_deg**2
        directions = [Direction(azimuth_deg, variance), Direction(mirror_deg, variance)]
        self.tracks[name] = Track(directions, self.peaks.time_s)

    def rule_out(self, name: str, azimuth_deg: float) -> None:
        directions = self.tracks[name].directions
        directions.remove(min(directions, key=lambda one: apart_deg(one.azimuth_deg, azimuth_deg)))

    def advance(self, time_s: float) -> None:
        """What a faded peak has shown stays with the tracks that had it."""
        for peak in self.peaks.advance(time_s):
            for track in self.tracks.values():
                if share := track.shares.pop(peak, 0):
                    track.past_s += share * peak.heard_s
                    for fit in track.fits[peak]:
                        _count(fit.direction.past, track, peak, fit, share)
                        fit.direction.anchor = fit.direction.azimuth_deg, fit.direction.variance

    def strongest_stray(self) -> Peak | None:
        """Of the sounding peaks that no track has or lies beside, the one with the most recent sound."""
        tuning, tracks = self.peaks.tuning, self.tracks.values()
        claimed = {peak for track in tracks for peak in track.shares}
        known_deg = [direction.azimuth_deg for track in tracks for direction in track.directions]
        for peak in sorted(self.peaks.live, key=lambda peak: -peak.recent_s):
            if peak not in claimed and self.peaks.time_s - peak.last_s <= tuning.pause_s:
                sides_deg, near_deg = (
                    (peak.front_deg, peak.back_deg),
                    tuning.same_place_deg * blur(peak.lateral_deg),
                )
                if all(apart_deg(side, known) > near_deg for side in sides_deg for known in known_deg):
                    return peak
        return None

    def share_out(self) -> None:
        """Give each peak to the tracks that fit it, favouring those that other peaks bear out."""
        places = [(peak, peak.front_deg, peak.back_deg, self.peaks.doubt(peak)) for peak in self.peaks.live]
        totals: defaultdict[Peak, float] = defaultdict(float)
        for track in self.tracks.values():
            before, track.fits = track.fits, defaultdict(list)
            for direction in track.directions:
                held = {
                    peak for peak, fits in before.items() if any(fit.direction is direction for fit in fits)
                }
                for peak, fit in self._best_fits(direction, places, held, track.last_s):
                    track.fits[peak].append(fit)
            track.shares = {peak: _claim(track, fits) for peak, fits in track.fits.items()}
            for peak, claim in track.shares.items():
                totals[peak] += claim
        for track in self.tracks.values():
            track.shares = {peak: claim / totals[peak] for peak, claim in track.shares.items()}
            _take_stock(track)

    def _best_fits(
        self, direction: Direction, places: list[Place], held: set[Peak], last_s: float
    ) -> list[tuple[Peak, Fit]]:
        """A source makes one peak in each pose of the head, and one that it `held` is let go less easily."""
        fits, widest = [], self.peaks.tuning.gate**2
        fresh_until_s = last_s + self.peaks.tuning.memory_s
        for peak, front_deg, back_deg, variance in places:
            to_front_deg = apart_deg(front_deg, direction.azimuth_deg)
            to_back_deg = apart_deg(back_deg, direction.azimuth_deg)
            doubt = (
                direction.variance
                if peak.first_s < fresh_until_s
                else min(direction.variance, STALE_VARIANCE)
            )
            surprise = min(to_front_deg, to_back_deg) ** 2 / (variance + doubt)
            if surprise <= widest or (peak in held and surprise <= HELD_GATE**2 * widest):
                in_front, likelihood = to_front_deg <= to_back_deg, exp(-min(surprise, widest) / 2)
                side_deg = front_deg if in_front else back_deg
                fits.append((peak, Fit(direction, side_deg, in_front, variance, likelihood)))
        best: list[tuple[Peak, Fit]] = []
        for peak, fit in sorted(fits, key=lambda pair: -pair[1].likelihood * pair[0].recent_s ** 0.5):
            if not any(peak.shares_pose_with(taken.head_deg) for taken, _ in best):
                best.append((peak, fit))
        return best


def _claim(track: Track, fits: list[Fit]) -> float:
    standing_s = [LEAST_CLAIM_S + direction.tally.sole_s for direction in track.directions]
    belief = sum(fit.likelihood * (LEAST_CLAIM_S + fit.direction.tally.sole_s) for fit in fits) / sum(
        standing_s
    )
    return belief * (LEAST_CLAIM_S + track.own_s)


def _take_stock(track: Track) -> None:
    track.heard_s = track.own_s = track.past_s
    for direction in track.directions:
        direction.tally = replace(direction.past)
    views: defaultdict[Direction, list[tuple[float, float]]] = defaultdict(list)
    for peak, share in track.shares.items():
        track.heard_s += share * peak.heard_s
        track.own_s += peak.heard_s * (share == 1)
        if share > 0.3:
            track.first_s, track.last_s = min(track.first_s, peak.first_s), max(track.last_s, peak.last_s)
        for fit in track.fits[peak]:
            _count(fit.direction.tally, track, peak, fit, share)
            views[fit.direction].append((fit.azimuth_deg, fit.variance / share**2))
    for direction, seen in views.items():
        seen.append(direction.anchor)
        weight = sum(1 / variance for _, variance in seen)
        shift_deg = sum(
            wrap_deg(azimuth_deg - direction.azimuth_deg) / variance for azimuth_deg, variance in seen
        )
        direction.azimuth_deg = wrap_deg(direction.azimuth_deg + shift_deg / weight)
        direction.variance = min(variance for _, variance in seen)


def _count(tally: Tally, track: Track, peak: Peak, fit: Fit, share: float) -> None:
    heard_s = share * peak.heard_s
    tally.heard_s += heard_s
    tally.favoured_s += share * (peak.front_s if fit.in_front else peak.heard_s - peak.front_s)
    if len(track.fits[peak]) < len(track.directions):
        tally.apart_s += heard_s
        tally.sole_s += heard_s * (share > UNCONTESTED_SHARE)
