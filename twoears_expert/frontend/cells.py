"""The localiser's work on single cells, done in kernels/cells.h. A cell is one of 32 bands in one frame."""

from collections.abc import Mapping

import numpy as np

from twoears_expert.frontend import _kernels

_REMEMBERED = ("cosine of the phase", "sine of the phase", "ILD")
# Signs of direct sound. None of them depends on the overall level or tells one direction from another.
LEVEL_TRAITS = ("incoherence", "rise", "slow rise", "below the recent peak", "below the loudest band")
CELL_TRAITS = (*_REMEMBERED, *(f"{name}, a frame ago" for name in _REMEMBERED), "ITD", *LEVEL_TRAITS, "one")
STATE_ROWS, PEAK_SUMS = 7, 3


class CellDescriber:
    """Follows a stream of ITD, ILD, coherence and ratemap. Any chunking gives the same traits."""

    def __init__(self, centres_hz: np.ndarray) -> None:
        self._centres_hz = centres_hz.astype(np.float32)
        self._state = np.zeros((STATE_ROWS, len(centres_hz)), np.float32)
        self._is_start = True

    def describe(self, cues: Mapping[str, np.ndarray]) -> np.ndarray:
        """CELL_TRAITS of one or more new frames, as (trait, frame, band), each of order 1."""
        given = [np.ascontiguousarray(cues[name], np.float32) for name in ("itd", "ild", "ic", "ratemap")]
        out = np.empty((len(CELL_TRAITS), *given[0].shape), np.float32)
        _kernels.describe_cells(tuple(given), self._centres_hz, self._is_start, self._state, out)
        self._is_start = False
        return out


def frame_peaks(shares: np.ndarray, circle: np.ndarray, count: int) -> np.ndarray:
    """Rows of a peak's share, that times its lateral angle, and its share in front: `count` for each frame.

    `shares` is (frame, azimuth), in even steps up to 180°. For each azimuth, `circle` has a column of its
    lateral angle, how far a peak there reaches, and how much of it is in front.
    """
    rest = np.array(shares, np.float32, order="C")
    peaks = np.empty((count, len(shares), PEAK_SUMS), np.float32)
    for out in peaks:
        _kernels.take_peaks(rest, circle, out)
    return peaks.reshape(-1, PEAK_SUMS)
