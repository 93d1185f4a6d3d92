"""A scene file made ready to play: its responses and sounds loaded, and checked against each other."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.scene_file import MAX_DURATION_S, NoiseTable, read_scene
from twoears_expert.formats.sofa import DEFAULT_HEAD, read_head
from twoears_expert.world.acoustics import MeasuredPath, RoomPath, check_covered, check_inside
from twoears_expert.world.camera import Camera
from twoears_expert.world.diffuse import diffuse_noise
from twoears_expert.world.filming import Shot
from twoears_expert.world.person import Person
from twoears_expert.world.room import Room
from twoears_expert.world.sounds import read_clip
from twoears_expert.world.source import Source
from twoears_expert.world.track import Track

NOISE_LOOP_S = 60
# Each use of chance has its own stream, so that adding a source leaves everything else as it was.
NOISE_STREAM, SOUND_STREAM, TAIL_STREAM, CAMERA_STREAM = range(4)


class Stage:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.scene = scene = read_scene(path)
        responses_file = scene.responses_file or DEFAULT_HEAD
        self.head = read_head(responses_file, scene.sample_rate)
        self.room = self._simulated_room()
        self.sources = self._load_sources()
        self.people = [Person(table, self.sources, scene.seed) for table in scene.people]
        self.samples = round(self._duration_s() * scene.sample_rate)
        with self._blaming("noise"):
            self.noise_loop = self._render_noise(scene.noise) if scene.noise else np.zeros((1, 2), np.float32)
        sound_files = [source.file for source in self.sources] + [scene.noise.file if scene.noise else None]
        self.files = list(dict.fromkeys([path, responses_file, *filter(None, sound_files)]))

    def check_positions(self, head_extent_deg: tuple[float, float]) -> None:
        """Refuse, before anything is played, a source that could not be rendered where it is."""
        for index, source in enumerate(self.sources):
            end_s = min(source.end_s, self.samples / self.scene.sample_rate)
            extent_deg = source.track.extent_deg(source.start_s, end_s)
            with self._blaming(f"source {index + 1}"):
                check_covered(self.head, extent_deg, head_extent_deg)
                if self.room:
                    check_inside(self.room, extent_deg, source.distance_m)

    def path_to_ears(self, index: int, block_samples: int) -> MeasuredPath | RoomPath:
        if self.room is None:
            return MeasuredPath(self.head, block_samples)
        distance_m = self.sources[index].distance_m
        return RoomPath(self.head, self.room, distance_m, block_samples, self._rng(TAIL_STREAM, index))

    def shots(self, head_track: Track) -> Iterable[Shot]:
        """The frames of the scene's camera, if it has one, on a head that moves like this."""
        if self.scene.camera is None:
            return ()
        return Camera(self.scene.camera, self.people, head_track, partial(self._rng, CAMERA_STREAM)).shots()

    def _simulated_room(self) -> Room | None:
        table = self.scene.room
        if table is None or table.file:
            return None
        if not self.head.covers_circle:
            raise TwoEarsError(
                f"{self.path}: room: reflections come from all sides, but {self.scene.head.file} covers only "
                "some. Use a head that covers the circle, or remove [room]."
            )
        return Room(table.rt60_s, table.size_m, table.listener_m)

    def _load_sources(self) -> list[Source]:
        read_once = cache(lambda file: read_clip(file, self.scene.sample_rate))
        sources = []
        for index, table in enumerate(self.scene.sources):
            with self._blaming(f"source {index + 1}"):
                if table.start_s >= (self.scene.duration_s or np.inf):
                    raise TwoEarsError("it starts after the scene has ended. Raise duration_s.")
                rng = self._rng(SOUND_STREAM, index)
                sources.append(Source(table, self.scene.place_of(table), self.head, read_once, rng))
        return sources

    def _duration_s(self) -> float:
        if self.scene.duration_s:
            return self.scene.duration_s
        last_end_s = max((source.end_s for source in self.sources), default=np.inf)
        if last_end_s > MAX_DURATION_S:
            raise TwoEarsError(
                f"{self.path}: nothing ends this scene. Add duration_s at the top of the file."
            )
        return last_end_s + (
            self.room.rt60_s if self.room else self.head.ir.shape[-1] / self.head.sample_rate
        )

    def _render_noise(self, table: NoiseTable) -> np.ndarray:
        sound = read_clip(table.file, self.scene.sample_rate) if table.file else table.sound
        loop_samples = NOISE_LOOP_S * self.scene.sample_rate
        if isinstance(sound, np.ndarray):
            loop_samples = min(loop_samples, len(sound))
        noise = diffuse_noise(self.head, min(self.samples, loop_samples), self._rng(NOISE_STREAM, 0), sound)
        return noise * 10 ** (table.level_db / 20)

    def _rng(self, stream: int, *indices: int) -> np.random.Generator:
        return np.random.default_rng([self.scene.seed, stream, *indices])

    @contextmanager
    def _blaming(self, table: str) -> Iterator[None]:
        try:
            yield
        except TwoEarsError as error:
            raise TwoEarsError(f"{self.path}: {table}: {error}") from error
