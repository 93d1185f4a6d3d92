"""Simultaneous grouping: the bands of one frame that repeat with the same period (report 4.1.1)."""

from dataclasses import replace

import numpy as np

from twoears_expert.hearing.events.proto_object import REQUESTS, SAMPLE_RATE

# Each of its frames covers exactly two of the ratemap's, and holds two periods of a low voice.
CORRELOGRAM = replace(
    REQUESTS["ratemap"],
    name="autocorrelation",
    frame_s=0.03,
    hop_s=0.02,
    window="rectangular",
    clipping="subtract",
    clip_ratio=0.3,
)
CELLS_PER_FRAME = 2
LOWEST_HZ, HIGHEST_HZ = 75, 500
LAGS = np.arange(SAMPLE_RATE // HIGHEST_HZ, SAMPLE_RATE // LOWEST_HZ + 1)
MOST_PITCHES = 2
AGREEMENT = 0.5  # the correlation at a period from which a band counts as having that period
LEAST_BANDS = 6  # fewer agree on some period by chance
# Every multiple of a period fits as well as the period itself, so longer ones are marked down.
_PREFERENCE = (LAGS**-0.3).astype(np.float32)


def periodicities(correlogram: np.ndarray) -> np.ndarray:
    """(frame, band, period of LAGS), from the front end's CORRELOGRAM.

    Each value is the best within a sample, as in a high band that is a good part of a cycle.
    """
    ears = correlogram[:, :, LAGS[0] - 1 : LAGS[-1] + 2]
    both = np.minimum((ears[..., 0] + ears[..., 1]) / 2, 1)
    return np.maximum(np.maximum(both[..., :-2], both[..., 2:]) * np.float32(0.97), both[..., 1:-1])


def spectral_groups(periodicity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pitches of each frame, as (frame, group) in Hz, and each band's group, as (frame, band).

    The summary correlogram gives the first pitch, and the bands that it leaves unexplained give the next.
    A band goes to the pitch that explains it best. NaN is no pitch, and -1 no group.
    """
    frames = np.arange(len(periodicity))
    free = np.ones(periodicity.shape[:2], np.float32)
    pitches_hz, fits = [], []
    for _ in range(MOST_PITCHES):
        best = ((free[:, None] @ periodicity)[:, 0] * _PREFERENCE).argmax(axis=1)
        fit = periodicity[frames, :, best]
        is_found = ((fit >= AGREEMENT) * free).sum(axis=1) >= LEAST_BANDS
        pitches_hz.append(np.where(is_found, SAMPLE_RATE / LAGS[best], np.nan))
        fits.append(fit * is_found[:, None])
        free *= fits[-1] < AGREEMENT
    return np.stack(pitches_hz, axis=1), np.where(free, -1, np.argmax(fits, axis=0))
