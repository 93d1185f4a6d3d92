"""An event as the feature families see it: free of its level, and of whatever lies far below its peak."""

from functools import cached_property

import numpy as np

from twoears_expert.hearing.events.proto_object import ProtoObject, both_ears, decibels
from twoears_expert.hearing.what.statistics import pooled, row_sums

RANGE_DB = 45.0  # below the loudest cell, a quiet room and a noisy one are made to look alike
FLOOR = np.float32(10 ** (-RANGE_DB / 10))
LEAST_FRAMES = 12
WIDE_BANDS = 8


class EventView:
    """Holds what several families need, so that it is worked out once."""

    def __init__(self, event: ProtoObject) -> None:
        self.event = event

    @cached_property
    def power(self) -> np.ndarray:
        """(frame, band), with the loudest cell at 1."""
        return padded(relative(self.event.power), LEAST_FRAMES) + FLOOR

    @cached_property
    def levels_db(self) -> np.ndarray:
        return decibels(self.power)

    @cached_property
    def loudness(self) -> np.ndarray:
        """(frame,): the magnitude over all bands, which says how much each frame should count."""
        return np.sqrt(row_sums(self.power))

    @cached_property
    def wide_bands(self) -> np.ndarray:
        """(frame, wide band), compressed much as loudness is."""
        return np.sqrt(np.sqrt(pooled(self.power, WIDE_BANDS)))

    @cached_property
    def slopes(self) -> np.ndarray:
        """The change in `wide_bands` over 20 ms."""
        return self.wide_bands[2:] - self.wide_bands[:-2]

    def frames(self, request_name: str) -> np.ndarray:
        """A feature of both ears together."""
        return padded(both_ears(self.event.frames[request_name]), LEAST_FRAMES)

    def pooled_frames(self, request_name: str, groups: int) -> np.ndarray:
        """(frame, group of bands) of both ears together, in one step."""
        frames = self.event.frames[request_name]
        return pooled(frames.reshape(len(frames), 2 * frames.shape[1]), groups)


def relative(values: np.ndarray) -> np.ndarray:
    return values / (values.max(initial=0) or 1)


def padded(frames: np.ndarray, least: int) -> np.ndarray:
    if len(frames) >= least:
        return frames
    return np.concatenate([frames, np.zeros((least - len(frames), *frames.shape[1:]), frames.dtype)])
