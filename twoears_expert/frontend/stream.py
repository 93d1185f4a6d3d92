"""Running the stages that the current requests need."""

from collections import Counter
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

BLOCK_SAMPLES = 6400  # short enough to stay in the cache, long enough to hide the cost of the calls
NOTHING = np.empty(0, np.float32)


class _Node:
    """A running stage and its latest output."""

    __slots__ = ("inputs", "output", "step")

    def __init__(self, step: Step, inputs: list["_Node"]) -> None:
        self.step = step
        self.inputs = inputs
        self.output = NOTHING

    def run(self, audio: np.ndarray) -> None:
        blocks = [node.output for node in self.inputs] or [audio]
        self.output = self.step(*blocks) if len(blocks[0]) else NOTHING


class FrontEnd:
    """Features of a stream of two-ear audio. How the stream is cut into chunks does not change them."""

    def __init__(self, sample_rate: int) -> None:
        self.sample_rate = checked_rate(sample_rate)
        self._samples_heard = 0
        self._users: Counter[Request] = Counter()
        self._outlets: dict[Request, _Node] = {}
        self._nodes: dict[Stage, _Node] = {}  # each after its inputs

    @property
    def stages(self) -> list[Stage]:
        """What is computed for each chunk, in order."""
        return list(self._nodes)

    def add(self, request: Request) -> None:
        """Compute this from now on. Stages that are new start from silence."""
        if not isinstance(request, Request):
            raise TwoEarsError(f"Expected a Request, such as Request('itd'), not {request!r}.")
        self._outlets[request] = self._node(last_stage(request, self.sample_rate))
        self._users[request] += 1

    def remove(self, request: Request) -> None:
        """Undo one `add`. The last one stops the stages that nothing else needs."""
        if request not in self._users:
            raise TwoEarsError(f"Cannot remove {request!r}: it was not added, or is already removed.")
        self._users[request] -= 1
        if self._users[request]:
            return
        del self._users[request], self._outlets[request]
        needed = set(self._outlets.values())
        for node in reversed(self._nodes.values()):
            if node in needed:
                needed.update(node.inputs)
        self._nodes = {stage: node for stage, node in self._nodes.items() if node in needed}

    def process(self, audio: ArrayLike) -> dict[Request, np.ndarray]:
        """The frames that this (samples, 2) chunk completes, for each request. They are the caller's to keep."""
        samples = checked_audio(audio)
        collected: list[list[np.ndarray]] = [[] for _ in self._outlets]
        for start in range(0, len(samples), BLOCK_SAMPLES):
            block = samples[start : start + BLOCK_SAMPLES]
            for node in self._nodes.values():
                node.run(block)
            for frames, node in zip(collected, self._outlets.values(), strict=True):
                if len(node.output):
                    frames.append(node.output.copy())
        self._samples_heard += len(samples)
        return {
            request: self._joined(request, frames)
            for request, frames in zip(self._outlets, collected, strict=True)
        }

    def _joined(self, request: Request, blocks: list[np.ndarray]) -> np.ndarray:
        if not blocks:
            return np.empty((0, *_frame_shape(request, self.sample_rate)), np.float32)
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)

    def _node(self, stage: Stage) -> _Node:
        if stage not in self._nodes:
            inputs = [self._node(source) for source in stage.inputs]
            self._nodes[stage] = _Node(stage.start(self._samples_heard), inputs)
        return self._nodes[stage]


@lru_cache(maxsize=256)
def _frame_shape(request: Request, sample_rate: int) -> tuple[int, ...]:
    """Found by computing a frame, so that it cannot disagree with the stages."""
    front_end = FrontEnd(sample_rate)
    front_end.add(request)
    silence = np.zeros((round(max(request.frame_s, request.ams_frame_s) * sample_rate) + 1024, 2), np.float32)
    return front_end.process(silence)[request].shape[1:]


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
    front_end = FrontEnd(sample_rate)
    for name in [requests] if isinstance(requests, str) else requests:
        front_end.add(Request(name, channels, low_hz, high_hz, hair_cell, **parameters))
    return {request.name: frames for request, frames in front_end.process(audio).items()}
