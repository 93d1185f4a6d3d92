"""What every label format comes down to: stretches of time, each with what is known of its sound."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from math import ceil

import numpy as np

from twoears_expert.geometry import wrap_deg

FRAMES_PER_S = 10
LATEST_S = 1_000_000

# The classes of DCASE 2022 to 2024 in the order of their numbers, by our names where we have one.
DCASE_CLASSES = (
    *("female_speech", "male_speech", "clapping", "phone", "laughter", "domestic_sounds", "footsteps"),
    *("door_slam", "music", "musical_instrument", "water_tap", "bell", "knock"),
)

Points = tuple[tuple[float, float], ...]  # (time_s, azimuth_deg), with even movement between them


class SpeakersIn(StrEnum):
    """Where an Audacity or Praat file that says only who spoke has the names."""

    TEXT = "text"
    TIERS = "tiers"


@dataclass(frozen=True)
class Conventions:
    """What a label file does not say about itself."""

    classes: tuple[str, ...] = DCASE_CLASSES
    tiers: tuple[str, ...] = ()  # those to read; none means all
    speakers: SpeakersIn | None = None


@dataclass(frozen=True)
class Mark:
    start_s: float
    end_s: float
    label: str | None = None
    speaker: str | None = None
    track: Points = ()  # empty if the direction is not known
    source: str | None = None
    recording: str | None = None  # in a file that labels several

    def __post_init__(self) -> None:
        if not 0 <= self.start_s <= LATEST_S or not self.end_s <= LATEST_S:
            raise ValueError(f"times are seconds from the start of the recording, up to {LATEST_S:,}.")
        if self.end_s < self.start_s:
            raise ValueError(f"it ends at {self.end_s:g} s, before it starts at {self.start_s:g} s.")
        if any(not abs(azimuth_deg) <= 360 for _, azimuth_deg in self.track):
            raise ValueError("an azimuth is in degrees, from -360 to 360.")

    @property
    def azimuth_deg(self) -> float | None:
        """Half way through."""
        return float(along(self.track, np.array((self.start_s + self.end_s) / 2))) if self.track else None

    @property
    def frames(self) -> range:
        """Those of 100 ms whose middle it covers."""
        return range(*(ceil(round(time_s * FRAMES_PER_S - 0.5, 6)) for time_s in (self.start_s, self.end_s)))

    def directions(self) -> Iterable[tuple[int, float]]:
        """Each of its frames with the azimuth there, if that is known."""
        middles_s = (np.array(self.frames) + 0.5) / FRAMES_PER_S
        return zip(self.frames, along(self.track, middles_s).tolist(), strict=True) if self.track else ()


@dataclass(frozen=True)
class Labels:
    marks: list[Mark]
    classes: tuple[str, ...] | None = None  # if it is known that no other sounds were labelled
    notes: list[str] = field(default_factory=list)


def along(track: Points, time_s: np.ndarray) -> np.ndarray:
    """The azimuths at these times. A track goes the short way round, and rests beyond its ends."""
    times_s, azimuths_deg = np.transpose(track)
    return wrap_deg(np.interp(time_s, times_s, np.unwrap(azimuths_deg, period=360)))


def resting_at(azimuth_deg: float | None) -> Points:
    return () if azimuth_deg is None else ((0.0, azimuth_deg),)


def lanes(marks: Iterable[Mark]) -> list[list[Mark]]:
    """The marks in order of time, dealt into as few rows as leave none overlapping."""
    rows: list[list[Mark]] = []
    for mark in sorted(marks, key=lambda mark: mark.start_s):
        if row := next((row for row in rows if row[-1].end_s <= mark.start_s), None):
            row.append(mark)
        else:
            rows.append([mark])
    return rows


def plain(name: str) -> str:
    """What `Male speech` and `male_speech` have in common."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())
