"""The Two!Ears report's own localiser (its section 5.1), and the figures that it gives for it."""

from pathlib import Path

import numpy as np
from localisation_trials import GRID_DEG, RATE, Mixture, circular_peaks, excerpts, passages
from scipy.signal import fftconvolve
from scipy.special import softmax

from twoears_expert import features
from twoears_expert.formats.sofa import read_head
from twoears_expert.geometry import wrap_deg
from twoears_expert.hearing.where.cues import BANDS
from twoears_expert.hearing.where.mixtures import ILD_GRID_DB, ITD_GRID_MS, CueMixtures
from twoears_expert.training.head import fit_bands
from twoears_expert.world.diffuse import diffuse_noise, rms

CLASSES_DEG = np.arange(0, 360, GRID_DEG)
SNRS_DB = {"clean": (np.inf,), "multi-condition": (20, 10, 0)}
TRAINING_SECONDS, SILENT_DB = 12, -40  # for each direction, a second from each of as many readers
PEAK_SHARE, TURN_DEG = 0.01, 60  # the report gives no value for its threshold
PHANTOM_WEIGHT = 0.01  # not 0, so that a phantom can still stand in where too few peaks are left

# Per cent for one, two and three talkers.
TABLE_5_1 = {
    "clean": {"KEMAR": (91.3, 52.2, 28.4), "Surrey, anechoic": (65.9, 33.9, 19.4), "room C": (26.7, 13, 8)},
    "clean, one turn": {
        "KEMAR": (99.2, 59.3, 32.4),
        "Surrey, anechoic": (69.2, 38.8, 22.6),
        "room C": (64.9, 19.7, 10.5),
    },
    "multi-condition": {
        "KEMAR": (100, 95.5, 86.3),
        "Surrey, anechoic": (100, 92.2, 82),
        "room C": (99.7, 87.7, 76.6),
    },
    "multi-condition, one turn": {
        "KEMAR": (100, 96.4, 87.7),
        "Surrey, anechoic": (100, 94.8, 84.9),
        "room C": (99.8, 92.5, 82.1),
    },
}
# RMS errors in degrees by the number of steps, in the rooms spirit and auditorium 3.
TABLE_5_2 = {
    0: ((59, 89, 91), (62, 63, 62)),
    1: ((1, 14, 24), (4, 21, 46)),
    2: ((1, 25, 41), (4, 34, 39)),
    3: ((2, 21, 29), (4, 20, 36)),
    6: ((2, 17, 27), (4, 21, 31)),
    12: ((2, 6, 18), (4, 13, 31)),
}


def trained(data: Path, condition: str) -> CueMixtures:
    """On the QU KEMAR in the free field, alone or in diffuse white noise."""
    head, speech = read_head(data / "heads" / "qu_kemar.sofa", RATE), passages(data, "train")
    rng, classes = np.random.default_rng(0), []
    gains = 10 ** (-np.resize(SNRS_DB[condition], TRAINING_SECONDS).repeat(RATE)[:, None] / 20)
    for azimuth_deg in CLASSES_DEG:
        dry = np.concatenate(excerpts(speech, TRAINING_SECONDS, 1, rng))
        ears = fftconvolve(dry[:, None], head.nearest(azimuth_deg).T, axes=0)[: len(dry)]
        cells = np.dstack(_cues(ears + diffuse_noise(head, len(dry), rng) * rms(ears) * gains))
        power = np.mean(np.lib.stride_tricks.sliding_window_view(dry**2, RATE // 50)[:: RATE // 100], axis=1)
        classes.append(fit_bands(cells[power > power.max() * 10 ** (SILENT_DB / 10)], seed=0))
    return CueMixtures(*(np.stack(values, axis=1, dtype=np.float32) for values in zip(*classes, strict=True)))


class ReportLocaliser:
    def __init__(self, model: CueMixtures) -> None:
        densities = [model.density(band).transpose(1, 2, 0) for band in range(BANDS)]
        self._log_densities = np.log(np.maximum(densities, 1e-30))  # (band, ITD, ILD, class)

    def still(self, mixture: Mixture) -> list[float]:
        return _highest(self._posterior(mixture, slice(None), 0), mixture)

    def turning(self, mixture: Mixture) -> list[float]:
        """Half way, if there are more peaks than talkers, it turns towards the highest (5.1.3)."""
        half = mixture.samples // 2
        before = self._posterior(mixture, slice(half), 0)
        if len(_prominent(before)) <= len(mixture.talkers) or not mixture.venue.neck_deg:
            return self.still(mixture)
        side = 1 if CLASSES_DEG[before.argmax()] < 180 else -1
        after = self._posterior(mixture, slice(half, None), side * min(TURN_DEG, mixture.venue.neck_deg))
        return _highest(_without_phantoms(before, after) + _without_phantoms(after, before), mixture)

    def _posterior(self, mixture: Mixture, span: slice, turn_deg: int) -> np.ndarray:
        """Equation 5.2, by direction from where the head started."""
        itd_ms, ild_db = _cues(mixture.ears(span, mixture.rest_deg + turn_deg))
        cells = self._log_densities[np.arange(BANDS), _bins(itd_ms, ITD_GRID_MS), _bins(ild_db, ILD_GRID_DB)]
        return np.roll(softmax(cells.sum(axis=1), axis=1).mean(axis=0), turn_deg // GRID_DEG)


def _cues(ears: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cues = features(ears, RATE, ["itd", "ild"], BANDS, 80, 5000, "halfwave")
    return 1000 * cues["itd"], cues["ild"]


def _bins(values: np.ndarray, grid: np.ndarray) -> np.ndarray:
    return np.digitize(values, (grid[1:] + grid[:-1]) / 2)


def _prominent(posterior: np.ndarray) -> np.ndarray:
    peaks = circular_peaks(posterior)
    return peaks[posterior[peaks] > PEAK_SHARE]


def _without_phantoms(posterior: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Only what lies within a step of one of the other's peaks is kept."""
    weights = np.full(len(posterior), PHANTOM_WEIGHT)
    weights[(_prominent(other)[:, None] + [-1, 0, 1]) % len(weights)] = 1
    return posterior * weights


def _highest(posterior: np.ndarray, mixture: Mixture) -> list[float]:
    peaks = circular_peaks(posterior)[: len(mixture.talkers)]
    return wrap_deg(CLASSES_DEG[peaks] + mixture.rest_deg).tolist()
