"""SRP-PHAT and MUSIC from pyroomacoustics, and GCC-PHAT, each fitted to heads and given a sweep of the head.

They assume two microphones in free air. So each scores delays, and a curve that is fitted on the training
heads says which delay belongs to each direction.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from localisation_trials import (
    COUNTS,
    RATE,
    Mixture,
    circular_peaks,
    mixtures,
    passages,
    share_placed,
    simulated_venues,
)
from pyroomacoustics import doa
from scipy.fft import rfft, rfftfreq
from scipy.ndimage import gaussian_filter1d

from twoears_expert.geometry import wrap_deg
from twoears_expert.training.data_folder import cipic_heads, sofa_heads
from twoears_expert.training.head_grid import GRID_DEG, centred, interpolated

FRAME, SOUND_M_S = 512, 343.0
BANDS_HZ = ((100, 1500), (100, 4000), (100, 8000), (1000, 4000), (1000, 8000))
FITTING_TRIALS = 3
SINES = np.linspace(-1, 1, 101)  # the delays that are scored, as shares of the longest
SWEEP = np.linspace(-1, 1, 10)  # the head's stops, as shares of its reach
FLOOR = 0.1  # of a stop's best score, so that one stop cannot rule a direction out
FREQUENCIES_HZ = rfftfreq(FRAME, 1 / RATE)

Scorer = Callable[[np.ndarray], np.ndarray]  # from spectra (ear, frequency, frame) to a score for each delay


def from_library(algorithm: type, longest_s: float, bins: np.ndarray, **options: bool) -> Scorer:
    ears_m = np.array([[0, 0], [1, -1]]) * longest_s * SOUND_M_S / 2
    finder = algorithm(ears_m, RATE, FRAME, SOUND_M_S, azimuth=np.arcsin(SINES), **options)
    finder.mode_vec = doa.ModeVector(ears_m, RATE, FRAME, SOUND_M_S, finder.grid, precompute=True)

    def score(spectra: np.ndarray) -> np.ndarray:
        finder.locate_sources(spectra, num_src=1, freq_bins=bins)  # two ears allow one source in each bin
        return finder.grid.values.copy()

    return score


def gcc_phat(longest_s: float, bins: np.ndarray) -> Scorer:
    """Each frame votes for its peak, by its height. Summing the frames instead would be SRP-PHAT."""
    steering = _steering(SINES * longest_s, bins)

    def score(spectra: np.ndarray) -> np.ndarray:
        correlations = (steering @ _phases(spectra[0, bins], spectra[1, bins])).real
        votes = np.bincount(correlations.argmax(axis=0), correlations.max(axis=0), len(SINES))
        return gaussian_filter1d(votes, 1)

    return score


SCORERS = {
    "SRP-PHAT": partial(from_library, doa.SRP),
    "MUSIC": partial(from_library, doa.MUSIC, frequency_normalization=True),
    "GCC-PHAT": gcc_phat,
}


class Peer:
    def __init__(self, name: str, band_hz: tuple[int, int], head_phases: np.ndarray) -> None:
        """`head_phases` is the training heads' mean phase difference, by frequency and direction."""
        bins = np.flatnonzero((band_hz[0] <= FREQUENCIES_HZ) & (band_hz[1] > FREQUENCIES_HZ))
        tried_s = np.linspace(-0.001, 0.001, 801)
        delays_s = tried_s[(_steering(tried_s, bins) @ head_phases[bins]).real.argmax(axis=0)]
        delays_s = gaussian_filter1d(delays_s, 2, mode="wrap")
        longest_s = abs(delays_s).max()
        self._sines, self._score = delays_s / longest_s, SCORERS[name](longest_s, bins)
        self.title = f"{name}, {band_hz[0] / 1000:g} to {band_hz[1] / 1000:g} kHz"

    def __call__(self, mixture: Mixture) -> list[float]:
        """The stops' scores are multiplied, which places more talkers than adding them does."""
        pooled, samples = np.zeros(len(GRID_DEG)), mixture.samples // len(SWEEP)
        for number, share in enumerate(SWEEP):
            head_deg = mixture.stop_deg(mixture.rest_deg + share * mixture.venue.neck_deg)
            ears = mixture.ears(slice(number * samples, (number + 1) * samples), head_deg)
            frames = np.lib.stride_tricks.sliding_window_view(ears, FRAME, axis=0)[:: FRAME // 2]
            scores = self._score(rfft(frames * np.hanning(FRAME)).transpose(1, 2, 0))
            excess = np.maximum(scores - np.median(scores), 1e-30)
            evidence = np.interp(self._sines, SINES, np.log(excess / excess.max() + FLOOR))
            pooled += np.roll(evidence, round(head_deg - mixture.rest_deg))
        peaks = circular_peaks(gaussian_filter1d(pooled, 1, mode="wrap"))[: len(mixture.talkers)]
        return wrap_deg(GRID_DEG[peaks] + mixture.rest_deg).tolist()


def fitted_peers(data: Path) -> list[Peer]:
    """Each with the band in which it places the most training talkers in simulated rooms."""
    heads = [centred(interpolated(head)) for head in sofa_heads(data) + cipic_heads(data)[::3]]
    phases = np.mean([_phases(*rfft(head.ir, FRAME).transpose(1, 2, 0)) for head in heads], axis=0)
    speech = passages(data, "train")
    trials = [
        mixture
        for venue in simulated_venues(data)
        for count in COUNTS[1:]
        for mixture in mixtures(venue, count, speech, FITTING_TRIALS)
    ]
    return [
        max(
            (Peer(name, band_hz, phases) for band_hz in BANDS_HZ),
            key=lambda peer: sum(share_placed(peer, mixture) for mixture in trials),
        )
        for name in SCORERS
    ]


def _phases(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    cross = left * right.conj()
    return cross / np.maximum(abs(cross), 1e-30)


def _steering(leads_s: np.ndarray, bins: np.ndarray) -> np.ndarray:
    """(lead of the left ear, frequency)"""
    return np.exp(-2j * np.pi * leads_s[:, None] * FREQUENCIES_HZ[bins])
