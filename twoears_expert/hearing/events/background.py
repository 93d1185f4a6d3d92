"""A running estimate of the sound that is always there."""

import numpy as np

from twoears_expert.hearing.events.proto_object import BANDS, HOP_S, SILENT_POWER

BLOCK_FRAMES = 10
QUIET_RANGE_DB = 6.0  # blocks this close to the quietest one count as background too
DROPOUT_SHARE = 0.035  # of the blocks may be gaps in the recording, quieter than any real background


class Background:
    """The mean spectrum of the quietest recent blocks.

    It falls as soon as there is a lull, and rises only when a sound has gone on for all of `memory_s`.
    """

    def __init__(self, memory_s: float) -> None:
        self.power = np.full(BANDS, SILENT_POWER, np.float32)
        self._blocks = np.empty((max(round(memory_s / HOP_S / BLOCK_FRAMES), 1), BANDS), np.float32)
        self._block_count = 0
        self._pending = np.empty((0, BANDS), np.float32)

    def add(self, power: np.ndarray) -> None:
        """Take in up to BLOCK_FRAMES more frames of (frame, band) power."""
        self._pending = np.concatenate([self._pending, power])
        if len(self._pending) >= BLOCK_FRAMES:
            self._blocks[self._block_count % len(self._blocks)] = self._pending[:BLOCK_FRAMES].sum(axis=0)
            self._block_count += 1
            self._pending = self._pending[BLOCK_FRAMES:]
            self._estimate(self._blocks[: self._block_count], BLOCK_FRAMES)
        elif not self._block_count:
            self._estimate(self._pending.sum(axis=0, keepdims=True), len(self._pending))

    def _estimate(self, sums: np.ndarray, frames_each: int) -> None:
        totals = sums.sum(axis=1)
        quietest = np.sort(totals)[int(DROPOUT_SHARE * len(totals))]
        is_quiet = totals <= quietest * 10 ** (QUIET_RANGE_DB / 10)
        self.power = is_quiet @ sums / (int(np.count_nonzero(is_quiet)) * frames_each) + SILENT_POWER
