"""Sequential grouping: pitches are linked into tracks, and each track recruits a fragment (report 4.1.1)."""

from math import isnan, log2
from typing import NamedTuple

import numpy as np

from twoears_expert.hearing.which.periodicity import CELLS_PER_FRAME, periodicities, spectral_groups

WIDEST_STEP_OCTAVES = 0.12  # from one frame to the next
LONGEST_GAP_FRAMES = 1


class Grouping(NamedTuple):
    """All by the ratemap's frames. A track and its fragment share a number, and 0 is none."""

    pitches_hz: np.ndarray  # (frame, group), NaN where there is none
    tracks: np.ndarray  # (frame, group)
    fragments: np.ndarray  # (frame, band): cells that one periodic sound dominates


class PitchTracker:
    """Follows one stream of correlograms. Any chunking gives the same tracks."""

    def __init__(self) -> None:
        self._live: dict[int, tuple[float, int]] = {}  # by track: its last pitch in octaves, and when
        self._frame = self._count = 0

    def push(self, correlogram: np.ndarray) -> Grouping:
        pitches_hz, groups = spectral_groups(periodicities(correlogram))
        tracks = np.array([self._link(row) for row in pitches_hz.tolist()], int).reshape(pitches_hz.shape)
        fragments = np.take_along_axis(tracks, groups, axis=1) * (groups >= 0)
        return Grouping(*(rows.repeat(CELLS_PER_FRAME, axis=0) for rows in (pitches_hz, tracks, fragments)))

    def _link(self, pitches_hz: list[float]) -> list[int]:
        """The track of each pitch. The closest pairs are linked first."""
        self._frame += 1
        oldest = self._frame - 1 - LONGEST_GAP_FRAMES
        self._live = {track: last for track, last in self._live.items() if last[1] >= oldest}
        octaves = {group: log2(hz) for group, hz in enumerate(pitches_hz) if not isnan(hz)}
        tracks = [0] * len(pitches_hz)
        for step, group, track in sorted(
            (abs(octave - last), group, track)
            for group, octave in octaves.items()
            for track, (last, _) in self._live.items()
        ):
            if step <= WIDEST_STEP_OCTAVES and not tracks[group] and track not in tracks:
                tracks[group] = track
        for group, octave in octaves.items():
            if not tracks[group]:
                tracks[group] = self._count = self._count + 1
            self._live[tracks[group]] = octave, self._frame
        return tracks
