"""Turning a classifier's evidence into probabilities: Platt's method, for several classes and for none."""

import numpy as np
from scipy.optimize import minimize

from twoears_expert.hearing.what.sound_model import Calibration

STRANGER_SHARE = 0.15  # of sounds are expected to be of no class that was heard in training
DOUBT = 0.002  # of labels are taken to be wrong, which keeps the slope finite when no example is missed


def calibrate(evidence: np.ndarray, classes: np.ndarray, weights: np.ndarray) -> Calibration:
    """Fit to evidence for examples that the classifier was not trained on.

    Each example also stands in for a stranger, with the evidence for its own class struck out.
    """
    centre, spread = float(np.median(evidence.max(axis=1))), float(evidence.std(axis=1).mean())
    scaled = (evidence - centre) / spread
    count = evidence.shape[1]
    is_own = np.eye(count, dtype=bool)[classes]
    targets = (1 - DOUBT) * is_own + DOUBT / count

    def loss(parameters: np.ndarray) -> float:
        log_slope, *offsets = parameters
        calibration = Calibration(np.exp(log_slope), *offsets)
        known = _log_probabilities(calibration, scaled)
        strange = _log_probabilities(calibration, np.where(is_own, -np.inf, scaled))
        fits = (1 - STRANGER_SHARE) * (targets * known).sum(axis=1) + STRANGER_SHARE * strange[:, -1]
        return -np.average(fits, weights=weights)

    log_slope, counter_offset, stranger_logit = minimize(
        loss, [0, 0, -1], bounds=[(-5, 5), *[(-30, 30)] * 2]
    ).x
    slope = float(np.exp(log_slope)) / spread
    return Calibration(slope, float(counter_offset), float(stranger_logit + slope * centre))


def _log_probabilities(calibration: Calibration, evidence: np.ndarray) -> np.ndarray:
    """With a last column for none of the classes."""
    log_odds = np.pad(calibration.log_odds(evidence), ((0, 0), (0, 1)))
    return log_odds - np.logaddexp.reduce(log_odds, axis=1, keepdims=True)
