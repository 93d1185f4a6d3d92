"""Features of the ratemap's level: onsets, offsets and cepstra. All are (frame, channel or feature, ear)."""

from dataclasses import dataclass

import numpy as np

from twoears_expert.frontend.stage import History, Stage, Step


@dataclass(frozen=True)
class Decibels(Stage):
    ratemap: Stage
    floor_db: float

    def start(self, first_sample: int) -> Step:
        floor = 10 ** (self.floor_db / 10)
        return lambda ratemap: 10 * np.log10(np.maximum(ratemap, floor))


@dataclass(frozen=True)
class LevelChange(Stage):
    """How far the level has risen, or fallen, since the frame before."""

    levels: Decibels
    rising: bool
    max_change_db: float

    def start(self, first_sample: int) -> Step:
        history = History(1)

        def step(levels_db: np.ndarray) -> np.ndarray:
            before_db = history.extend(levels_db)[:-1]
            change_db = levels_db - before_db if self.rising else before_db - levels_db
            return change_db.clip(0, self.max_change_db)

        return step


@dataclass(frozen=True)
class Cepstrum(Stage):
    """The first terms of the orthonormal DCT-II across channels."""

    levels: Decibels
    channels: int
    coefficients: int

    def start(self, first_sample: int) -> Step:
        angles = (
            np.outer(np.arange(self.coefficients), np.arange(self.channels) + 0.5) * np.pi / self.channels
        )
        basis = np.cos(angles)
        basis /= np.linalg.norm(basis, axis=1, keepdims=True)
        return lambda levels_db: (basis @ levels_db).astype(np.float32)
