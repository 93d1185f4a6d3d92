"""Joining sound and sight: audio is cut so that each frame belongs to a block's first sample."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from twoears_expert.world.interface import Block, Frame
from twoears_expert.world.neck import one_if_still

# A time on the audio's clock, and what makes the frame. That is put off, as the head may yet turn.
Shot = tuple[float, Callable[[], Frame]]


def cut_at_frames(blocks: Iterable[Block], shots: Iterable[Shot], sample_rate: int) -> Iterator[Block]:
    """The same audio in shorter blocks. Frames before or after it, or out of order, are dropped."""
    upcoming = _in_order(shots, sample_rate)
    shot = next(upcoming, None)
    first_sample = 0
    for block in blocks:
        start, frame = 0, None
        while shot and (cut := shot[0] - first_sample) < len(block.audio):
            if cut > start:
                yield _part(block, slice(start, cut), frame)
            start, frame = cut, shot[1]()
            shot = next(upcoming, None)
        yield _part(block, slice(start, None), frame)
        first_sample += len(block.audio)


def _in_order(shots: Iterable[Shot], sample_rate: int) -> Iterator[tuple[int, Callable[[], Frame]]]:
    latest = -1
    for time_s, make_frame in shots:
        if (sample := round(time_s * sample_rate)) > latest:
            latest = sample
            yield sample, make_frame


def _part(block: Block, samples: slice, frame: Frame | None) -> Block:
    head_deg = block.head_deg
    if isinstance(head_deg, np.ndarray):
        head_deg = one_if_still(head_deg[samples])
    return Block(block.audio[samples], head_deg, frame)
