"""From audio to frames in one loop, for the commonest case: no hair-cell filter, and half overlap.

These share no filterbank, since filtering again costs less than reading a stored signal back.
"""

from dataclasses import dataclass

import numpy as np

from twoears_expert.frontend import _kernels
from twoears_expert.frontend.binaural import Comparison
from twoears_expert.frontend.filterbank import Bands, at_rest
from twoears_expert.frontend.framing import Framing
from twoears_expert.frontend.stage import Stage, Step, Workspace


@dataclass(frozen=True)
class _Direct(Stage):
    bands: Bands
    half_wave: bool
    framing: Framing

    @property
    def stride(self) -> int:
        return self.framing.hop


class _Hops:
    """Follows a stage's place in the audio. The end of each hop closes a frame."""

    def __init__(self, hop: int, first_sample: int) -> None:
        self.sample = first_sample
        self._hop = hop
        self._partial = 2 if first_sample % hop else 1  # frames that began before the stage did

    def advance(self, samples: int) -> tuple[int, int]:
        """How many frames these samples close, and how many of those are to be dropped."""
        closed = (self.sample % self._hop + samples) // self._hop
        dropped = min(closed, self._partial)
        self.sample += samples
        self._partial -= dropped
        return closed, dropped


@dataclass(frozen=True)
class DirectRatemap(_Direct):
    """(frame, channel, ear) of power."""

    kept: float  # of the smoothed level, from one sample to the next

    def start(self, first_sample: int) -> Step:
        design, state = at_rest(self.bands)
        hop, channels = self.framing.hop, self.bands.channels
        weights = (np.square((1 - self.kept) * self.framing.window) / self.framing.size).reshape(2, hop)

        hops = _Hops(hop, first_sample)

        def step(audio: np.ndarray) -> np.ndarray:
            place, (closed, dropped) = hops.sample % hop, hops.advance(len(audio))
            out = np.empty((closed, channels, 2), np.float32)
            _kernels.ratemap(audio, design, self.half_wave, self.kept, weights, place, state, out)
            return out[dropped:] if dropped else out

        return step


@dataclass(frozen=True)
class DirectCorrelation(_Direct):
    """A Comparison, from -max_lag to max_lag."""

    max_lag: int

    def start(self, first_sample: int) -> Step:
        design, state = at_rest(self.bands)
        window, size, lanes = self.framing.window, self.framing.size, design.shape[1]
        ring, workspace = Workspace().take(size, 2, lanes), Workspace()
        ring[:] = 0
        hops = _Hops(self.framing.hop, first_sample)

        def step(audio: np.ndarray) -> Comparison:
            place, (closed, dropped) = hops.sample % size, hops.advance(len(audio))
            out = Comparison.empty(workspace, closed, self.max_lag, lanes)
            _kernels.filter_and_correlate(audio, design, self.half_wave, window, place, state, ring, *out)
            return Comparison(out.curves[dropped:], out.powers[dropped:]) if dropped else out

        return step
