"""Running the stages that the current requests need."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from twoears_expert.errors import TwoEarsError
from twoears_expert.frontend.audio import checked_audio, checked_rate
from twoears_expert.frontend.recipes import last_stage
from twoears_expert.frontend.request import Request
from twoears_expert.frontend.stage import Stage, Step

BLOCK_SAMPLES = 8000  # short enough to stay in the cache, long enough to hide the cost of the calls
NOTHING = np.empty(0, np.float32)


class _Node:
    """A running stage and its latest output."""

    __slots__ = ("inputs", "output", "step")

    def __init__(self, step: Step, inputs: list["_Node"]) -> None:
        self.step = step
        self.inputs = inputs
        self.output = NOTHING


class _Outlet:
    """Gathers one request's rows from the blocks of a chunk."""

    def __init__(self, stage: Stage, node: _Node) -> None:
        self.node = node
        self.users = 0
        self._stride = stage.stride
        self._row_shape = _row_shape(stage)
        self._rows = NOTHING
        self._filled = 0

    def expect(self, samples: int) -> None:
        self._rows = np.empty((math.ceil(samples / self._stride), *self._row_shape), np.float32)
        self._filled = 0

    def collect(self) -> None:
        if len(block := self.node.output):
            _copy(block, self._rows[self._filled : self._filled + len(block)])
            self._filled += len(block)

    def hand_over(self) -> np.ndarray:
        rows, self._rows = self._rows, NOTHING
        return rows[: self._filled]

    def latest(self) -> np.ndarray:
        """The same for a chunk of one block."""
        block = self.node.output
        if not len(block):
            return np.empty((0, *self._row_shape), np.float32)
        if block.flags.c_contiguous:
            return block.astype(np.float32)
        return _copy(block, np.empty(block.shape, np.float32))


def _copy(block: np.ndarray, rows: np.ndarray) -> np.ndarray:
    if block.shape[-1] == 2 and not block.flags.c_contiguous:  # NumPy is slow along so short an axis
        rows[..., 0], rows[..., 1] = block[..., 0], block[..., 1]
    else:
        rows[:] = block
    return rows


class FrontEnd:
    """Features of a stream of two-ear audio. How the stream is cut into chunks does not change them."""

    def __init__(self, sample_rate: int, requests: Iterable[Request] = ()) -> None:
        self.sample_rate = checked_rate(sample_rate)
        self._samples_heard = 0
        self._outlets: dict[Request, _Outlet] = {}
        self._nodes: dict[Stage, _Node] = {}  # each after its inputs
        for request in requests:
            self.add(request)

    @property
    def stages(self) -> list[Stage]:
        """What is computed for each chunk, in order."""
        return list(self._nodes)

    def add(self, request: Request) -> None:
        """Compute this from now on. Stages that are new start from silence."""
        if not isinstance(request, Request):
            raise TwoEarsError(f"Expected a Request, such as Request('itd'), not {request!r}.")
        if request not in self._outlets:
            stage = last_stage(request, self.sample_rate)
            self._outlets[request] = _Outlet(stage, _connect(stage, self._nodes, self._samples_heard))
        self._outlets[request].users += 1

    def remove(self, request: Request) -> None:
        """Undo one `add`. The last one stops the stages that nothing else needs."""
        if request not in self._outlets:
            raise TwoEarsError(f"Cannot remove {request!r}: it was not added, or is already removed.")
        self._outlets[request].users -= 1
        if self._outlets[request].users:
            return
        del self._outlets[request]
        needed = {outlet.node for outlet in self._outlets.values()}
        for node in reversed(self._nodes.values()):
            if node in needed:
                needed.update(node.inputs)
        self._nodes = {stage: node for stage, node in self._nodes.items() if node in needed}

    def process(self, audio: ArrayLike) -> dict[Request, np.ndarray]:
        """For each request, a new array of the frames that this (samples, 2) chunk completes."""
        return self.process_checked(checked_audio(audio))

    def process_checked(self, samples: np.ndarray) -> dict[Request, np.ndarray]:
        """The same for what `checked_audio` has returned."""
        self._samples_heard += len(samples)
        if len(samples) <= BLOCK_SAMPLES:
            _run(self._nodes, samples)
            return {request: outlet.latest() for request, outlet in self._outlets.items()}
        for outlet in self._outlets.values():
            outlet.expect(len(samples))
        for start in range(0, len(samples), BLOCK_SAMPLES):
            _run(self._nodes, samples[start : start + BLOCK_SAMPLES])
            for outlet in self._outlets.values():
                outlet.collect()
        return {request: outlet.hand_over() for request, outlet in self._outlets.items()}


def _run(nodes: dict[Stage, _Node], audio: np.ndarray) -> None:
    for node in nodes.values():
        block = node.inputs[0].output if node.inputs else audio
        if not len(block):
            node.output = NOTHING
        elif len(node.inputs) > 1:
            node.output = node.step(*[source.output for source in node.inputs])
        else:
            node.output = node.step(block)


def _connect(stage: Stage, nodes: dict[Stage, _Node], first_sample: int) -> _Node:
    """The stage's node, added to `nodes` after its inputs unless it is there already."""
    if stage not in nodes:
        inputs = [_connect(source, nodes, first_sample) for source in stage.inputs]
        nodes[stage] = _Node(stage.start(first_sample), inputs)
    return nodes[stage]


@lru_cache(maxsize=256)
def _row_shape(stage: Stage) -> tuple[int, ...]:
    """Found by running the stage on silence, so that the two cannot disagree."""
    nodes: dict[Stage, _Node] = {}
    last = _connect(stage, nodes, first_sample=0)
    silence = np.zeros((512, 2), np.float32)
    while not len(last.output):
        _run(nodes, silence)
    return last.output.shape[1:]


def features(
    audio: ArrayLike,
    sample_rate: int,
    requests: str | Iterable[str],
    channels: int = 32,
    low_hz: float = 80,
    high_hz: float = 8000,
    hair_cell: str = "dau",
    **parameters: Any,
) -> dict[str, np.ndarray]:
    """The named features of (samples, 2) audio: time first, then frequency channel, and the ear last.

    Any other parameter of `Request` may be given by keyword.
    """
    names = [requests] if isinstance(requests, str) else requests
    wanted = [Request(name, channels, low_hz, high_hz, hair_cell, **parameters) for name in names]
    front_end = FrontEnd(sample_rate, wanted)
    return {request.name: frames for request, frames in front_end.process(audio).items()}
