"""Which stages make each feature."""

import math
from functools import lru_cache

from twoears_expert.errors import TwoEarsError
from twoears_expert.frontend.binaural import (
    Coherence,
    CrossCorrelation,
    LevelDifference,
    Peaks,
    TimeDifference,
)
from twoears_expert.frontend.filterbank import Gammatone
from twoears_expert.frontend.filters import Filtered, leaky_integrator
from twoears_expert.frontend.framing import Channels, FrameMeans, Frames, Framing
from twoears_expert.frontend.hair_cells import hair_cell
from twoears_expert.frontend.request import Request
from twoears_expert.frontend.stage import Stage


@lru_cache(maxsize=256)
def last_stage(request: Request, sample_rate: int) -> Stage:
    return getattr(_Recipes(request, sample_rate), request.name)()


class _Recipes:
    """One public method per feature. A stage is given only the parameters that change its output."""

    def __init__(self, request: Request, sample_rate: int) -> None:
        self.request = request
        self.rate = sample_rate
        self.channels = request.channels
        self.bands = request.bands(sample_rate)
        self.framing = Framing.from_seconds(request.frame_s, request.hop_s, request.window, sample_rate)

    def gammatone(self) -> Stage:
        return Channels(Gammatone(self.bands), self.channels)

    def hair_cell(self) -> Stage:
        return Channels(self._hair_cell(), self.channels)

    def ratemap(self) -> Stage:
        signal = self._hair_cell()
        if self.request.decay_s:
            signal = Filtered(signal, leaky_integrator(self.request.decay_s, self.rate))
        means = FrameMeans(Frames(signal, self.framing), squared=self.request.scaling == "power")
        return Channels(means, self.channels)

    def ccf(self) -> Stage:
        return Channels(self._cross_correlation(), self.channels)

    def itd(self) -> Stage:
        return TimeDifference(Peaks(self._cross_correlation()), self.channels, self.rate)

    def ic(self) -> Stage:
        return Coherence(Peaks(self._cross_correlation()), self.channels)

    def ild(self) -> Stage:
        return LevelDifference(FrameMeans(self._frames(), squared=True), self.channels)

    def _hair_cell(self) -> Stage:
        return hair_cell(self.bands, self.request.hair_cell)

    def _frames(self) -> Frames:
        return Frames(self._hair_cell(), self.framing)

    def _cross_correlation(self) -> CrossCorrelation:
        max_lag = math.ceil(round(self.request.max_delay_s * self.rate, 6))
        _require(max_lag < self.framing.size, "max_delay_s must be shorter than frame_s.")
        return CrossCorrelation(self._frames(), max_lag)


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise TwoEarsError(complaint)
