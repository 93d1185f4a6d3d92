"""Fourteen numbers that sum up the shape of each ratemap frame."""

from dataclasses import dataclass

import numpy as np

from twoears_expert.frontend.filterbank import Bands
from twoears_expert.frontend.stage import History, Stage, Step

SPECTRAL_FEATURES = (
    *("centroid", "crest", "spread", "entropy", "brightness", "hfc", "decrease"),
    *("flatness", "flux", "kurtosis", "skewness", "irregularity", "rolloff", "variation"),
)

# Both are the original's, and show in its output for quiet frames.
EPSILON = 1e-15
ROLLOFF_RAMP = 1e-10  # keeps the cumulative sum strictly rising


@dataclass(frozen=True)
class Spectral(Stage):
    """(frame, feature, ear), in the order of SPECTRAL_FEATURES."""

    ratemap: Stage
    bands: Bands
    brightness_hz: float
    rolloff_ratio: float

    def start(self, first_sample: int) -> Step:
        centres_hz = self.bands.centres_hz()
        history = History(1)

        def step(ratemap: np.ndarray) -> np.ndarray:
            # Channels go last from here on, and fourth powers of quiet frames need double precision.
            with_previous = history.extend(ratemap.transpose(0, 2, 1).astype(np.float64, order="C"))
            levels_db = 10 * np.log10(with_previous + EPSILON)
            power = with_previous[1:]
            values = {
                **_balance(power, centres_hz, self.brightness_hz),
                **_peakedness(power, levels_db[1:]),
                **_change(with_previous, levels_db),
                "rolloff": _rolloff_hz(power, centres_hz, self.rolloff_ratio) / centres_hz[-1],
            }
            return np.array([values[name] for name in SPECTRAL_FEATURES], np.float32).swapaxes(0, 1)

        return step


def _mean_square(values: np.ndarray) -> np.ndarray:
    return np.vecdot(values, values) / values.shape[-1]


def _balance(power: np.ndarray, centres_hz: np.ndarray, brightness_hz: float) -> dict[str, np.ndarray]:
    """Where along the frequency axis the power lies."""
    share = power / (power.sum(-1, keepdims=True) + EPSILON)
    centroid_hz = np.vecdot(share, centres_hz)
    upper = power[..., 1:]
    slope = np.vecdot(upper - power[..., :1], 1 / np.arange(1, len(centres_hz)))
    return {
        "centroid": centroid_hz / centres_hz[-1],
        "spread": np.sqrt(np.vecdot(share, (centres_hz - centroid_hz[..., None]) ** 2)) / centres_hz[-1],
        "entropy": -np.vecdot(share, np.log(share + EPSILON)) / np.log(len(centres_hz)),
        "brightness": np.vecdot(share, centres_hz > brightness_hz),
        "hfc": np.vecdot(share, centres_hz**2),
        "decrease": slope / (upper.sum(-1) + EPSILON),
    }


def _peakedness(power: np.ndarray, levels_db: np.ndarray) -> dict[str, np.ndarray]:
    """How unequal the channels are."""
    channels = power.shape[-1]
    mean = power.sum(-1) / channels
    centred = power - mean[..., None]
    deviation = np.sqrt(np.vecdot(centred, centred) / (channels - 1))
    scores = centred / (deviation[..., None] + EPSILON)
    squares = scores * scores
    return {
        "crest": power.max(-1) / (mean + EPSILON),
        "flatness": 10 ** (levels_db.sum(-1) / (10 * channels)) / (mean + EPSILON),
        "kurtosis": _mean_square(squares) - 3,
        "skewness": np.vecdot(squares, scores) / channels,
        "irregularity": np.sqrt(_mean_square(np.diff(levels_db))),
    }


def _change(power: np.ndarray, levels_db: np.ndarray) -> dict[str, np.ndarray]:
    """How each frame but the first differs from the one before."""
    norms = np.sqrt(np.vecdot(power, power))
    return {
        "flux": np.sqrt(_mean_square(levels_db[1:] - levels_db[:-1])),
        "variation": 1 - np.vecdot(power[1:], power[:-1]) / (norms[1:] * norms[:-1] + EPSILON),
    }


def _rolloff_hz(power: np.ndarray, centres_hz: np.ndarray, ratio: float) -> np.ndarray:
    """The frequency below which `ratio` of the power lies, extrapolated beyond the end channels."""
    heights = power + ROLLOFF_RAMP
    missing = ratio * power.sum(-1, keepdims=True) - heights.cumsum(-1)[..., :-1]
    covered = missing / heights[..., 1:]  # of each gap between two channels
    covered[..., 1:] = np.maximum(covered[..., 1:], 0)
    covered[..., :-1] = np.minimum(covered[..., :-1], 1)
    return centres_hz[0] + np.vecdot(covered, np.diff(centres_hz))
