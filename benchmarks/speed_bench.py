"""What the speed benchmarks share: the audio, the stopwatch and the tables."""

import csv
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from twoears_expert.formats.sofa import read_head
from twoears_expert.frontend import Resampler

RATE, TALK_S, TURN_S, PHRASE_S = 16000, 30, 3, 2.4
SEATS_DEG = (-40, 10, 50)
LEVEL, NOISE_DB = 0.05, -25

Job = Callable[[], object]
Rows = Iterator[Sequence[str]]  # the heading first


class Condition(NamedTuple):
    rate: int = RATE
    step_s: float = 0.1
    is_silent: bool = False


CONDITIONS = {
    "0.1 s steps": Condition(),
    "10 ms steps": Condition(step_s=0.01),
    "1 s steps": Condition(step_s=1),
    "48 kHz": Condition(rate=48000),
    "silence": Condition(is_silent=True),
}


@dataclass
class Bench:
    data: Path
    quick: bool

    @property
    def long_s(self) -> int:
        return 120 if self.quick else 3600

    @property
    def long_name(self) -> str:
        return "2 minutes" if self.quick else "an hour"

    def listing(self, name: str, split: str) -> list[dict[str, str]]:
        with (self.data / f"{name}.csv").open(newline="") as file:
            return [row for row in csv.DictReader(file) if row["split"] == split]

    @cached_property
    def talk(self) -> np.ndarray:
        """Ten people speak in turn from three seats in a measured room, over an ambience."""
        room, rng = read_head(self.data / "rooms" / "surrey_room_a.npz"), np.random.default_rng(0)
        size = 2 * TALK_S * RATE

        def heard(dry: np.ndarray, azimuth_deg: float) -> np.ndarray:
            spectrum = np.fft.rfft(dry, size) * np.fft.rfft(room.nearest(azimuth_deg), size)
            wet = np.fft.irfft(spectrum).T[: TALK_S * RATE]
            return wet * LEVEL / wet[: len(dry)].std()

        noise = np.resize(soundfile.read(min(self.data.glob("noise/*.ogg")))[0], TALK_S * RATE)
        places_deg = range(-90, 91, 45)
        audio = sum(heard(np.roll(noise, rng.integers(len(noise))), place) for place in places_deg)
        audio *= 10 ** (NOISE_DB / 20) / len(places_deg) ** 0.5
        for turn, row in enumerate(rng.choice(self.listing("speech", "test"), TALK_S // TURN_S)):
            speech = soundfile.read(self.data / row["path"])[0]
            first = np.argmax(abs(speech) > 0.1)
            wet = heard(speech[first:][: round(PHRASE_S * RATE)], SEATS_DEG[turn % len(SEATS_DEG)])
            audio[turn * TURN_S * RATE :] += wet[: len(audio) - turn * TURN_S * RATE]
        return np.ascontiguousarray(audio, np.float32)

    def steps(self, condition: Condition, duration_s: float = TALK_S) -> list[np.ndarray]:
        """The talk, repeated as needed. Silence follows one click, so that the filters ring down."""
        audio = Resampler(RATE, condition.rate).process(self.talk)
        if condition.is_silent:
            audio = np.zeros_like(audio)
            audio[0] = 1
        pieces = np.split(audio, round(TALK_S / condition.step_s))
        return [pieces[step % len(pieces)] for step in range(round(duration_s / condition.step_s))]

    def best_s(self, jobs: Sequence[Job], trials: int = 3) -> np.ndarray:
        """The jobs take turns, so that a busy spell slows them alike."""
        return np.min([[cpu_s(job) for job in jobs] for _ in range(1 if self.quick else trials)], axis=0)


def cpu_s(job: Job) -> float:
    start_s = time.process_time()
    job()
    return time.process_time() - start_s


def feed(process: Callable[[np.ndarray], object], steps: Iterable[np.ndarray]) -> None:
    for step in steps:
        process(step)


def whole(values: Iterable[float]) -> list[str]:
    return [f"{value:,.0f}" for value in values]


def markdown(rows: Rows) -> str:
    heading, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([heading, "|---|" + "--:|" * (heading.count("|") - 2), *body])
