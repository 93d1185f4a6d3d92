"""A running estimate of the sound that is always there."""

import numpy as np

from twoears_expert.hearing.events.proto_object import BANDS, HOP_S, SILENT_POWER

BLOCK_FRAMES = 10
QUIET_RANGE_DB = 6.0  # blocks this close to the quietest one count as background too
LULL_BLOCKS = 5  # with fewer of those, no real lull has been heard
DROPOUT_SHARE = 0.035  # of the blocks may be gaps in the recording, quieter than any real background


class Background:
    """The mean spectrum of the quietest recent blocks.

    It falls as soon as there is a lull, and rises only when a sound has gone on for all of `memory_s`.
    """

    def __init__(self, memory_s: float) -> None:
        self.power = np.full(BANDS, SILENT_POWER, np.float32)
        self._means = np.empty((max(round(memory_s / HOP_S / BLOCK_FRAMES), 1), BANDS), np.float32)
        self._minima = np.empty_like(self._means)
        self._block_count = 0
        self._pending = np.empty((0, BANDS), np.float32)

    def add(self, power: np.ndarray) -> None:
        """Take in up to BLOCK_FRAMES more frames of (frame, band) power."""
        self._pending = np.concatenate([self._pending, power])
        if len(self._pending) >= BLOCK_FRAMES:
            block, self._pending = np.split(self._pending, [BLOCK_FRAMES])
            place = self._block_count % len(self._means)
            self._means[place], self._minima[place] = block.mean(axis=0), block.min(axis=0)
            self._block_count += 1
            self.power = self._estimate() + SILENT_POWER
        elif not self._block_count:
            self.power = self._pending.mean(axis=0) + SILENT_POWER

    def _estimate(self) -> np.ndarray:
        means = self._means[: self._block_count]
        totals = means.sum(axis=1)
        quietest = np.sort(totals)[int(DROPOUT_SHARE * len(totals))]
        is_quiet = totals <= quietest * 10 ** (QUIET_RANGE_DB / 10)
        quiet_blocks = int(np.count_nonzero(is_quiet))
        if quiet_blocks < min(
            LULL_BLOCKS, len(means) / 2
        ):  # in unbroken talk, each band still dips at some time
            return self._minima[: self._block_count].min(axis=0)
        return is_quiet @ means / quiet_blocks
