"""A recording, streamed from disk."""

from pathlib import Path

import numpy as np

from twoears_expert.formats.audio import Sound
from twoears_expert.world.interface import Block, World
from twoears_expert.world.neck import one_if_still, recorded_track

BLOCK_S = 1.0


class Recording(World):
    """Its head stays at 0°, or moves as a yaw file says."""

    def __init__(self, ears: Sound, yaw: Path | str | None = None) -> None:
        self._reader = ears
        self.sample_rate = self._reader.sample_rate
        self.duration_s = self._reader.duration_s
        self.head_range_deg = (0.0, 0.0)
        self.files = [Path(file) for file in (ears.path, yaw) if file]
        self._head_track = recorded_track(Path(yaw), self.duration_s) if yaw else None
        self._blocks = self._reader.blocks(BLOCK_S)
        self._full_scale = self._reader.full_scale()
        self._position = 0

    def read(self) -> Block | None:
        if (audio := next(self._blocks, None)) is None:
            return None
        if self._full_scale != 1:
            audio = (audio.astype(float) / self._full_scale).astype(np.float32)
        start, self._position = self._position, self._position + len(audio)
        if self._head_track is None:
            return Block(audio, 0.0)
        time_s = np.arange(start, self._position) / self.sample_rate
        return Block(audio, one_if_still(self._head_track.at(time_s)))

    def turn_to(self, target_deg: float | None) -> None:
        """What is recorded cannot change."""

    def close(self) -> None:
        self._reader.close()
