"""The report's two ways of comparing voices (5.3.1). Each sums speech up in statistics, and scores two."""

from dataclasses import dataclass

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

    def score(self, first: np.ndarray, second: np.ndarray, same_room: bool) -> float:
        return (_gain_per_frame(first, second) + _gain_per_frame(second, first)) / 2


def _gain_per_frame(voice: np.ndarray, speech: np.ndarray) -> float:
    """The report's equation 5.8, with frames left in the components that the UBM gave them to."""
    shifts = voice[:, 1:] / (voice[:, :1] + RELEVANCE_FRAMES)
    return float(np.vdot(shifts, speech[:, 1:] - speech[:, :1] / 2 * shifts) / speech[:, 0].sum())


@dataclass(frozen=True, eq=False)
class Plda:
    """Axes along which a typical utterance scatters by 1 about its voice, independently on each."""

    axes: np.ndarray  # (factor, axis)
    voice_variances: np.ndarray  # (axis,)
    room_variances: np.ndarray  # (axis,): of what two utterances share, whoever spoke them

    def log_ratio(self, first: np.ndarray, second: np.ndarray) -> float:
        """The report's equation 5.9, for two rows of a total weight and then a weighted sum of i-vectors."""
        one, other = (row[1:] @ self.axes / row[0] for row in (first, second))
        shared = np.array(
            [self.voice_variances + self.room_variances, self.room_variances]
        )  # same, different
        one_variance, other_variance = shared[0] + 1 / first[0], shared[0] + 1 / second[0]
        determinants = one_variance * other_variance - shared**2
        distances = (
            one**2 * other_variance + other**2 * one_variance - 2 * shared * (one * other)
        ) / determinants
        same, different = (distances + np.log(determinants)).sum(axis=1, dtype=float)
        return float(different - same) / 2


@dataclass(frozen=True, eq=False)
class IVectorPlda:
    """A voice is the mean direction of its i-vectors."""

    variability: TotalVariability
    one_room: Plda
    any_rooms: Plda

    def statistics(self, frames: np.ndarray, speech_s: float) -> np.ndarray:
        weight = speech_s / ((1 - WORDS_SHARE) * speech_s + WORDS_SHARE * TYPICAL_SPEECH_S)
        return weight * np.append(np.float32(1), self.variability.direction(frames))

    def score(self, first: np.ndarray, second: np.ndarray, same_room: bool) -> float:
        return (self.one_room if same_room else self.any_rooms).log_ratio(first, second)


Method = GmmUbm | IVectorPlda
METHODS: dict[str, type[Method]] = {"gmm-ubm": GmmUbm, "i-vector": IVectorPlda}
