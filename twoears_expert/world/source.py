"""One source of a scene: what it plays, when, and where it is."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from twoears_expert.formats.head_responses import HeadResponses
from twoears_expert.formats.scene_file import PlacedTable, SourceTable
from twoears_expert.world.acoustics import level_ahead
from twoears_expert.world.diffuse import rms
from twoears_expert.world.sounds import GENERATED, generate, voice_file
from twoears_expert.world.track import Track

FADE_S = 0.005
PAUSE_S, PAUSE_SHARE = 0.15, 0.05  # a pause is this long below this share of the whole sound's RMS


class Source:
    def __init__(
        self,
        table: SourceTable,
        place: PlacedTable,
        head: HeadResponses,
        read_clip: Callable[[Path], np.ndarray],
        rng: np.random.Generator,
    ) -> None:
        self.table = table
        self.file = None if table.sound in GENERATED else table.file or voice_file(table.sound)
        self.track = Track(*np.transpose(place.points))
        self.distance_m = place.distance_m
        self._sample_rate = head.sample_rate
        self._clip = (
            read_clip(self.file)
            if self.file
            else generate(table.sound, table.frequency_hz, head.sample_rate, rng)
        )
        self._gain = 10 ** (table.level_db / 20) / level_ahead(self._clip, head)
        self._pause_rms = PAUSE_SHARE * self._gain * rms(self._clip)
        self.start_s = table.start_s
        endless = table.loop or not self.file
        self._clip_end_s = np.inf if endless else table.start_s + len(self._clip) / head.sample_rate
        self.end_s = min(self._clip_end_s, table.end_s or np.inf)

    def dry(self, first_sample: int, count: int) -> np.ndarray:
        """What it plays during these samples of the scene. It fades only where its sound is cut."""
        sample = np.arange(count) + first_sample - round(self.start_s * self._sample_rate)
        remaining = np.rint((self.end_s - self.start_s) * self._sample_rate) - sample
        fade = FADE_S * self._sample_rate
        rise = (sample + 1) / (1 if self.file else fade)
        fall = remaining / (1 if self.end_s == self._clip_end_s else fade)
        return self._clip[sample % len(self._clip)] * self._gain * np.minimum(rise, fall).clip(0, 1)

    def is_sounding(self, time_s: float) -> bool:
        if not self.start_s <= time_s < self.end_s:
            return False
        around = self.dry(
            round((time_s - PAUSE_S / 2) * self._sample_rate), round(PAUSE_S * self._sample_rate)
        )
        return rms(around) > self._pause_rms

    def truth(self, scene_end_s: float) -> dict[str, Any]:
        end_s = min(self.end_s, scene_end_s)
        track = self.track.points(self.start_s, end_s)
        return {
            "label": self.table.label,
            "person": self.table.person,
            "sound": self.table.file.name if self.table.file else self.table.sound,
            "start_s": self.start_s,
            "end_s": round(end_s, 4),
            "level_db": self.table.level_db,
            "azimuth_deg": track[-1][1],
            "track": track,
        }
