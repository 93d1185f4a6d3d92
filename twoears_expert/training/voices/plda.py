"""Fitting PLDA (Prince and Elder 2007) to i-vectors whose voices and meetings are known."""

import numpy as np
from scipy.linalg import eigh
from sklearn.covariance import shrunk_covariance

from twoears_expert.hearing.who.methods import Plda

SHRINKAGE = 0.1
LEAST_VOICE_VARIANCE = 0.01
# Of the scatter between rooms, to be expected within one: colour drifts as people turn and lean.
OTHER_ROOMS_SHARE = 0.3


def fit_plda(directions: np.ndarray, voices: np.ndarray, meetings: np.ndarray) -> tuple[Plda, Plda]:
    """For two utterances in one room, whose colour they share, and for two in any rooms."""
    total = directions.T @ directions / len(directions)
    across_rooms = _scatter(directions, voices)
    in_a_room = _scatter(directions, voices * (meetings.max() + 1) + meetings)
    in_a_room += OTHER_ROOMS_SHARE * (across_rooms - in_a_room)
    return (
        _diagonalised(in_a_room, _scatter(directions, meetings), total),
        _diagonalised(across_rooms, total, total),
    )


def _scatter(rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The pooled covariance of rows about the means of their groups."""
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    sums = np.zeros((len(sizes), rows.shape[1]))
    np.add.at(sums, groups, rows)
    offsets = rows - (sums / sizes[:, None])[groups]
    return offsets.T @ offsets / max(len(rows) - len(sizes), 1)


def _diagonalised(one_voice: np.ndarray, all_voices: np.ndarray, total: np.ndarray) -> Plda:
    voice_variances, axes = eigh(all_voices - one_voice, shrunk_covariance(one_voice, SHRINKAGE))
    room_variances = ((total - all_voices) @ axes * axes).sum(axis=0)
    fitted = axes, voice_variances.clip(LEAST_VOICE_VARIANCE), room_variances.clip(0)
    return Plda(*(values.astype(np.float32) for values in fitted))
