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
    """Rows of each pole's real part, its imaginary part, and the gain that passes its centre unchanged."""
    centres_hz = bands.centres_hz()
    bandwidths_hz = bands.bandwidth_erb * (NARROWEST_ERB_HZ + ERB_PER_HZ * centres_hz)
    poles = np.exp(-2 * np.pi * (bandwidths_hz + 1j * centres_hz) / bands.sample_rate)
    design = np.array([poles.real, poles.imag, 2 * (1 - abs(poles)) ** ORDER], np.float32)
    return np.pad(design, [(0, 0), (0, -bands.channels % _kernels.WIDEST_VECTOR)])


@dataclass(frozen=True)
class Gammatone(Stage):
    """The filters are complex: their real part is the band's signal and their magnitude its envelope."""

    bands: Bands
    envelope: bool = False

    def start(self, first_sample: int) -> Step:
        design = _design(self.bands)
        lanes = design.shape[1]
        state = np.zeros((ORDER, 2, 2, lanes), np.float32)
        workspace = Workspace()

        def step(audio: np.ndarray) -> np.ndarray:
            out = workspace.take(len(audio), 2, lanes)
            _kernels.gammatone(audio, design, self.envelope, state, out)
            return out

        return step
