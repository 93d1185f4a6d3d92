"""What a listener needs from any world."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from twoears_expert.seeing.sighting import Sighting

Frame = np.ndarray | list[Sighting]  # RGB pixels (height, width, 3) of uint8, or the faces already found


@dataclass(frozen=True, eq=False)
class Block:
    audio: np.ndarray  # (samples, 2), float32, left ear first
    head_deg: float | np.ndarray  # where the head really was: one value per sample if it moved
    frame: Frame | None = None  # what the camera saw at the first sample, if it took a frame then


class World(ABC):
    sample_rate: int
    duration_s: float
    head_range_deg: tuple[float, float]  # where turn_to can take the head; (0, 0) if it cannot obey
    camera_fov_deg: float | None = None  # horizontal; None if there is no camera
    files: list[Path]  # all that sound and sight depend on, the main file first

    @abstractmethod
    def read(self) -> Block | None:
        """The next stretch of audio, or None at the end."""

    @abstractmethod
    def turn_to(self, target_deg: float | None) -> None:
        """Ask the head to turn, or with None to stop where it is. Repeating a request changes nothing."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
