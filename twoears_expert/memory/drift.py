"""Whether one source on the move would explain the open glimpses better than the tracks that stand still."""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple, TypeVar

import numpy as np

from twoears_expert.geometry import apart_deg, wrap_deg
from twoears_expert.memory.bearings import OPEN_MEMORIES, Bearings
from twoears_expert.memory.glimpses import Glimpse, Match, Window
from twoears_expert.memory.motion import Gait, Mover
from twoears_expert.memory.tracks import Track

SPEEDS_DEG_S = np.outer([1, -1], np.geomspace(4, 70, 14)).ravel()
SPEED_COST = 0.001  # per degree a second: while the head turns, a mirror seems to move, but fast
REFINEMENTS = 2
LEAST_MARKS = 4
NEXT_DEG = 30.0
START_REACH_DEG = 12.0
TRAIL_STEP_S = 0.2

Times = TypeVar("Times", float, np.ndarray)


class Path(NamedTuple):
    """At a steady speed round the head."""

    time_s: float
    azimuth_deg: float
    speed_deg_s: float

    def at(self, time_s: Times) -> Times:
        return self.azimuth_deg + self.speed_deg_s * (time_s - self.time_s)


class Drift(NamedTuple):
    track: Track  # where it starts
    start_s: float
    paths: list[Path]  # the better, and its mirror
    along_s: float  # the sound that lies along it
    still_s: float  # the most that any one track has of that, where it stands
    travel_deg: float
    gap_share: float  # the widest stretch of that with no sound
    fit_ratio: float  # how well it explains all that sound, beside the tracks and a still source at its end
    glimpse: Glimpse  # at its end


def find_drift(bearings: Bearings, glimpses: Sequence[Glimpse]) -> Drift | None:
    """A source that moves leaves stray sound in its wake, and then young tracks, each beside the last."""
    since_s = bearings.time_s - OPEN_MEMORIES * bearings.tuning.memory_s
    heard = [track for track in bearings.tracks.values() if track.last_s > since_s and not track.is_moving]
    young = {None, *(track.name for track in heard[1:] if track.born_s > since_s)}
    end = max((one for one in glimpses if one.owner in young), key=attrgetter("heard_s"), default=None)
    if end and end.heard_s > bearings.tuning.faint_glimpse_s:
        for track in heard:
            if (
                track.name != end.owner
                and min(map(track.apart_from, (end.front_deg, end.back_deg))) < NEXT_DEG
            ):
                return _drift_to(bearings, end)
    return None


