"""An audio proto-object: one stretch of sound, before anything is known about what made it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from twoears_expert.frontend import Request

SAMPLE_RATE = 16000
HOP_S = 0.01
BANDS = 32
# The localiser asks for the same ratemap, so the front end computes it once.
REQUESTS = {"ratemap": Request("ratemap", channels=BANDS, hair_cell="halfwave", hop_s=HOP_S)}

SILENT_POWER = 1e-16  # stands in for digital silence; 16-bit dither is 30 dB above it
RESIDUE_SHARE = 0.1  # of the background, below which subtracting it would only leave speckle
GFCC_COUNT = 16


def decibels(power: np.ndarray | float) -> np.ndarray:
    return 10 * np.log10(np.maximum(power, SILENT_POWER))


def both_ears(frames: np.ndarray) -> np.ndarray:
    """The mean over the last axis, several times faster than `mean` is on an axis of two."""
    return (frames[..., 0] + frames[..., 1]) / 2


def cepstrum(levels_db: np.ndarray, count: int) -> np.ndarray:
    """The first terms of the orthonormal DCT-II along the last axis."""
    return levels_db @ _cosines(levels_db.shape[-1], count)


@cache
def _cosines(bands: int, count: int) -> np.ndarray:
    basis = np.cos(np.outer(np.arange(bands) + 0.5, np.arange(count)) * np.pi / bands)
    return (basis / np.linalg.norm(basis, axis=0)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class ProtoObject:
    """An event's time span and frames. The rest is worked out from those when first asked for."""

    start_s: float
    end_s: float
    frames: Mapping[str, np.ndarray]  # by request name, as the front end gave them
    background: np.ndarray  # (band,): its power, as estimated around the event

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    @cached_property
    def power(self) -> np.ndarray:
        """(frame, band): the ratemap of both ears together, after spectral subtraction."""
        return np.maximum(
            both_ears(self.frames["ratemap"]) - self.background, RESIDUE_SHARE * self.background
        )

    @cached_property
    def spectrum(self) -> np.ndarray:
        """The mean power in each band: the thesis's spectral energy vector."""
        return self.power.mean(axis=0)

    @property
    def level_db(self) -> float:
        """How far the event's mean power lies above the background's."""
        return float(decibels(self.spectrum.sum()) - decibels(self.background.sum()))

    @property
    def gfcc(self) -> np.ndarray:
        """The cepstrum of the spectrum. Only the first term depends on the level."""
        return cepstrum(decibels(self.spectrum), GFCC_COUNT)

    def part(self, start_s: float, end_s: float) -> "ProtoObject":
        """What lies between two times, which must be at least a frame apart and overlap the event."""
        start_s, end_s = max(start_s, self.start_s), min(end_s, self.end_s)
        shares = (np.array([start_s, end_s]) - self.start_s) / self.duration_s
        frames = {}
        for name, values in self.frames.items():
            first, last = np.rint(shares * len(values)).astype(int)
            frames[name] = values[first:last]
        return ProtoObject(start_s, end_s, frames, self.background)
