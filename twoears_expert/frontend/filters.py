"""Recursive filters that treat every channel alike."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.frontend import _kernels
from twoears_expert.frontend.stage import Stage, Step, Workspace

Sections = tuple[tuple[float, ...], ...]  # SciPy's second-order sections, hashable


@lru_cache(maxsize=256)
def butterworth(order: int, sample_rate: float, *edges_hz: float) -> Sections:
    """A low-pass for one edge, a band-pass for two."""
    from scipy.signal import butter  # takes most of a second to import, and localisation does without it

    if edges_hz[-1] >= sample_rate / 2:
        raise TwoEarsError(
            f"A filter that reaches {edges_hz[-1]:.0f} Hz cannot run at {sample_rate:.0f} samples a second. "
            "Resample the audio to 16000 Hz, or ask for lower frequencies."
        )
    kind = "lowpass" if len(edges_hz) == 1 else "bandpass"
    return tuple(map(tuple, butter(order, np.squeeze(edges_hz), kind, fs=sample_rate, output="sos")))


def kept_share(decay_s: float, sample_rate: float) -> float:
    """What a leaky integrator keeps from one sample to the next."""
    return math.exp(-1 / (sample_rate * decay_s)) if decay_s else 0.0


def leaky_integrator(decay_s: float, sample_rate: float) -> Sections:
    """One pole, with unit gain for a steady input."""
    kept = kept_share(decay_s, sample_rate)
    return ((1 - kept, 0, 0, 1, -kept, 0),)


@dataclass(frozen=True)
class Filtered(Stage):
    signal: Stage
    sections: Sections

    def start(self, first_sample: int) -> Step:
        sections = np.array(self.sections, np.float32)
        states: list[np.ndarray] = []
        workspace = Workspace()

        def step(signal: np.ndarray) -> np.ndarray:
            if not states:
                states.extend(np.zeros((2, *signal.shape[1:]), np.float32) for _ in sections)
            out = workspace.take(*signal.shape)
            for section, state in zip(sections, states, strict=True):
                _kernels.biquad(signal, section, state, out)
                signal = out
            return out

        return step
