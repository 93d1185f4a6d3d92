"""The report's two ways of comparing voices (5.3.1). Each sums speech up in statistics, and scores two.

Statistics may be stacked along a first axis, to score many pairs at once.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twoears_expert.hearing.who.ubm import TotalVariability, Ubm

RELEVANCE_FRAMES = 8.0  # a component that has seen this many moves halfway to their mean
TYPICAL_SPEECH_S = 2.0  # of the utterances that PLDA is fitted to
WORDS_SHARE = 0.6  # of their scatter comes from what was said, and so shrinks as speech goes on


@dataclass(frozen=True, eq=False)
class GmmUbm:
    """A voice is the UBM with its means moved by MAP adaptation."""

    ubm: Ubm

    def statistics(self, frames: np.ndarray, speech_s: float) -> np.ndarray:
        """For each component, its count and then its sums."""
        return np.hstack(self.ubm.statistics(frames))

    def score(self, first: np.ndarray, second: np.ndarray, same_room: bool) -> np.ndarray:
        return (_gain_per_frame(first, second) + _gain_per_frame(second, first)) / 2


def _gain_per_frame(voice: np.ndarray, speech: np.ndarray) -> np.ndarray:
    """The report's equation 5.8, with frames left in the components that the UBM gave them to."""
    shifts = voice[..., 1:] / (voice[..., :1] + RELEVANCE_FRAMES)
    gains = shifts * (speech[..., 1:] - speech[..., :1] / 2 * shifts)
    return gains.sum(axis=(-2, -1), dtype=float) / speech[..., 0].sum(axis=-1)


@dataclass(frozen=True, eq=False)
class Plda:
    """Axes along which a typical utterance scatters by 1 about its voice, independently on each."""

    axes: np.ndarray  # (factor, axis)
    voice_variances: np.ndarray  # (axis,)
    room_variances: np.ndarray  # (axis,): of what two utterances share, whoever spoke them

    def log_ratio(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The report's equation 5.9, for two rows of a total weight and then a weighted sum of i-vectors."""
        rows = np.array([first, second])
        scatter = 1 / rows[..., :1]
        points = rows[..., 1:] @ self.axes * scatter
        shared = self._shared.reshape(2, *[1] * (first.ndim - 1), -1)
        variances = scatter + self._shared[0]
        determinants = variances[0] * variances[1] - np.square(shared)
        apart = np.square(points) * variances[::-1]
        distances = (apart[0] + apart[1] - 2 * shared * (points[0] * points[1])) / determinants
        same, different = (distances + np.log(determinants)).sum(axis=-1, dtype=float)
        return (different - same) / 2

    @cached_property
    def _shared(self) -> np.ndarray:
        """The variance that two utterances have in common, if they are from one voice and if from two."""
        return np.array([self.voice_variances + self.room_variances, self.room_variances])


@dataclass(frozen=True, eq=False)
class IVectorPlda:
    """A voice is the mean direction of its i-vectors."""

    variability: TotalVariability
    one_room: Plda
    any_rooms: Plda

    def statistics(self, frames: np.ndarray, speech_s: float) -> np.ndarray:
        weight = speech_s / ((1 - WORDS_SHARE) * speech_s + WORDS_SHARE * TYPICAL_SPEECH_S)
        return weight * np.append(np.float32(1), self.variability.direction(frames))

    def score(self, first: np.ndarray, second: np.ndarray, same_room: bool) -> np.ndarray:
        return (self.one_room if same_room else self.any_rooms).log_ratio(first, second)


Method = GmmUbm | IVectorPlda
METHODS: dict[str, type[Method]] = {"gmm-ubm": GmmUbm, "i-vector": IVectorPlda}
