"""Signs that a cell holds direct sound from one place: coherence, onsets and steady cues.

None of them depends on the overall level or tells one direction from another.
"""

import numpy as np

from twoears_expert.hearing.where.cues import BAND_MEAN, BANDS, HOP_S, SILENT_POWER, Cues, band_power

LEVEL_TRAITS = ("incoherence", "rise", "slow rise", "below the recent peak", "below the loudest band")
TRAITS = (
    *LEVEL_TRAITS,
    "ITD change",
    "ILD change",
    "incoherence across bands",
    "rise across bands",
    "ILD change across bands",
    "band",
)
SLOW_RISE_FRAMES = 3
PEAK_DECAY_DB_PER_S = 40
# Level differences saturate at about this size, so that digital silence is no outlier.
LEVEL_SCALE_DB = np.array([5, 12, 20, 40], np.float32)[:, None, None]

_BAND_PLACE = np.linspace(-1, 1, BANDS)


class LevelTracker:
    """Follows the level and coherence of a stream. Any chunking gives the same traits."""

    def __init__(self) -> None:
        self._earlier_db: np.ndarray | None = None
        self._peak_db = np.full(BANDS, -np.inf, np.float32)

    def describe(self, cues: Cues, out: np.ndarray) -> None:
        """Write LEVEL_TRAITS as (trait, frame, band), each of order 1."""
        level_db = 10 * np.log10(band_power(cues) + SILENT_POWER)
        if self._earlier_db is None:  # what sounds at the very start may have sounded for ever: no onset
            self._earlier_db = level_db[:1].repeat(SLOW_RISE_FRAMES, axis=0)
        history_db = np.concatenate([self._earlier_db, level_db])
        self._earlier_db = history_db[-SLOW_RISE_FRAMES:]

        out[0] = np.log10(np.maximum(1 - cues["ic"], 1e-3)) * 2 + 2
        out[1] = level_db - history_db[SLOW_RISE_FRAMES - 1 : -1]
        out[2] = level_db - history_db[:-SLOW_RISE_FRAMES]
        out[3] = self._follow_peak(level_db) - level_db
        out[4] = level_db.max(axis=1, keepdims=True) - level_db
        out[1:] = 2 * np.tanh(out[1:] / LEVEL_SCALE_DB)

    def _follow_peak(self, level_db: np.ndarray) -> np.ndarray:
        """A maximum that decays steadily is a running maximum on a tilted axis."""
        tilt_db = np.arange(1, len(level_db) + 1, dtype=np.float32)[:, None] * (PEAK_DECAY_DB_PER_S * HOP_S)
        peak_db = np.maximum(np.maximum.accumulate(level_db + tilt_db), self._peak_db) - tilt_db
        self._peak_db = peak_db[-1]
        return peak_db


class TraitTracker:
    """Describes the cells of a stream to the mixtures' weighting."""

    def __init__(self) -> None:
        self._levels = LevelTracker()
        self._last: np.ndarray | None = None  # the last frame's ITD and ILD

    def describe(self, cues: Cues) -> np.ndarray:
        """The traits of one or more new frames, as (trait, frame, band), each of order 1."""
        now = np.array([cues["itd"] * 10_000, cues["ild"]], np.float32)
        change = np.diff(now, axis=1, prepend=now[:, :1] if self._last is None else self._last)
        self._last = now[:, -1:]

        traits = np.empty((len(TRAITS), *cues["itd"].shape), np.float32)
        self._levels.describe(cues, traits[:5])
        traits[5:7] = np.log10(np.abs(change) + 0.05)
        traits[7:10] = 2 * traits[[0, 1, 6]] @ BAND_MEAN[:, None]
        traits[10] = _BAND_PLACE
        return traits
