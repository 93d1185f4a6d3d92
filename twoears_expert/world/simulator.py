"""Plays a scene file block by block to a head that can turn."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from twoears_expert.world.acoustics import MeasuredPath, RoomPath
from twoears_expert.world.filming import cut_at_frames
from twoears_expert.world.interface import Block, World
from twoears_expert.world.neck import Motor, one_if_still, recorded_track
from twoears_expert.world.stage import Stage

BLOCK_S = 0.1
FADES_PER_BLOCK = 5  # while something moves, a new response every 20 ms


class Simulator(World):
    """Its head obeys `turn_to`, unless a yaw file moves it."""

    def __init__(self, path: Path | str, yaw: Path | str | None = None) -> None:
        self._stage = stage = Stage(Path(path))
        head = stage.scene.head
        self.sample_rate = stage.scene.sample_rate
        self.duration_s = stage.samples / self.sample_rate
        self.head_range_deg = (0.0, 0.0) if yaw else head.range_deg
        self.camera_fov_deg = stage.scene.camera.fov_deg if stage.scene.camera else None
        self.files = [*stage.files, Path(yaw)] if yaw else stage.files
        self._motor = Motor(self.head_range_deg, head.speed_deg_s, head.delay_s)
        self._head_track = recorded_track(Path(yaw), self.duration_s) if yaw else self._motor.track
        stage.check_positions(self._head_track.extent_deg(0, self.duration_s) if yaw else head.range_deg)
        self._block_samples = round(BLOCK_S * self.sample_rate)
        self._sounding: dict[int, MeasuredPath | RoomPath] = {}  # by the index of the source
        self._finished: set[int] = set()
        self._position = 0
        self._blocks = cut_at_frames(self._render(), stage.shots(self._head_track), self.sample_rate)

    def read(self) -> Block | None:
        return next(self._blocks, None)

    def turn_to(self, target_deg: float | None) -> None:
        self._motor.turn_to(target_deg, self._position / self.sample_rate)

    def truth(self) -> dict[str, Any]:
        """What was where and when, for JSON. The head's track goes as far as the audio read so far."""
        return {
            "duration_s": self.duration_s,
            "sample_rate": self.sample_rate,
            "sources": [
                {"id": number, **source.truth(self.duration_s)}
                for number, source in enumerate(self._stage.sources, start=1)
            ],
            "people": [person.truth(self.duration_s) for person in self._stage.people],
            "head_track": self._head_track.points(0.0, self._position / self.sample_rate),
        }

    def close(self) -> None:
        self._sounding.clear()

    def _render(self) -> Iterator[Block]:
        """Whole blocks, whatever the camera's rate, so that the sound does not depend on it."""
        noise = self._stage.noise_loop
        while count := min(self._block_samples, self._stage.samples - self._position):
            samples = self._position + np.arange(count)
            audio = noise[samples % len(noise)] + self._render_sources().T[:count]
            self._position += count
            yield Block(audio, one_if_still(self._head_track.at(samples / self.sample_rate)))

    def _render_sources(self) -> np.ndarray:
        """The next whole block, (2, samples). A source holds filters only from its start to its last echo."""
        pose_samples = self._position + np.linspace(0, self._block_samples, FADES_PER_BLOCK + 1)
        time_s = pose_samples / self.sample_rate
        head_deg = self._head_track.at(time_s)
        ears = np.zeros((2, self._block_samples), np.float32)
        for index, source in enumerate(self._stage.sources):
            if source.start_s >= time_s[-1] or index in self._finished:
                continue
            if index not in self._sounding:
                self._sounding[index] = self._stage.path_to_ears(index, self._block_samples)
            path = self._sounding[index]
            ears += path.render(
                source.dry(self._position, self._block_samples), source.track.at(time_s), head_deg
            )
            if time_s[-1] > source.end_s + path.taps / self.sample_rate:
                del self._sounding[index]
                self._finished.add(index)
        return ears
