"""One person of a scene: where they are, what they look like, and when their mouth moves."""

from typing import Any
from zlib import crc32

import numpy as np

from twoears_expert.formats.scene_file import PersonTable
from twoears_expert.geometry import apart_deg
from twoears_expert.world.source import Source
from twoears_expert.world.track import Track

HALF_WIDTH_M = 0.2  # of what a body hides
FACE_HEIGHT_SPREAD_M = 0.12  # faces lie up to this far above or below the camera


class Person:
    def __init__(self, table: PersonTable, sources: list[Source], scene_seed: int) -> None:
        self.table = table
        self.seed = crc32(f"{scene_seed} {table.name}".encode())  # by name, so that order does not matter
        self._track = Track(*np.transpose(table.points))
        self._voices = [source for source in sources if source.table.person == table.name]
        height_m = FACE_HEIGHT_SPREAD_M * np.random.default_rng(self.seed).uniform(-1, 1)
        self.elevation_deg = float(np.degrees(np.arctan2(height_m, table.distance_m)))

    def azimuth_world_deg(self, time_s: float) -> float:
        return float(self._track.at(np.array(time_s)))

    def is_present(self, time_s: float) -> bool:
        return any(start_s <= time_s < end_s for start_s, end_s in self.table.present_s)

    def is_talking(self, time_s: float) -> bool:
        return any(voice.is_sounding(time_s) for voice in self._voices)

    def hides(self, other: "Person", time_s: float) -> bool:
        half_width_deg = np.degrees(np.arctan2(HALF_WIDTH_M, self.table.distance_m))
        return (
            self.table.distance_m < other.table.distance_m
            and apart_deg(self.azimuth_world_deg(time_s), other.azimuth_world_deg(time_s)) < half_width_deg
        )

    def truth(self, scene_end_s: float) -> dict[str, Any]:
        track = self._track.points(0.0, scene_end_s)
        return {
            "name": self.table.name,
            "distance_m": self.table.distance_m,
            "present_s": [
                [start_s, min(end_s, scene_end_s)]
                for start_s, end_s in self.table.present_s
                if start_s < scene_end_s
            ],
            "azimuth_deg": track[-1][1],
            "track": track,
        }
