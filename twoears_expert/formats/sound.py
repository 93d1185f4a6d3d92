"""What every reader of sound has in common. Samples are float32 with shape (samples, channels)."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

import numpy as np

from twoears_expert.errors import TwoEarsError

WHOLE_FILE_BLOCK_S = 10.0

warn = logging.getLogger(__name__).warning


class Sound(ABC):
    """Sound on disk that is read a block at a time, so that memory stays flat."""

    path: Path
    sample_rate: int
    channels: int
    duration_s: float  # as the file states it

    @abstractmethod
    def blocks(self, block_s: float) -> Iterator[np.ndarray]:
        """The audio in order. The last block may be shorter than the others."""

    @abstractmethod
    def close(self) -> None: ...

    def full_scale(self) -> float:
        """The sample value to take for 1. Only floating-point files can be far from that."""
        return 1.0

    def read_all(self) -> np.ndarray:
        # In blocks, because the length in a damaged file's header cannot be trusted.
        return np.concatenate(list(self.blocks(WHOLE_FILE_BLOCK_S)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def repaired(blocks: Iterable[np.ndarray], sound: Sound) -> Iterator[np.ndarray]:
    """The blocks with silence for samples that are no numbers, and a warning. Some must be good."""
    position = bad_count = first_bad = 0
    for block in blocks:
        if not (is_good := np.isfinite(block)).all():
            if not bad_count:
                first_bad = position + int(is_good.all(axis=1).argmin())
            bad_count += int((~is_good).sum())
            block = np.where(is_good, block, 0)
        position += len(block)
        yield block
    if not position:
        raise TwoEarsError(f"{sound.path} is cut off before its first sample. Copy or export it again.")
    if bad_count == position * sound.channels:
        raise TwoEarsError(f"Every sample in {sound.path} is NaN or infinite. Export it again.")
    if bad_count:
        warn(
            "%s is NaN or infinite in %d of its samples, from %.2f s on. They count as silence.",
            sound.path,
            bad_count,
            first_bad / sound.sample_rate,
        )
