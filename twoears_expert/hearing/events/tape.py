"""The recent frames of one feature, found by time."""

import numpy as np

from twoears_expert.frontend import Request

SPARE_S = 2.0


class Tape:
    """Frames are never overwritten, so a span is a view that stays valid and costs nothing."""

    def __init__(self, request: Request) -> None:
        self._hop_s = request.ams_hop_s if request.name.startswith("ams") else request.hop_s
        self._rows = np.empty(0, np.float32)
        self._first = 0  # the frame number of the first row
        self._used = 0

    def append(self, frames: np.ndarray, needed_from_s: float) -> None:
        count = len(frames)
        if self._used + count > len(self._rows):
            kept = self.span(needed_from_s, (self._first + self._used) * self._hop_s)
            capacity = 2 * len(kept) + count + round(SPARE_S / self._hop_s)
            self._rows = np.empty((capacity, *frames.shape[1:]), np.float32)
            self._rows[: len(kept)] = kept.reshape(-1, *frames.shape[1:])
            self._first += self._used - len(kept)
            self._used = len(kept)
        if count:
            self._rows[self._used : self._used + count] = frames
            self._used += count

    def span(self, start_s: float, end_s: float) -> np.ndarray:
        first, last = (max(round(time_s / self._hop_s) - self._first, 0) for time_s in (start_s, end_s))
        return self._rows[: self._used][first:last]
