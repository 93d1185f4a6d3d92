"""Cutting a signal into overlapping frames, wherever its blocks happen to end."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from twoears_expert.frontend import _kernels
from twoears_expert.frontend.hair_cells import HalfWave
from twoears_expert.frontend.stage import Stage, Step

WINDOWS: dict[str, Callable[[int], np.ndarray]] = {
    "hann": np.hanning,
    "hamming": np.hamming,
    "blackman": np.blackman,
    "rectangular": np.ones,
}


def nearest(value: float) -> int:
    """Halves round up, as in the original: 10 ms at 22,050 Hz is 221 samples."""
    return math.floor(value + 0.5)


@dataclass(frozen=True)
class Framing:
    size: int
    hop: int
    window_name: str

    @classmethod
    def from_seconds(cls, frame_s: float, hop_s: float, window_name: str, sample_rate: float) -> Self:
        size = 2 * max(nearest(frame_s * sample_rate / 2), 1)
        return cls(size, max(nearest(hop_s * sample_rate), 1), window_name)

    @cached_property
    def window(self) -> np.ndarray:
        return WINDOWS[self.window_name](self.size).astype(np.float32)

    def count(self, samples: int) -> int:
        return max((samples - self.size) // self.hop + 1, 0)


class Span(NamedTuple):
    """A stretch of signal, left in two pieces because joining them costs as much as using them."""

    held: np.ndarray
    fresh: np.ndarray
    window: np.ndarray
    hop: int
    half_wave: bool  # still to be rectified, which the kernels do for nothing as they read
    frames: int

    def __len__(self) -> int:
        return self.frames


@dataclass(frozen=True)
class Frames(Stage):
    """The Span of the frames that each block completes.

    Frames begin at multiples of the hop since the start of the audio, so a latecomer lines up with the rest.
    """

    signal: Stage
    framing: Framing

    @property
    def inputs(self) -> list[Stage]:
        return self.signal.inputs if isinstance(self.signal, HalfWave) else [self.signal]

    @property
    def stride(self) -> int:
        return self.signal.stride * self.framing.hop

    def start(self, first_sample: int) -> Step:
        return _Framer(
            self.framing,
            isinstance(self.signal, HalfWave),
            skip=(-first_sample // self.signal.stride) % self.framing.hop,
        )


class _Framer:
    def __init__(self, framing: Framing, half_wave: bool, skip: int) -> None:
        self._half_wave = half_wave
        self._framing = framing
        self._skip = skip
        self._held: np.ndarray | None = None

    def __call__(self, signal: np.ndarray) -> Span:
        held = signal[:0] if self._held is None else self._held
        fresh = signal[self._skip :]
        frames = self._framing.count(len(held) + len(fresh))
        used = frames * self._framing.hop
        self._held = np.concatenate([held[used:], fresh[max(used - len(held), 0) :]])
        self._skip = max(self._skip + used - len(held) - len(signal), 0)  # a hop may be longer than a frame
        return Span(held, fresh, self._framing.window, self._framing.hop, self._half_wave, frames)


@dataclass(frozen=True)
class FrameMeans(Stage):
    """The mean square or mean magnitude of each windowed frame: (frame, ear, lane)."""

    frames: Frames
    squared: bool

    def start(self, first_sample: int) -> Step:
        def step(span: Span) -> np.ndarray:
            out = np.empty((span.frames, *span.fresh.shape[1:]), np.float32)
            _kernels.frame_means(span, self.squared, out)
            return out

        return step


@dataclass(frozen=True)
class Channels(Stage):
    """From the kernels' (time, ..., lane) to the user's (time, channel, ...)."""

    lanes: Stage
    channels: int

    def start(self, first_sample: int) -> Step:
        return lambda lanes: lanes[..., : self.channels].transpose(0, -1, *range(1, lanes.ndim - 1))
