"""Which stages make each feature."""

import math
from functools import lru_cache

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.frontend import modulation
from twoears_expert.frontend.binaural import (
    Coherence,
    CrossCorrelation,
    LevelDifference,
    Part,
    Peaks,
    TimeDifference,
)
from twoears_expert.frontend.direct import DirectCorrelation, DirectRatemap
from twoears_expert.frontend.filterbank import Gammatone
from twoears_expert.frontend.filters import Filtered, kept_share, leaky_integrator
from twoears_expert.frontend.framing import Channels, FrameMeans, Frames, Framing, nearest
from twoears_expert.frontend.gabor import Gabor
from twoears_expert.frontend.hair_cells import hair_cell
from twoears_expert.frontend.levels import Cepstrum, Decibels, LevelChange
from twoears_expert.frontend.periodicity import Autocorrelation, Pitch
from twoears_expert.frontend.request import Request
from twoears_expert.frontend.spectral import Spectral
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
        self.max_lag = math.ceil(round(request.max_delay_s * sample_rate, 6))
        self.half_wave = request.hair_cell == "halfwave"
        self.is_direct = (
            request.hair_cell in ("none", "halfwave") and self.framing.size == 2 * self.framing.hop
        )
        self.decimation = max(nearest(sample_rate / modulation.ENVELOPE_RATE_HZ), 1)
        self.envelope_rate = sample_rate / self.decimation

    def gammatone(self) -> Stage:
        return Channels(Gammatone(self.bands), self.channels)

    def hair_cell(self) -> Stage:
        return Channels(self._hair_cell(), self.channels)

    def ratemap(self) -> Stage:
        decay_s, squared = self.request.decay_s, self.request.scaling == "power"
        if self.is_direct and squared:
            return DirectRatemap(self.bands, self.half_wave, self.framing, kept_share(decay_s, self.rate))
        signal = self._hair_cell()
        if decay_s:
            signal = Filtered(signal, leaky_integrator(decay_s, self.rate))
        return Channels(FrameMeans(Frames(signal, self.framing), squared), self.channels)

    def ccf(self) -> Stage:
        return Channels(self._cross_correlation(), self.channels)

    def itd(self) -> Stage:
        return TimeDifference(Peaks(self._cross_correlation(), self.rate), self.channels)

    def ic(self) -> Stage:
        return Coherence(Peaks(self._cross_correlation(), self.rate), self.channels)

    def ild(self) -> Stage:
        if self.is_direct and self.max_lag < self.framing.size:  # it is seldom wanted without the ITD
            return LevelDifference(Part(self._comparison(), "powers"), self.channels)
        return LevelDifference(FrameMeans(self._frames(), squared=True), self.channels)

    def autocorrelation(self) -> Stage:
        return Channels(self._autocorrelation(), self.channels)

    def pitch(self) -> Stage:
        shortest = math.ceil(self.rate / self.request.pitch_high_hz)
        longest = math.floor(self.rate / self.request.pitch_low_hz)
        _require(shortest <= longest, "No whole lag lies between pitch_low_hz and pitch_high_hz. Widen them.")
        _require(longest < self.framing.size - 2, "frame_s must be longer than one period of pitch_low_hz.")
        lags = range(shortest, longest + 1)
        return Pitch(self._autocorrelation(), self.channels, self.rate, lags, self.request.voicing_ratio)

    def onset(self) -> Stage:
        return LevelChange(self._levels(), rising=True, max_change_db=self.request.max_change_db)

    def offset(self) -> Stage:
        return LevelChange(self._levels(), rising=False, max_change_db=self.request.max_change_db)

    def ams_linear(self) -> Stage:
        centres_hz = np.linspace(*self._ams_range_hz(*modulation.LINEAR_RANGE_HZ), self.request.ams_filters)
        frames = self._ams_frames(self._envelope())
        return Channels(
            modulation.LinearModulation(frames, self.envelope_rate, tuple(centres_hz)), self.channels
        )

    def ams_log(self) -> Stage:
        centres_hz = np.geomspace(*self._ams_range_hz(*modulation.LOG_RANGE_HZ), self.request.ams_filters)
        envelope = self._envelope()
        means = tuple(
            FrameMeans(self._ams_frames(Filtered(envelope, sections)), squared=False)
            for sections in modulation.log_filters(self.envelope_rate, centres_hz)
        )
        return Channels(modulation.LogModulation(means), self.channels)

    def spectral(self) -> Stage:
        _require(self.channels > 1, "Spectral features compare channels. Ask for at least 2.")
        return Spectral(self.ratemap(), self.bands, self.request.brightness_hz, self.request.rolloff_ratio)

    def gabor(self) -> Stage:
        return Gabor(self._levels(), self.channels)

    def gfcc(self) -> Stage:
        wanted = self.request.coefficients
        _require(
            wanted <= self.channels,
            f"{self.channels} channels cannot give {wanted} GFCCs. Lower coefficients.",
        )
        return Cepstrum(self._levels(), self.channels, wanted)

    def _hair_cell(self) -> Stage:
        return hair_cell(self.bands, self.request.hair_cell)

    def _frames(self) -> Frames:
        return Frames(self._hair_cell(), self.framing)

    def _cross_correlation(self) -> Stage:
        _require(self.max_lag < self.framing.size, "max_delay_s must be shorter than frame_s.")
        return Part(self._comparison(), "curves")

    def _comparison(self) -> Stage:
        if self.is_direct:
            return DirectCorrelation(self.bands, self.half_wave, self.framing, self.max_lag)
        return CrossCorrelation(self._frames(), self.max_lag)

    def _autocorrelation(self) -> Autocorrelation:
        return Autocorrelation(self._frames(), self.request.clipping, self.request.clip_ratio)

    def _levels(self) -> Decibels:
        return Decibels(self.ratemap(), self.request.floor_db)

    def _envelope(self) -> Stage:
        return modulation.Decimated(self._hair_cell(), self.decimation)

    def _ams_frames(self, envelope: Stage) -> Frames:
        request = self.request
        framing = Framing.from_seconds(
            request.ams_frame_s, request.ams_hop_s, request.ams_window, self.envelope_rate
        )
        return Frames(envelope, framing)

    def _ams_range_hz(self, usual_low_hz: float, usual_high_hz: float) -> tuple[float, float]:
        low_hz, high_hz = self.request.ams_low_hz or usual_low_hz, self.request.ams_high_hz or usual_high_hz
        _require(
            low_hz < high_hz < self.envelope_rate / 2,
            f"ams_high_hz ({high_hz:g}) must lie above ams_low_hz ({low_hz:g}) "
            f"and below half the envelope's sample rate ({self.envelope_rate / 2:g}).",
        )
        return low_hz, high_hz


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise TwoEarsError(complaint)
