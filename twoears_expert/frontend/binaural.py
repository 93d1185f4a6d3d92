"""Differences between the ears. Both are positive for a source on the right."""

import sys
from dataclasses import dataclass
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np

from twoears_expert.frontend import _kernels
from twoears_expert.frontend.framing import Frames, Span
from twoears_expert.frontend.stage import Stage, Step, Workspace


class Comparison(NamedTuple):
    """The ears' correlation, and their powers, which normalising it gives for nothing."""

    curves: np.ndarray  # (frame, lag, lane)
    powers: np.ndarray  # (frame, ear, lane)

    def __len__(self) -> int:
        return len(self.curves)

    @staticmethod
    def empty(workspace: Workspace, frames: int, max_lag: int, lanes: int) -> "Comparison":
        return Comparison(
            workspace.take(frames, 2 * max_lag + 1, lanes), np.empty((frames, 2, lanes), np.float32)
        )


@dataclass(frozen=True)
class CrossCorrelation(Stage):
    """A Comparison, from -max_lag to max_lag."""

    frames: Frames
    max_lag: int

    def start(self, first_sample: int) -> Step:
        workspace = Workspace()

        def step(span: Span) -> Comparison:
            out = Comparison.empty(workspace, span.frames, self.max_lag, span.fresh.shape[2])
            _kernels.cross_correlate(span, *out)
            return out

        return step


@dataclass(frozen=True)
class Part(Stage):
    comparison: Stage
    name: str

    def start(self, first_sample: int) -> Step:
        return attrgetter(self.name)


@dataclass(frozen=True)
class Peaks(Stage):
    """(2, frame, lane): the delay and the height of the highest correlation."""

    correlation: Stage
    sample_rate: int

    def start(self, first_sample: int) -> Step:
        def step(curves: np.ndarray) -> np.ndarray:
            out = np.empty((2, len(curves), curves.shape[2]), np.float32)
            _kernels.peaks(curves, 1 / self.sample_rate, out)
            return out

        return step


@dataclass(frozen=True)
class TimeDifference(Stage):
    peaks: Peaks
    channels: int

    def start(self, first_sample: int) -> Step:
        return itemgetter(np.s_[0, :, : self.channels])


@dataclass(frozen=True)
class Coherence(Stage):
    peaks: Peaks
    channels: int

    def start(self, first_sample: int) -> Step:
        return itemgetter(np.s_[1, :, : self.channels])


@dataclass(frozen=True)
class LevelDifference(Stage):
    powers: Stage  # (frame, ear, lane)
    channels: int

    def start(self, first_sample: int) -> Step:
        floor, ten = np.array(sys.float_info.epsilon, np.float32), np.array(10, np.float32)

        def step(powers: np.ndarray) -> np.ndarray:
            level_bel = np.log10(powers + floor)
            return (level_bel[:, 1, : self.channels] - level_bel[:, 0, : self.channels]) * ten

        return step
