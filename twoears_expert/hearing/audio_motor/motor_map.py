"""The table of the cues that each direction gives (thesis 3.3, appendix C)."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from twoears_expert.formats.model_file import read_model, write_model
from twoears_expert.hearing.audio_motor.cues import (
    CODE_SHAPE,
    NARROWEST_M,
    WIDEST_M,
    longest_itd_s,
    mirrored,
    onset_count,
)
from twoears_expert.hearing.where.localiser import LATERALS_DEG, Glimpse

KIND, FORMAT_VERSION = "map", 1
SHAPE = (len(LATERALS_DEG), *CODE_SHAPE)

UNTAUGHT_ERROR_DEG = 70.0
GUESS = 0.02  # the experience that a map which has had no lesson starts with
HALF_LESSON_ONSETS = 3  # a band with this many onsets counts as half a lesson
SPARE_ONSETS = 10  # keep a handful of onsets from looking clear by chance
CLARITY_RANGE = (0.7, 2.0)  # from just above what diffuse noise reaches to what a near talker gives


class Lesson(NamedTuple):
    lateral_deg: float  # where the sound came from
    spread_deg: float  # how far to each side the neighbouring angles learn too
    share: float = 1.0  # of a whole lesson
    mirror_share: float = 0.0  # of that, for the same angle on the other side


@dataclass(frozen=True, eq=False)
class AudioMotorMap:
    """Never changes: a lesson gives a new map, so listeners can start from the same one."""

    table: np.ndarray  # (lateral angle, cue, band, node): the mean of the lessons' patterns
    experience: np.ndarray  # (lateral angle, cue, band, 1): how many lessons' worth that mean rests on
    spacing_m: float  # of the microphones
    error_deg: float = UNTAUGHT_ERROR_DEG  # by how much it is expected to miss

    @classmethod
    def blank(cls, spacing_m: float) -> Self:
        longest_itd_s(spacing_m)  # refuses an impossible one
        return cls(np.zeros(SHAPE, np.float32), np.full((*SHAPE[:-1], 1), GUESS, np.float32), spacing_m)

    @classmethod
    def random(cls, spacing_m: float, seed: int = 0) -> Self:
        noise = np.random.default_rng(seed).uniform(-0.5, 0.5, SHAPE).astype(np.float32)
        return replace(cls.blank(spacing_m), table=_pattern(noise))

    @property
    def max_itd_s(self) -> float:
        return longest_itd_s(self.spacing_m)

    def locate(self, code: np.ndarray) -> float:
        """The lateral angle at which an utterance's cues fit best. Every band has an equal say."""
        return _peak(self._filters @ (_pattern(code) * _presence(code)).ravel())[0]

    def glimpses(self, code: np.ndarray, duration_s: float) -> list[Glimpse]:
        """The direction of a moment's cues, if they have one. A map cannot tell front from back."""
        lateral_deg, height = _peak(self._filters @ code.ravel())
        clarity = height / (onset_count(code) + SPARE_ONSETS) ** 0.5
        share = float(np.interp(clarity, CLARITY_RANGE, (0, 1)))
        return [Glimpse(lateral_deg, share * duration_s, 0.5)] if share else []

    def taught(self, code: np.ndarray, lesson: Lesson, rate: float = 0.0) -> Self:
        """After a lesson (equation 3.10).

        Each entry is the mean of its lessons until a new one would count for less than `rate`. The other
        side learns the opposite ITDs but no IIDs, since two microphones are seldom equally sensitive.
        """
        table, experience = self.table, self.experience
        other_side = mirrored(code), -lesson.lateral_deg, (0, lesson.mirror_share)
        for cues, lateral_deg, cue_weights in (other_side, (code, lesson.lateral_deg, (1, 1))):
            nearness = np.exp(-0.5 * ((LATERALS_DEG - lateral_deg) / lesson.spread_deg) ** 2)
            by_row = np.outer(lesson.share * nearness, cue_weights).astype(np.float32)
            weight = by_row[..., None, None] * _presence(cues)
            experience = experience + weight
            table = table + weight * np.maximum(1 / experience, rate) * (_pattern(cues) - table)
        return replace(self, table=table, experience=experience)

    @cached_property
    def _filters(self) -> np.ndarray:
        """What sets each angle apart from the others. An angle that is hardly known has little say."""
        filters = _pattern(self.table) * self.experience / (self.experience + 1)
        return (filters - filters.mean(axis=0)).reshape(len(LATERALS_DEG), -1)

    def save(self, path: Path | str, overwrite: bool = False) -> None:
        write_model(Path(path), KIND, FORMAT_VERSION, asdict(self), overwrite)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        file = read_model(Path(path), KIND, FORMAT_VERSION)
        table, experience = file.numbers("table", *SHAPE), file.numbers("experience", *SHAPE[:-1], 1)
        spacing_m, error_deg = float(file.numbers("spacing_m")), float(file.numbers("error_deg"))
        file.require(np.abs(table).max() <= 1.001, "its table is not normalised")
        file.require(
            GUESS / 2 < experience.min() <= experience.max() < 1e30, "its experience is out of range"
        )
        file.require(NARROWEST_M <= spacing_m <= WIDEST_M, "its microphone spacing is out of range")
        file.require(0 <= error_deg <= 180, "its error is out of range")
        return cls(table.astype(np.float32), experience.astype(np.float32), spacing_m, error_deg)


def _pattern(code: np.ndarray) -> np.ndarray:
    """Each band's responses with mean 0 and norm 1, or all 0 where it has none."""
    centred = code - code.mean(axis=-1, keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=-1, keepdims=True), 1e-9)


def _presence(code: np.ndarray) -> np.ndarray:
    onsets = code.sum(axis=-1, keepdims=True)
    return onsets / (onsets + HALF_LESSON_ONSETS)


def _peak(evidence: np.ndarray) -> tuple[float, float]:
    """The place and height of the top, between rows by a parabola. Beyond the ears, the rows repeat."""
    top = int(evidence.argmax())
    before, height, after = np.pad(evidence, 1, "reflect")[top : top + 3].tolist()
    bend = before - 2 * height + after
    place = top + ((before - after) / (2 * bend) if bend else 0.0)
    return float(np.interp(place, range(len(evidence)), LATERALS_DEG)), height
