"""Cue integration: location and periodicity share each cell of a mixture among its sources."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from twoears_expert.frontend.layers import softmax
from twoears_expert.geometry import lateral_deg
from twoears_expert.hearing.events.proto_object import BANDS, REQUESTS, SAMPLE_RATE, SILENT_POWER, both_ears
from twoears_expert.hearing.where.head_model import AZIMUTHS_DEG, HeadModel

AIM_ERROR_DEG = 6.0
CONTEXT_FRAMES = 50  # further away, a frame has next to no say in another's masks
# The weights were fitted to ideal ratio masks by logistic regression, on training sounds in simulated rooms.
# Location is pooled around each cell with these deviations, in frames and in bands, and counts this much.
NEIGHBOURHOODS = ((1.5, 0.7, 0.3), (8.0, 0.0, 0.6), (25.0, 0.0, 0.25))
FRAME_WEIGHT, FRAGMENT_WEIGHT, PRESENCE_WEIGHT = 0.5, 0.8, 0.3
SMALL_FRAGMENT_CELLS = 10  # one of this size is trusted by half
LOWEST_NATS = -30
GLIMPSE_NATS = 6.0  # the evidence that a frame needs to be direct sound from a source
PRESENCE_FRAMES, FAINT_PRESENCE = 20.0, 0.01


class Masks(NamedTuple):
    shares: np.ndarray  # (source, frame, band): of each cell's power; they add up to 1
    glimpses: np.ndarray  # (source, frame): the chance that the frame is that source's direct sound
    presence: np.ndarray  # (source, frame): glimpses, averaged over the time around


def source_masks(
    model: HeadModel, cues: Mapping[str, np.ndarray], azimuths_head_deg: np.ndarray, fragments: np.ndarray
) -> Masks:
    """Masks for some seconds of the localiser's cues, given each source's direction as (source, frame).

    A direction and its front/back mirror give the same mask. `fragments` are a PitchTracker's, or zeros.
    """
    evidence = _location_evidence(model, cues, azimuths_head_deg)
    magnitude = np.sqrt(both_ears(cues["ratemap"]) + np.float32(SILENT_POWER))
    # Sound that is rising and alike in both ears has come straight from its source.
    directness = np.square(np.square(cues["ic"])) * (np.diff(magnitude, axis=0, prepend=magnitude[:1]) > 0)
    direct = (evidence * directness).sum(axis=2)
    glimpses = softmax(np.vstack([direct, np.full_like(direct[:1], GLIMPSE_NATS)]), 0, LOWEST_NATS)[:-1]
    presence = glimpses @ _blur(len(magnitude), PRESENCE_FRAMES).T

    prominence = magnitude / (_blur(len(magnitude), 10.0) @ magnitude)
    scores = FRAME_WEIGHT * _pooled(evidence, prominence, 1.0, 8.0)
    for frames, bands, weight in NEIGHBOURHOODS:
        scores += weight * _pooled(evidence, magnitude, frames, bands)
    scores += FRAGMENT_WEIGHT * _by_fragment(evidence, fragments)
    scores += PRESENCE_WEIGHT * np.log(presence + FAINT_PRESENCE)[..., None]
    return Masks(softmax(scores, 0, LOWEST_NATS), glimpses, presence)


def band_weights(frequencies_hz: np.ndarray) -> np.ndarray:
    """The (band, frequency) matrix that interpolates a mask to other frequencies."""
    bands = np.arange(BANDS)
    places = np.interp(frequencies_hz, REQUESTS["ratemap"].centres_hz(SAMPLE_RATE), bands)
    return np.maximum(1 - abs(places - bands[:, None]), 0).astype(np.float32)


def _location_evidence(
    model: HeadModel, cues: Mapping[str, np.ndarray], azimuths_head_deg: np.ndarray
) -> np.ndarray:
    """(source, frame, band): how much better each source explains each cell than diffuse sound, in nats."""
    aims = _aims()[np.rint(lateral_deg(azimuths_head_deg) + 90).astype(int)]
    ratios = np.exp(model.mixtures.log_ratios(cues["itd"], cues["ild"]))
    return np.ascontiguousarray(np.log(ratios @ aims.transpose(1, 2, 0)).transpose(2, 0, 1))


def _pooled(evidence: np.ndarray, weights: np.ndarray, frames: float, bands: float) -> np.ndarray:
    """A weighted mean over a Gaussian neighbourhood."""
    sums = _blur(len(weights), frames) @ np.vstack([evidence * weights, weights[None]])
    if bands:
        sums = sums @ _blur(BANDS, bands).T
    return sums[:-1] / sums[-1]


def _by_fragment(evidence: np.ndarray, fragments: np.ndarray) -> np.ndarray:
    """A fragment is one sound, so all its cells vote together (Christensen et al. 2009)."""
    numbers = np.maximum(fragments - fragments[fragments > 0].min(initial=fragments.max()) + 1, 0)
    trust = 1 / (np.bincount(numbers.ravel()) + SMALL_FRAGMENT_CELLS)
    votes = [(np.bincount(numbers.ravel(), cells.ravel()) * trust)[numbers] for cells in evidence]
    return np.array(votes, np.float32) * (fragments > 0)


@cache
def _aims() -> np.ndarray:
    """For each whole lateral angle from -90°, the weight of each of AZIMUTHS_DEG."""
    return _gaussians(np.arange(-90, 91), lateral_deg(AZIMUTHS_DEG), AIM_ERROR_DEG)


@lru_cache(maxsize=32)
def _blur(length: int, deviation: float) -> np.ndarray:
    """The matrix that smooths along an axis of this length."""
    return _gaussians(np.arange(length), np.arange(length), deviation)


def _gaussians(centres: np.ndarray, places: np.ndarray, deviation: float) -> np.ndarray:
    exponent = np.square((places - centres[:, None]).astype(np.float32) / deviation) / 2
    weights = np.exp(-np.minimum(exponent, 12)) * (exponent < 12)  # the far tails would be denormal, and slow
    return weights / weights.sum(axis=1, keepdims=True)
