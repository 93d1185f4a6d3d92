"""Signs that a cell holds direct sound from one place: coherence, onsets and steady cues.

None of them depends on the overall level or tells one direction from another.
"""

import numpy as np

from twoears_expert.hearing.where.cues import BANDS, HOP_S, SILENT_POWER, Cues, band_power

TRAITS = (
    "incoherence",
    "rise",
    "slow rise",
    "below the recent peak",
    "below the loudest band",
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
_BAND_MEAN = np.full((BANDS, 1), 1 / BANDS, np.float32)


class TraitTracker:
    """Describes the cells of a stream. Any chunking gives the same traits."""

    def __init__(self) -> None:
        self._earlier: np.ndarray | None = None  # the last frames' level, ITD and ILD
        self._peak_db = np.full(BANDS, -np.inf)

    def describe(self, cues: Cues) -> np.ndarray:
        """The traits of one or more new frames, as (trait, frame, band), each of order 1."""
        level_db = 10 * np.log10(band_power(cues) + SILENT_POWER)
        now = np.array([level_db, cues["itd"] * 10_000, cues["ild"]], np.float32)
        if self._earlier is None:  # what sounds at the very start may have sounded for ever: no onset
            self._earlier = now[:, :1].repeat(SLOW_RISE_FRAMES, axis=1)
        history = np.concatenate([self._earlier, now], axis=1)
        self._earlier = history[:, -SLOW_RISE_FRAMES:]
        change = now - history[:, SLOW_RISE_FRAMES - 1 : -1]

        traits = np.empty((len(TRAITS), *level_db.shape), np.float32)
        traits[0] = np.log10(np.maximum(1 - cues["ic"], 1e-3)) * 2 + 2
        traits[1] = change[0]
        traits[2] = level_db - history[0, :-SLOW_RISE_FRAMES]
        traits[3] = self._follow_peak(level_db) - level_db
        traits[4] = level_db.max(axis=1, keepdims=True) - level_db
        traits[1:5] = 2 * np.tanh(traits[1:5] / LEVEL_SCALE_DB)
        traits[5:7] = np.log10(np.abs(change[1:]) + 0.05)
        traits[7:10] = 2 * traits[[0, 1, 6]] @ _BAND_MEAN
        traits[10] = _BAND_PLACE
        return traits

    def _follow_peak(self, level_db: np.ndarray) -> np.ndarray:
        """A maximum that decays steadily is a running maximum on a tilted axis."""
        tilt_db = np.arange(1, len(level_db) + 1)[:, None] * (PEAK_DECAY_DB_PER_S * HOP_S)
        peak_db = np.maximum(np.maximum.accumulate(level_db + tilt_db), self._peak_db) - tilt_db
        self._peak_db = peak_db[-1]
        return peak_db
