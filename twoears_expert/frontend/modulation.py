"""Amplitude modulation spectrograms: how strongly each channel's envelope fluctuates at each rate."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from twoears_expert.frontend.filters import Sections, butterworth
from twoears_expert.frontend.framing import FrameMeans, Frames, Framing, Span
from twoears_expert.frontend.stage import Stage, Step, Workspace

ENVELOPE_RATE_HZ = 4000  # roughly: envelopes keep every nth sample
LINEAR_RANGE_HZ = (15.625, 400.0)
LOG_RANGE_HZ = (4.0, 1024.0)
GOLDEN_RATIO = (1 + 5**0.5) / 2  # edges this far either side of the centre are one centre apart: Q = 1


@dataclass(frozen=True)
class Decimated(Stage):
    """Every nth sample since the start of the audio."""

    signal: Stage
    factor: int

    @property
    def stride(self) -> int:
        return self.factor

    def start(self, first_sample: int) -> Step:
        skip = -first_sample % self.factor
        workspace = Workspace()

        def step(signal: np.ndarray) -> np.ndarray:
            nonlocal skip
            kept = signal[skip :: self.factor]
            skip = (skip - len(signal)) % self.factor
            out = workspace.take(*kept.shape)
            out[:] = kept
            return out

        return step


@lru_cache(maxsize=16)
def _linear_design(
    framing: Framing, rate_hz: float, centres_hz: tuple[float, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """Triangular filters, and the few rows of a windowed, zero-padded DFT that they weigh."""
    points = 1 << (2 * framing.size - 1).bit_length()
    bins_hz = np.fft.rfftfreq(points, 1 / rate_hz)
    reach_hz = max(centres_hz[1] - centres_hz[0], bins_hz[1])
    triangles = np.maximum(1 - abs(bins_hz - np.array(centres_hz)[:, None]) / reach_hz, 0)
    used = triangles.any(axis=0)
    dft = framing.window * np.exp(-2j * np.pi * np.outer(bins_hz[used], np.arange(framing.size)) / rate_hz)
    return np.vstack([dft.real, dft.imag], dtype=np.float32), triangles[:, used].astype(np.float32)


@dataclass(frozen=True)
class LinearModulation(Stage):
    """(frame, filter, ear, lane): the envelope's magnitude spectrum, pooled by triangles."""

    frames: Frames
    rate_hz: float
    centres_hz: tuple[float, ...]

    def start(self, first_sample: int) -> Step:
        framing = self.frames.framing
        dft, triangles = _linear_design(framing, self.rate_hz, self.centres_hz)
        bins = triangles.shape[1]

        def step(span: Span) -> np.ndarray:
            envelope = np.concatenate([span.held, span.fresh])
            frames = sliding_window_view(envelope.reshape(len(envelope), -1), framing.size, axis=0)
            squares = np.square(dft @ frames[:: framing.hop].swapaxes(1, 2))
            pooled = triangles @ np.sqrt(squares[:, :bins] + squares[:, bins:])
            return pooled.reshape(-1, len(triangles), *envelope.shape[1:])

        return step


@dataclass(frozen=True)
class LogModulation(Stage):
    """(frame, filter, ear, lane): the mean magnitude out of each modulation filter."""

    filters: tuple[FrameMeans, ...]

    @property
    def inputs(self) -> list[Stage]:
        return list(self.filters)

    def start(self, first_sample: int) -> Step:
        return lambda *means: np.stack(means, axis=1)


def log_filters(rate_hz: float, centres_hz: np.ndarray) -> list[Sections]:
    """A low-pass, then band-passes of Q = 1."""
    band_passes = (butterworth(1, rate_hz, hz / GOLDEN_RATIO, hz * GOLDEN_RATIO) for hz in centres_hz[1:])
    return [butterworth(1, rate_hz, centres_hz[0]), *band_passes]
