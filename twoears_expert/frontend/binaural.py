"""Differences between the ears. Both are positive for a source on the right."""

import sys
from dataclasses import dataclass

import numpy as np

from twoears_expert.frontend import _kernels
from twoears_expert.frontend.framing import FrameMeans, Frames, Span
from twoears_expert.frontend.stage import Stage, Step, Workspace


@dataclass(frozen=True)
class CrossCorrelation(Stage):
    """(frame, lag, lane), from -max_lag to max_lag."""

    frames: Frames
    max_lag: int

    def start(self, first_sample: int) -> Step:
        workspace = Workspace()

        def step(span: Span) -> np.ndarray:
            out = workspace.take(span.frames, 2 * self.max_lag + 1, span.fresh.shape[2])
            _kernels.cross_correlate(span, out)
            return out

        return step


@dataclass(frozen=True)
class Peaks(Stage):
    """(frame, 2, lane): the lag and the height of the highest correlation."""

    correlation: CrossCorrelation

    def start(self, first_sample: int) -> Step:
        def step(curves: np.ndarray) -> np.ndarray:
            out = np.empty((len(curves), 2, curves.shape[2]), np.float32)
            _kernels.peaks(curves, out)
            return out

        return step


@dataclass(frozen=True)
class TimeDifference(Stage):
    peaks: Peaks
    channels: int
    sample_rate: int

    def start(self, first_sample: int) -> Step:
        return lambda peaks: peaks[:, 0, : self.channels] / self.sample_rate


@dataclass(frozen=True)
class Coherence(Stage):
    peaks: Peaks
    channels: int

    def start(self, first_sample: int) -> Step:
        return lambda peaks: peaks[:, 1, : self.channels]


@dataclass(frozen=True)
class LevelDifference(Stage):
    power: FrameMeans
    channels: int

    def start(self, first_sample: int) -> Step:
        def step(power: np.ndarray) -> np.ndarray:
            level_bel = np.log10(power[..., : self.channels] + sys.float_info.epsilon)
            return 10 * (level_bel[:, 1] - level_bel[:, 0])

        return step
