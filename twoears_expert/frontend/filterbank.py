"""The basilar membrane: a bank of gammatone filters, evenly spaced in ERB rate."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from twoears_expert.frontend import _kernels
from twoears_expert.frontend.stage import Stage, Step, Workspace

ORDER = 4
NARROWEST_ERB_HZ = 24.7
ERB_PER_HZ = 0.108
ERB_RATE_CORNER_HZ = NARROWEST_ERB_HZ * 9.265  # ERB rate grows with log(frequency + this)


@dataclass(frozen=True)
class Bands:
    sample_rate: int
    channels: int
    low_hz: float
    high_hz: float
    bandwidth_erb: float

    def centres_hz(self) -> np.ndarray:
        corner_hz = ERB_RATE_CORNER_HZ
        return np.geomspace(self.low_hz + corner_hz, self.high_hz + corner_hz, self.channels) - corner_hz


@lru_cache(maxsize=64)
def _design(bands: Bands) -> np.ndarray:
    """The rows that kernels/gammatone.h reads.

    For a stage's complex output w and its pole p, the kernel keeps value = Re w and change = Re (p - 1) w.
    Multiplying w by p then adds change to value, and makes change (2 Re p - 1) change - |p - 1|² value.
    """
    centres_hz = bands.centres_hz()
    bandwidths_hz = bands.bandwidth_erb * (NARROWEST_ERB_HZ + ERB_PER_HZ * centres_hz)
    poles = np.exp(-2 * np.pi * (bandwidths_hz + 1j * centres_hz) / bands.sample_rate)
    gains = 2 * (1 - abs(poles)) ** ORDER  # which pass each centre unchanged
    inputs = np.array([gains, gains * (poles - 1)])
    design = np.array([2 * poles.real - 1, -(abs(poles - 1) ** 2), *inputs.real, *inputs.imag], np.float32)
    return np.pad(design, [(0, 0), (0, -bands.channels % _kernels.WIDEST_VECTOR)])


def at_rest(bands: Bands) -> tuple[np.ndarray, np.ndarray]:
    """The design and a silent state, for the kernels."""
    design = _design(bands)
    return design, np.zeros((4 * ORDER, 2, design.shape[1]), np.float32)


@dataclass(frozen=True)
class Gammatone(Stage):
    """The filters are complex: their real part is the band's signal and their magnitude its envelope."""

    bands: Bands
    envelope: bool = False

    def start(self, first_sample: int) -> Step:
        design, state = at_rest(self.bands)
        lanes = design.shape[1]
        workspace = Workspace()

        def step(audio: np.ndarray) -> np.ndarray:
            out = workspace.take(len(audio), 2, lanes)
            _kernels.gammatone(audio, design, self.envelope, state, out)
            return out

        return step
