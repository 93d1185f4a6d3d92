"""Spectro-temporal Gabor filters over the ratemap's level: ripples that rise, fall or stand still."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from twoears_expert.frontend.levels import Decibels
from twoears_expert.frontend.stage import History, Stage, Step

CYCLES_PER_FRAME = (0, 0.0619, 0.0986, 0.157, 0.25)
CYCLES_PER_CHANNEL = (0, 0.0293, 0.0599, 0.1223, 0.25)
HALF_WAVES = 3.5  # under each filter's envelope
WIDEST_FRAMES, WIDEST_CHANNELS = 40, 69
DELAY_FRAMES = WIDEST_FRAMES // 2 - 1


def _width(cycles: float, widest: int) -> float:
    return HALF_WAVES / (2 * abs(cycles)) if cycles else widest


def _wavelet(offsets: np.ndarray, cycles: float, widest: int) -> np.ndarray:
    """A complex wave under a Hann envelope of unit sum, along the last axis."""
    envelope = np.cos(np.pi * np.clip(offsets / _width(cycles, widest), -0.5, 0.5)) ** 2
    return envelope / envelope.sum(-1, keepdims=True) * np.exp(2j * np.pi * cycles * offsets)


def _across_channels(cycles: float, channels: int) -> np.ndarray:
    """A row for every quarter of the filter's width, one on the middle channel. More would add little."""
    spacing = max(int(_width(cycles, WIDEST_CHANNELS) / 4), 1)
    centres = np.arange(channels // 2 % spacing, channels, spacing)
    return _wavelet(np.arange(channels) - centres[:, None], cycles, WIDEST_CHANNELS)


@lru_cache(maxsize=16)
def _design(channels: int) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each filter is the real part of a product of two wavelets, less what a constant level would give.

    That is a sum of three separable terms. So each temporal rate has three rows over time (the wavelet's
    real part, imaginary part and envelope) and one matrix that combines their outputs across channels.
    """
    over_time, over_channels = [], []
    for rate in CYCLES_PER_FRAME:
        wave = _wavelet(np.arange(-DELAY_FRAMES, DELAY_FRAMES + 1), rate, WIDEST_FRAMES)
        over_time += [wave.real, wave.imag, abs(wave)]
        downward = [-cycles for cycles in CYCLES_PER_CHANNEL[:0:-1]] if rate else []
        rows = []
        for cycles in (*downward, *CYCLES_PER_CHANNEL):
            ripple = _across_channels(cycles, channels)
            steady = (wave.sum() * ripple.sum(-1, keepdims=True)).real if rate or cycles else 0
            rows.append(np.hstack([ripple.real, -ripple.imag, -steady * abs(ripple)]))
        over_channels.append(np.vstack(rows, dtype=np.float32))
    return np.array(over_time, np.float32), over_channels


@dataclass(frozen=True)
class Gabor(Stage):
    """(frame, feature, ear) in dB, centred DELAY_FRAMES before the latest frame."""

    levels: Decibels
    channels: int

    def start(self, first_sample: int) -> Step:
        over_time, over_channels = _design(self.channels)
        history = History(2 * DELAY_FRAMES)

        def step(levels_db: np.ndarray) -> np.ndarray:
            frames = len(levels_db)
            recent = history.extend(levels_db.reshape(frames, -1))
            filtered = over_time @ sliding_window_view(recent, over_time.shape[1], axis=0).swapaxes(1, 2)
            by_rate = filtered.reshape(frames, len(over_channels), -1, 2).swapaxes(0, 1)
            return np.hstack([matrix @ terms for matrix, terms in zip(over_channels, by_rate, strict=True)])

        return step
