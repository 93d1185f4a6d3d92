"""The commonest kinds of ratemap, from audio to frames in one loop."""

from dataclasses import dataclass

import numpy as np

from twoears_expert.frontend import _kernels
from twoears_expert.frontend.filterbank import Bands, at_rest
from twoears_expert.frontend.framing import Framing
from twoears_expert.frontend.stage import Stage, Step


@dataclass(frozen=True)
class DirectRatemap(Stage):
    """(frame, channel, ear): the power in frames that overlap by half.

    It shares no filterbank, since filtering again costs less than reading a stored signal back.
    """

    bands: Bands
    half_wave: bool
    kept: float  # of the smoothed level, from one sample to the next
    framing: Framing

    @property
    def stride(self) -> int:
        return self.framing.hop

    def start(self, first_sample: int) -> Step:
        design, state = at_rest(self.bands)
        hop, channels, half_wave, kept = self.framing.hop, self.bands.channels, self.half_wave, self.kept
        weights = (np.square((1 - kept) * self.framing.window) / self.framing.size).reshape(2, hop)
        place = first_sample % hop
        partial = 2 if place else 1  # frames that began before this stage did

        def step(audio: np.ndarray) -> np.ndarray:
            nonlocal place, partial
            hops, next_place = divmod(place + len(audio), hop)
            out = np.empty((hops, channels, 2), np.float32)
            _kernels.ratemap(audio, design, half_wave, kept, weights, place, state, out)
            place = next_place
            if partial:
                out, partial = out[partial:], max(partial - hops, 0)
            return out

        return step
