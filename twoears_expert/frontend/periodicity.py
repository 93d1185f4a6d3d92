"""The correlogram, and the pitch that its channels agree on."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from twoears_expert.frontend import _kernels
from twoears_expert.frontend.framing import Frames, Span
from twoears_expert.frontend.stage import History, Stage, Step, Workspace

CLIPPINGS = ("keep", "subtract", "sign")  # in the order of the kernel's enum
PITCH_COLUMNS = ("pitch_hz", "raw_pitch_hz", "confidence")
VOICING_MEMORY_S = 5.0


@dataclass(frozen=True)
class Autocorrelation(Stage):
    """(frame, lag, ear, lane)."""

    frames: Frames
    clipping: str
    clip_ratio: float

    def start(self, first_sample: int) -> Step:
        clipping = CLIPPINGS.index(self.clipping)
        workspace = Workspace()

        def step(span: Span) -> np.ndarray:
            out = workspace.take(span.frames, len(span.window) - 1, *span.fresh.shape[1:])
            _kernels.autocorrelate(span, clipping, self.clip_ratio, out)
            return out

        return step


@dataclass(frozen=True)
class Pitch(Stage):
    """(frame, column, ear), in the order of PITCH_COLUMNS."""

    correlogram: Autocorrelation
    channels: int
    sample_rate: int
    lags: range
    voicing_ratio: float

    def start(self, first_sample: int) -> Step:
        memory_frames = round(VOICING_MEMORY_S * self.sample_rate / self.correlogram.frames.framing.hop)
        confidences, pitches = History(memory_frames - 1), History(2)

        def step(correlogram: np.ndarray) -> np.ndarray:
            raw_hz, confidence = self._highest_peak(correlogram)
            recent = np.ascontiguousarray(confidences.extend(confidence).T)
            best = sliding_window_view(recent, memory_frames, axis=1).max(-1).T
            voiced_hz = pitches.extend(np.where(confidence >= self.voicing_ratio * best, raw_hz, 0))
            median_hz = np.sort([voiced_hz[:-2], voiced_hz[1:-1], voiced_hz[2:]], axis=0)[1]
            columns = np.where(median_hz > 0, median_hz, np.nan), raw_hz, confidence
            return np.stack(columns, axis=1, dtype=np.float32)

        return step

    def _highest_peak(self, correlogram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The frequency and height of the channel mean's highest peak in range, or zeros if it has none."""
        with_neighbours = correlogram[:, self.lags.start - 1 : self.lags.stop + 1]
        summary = np.einsum("tlec->tle", with_neighbours) / self.channels
        inner = summary[:, 1:-1]
        peaks = np.where((inner > summary[:, :-2]) & (inner >= summary[:, 2:]), inner, 0)
        height = np.maximum(peaks.max(axis=1), 0)
        return np.where(height > 0, self.sample_rate / (self.lags.start + peaks.argmax(axis=1)), 0), height
