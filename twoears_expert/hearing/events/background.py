"""A running estimate of the sound that is always there."""

from typing import NamedTuple

import numpy as np

from twoears_expert.hearing.events.proto_object import BANDS, HOP_S, SILENT_POWER, decibels

BLOCK_FRAMES = 10
QUIET_RANGE_DB = 6.0  # blocks this close to the quietest one count as background too
LULL_BLOCKS = 5  # with fewer of those, no real lull has been heard
TALK_DIPS_DB = 15.0  # a real background seldom dips this far below its mean, band by band
DROPOUT_SHARE = 0.035  # of the blocks may be gaps in the recording, quieter than any real background

ALL_BANDS = np.ones(BANDS, np.float32)  # a product with this is much quicker than sum()
_BLOCK_MEAN = np.full(BLOCK_FRAMES, 1 / BLOCK_FRAMES, np.float32)


def is_steady(power: np.ndarray) -> bool:
    """Whether whole blocks of (frame, band) power could all be background."""
    totals = power.reshape(-1, BLOCK_FRAMES * BANDS).sum(axis=1)
    return bool(totals.max() < totals.min() * 10 ** (QUIET_RANGE_DB / 10))


class Background:
    """The mean spectrum of the quietest recent blocks.

    It falls as soon as there is a lull, and rises only when a sound has gone on for all of `memory_s`.
    """

    def __init__(self, memory_s: float) -> None:
        self.power = np.full(BANDS, SILENT_POWER, np.float32)
        self._means = np.zeros((max(round(memory_s / HOP_S / BLOCK_FRAMES), 1), BANDS), np.float32)
        self._minima = np.empty_like(self._means)
        self._totals = np.full(len(self._means), np.inf, np.float32)
        self._quiet_below = np.inf  # infinite while there is no lull to go by
        self._block_count = 0
        self._pending = np.empty((0, BANDS), np.float32)

    def add(self, power: np.ndarray) -> None:
        """Take in up to BLOCK_FRAMES more frames of (frame, band) power."""
        pending = np.concatenate([self._pending, power]) if len(self._pending) else power
        if len(pending) >= BLOCK_FRAMES:
            self._add_block(pending[:BLOCK_FRAMES])
            pending = pending[BLOCK_FRAMES:]
        elif not self._block_count:
            self.power = pending.mean(axis=0) + SILENT_POWER
        self._pending = pending

    def _add_block(self, block: np.ndarray) -> None:
        place = self._block_count % len(self._means)
        self._block_count += 1
        np.dot(_BLOCK_MEAN, block, out=self._means[place])
        np.minimum.reduce(block, out=self._minima[place])
        total, forgotten = float(self._means[place] @ ALL_BANDS), float(self._totals[place])
        self._totals[place] = total
        # A loud block in place of a loud one leaves the quiet ones as they were.
        if not self._quiet_below < min(total, forgotten) or self._block_count <= len(self._means):
            self.power = self._estimate() + SILENT_POWER

    def _estimate(self) -> np.ndarray:
        count = min(self._block_count, len(self._means))
        quietest = sorted(self._totals.tolist())[int(DROPOUT_SHARE * count)]
        self._quiet_below = quietest * 10 ** (QUIET_RANGE_DB / 10)
        is_quiet = self._totals <= self._quiet_below
        quiet_blocks = int(np.count_nonzero(is_quiet))
        power = is_quiet @ self._means / quiet_blocks
        if quiet_blocks < min(LULL_BLOCKS, count / 2) or self._is_talk(power):
            self._quiet_below = np.inf
            return self._minima[:count].min(axis=0)  # in unbroken talk, each band still dips at some time
        return power

    def _is_talk(self, power: np.ndarray) -> bool:
        """Whether a recording began with sounds that fill each other's pauses, and has had no lull since."""
        if not LULL_BLOCKS <= self._block_count < len(self._means):
            return False
        dips = np.sort(self._minima[: self._block_count], axis=0)[1 + int(DROPOUT_SHARE * self._block_count)]
        return bool((decibels(power) - decibels(dips)).mean() > TALK_DIPS_DB)


class KnownBackground(NamedTuple):
    """One that has been estimated elsewhere, and stays as it is."""

    power: np.ndarray

    def add(self, power: np.ndarray) -> None:
        """There is nothing to learn."""
