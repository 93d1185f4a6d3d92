"""The visual short-term memory (Yan 2014, 2.3 and 4.4.2): compare, insert, update and remove faces."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from twoears_expert.geometry import apart_deg, wrap_deg
from twoears_expert.seeing.looks import Looks, likeness
from twoears_expert.seeing.sighting import Sighting

PERFECT_FIT = 8.0  # log odds that a face just where a track expects it belongs to that track
PLACE_S, SPEED_S, DISTANCE_S = 0.06, 0.25, 0.5  # how fast each estimate forgets (equations 2.1 and 2.2)
DIRECTIONS_DEG = np.arange(360.0)


class FaceTuning(NamedTuple):
    spread_deg: float = 2.0  # how far a face may stray from where it was expected
    gap_s: float = 0.6  # a track ends when its face is missed for longer
    margin: float = 2.0  # or when another reading of the frame comes within these log odds
    sure_likeness: float = 6.0  # what a face's likeness to a track lacks of this counts against the match
    position_decay_s: float = 0.2  # how fast the weight of a track's position falls while it is not seen
    looks_decay_s: float = 100.0  # and that of its looks
    keep_s: float = 100.0  # an ended track is removed after this long


@dataclass(eq=False)
class FaceTrack:
    """An unbroken view of one face."""

    id: str
    azimuth_deg: float  # world frame
    elevation_deg: float
    distance_m: float
    first_s: float
    last_s: float
    looks: Looks | None
    looks_s: float  # when the looks were last added to
    mouth_motion: float | None
    views: int = 1
    speed_deg_s: float = 0.0
    ended: bool = False

    def surprise_deg(self, azimuth_deg: float, time_s: float) -> float:
        """How far to the left of its course a face is."""
        return wrap_deg(azimuth_deg - self.azimuth_deg - self.speed_deg_s * (time_s - self.last_s))

    def absorb(self, later: "FaceTrack") -> None:
        gap_s, surprise_deg = later.last_s - self.last_s, self.surprise_deg(later.azimuth_deg, later.last_s)
        stale = math.exp(-gap_s / PLACE_S)
        self.azimuth_deg = wrap_deg(later.azimuth_deg - stale * surprise_deg)
        self.elevation_deg = later.elevation_deg + stale * (self.elevation_deg - later.elevation_deg)
        self.distance_m += (1 - math.exp(-gap_s / DISTANCE_S)) * (later.distance_m - self.distance_m)
        self.speed_deg_s += surprise_deg / (gap_s + SPEED_S)
        if later.looks:
            self.looks, self.looks_s = self.looks + later.looks if self.looks else later.looks, later.last_s
        self.last_s, self.mouth_motion, self.views = later.last_s, later.mouth_motion, self.views + 1


class FaceMemory:
    """Keeps `tracks`, oldest first. In doubt it ends a track: two can be joined later, but not one split."""

    def __init__(self, tuning: FaceTuning) -> None:
        self.tuning = tuning
        self.tracks: list[FaceTrack] = []
        self._count, self._now_s = 0, 0.0
        self._watched_s = np.full(len(DIRECTIONS_DEG), -math.inf)

    def see(self, sightings: Sequence[Sighting], head_deg: float, time_s: float, fov_deg: float) -> None:
        """Take in one frame, even if it shows nobody."""
        self._now_s = time_s
        self._watched_s[apart_deg(DIRECTIONS_DEG, np.asarray(head_deg)) <= fov_deg / 2] = time_s
        for track in self.tracks:
            track.ended |= time_s - track.last_s > self.tuning.gap_s
        self.tracks = [t for t in self.tracks if not t.ended or time_s - t.last_s <= self.tuning.keep_s]
        faces = [_glimpse(sighting, head_deg, time_s) for sighting in sightings]
        for face in self._continue_tracks(faces):
            # Faces that cannot be told apart would start, and end, new tracks in every frame.
            twins = (self._fit(face, other) for other in faces if other is not face)
            if max(twins, default=0) < PERFECT_FIT - self.tuning.margin:
                self._count += 1
                face.id = f"f{self._count}"
                self.tracks.append(face)

    def unwatched_s(self, azimuth_deg: float, now_s: float | None = None) -> float:
        """How long before now, or else the latest frame, that direction was last in view: inf if never."""
        return (self._now_s if now_s is None else now_s) - float(self._watched_s[round(azimuth_deg) % 360])

    def _continue_tracks(self, faces: list[FaceTrack]) -> list[FaceTrack]:
        """Give each track the face that is clearly its own, and return the faces left over."""
        tracks = [track for track in self.tracks if not track.ended]
        if not tracks or not faces:
            return faces
        fits = np.array([[max(0.0, self._fit(track, face)) for face in faces] for track in tracks])
        total, pairs = _best_pairs(fits)
        owners: dict[FaceTrack, FaceTrack] = {}
        for row, column in pairs:
            otherwise = fits.copy()
            otherwise[row, column] = 0
            if total - _best_pairs(otherwise)[0] >= self.tuning.margin:
                owners[faces[column]] = tracks[row]
        left_over = [face for face in faces if face not in owners]
        for track in tracks:
            if track not in owners.values():  # merely missed, unless a doubtful face has taken its place
                track.ended = any(self._fit_of_place(track, face) > 0 for face in left_over)
        for face, track in owners.items():
            track.absorb(face)
        return left_over

    def _fit(self, track: FaceTrack, face: FaceTrack) -> float:
        """Log odds that the face continues the track. Looks can speak against it, but only place for it."""
        fit = self._fit_of_place(track, face)
        if fit > 0 and track.looks and face.looks:
            weight = math.exp((track.looks_s - face.last_s) / self.tuning.looks_decay_s)
            fit += weight * min(0.0, likeness(track.looks, face.looks) - self.tuning.sure_likeness)
        return fit

    def _fit_of_place(self, track: FaceTrack, face: FaceTrack) -> float:
        """Position evidence (equation 4.3) in azimuth and height, which widens and sinks as it ages."""
        age = (face.last_s - track.last_s) / self.tuning.position_decay_s
        off_deg = math.hypot(
            track.surprise_deg(face.azimuth_deg, face.last_s), face.elevation_deg - track.elevation_deg
        )
        return PERFECT_FIT - age - math.exp(-age) * (off_deg / self.tuning.spread_deg) ** 2 / 2


def _glimpse(seen: Sighting, head_deg: float, time_s: float) -> FaceTrack:
    """A sighting as a track of one view, as yet unnamed."""
    return FaceTrack(
        id="",
        azimuth_deg=wrap_deg(seen.azimuth_deg + head_deg),
        elevation_deg=seen.elevation_deg,
        distance_m=seen.distance_m,
        first_s=time_s,
        last_s=time_s,
        looks=seen.looks,
        looks_s=time_s,
        mouth_motion=seen.mouth_motion,
    )


def _best_pairs(fits: np.ndarray) -> tuple[float, list[tuple[int, int]]]:
    rows, columns = linear_sum_assignment(fits, maximize=True)
    return float(fits[rows, columns].sum()), list(zip(rows, columns, strict=True))
