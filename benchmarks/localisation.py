"""How well talkers are placed and counted, after table 5.1 of the Two!Ears report.

Run as: python benchmarks/localisation.py DATA [--development] [--trials N] [--set NAME=VALUE]
Thresholds are chosen with --development: simulated rooms and training speech. Without it, the rooms are
measured ones and the speech is test speech, which are only ever used to measure.
"""

import argparse
import csv
from collections.abc import Callable
from functools import cache
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from scipy.signal import fftconvolve

from twoears_expert import Listener
from twoears_expert.formats.sofa import HeadResponses, read_head
from twoears_expert.geometry import apart_deg
from twoears_expert.scene import Scene
from twoears_expert.training.head_grid import centred, interpolated
from twoears_expert.world.room import Room

RATE, SECONDS, STEP = 16000, 2, 1600
TOLERANCE_DEG, LEAST_GAP_DEG = 5, 10


class Venue(NamedTuple):
    name: str
    response: Callable[[float], np.ndarray]  # by azimuth in the head frame
    widest_deg: int  # of the talkers
    neck_deg: int


def measured_venues(data: Path) -> list[Venue]:
    heads = {path.stem: read_head(path) for path in sorted(data.glob("rooms/*.npz"))}
    return [
        Venue(name, head.nearest, *((180, 90) if head.covers_circle else (60, 30)))
        for name, head in heads.items()
    ]


def simulated_venues(data: Path) -> list[Venue]:
    people, rng = np.load(data / "heads" / "cipic_45_heads.npz"), np.random.default_rng(0)
    order = people["azimuth_deg"].argsort()
    heads = [read_head(path) for path in sorted(data.glob("heads/*.sofa"))]
    heads += [HeadResponses(people["azimuth_deg"][order], ir[order], RATE) for ir in people["ir"][::15]]

    def venue(number: int, rt60_s: float, limits_deg: tuple[int, int]) -> Venue:
        head, room = centred(interpolated(heads[number])), Room(rt60_s, (8.0, 6.5, 3.0), (3.6, 3.0, 1.6))
        tail = room.tail(head, rng)
        return Venue(
            f"head {number}, {rt60_s} s", cache(lambda deg: room.response(head, deg, tail, 0.8)), *limits_deg
        )

    frontal, around = (60, 30), (180, 90)
    plan = [(0.15, around), (0.5, frontal), (0.3, frontal), (0.15, frontal), (0.2, around), (0.6, frontal)]
    return [venue(number, *setting) for number, setting in enumerate(plan)]


def passages(data: Path, split: str) -> list[np.ndarray]:
    with (data / "speech.csv").open(newline="") as file:
        rows = [
            row
            for row in csv.DictReader(file)
            if row["split"] == split and row["speaker"].startswith("libri")
        ]
    return [
        dry for row in rows[:80] if len(dry := soundfile.read(data / row["path"])[0]) > 2 * SECONDS * RATE
    ]


def draw_talkers(
    venue: Venue, count: int, speech: list[np.ndarray], rng: np.random.Generator
) -> dict[int, np.ndarray]:
    talkers: dict[int, np.ndarray] = {}
    for index in rng.choice(len(speech), count, replace=False):
        free = [
            deg
            for deg in range(-venue.widest_deg, venue.widest_deg + 1, 5)
            if all(apart_deg(deg, other) >= LEAST_GAP_DEG for other in talkers)
        ]
        dry = speech[index][rng.integers(len(speech[index]) - SECONDS * RATE) :][: SECONDS * RATE]
        talkers[int(rng.choice(free))] = 0.05 * dry / dry.std()
    return talkers


def listen(venue: Venue, talkers: dict[int, np.ndarray], neck_deg: int, **options) -> Scene:
    @cache
    def ears(head_deg: float) -> np.ndarray:
        wet = (
            fftconvolve(dry[:, None], venue.response(deg - head_deg).T, axes=0)
            for deg, dry in talkers.items()
        )
        return sum(one[: SECONDS * RATE] for one in wet)

    listener, head_deg = Listener(RATE, (-neck_deg, neck_deg), **options), 0.0
    for start in range(0, SECONDS * RATE, STEP):
        wanted_deg = listener.step(ears(head_deg)[start : start + STEP], head_deg).turn_to_deg
        head_deg = head_deg if wanted_deg is None else 5.0 * round(wanted_deg / 5)
    return listener.finish()


def share_placed(scene: Scene, truth_deg: list[int]) -> float:
    surest = sorted(scene.sources, key=lambda source: -source.confidence)[: len(truth_deg)]
    hits = (
        sum(
            apart_deg(source.azimuth_deg, deg) <= TOLERANCE_DEG
            for source, deg in zip(surest, order, strict=False)
        )
        for order in permutations(truth_deg)
    )
    return max(hits) / len(truth_deg)


def measure(
    venue: Venue, count: int, speech: list[np.ndarray], trials: int, settings: dict[str, str]
) -> np.ndarray:
    """Percent placed when the count is given, and percent of scenes counted right when it is not."""
    rng, scores = np.random.default_rng([count, *venue.name.encode()]), []
    for _ in range(trials):
        talkers = draw_talkers(venue, count, speech, rng)
        told = listen(venue, talkers, venue.neck_deg, settings={**settings, "source_count": count})
        untold = listen(venue, talkers, venue.neck_deg, settings=settings)
        scores.append([share_placed(told, list(talkers)), len(untold.sources) == count])
    return 100 * np.mean(scores, axis=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--trials", type=int, default=50)
    parser.add_argument("--set", action="append", default=[])
    args = parser.parse_args()
    speech = passages(args.data, "train" if args.development else "test")
    settings, table = dict(text.split("=") for text in args.set), []
    print("| room | placed, 1 / 2 / 3 talkers | counted, 1 / 2 / 3 talkers |\n|---|---|---|")
    for venue in (simulated_venues if args.development else measured_venues)(args.data):
        table.append(
            np.transpose([measure(venue, count, speech, args.trials, settings) for count in (1, 2, 3)])
        )
        print(f"| {venue.name} |", *(" / ".join(f"{share:.0f}" for share in row) + " |" for row in table[-1]))
    print("| mean | {:.1f} | {:.1f} |".format(*np.mean(table, axis=(0, 2))))
