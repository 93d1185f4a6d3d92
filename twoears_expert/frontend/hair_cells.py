"""Inner hair cells: a nonlinearity, and for some models a low-pass that loses the fine structure."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from twoears_expert.frontend import _kernels
from twoears_expert.frontend.filterbank import Bands, Gammatone
from twoears_expert.frontend.filters import Filtered, butterworth
from twoears_expert.frontend.stage import Stage, Step, Workspace

BERNSTEIN_COMPRESSION = 0.23
FAINTEST_ENVELOPE = 1e-18  # the kernel squares the envelope, so below this it reads zero


@dataclass(frozen=True)
class HalfWave(Stage):
    signal: Stage

    def start(self, first_sample: int) -> Step:
        workspace = Workspace()

        def step(signal: np.ndarray) -> np.ndarray:
            out = workspace.take(*signal.shape)
            _kernels.half_wave(signal, out)  # several times as fast as np.maximum
            return out

        return step


@dataclass(frozen=True)
class Rectified(Stage):
    signal: Stage
    rectify: Callable[[np.ndarray, np.ndarray], np.ndarray]

    def start(self, first_sample: int) -> Step:
        workspace = Workspace()
        return lambda signal: self.rectify(signal, workspace.take(*signal.shape))


@dataclass(frozen=True)
class Compressed(Stage):
    """The signal with its envelope raised to a small power."""

    signal: Stage
    envelope: Stage

    def start(self, first_sample: int) -> Step:
        workspace = Workspace()

        def step(signal: np.ndarray, envelope: np.ndarray) -> np.ndarray:
            gain = np.add(envelope, FAINTEST_ENVELOPE, out=workspace.take(*signal.shape))
            np.log(gain, out=gain)  # with exp, vectorised where power is not
            gain *= BERNSTEIN_COMPRESSION - 1
            np.exp(gain, out=gain)
            return np.multiply(signal, gain, out=gain)

        return step


def hair_cell(bands: Bands, method: str) -> Stage:
    signal, envelope = Gammatone(bands), Gammatone(bands, envelope=True)
    half_wave = HalfWave(signal)
    rate = bands.sample_rate
    match method:
        case "joergensen":
            return Filtered(envelope, butterworth(1, rate, 150))
        case "dau":
            return Filtered(half_wave, butterworth(2, rate, 1000))
        case "breebaart":
            return Filtered(half_wave, butterworth(1, rate, 2000) * 5)
        case "bernstein":
            return Filtered(Rectified(Compressed(half_wave, envelope), np.square), butterworth(2, rate, 425))
    return {
        "none": signal,
        "halfwave": half_wave,
        "fullwave": Rectified(signal, np.abs),
        "square": Rectified(signal, np.square),
        "hilbert": envelope,
    }[method]