def _drift_to(bearings: Bearings, end: Glimpse) -> Drift | None:
    """The best path that leads from a track to this glimpse."""
    window = bearings.open
    found = [_best_path(window, end.time_s, side_deg) for side_deg in (end.front_deg, end.back_deg)]
    found.sort(
        key=lambda pair: -(pair[1].fit[0] @ window.heard_s) * (1 - SPEED_COST * abs(pair[0].speed_deg_s))
    )
    path, match = found[0]
    fit = match.fit[0]
    along_s = window.credit_s(fit)
    marks = np.flatnonzero(along_s > window.tuning.faint_glimpse_s / 2)
    heard_deg = np.sort((path.at(window.time_s) + match.offset_deg[0])[marks])
    if len(marks) < LEAST_MARKS or heard_deg[-1] - heard_deg[0] <= window.tuning.same_place_deg:
        return None
    travel_deg = float(heard_deg[-1] - heard_deg[0])

    owners = np.array([glimpse.owner or "" for glimpse in window.glimpses])
    since = window.time_s >= window.time_s[marks[0]]  # before that, it may have stood still
    if not (start := _start(bearings, path, owners, float(window.time_s[marks[len(marks) // 2]]))):
        return None
    track, start_s = start
    its_own = (owners == track.name) & since

    # It must also explain the rest of the sound of any track that it would replace.
    involved = its_own | (fit > 0)
    for name in set(owners[marks]) - {""}:
        if along_s @ (owners == name) > window.heard_s @ (owners == name) / 2:
            involved |= owners == name
    weights_s = window.heard_s * (involved & since)
    at_end = window.match(np.array([[path.azimuth_deg]])).fit[0]
    return Drift(
        track,
        start_s,
        [path for path, _ in found],
        float(along_s.sum()),
        max(
            float(window.credit_s(bearings.explained) @ ((owners == name) & since & involved))
            for name in set(owners[marks])
        ),
        travel_deg,
        float(np.diff(heard_deg).max() / travel_deg),
        float(fit @ weights_s / (np.maximum(bearings.explained, at_end) @ weights_s + 1e-9)),
        end,
    )


def set_moving(bearings: Bearings, track: Track, drift: Drift | None, gait: Gait) -> None:
    """Hand a track to the filter, with all the sound along the path on which it was found."""
    if track.is_moving:
        for direction in track.directions:
            assert direction.mover
            direction.mover.gait = gait
        return
    window = bearings.open
    for direction in track.directions:
        path = Path(bearings.time_s, direction.azimuth_deg, 0)
        if drift:
            path = min(drift.paths, key=lambda one: apart_deg(one.at(drift.start_s), direction.azimuth_deg))
        direction.azimuth_deg = wrap_deg(path.at(bearings.time_s))
        direction.mover = Mover(direction.azimuth_deg, path.speed_deg_s, window.tuning.scatter_deg, gait)
        direction.past = direction.tally
    along = np.array([glimpse.owner == track.name for glimpse in window.glimpses], bool)
    if drift:
        along |= window.match(drift.paths[0].at(window.time_s)[None]).fit[0] > 0
    for place in np.flatnonzero(along):
        window.glimpses[place].owner = track.name
    fading = np.exp((window.time_s - bearings.time_s) / window.tuning.memory_s)
    track.past_s += float(window.heard_s @ along)
    track.past_recent_s += float(window.heard_s @ (along * fading))
    track.past_last_s = float(window.time_s[along].max(initial=track.last_s))
    if drift:
        path = min(drift.paths, key=lambda one: apart_deg(one.azimuth_deg, track.directions[0].azimuth_deg))
        times_s = np.arange(drift.start_s - 1, bearings.time_s, TRAIL_STEP_S).tolist()
        track.trail += ((time_s, wrap_deg(path.at(time_s))) for time_s in times_s)
    window.keep(~along)


def set_still(track: Track) -> None:
    """From here on, it is where it was last heard."""
    track.trail.clear()
    for direction in track.directions:
        direction.mover = None
        direction.past = direction.past._replace(pull=0.0)
        direction.loosen(0.1 / max(direction.past.heard_s, 0.1))


def _start(
    bearings: Bearings, path: Path, owners: np.ndarray, halfway_s: float
) -> tuple[Track, float] | None:
    """The oldest still track that fell silent on the path, as if its source had walked off, and when."""
    window = bearings.open
    since_s = bearings.time_s - 2 * OPEN_MEMORIES * window.tuning.memory_s
    for track in sorted(bearings.tracks.values(), key=lambda track: track.first_s):
        if not track.is_moving and track.first_s <= halfway_s and track.last_s > since_s:
            times_s = np.linspace(max(track.first_s, since_s), min(track.last_s, halfway_s), 12)
            gap_deg, left_s = min((track.apart_from(path.at(time_s)), time_s) for time_s in times_s.tolist())
            later = window.time_s > left_s + START_REACH_DEG / max(abs(path.speed_deg_s), SPEEDS_DEG_S[0])
            if (
                gap_deg <= START_REACH_DEG
                and window.heard_s @ (later & (owners == track.name)) < track.heard_s / 2
            ):
                return track, left_s
    return None


def _best_path(window: Window, time_s: float, azimuth_deg: float) -> tuple[Path, Match]:
    """Try every speed, and refine the best by weighted regression."""
    since_s = window.time_s - time_s
    fits = window.match(azimuth_deg + SPEEDS_DEG_S[:, None] * since_s).fit
    path = Path(time_s, azimuth_deg, float(SPEEDS_DEG_S[(fits @ window.heard_s).argmax()]))
    design = np.array([np.ones_like(since_s), since_s])
    for _ in range(REFINEMENTS):
        match = window.match(path.at(window.time_s)[None])
        weighted = design * (match.fit[0] * window.heard_s / window.variance)
        shift_deg, faster_deg_s = np.linalg.solve(
            weighted @ design.T + 1e-6 * np.eye(2), weighted @ match.offset_deg[0]
        ).tolist()
        path = Path(time_s, path.azimuth_deg + shift_deg, path.speed_deg_s + faster_deg_s)
    return path, window.match(path.at(window.time_s)[None])
