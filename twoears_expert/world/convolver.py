"""Block-wise convolution with a response that may change."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

import numpy as np

Pose = TypeVar("Pose", bound=Hashable)


class Convolver(Generic[Pose]):
    """Filters one channel into two ears by overlap-save, with whichever response belongs to each pose.

    Every response filters the whole past, and only the outputs are cross-faded, so movement cannot click.
    """

    def __init__(self, response_at: Callable[[Pose], np.ndarray], taps: int, block_samples: int) -> None:
        self._response_at = response_at
        self._history = np.zeros(taps - 1 + block_samples, np.float32)
        self._fft_size = 1 << (len(self._history) - 1).bit_length()
        self._spectra: dict[Pose, np.ndarray] = {}  # of the last block's poses

    def process(self, dry: np.ndarray, poses: Sequence[Pose]) -> np.ndarray:
        """(2, samples). The poses are evenly spaced from this block's first sample to the next block's."""
        self._history = np.concatenate([self._history[len(dry) :], dry], dtype=np.float32)
        spectrum = np.fft.rfft(self._history, self._fft_size)
        self._spectra = {pose: self._spectrum_at(pose) for pose in dict.fromkeys(poses)}
        valid = slice(len(self._history) - len(dry), len(self._history))
        progress = np.arange(len(dry)) / len(dry)
        ears = np.zeros((2, len(dry)), np.float32)
        for pose, response in self._spectra.items():
            share = np.interp(progress, np.linspace(0, 1, len(poses)), [other == pose for other in poses])
            ears += share * np.fft.irfft(spectrum * response)[:, valid]
        return ears

    def _spectrum_at(self, pose: Pose) -> np.ndarray:
        if pose in self._spectra:
            return self._spectra[pose]
        return np.fft.rfft(self._response_at(pose), self._fft_size)
