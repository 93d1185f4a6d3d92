"""Two sounds, 60° apart and equally loud: test rows in measured rooms, training rows in simulated ones."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.signal import butter, fftconvolve, sosfilt

from twoears_expert.formats.sofa import read_head
from twoears_expert.training.data_folder import listed
from twoears_expert.training.dry_sounds import read_recordings, unit_power
from twoears_expert.training.event_scenes import trimmed
from twoears_expert.world.room import Room
from twoears_expert.world.sounds import read_clip

RATE, LEVEL = 16000, 0.03
APART_DEG, LEAD_S, TALK_S, TRAIL_S = 60, 1.0, 4.0, 1.0
AMBIENCE_DB = -25
TURNS = 9


class Trial(NamedTuple):
    labels: list[str]
    azimuths_deg: list[int]
    spans_s: list[tuple[float, float]]
    images: np.ndarray  # (sound, sample, ear): each as it reaches the ears
    ears: np.ndarray  # their sum, over an ambience


class Trials:
    def __init__(self, data: Path, split: str) -> None:
        self._data = data
        self._speech, self._sounds = listed(data, "speech", split), listed(data, "sounds", split)
        self._ambiences = read_recordings(data / "noise")
        self._head = read_head(data / "heads" / "listen_1002.sofa", RATE)
        self._measured = {path.stem: read_head(path) for path in sorted(data.glob("rooms/surrey_*.npz"))}
        self._simulated = {"free field": None, "RT60 0.3 s": Room(0.3), "RT60 0.6 s": Room(0.6, (8, 7, 3))}
        self.rooms = list(self._measured if split == "test" else self._simulated)

    def two_talkers(self, room: str, count: int) -> Iterator[Trial]:
        rng = np.random.default_rng([1, self.rooms.index(room)])
        for _ in range(count):
            first = rng.choice(self._speech)
            second = rng.choice([row for row in self._speech if row["speaker"] != first["speaker"]])
            yield self._trial(room, [first, second], rng)

    def talker_and_sound(self, room: str, count: int) -> Iterator[Trial]:
        """The classes take turns. A sound shorter than the speech comes at some time during it."""
        rng = np.random.default_rng([2, self.rooms.index(room)])
        labels = sorted({row["label"] for row in self._sounds})
        for number in range(count):
            sound = rng.choice([row for row in self._sounds if row["label"] == labels[number % len(labels)]])
            yield self._trial(room, [rng.choice(self._speech), sound], rng)

    def alone(self, room: str, count: int) -> Iterator[Trial]:
        rng = np.random.default_rng([3, self.rooms.index(room)])
        for number in range(count):
            yield self._trial(room, [rng.choice(self._sounds if number % 2 else self._speech)], rng)

    def taking_turns(self, room: str, count: int) -> Iterator[np.ndarray]:
        """Three seats, TURNS turns, and pauses of up to 0.6 s."""
        rng = np.random.default_rng([4, self.rooms.index(room)])
        for _ in range(count):
            ears, start = np.zeros((round((TURNS + 1) * (TALK_S + 1) * RATE), 2), np.float32), RATE
            for turn in range(TURNS):
                clip = self._clip(rng.choice(self._speech))[: round(rng.uniform(1, 3) * RATE)]
                wet = self._heard(room, clip, (-40, 10, 50)[turn % 3], rng)
                ears[start : start + len(wet)] += wet * LEVEL / wet[: len(clip)].std()
                start += len(clip) + round(rng.uniform(0, 0.6) * RATE)
            yield ears[:start] + self._bed(room, start, rng)

    def _trial(self, room: str, rows: list[dict[str, str]], rng: np.random.Generator) -> Trial:
        left_deg = 5 * int(rng.integers(-3, 16))
        azimuths_deg = rng.permutation([left_deg, left_deg - APART_DEG]).tolist()[: len(rows)]
        clips = [self._clip(row) for row in rows]
        images, spans_s = np.zeros((len(rows), round((LEAD_S + TALK_S + TRAIL_S) * RATE), 2), np.float32), []
        for image, clip, azimuth_deg in zip(images, clips, azimuths_deg, strict=True):
            start = round(LEAD_S * RATE) + rng.integers(max(map(len, clips)) - len(clip) + 1)
            wet = self._heard(room, clip, azimuth_deg, rng)[: len(image) - start]
            image[start : start + len(wet)] = wet * LEVEL / wet[: len(clip)].std()
            spans_s.append((start / RATE, (start + len(clip)) / RATE))
        ears = images.sum(axis=0) + self._bed(room, images.shape[1], rng)
        return Trial([row.get("label", "speech") for row in rows], azimuths_deg, spans_s, images, ears)

    def _bed(self, room: str, length: int, rng: np.random.Generator) -> np.ndarray:
        ambience, samples = self._ambiences[rng.integers(len(self._ambiences))], np.arange(length)
        bed = sum(
            self._heard(room, ambience.take(samples + rng.integers(len(ambience)), mode="wrap"), side, rng)
            for side in (-90, -45, 0, 45, 90)
        )
        return unit_power(bed[:length]) * LEVEL * 10 ** (AMBIENCE_DB / 20)

    def _heard(self, room: str, dry: np.ndarray, azimuth_deg: float, rng: np.random.Generator) -> np.ndarray:
        if box := self._simulated.get(room):
            response = box.response(self._head, azimuth_deg, box.tail(self._head, rng), 1.0)
        else:
            response = self._measured.get(room, self._head).nearest(azimuth_deg)
        return fftconvolve(dry[:, None].astype(np.float32), response.T, axes=0)

    def _clip(self, row: dict[str, str]) -> np.ndarray:
        audio = sosfilt(
            butter(4, 80, "high", fs=RATE, output="sos"), read_clip(self._data / row["path"], RATE)
        )
        return trimmed(audio, 25)[: round(TALK_S * RATE)]
