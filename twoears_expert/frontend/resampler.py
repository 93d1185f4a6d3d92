"""Changing the sample rate of a stream."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from twoears_expert.frontend import _kernels
from twoears_expert.frontend.audio import checked_audio, checked_rate

DELAY_SAMPLES = 32  # at the lower of the two rates; the filter is twice as long
KAISER_BETA = 8.0  # about 80 dB of rejection


@lru_cache(maxsize=8)
def _phases(up: int, down: int) -> np.ndarray:
    """A windowed sinc that cuts at half the lower rate: a row per phase, oldest sample first.

    This is scipy.signal.firwin's design, without the second that importing it takes.
    """
    period = max(up, down)
    reach = DELAY_SAMPLES * period
    response = np.sinc(np.arange(-reach, reach + 1) / period) * np.kaiser(2 * reach + 1, KAISER_BETA)
    response *= up / response.sum()
    whole_vectors = np.pad(response, (0, -len(response) % (up * _kernels.WIDEST_VECTOR)))
    return np.ascontiguousarray(whole_vectors.reshape(-1, up)[::-1].T, np.float32)


class Resampler:
    """After n samples have gone in, ceil(n × to_hz / from_hz) have come out, `delay_s` late."""

    def __init__(self, from_hz: int, to_hz: int) -> None:
        self.from_hz, self.to_hz = checked_rate(from_hz), checked_rate(to_hz)
        common_hz = math.gcd(self.from_hz, self.to_hz)
        self._up, self._down = self.to_hz // common_hz, self.from_hz // common_hz
        self._phases = _phases(self._up, self._down)
        self._past = np.zeros((2, self._phases.shape[1] - 1), np.float32)
        self._next_output = 0  # after the next input sample, in steps of 1 / up samples

    @property
    def delay_s(self) -> float:
        return 0.0 if self.from_hz == self.to_hz else DELAY_SAMPLES / min(self.from_hz, self.to_hz)

    def process(self, audio: ArrayLike) -> np.ndarray:
        """The float32 (samples, 2) audio that this chunk completes."""
        samples = checked_audio(audio)
        if self.from_hz == self.to_hz:
            return samples
        held = self._past.shape[1]
        ears = np.empty((2, held + len(samples)), np.float32)
        ears[:, :held], ears[:, held:] = self._past, samples.T
        span = len(samples) * self._up
        out = np.empty((len(range(self._next_output, span, self._down)), 2), np.float32)
        _kernels.resample(ears, self._phases, self._down, self._next_output, out)
        self._next_output += len(out) * self._down - span
        self._past = ears[:, len(samples) :].copy()
        return out
