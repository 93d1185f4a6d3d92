"""The unit of work, and of sharing, in the front end."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Step = Callable[..., Any]  # arrays in and out, except for the spans of framing.py

CACHE_LINE_BYTES = 64


@dataclass(frozen=True)
class Stage(ABC):
    """A description of one computation. Equal stages give equal output, so only one of them runs.

    The fields that hold stages are its inputs, in order; a stage with none reads the audio. For the
    kernels, signals are (time, ear, lane): one channel per lane, and zeros in the lanes left over.
    """

    @property
    def inputs(self) -> list["Stage"]:
        return [value for value in vars(self).values() if isinstance(value, Stage)]

    @property
    def stride(self) -> int:
        """Samples of audio per row of output."""
        return self.inputs[0].stride if self.inputs else 1

    @abstractmethod
    def start(self, first_sample: int) -> Step:
        """A function, with state of its own, from each block of the inputs to a block of output.

        `first_sample` counts the audio that has gone by. The function never gets an empty block, leaves
        its arguments unchanged, and may overwrite its previous result.
        """


class Workspace:
    """Aligned rows that serve block after block. Fresh arrays this large cost more than filling them."""

    def __init__(self) -> None:
        self._rows = np.empty(0, np.float32)

    def take(self, *shape: int) -> np.ndarray:
        """An uninitialised array. Only the first axis may differ between calls."""
        if shape[0] > len(self._rows) or self._rows.ndim != len(shape):
            size_bytes = math.prod(shape) * self._rows.itemsize
            memory = np.empty(size_bytes + CACHE_LINE_BYTES, np.uint8)
            aligned = memory[-memory.ctypes.data % CACHE_LINE_BYTES :][:size_bytes]
            self._rows = aligned.view(np.float32).reshape(shape)
        return self._rows[: shape[0]]


class History:
    """Puts the latest frames before each new block. The first frame stands in for those before it."""

    def __init__(self, frames: int) -> None:
        self._frames = frames
        self._past: np.ndarray | None = None

    def extend(self, block: np.ndarray) -> np.ndarray:
        past = block[:1].repeat(self._frames, axis=0) if self._past is None else self._past
        joined = np.concatenate([past, block])
        self._past = joined[len(block) :]
        return joined
