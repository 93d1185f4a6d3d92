"""What a mask trainer is given."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Lesson(NamedTuple):
    """One mixture."""

    cues: np.ndarray  # (cue, band, frame)
    ideal: np.ndarray  # (band, frame): whether speech dominates


def end_to_end(lessons: Sequence[Lesson], most: int) -> Lesson:
    """The first few as one."""
    return Lesson(*(np.concatenate(parts, axis=-1) for parts in zip(*lessons[:most], strict=True)))
