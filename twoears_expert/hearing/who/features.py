"""The frames of an event that a voice is judged by (report 5.3.2). None depends on the event's level."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from twoears_expert.frontend import Request
from twoears_expert.hearing.events import REQUESTS, ProtoObject
from twoears_expert.hearing.events.proto_object import SILENT_POWER, both_ears, cepstrum, decibels

# Filters this narrow resolve the lower harmonics, and so show pitch and voice quality as well as formants.
FINE_RATEMAP = Request(
    "ratemap",
    channels=128,
    low_hz=70,
    high_hz=7400,
    bandwidth_erb=0.3,
    hair_cell="none",
    decay_s=0,
    frame_s=0.04,
    hop_s=0.02,
)
FINE_BANDS = FINE_RATEMAP.channels
ENVELOPE_BANDS, ENVELOPE_WIDTH = 48, 1.8  # the deviation of each, in fine bands
ENVELOPE_COUNT, SLOPE_COUNT = 28, 14
GFCC_COUNT = 24
SPEECH_RANGE_DB = 30.0  # frames further below the loud ones are pauses and echoes
FLOOR_SHARE = 2e-5  # of the mean power, below which a band holds only the room's noise

_offsets = np.arange(FINE_BANDS)[:, None] - np.linspace(0, FINE_BANDS - 1, ENVELOPE_BANDS)
_SMOOTHING = np.exp(-np.minimum((_offsets / ENVELOPE_WIDTH) ** 2 / 2, 30)).astype(np.float32)


class FeatureSet(NamedTuple):
    request_name: str
    request: Request
    from_power: Callable[[np.ndarray], np.ndarray]  # (frame, band, ear) to (frame, feature)

    def frames(self, event: ProtoObject) -> np.ndarray:
        """(frame, feature) for the event's loud frames, of which a very short event may have none."""
        return self.from_power(self.loud_power(event))

    def loud_power(self, event: ProtoObject) -> np.ndarray:
        power = event.frames[self.request_name].reshape(-1, self.request.channels, 2)
        if len(power):
            levels_db = decibels(power.sum(axis=(1, 2)))
            power = power[levels_db > np.sort(levels_db)[int(0.95 * len(power))] - SPEECH_RANGE_DB]
            power = power / (power.mean() + SILENT_POWER) + FLOOR_SHARE
        return power


def _average(power: np.ndarray) -> np.ndarray:
    return decibels(both_ears(power))


def _binaural(power: np.ndarray) -> np.ndarray:
    return decibels(np.hstack([power[..., 0], power[..., 1]]))


def _gfcc(power: np.ndarray) -> np.ndarray:
    return np.hstack([cepstrum(decibels(power[..., ear]), GFCC_COUNT) for ear in (0, 1)])


def _envelope(power: np.ndarray) -> np.ndarray:
    """The cepstrum of the spectrum with its harmonics smoothed over, and how its first terms are changing."""
    terms = cepstrum(decibels(both_ears(power) @ _SMOOTHING), ENVELOPE_COUNT)
    first = terms[:, :SLOPE_COUNT]
    return np.hstack([terms, np.roll(first, -1, axis=0) - np.roll(first, 1, axis=0)])


FEATURE_SETS = {
    "average-ratemap": FeatureSet("ratemap", REQUESTS["ratemap"], _average),
    "binaural-ratemap": FeatureSet("ratemap", REQUESTS["ratemap"], _binaural),
    "gfcc": FeatureSet("ratemap", REQUESTS["ratemap"], _gfcc),
    "fine-ratemap": FeatureSet("fine_ratemap", FINE_RATEMAP, _average),
    "fine-gfcc": FeatureSet("fine_ratemap", FINE_RATEMAP, _envelope),
}


class Speech(NamedTuple):
    """An utterance's frames in one or more feature sets."""

    frames: Mapping[str, np.ndarray]
    duration_s: float  # without the pauses

    @classmethod
    def of(cls, event: ProtoObject, features: Sequence[str]) -> "Speech":
        sets = {name: FEATURE_SETS[name] for name in features}
        by_request = {one.request_name: one for one in sets.values()}
        powers = {request: one.loud_power(event) for request, one in by_request.items()}
        frames = {name: one.from_power(powers[one.request_name]) for name, one in sets.items()}
        return cls(frames, min(len(frames[name]) * FEATURE_SETS[name].request.hop_s for name in features))


def requests_for(features: Sequence[str]) -> dict[str, Request]:
    return {FEATURE_SETS[name].request_name: FEATURE_SETS[name].request for name in features}
