"""How well people are known by their looks, what mouth motion tells, and how fast faces are found.

Run as: OMP_NUM_THREADS=1 python benchmarks/seeing.py DATA [--only PART ...]
"""

import timeit
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from time import process_time

import cv2
import numpy as np
from tables import parser_for, row, slashed, table
from voices import cost_bits, equal_error_percent

from twoears_expert.formats.video import Pictures
from twoears_expert.memory.faces import FaceMemory, FaceTuning
from twoears_expert.seeing import looks
from twoears_expert.seeing.eye import Eye
from twoears_expert.training.data_folder import listed
from twoears_expert.training.looks import (
    THESIS_CHOICE,
    THESIS_FEATURES,
    Trials,
    hold_trials,
    mean_similarity,
    select,
    weigh,
)
from twoears_expert.training.looks_visits import Clip, visits_of

FPS, FOV_DEG, ALTERED_COPIES = 25, 60, 3

Method = Callable[[Trials, Trials], np.ndarray]  # learns from the first, and scores the second


def clips(data: Path, setting: str | None = None, every: int = 1) -> Iterator[Clip]:
    for entry in listed(data, "video"):
        if setting in (None, entry["kind"]):
            frames = enumerate(Pictures(data / entry["path"]).frames())
            kept = [convert() for index, (_, convert) in frames if index % every == every // 4]
            yield Clip(entry["person"], entry["kind"], kept)


def left_out(trials: Trials, method: Method) -> np.ndarray:
    """Each pair's score, from a method that has seen neither of its people."""
    scores = np.zeros(len(trials.people))
    pairs = np.sort(trials.people, axis=1)
    for pair in np.unique(pairs, axis=0):
        tested = (pairs == pair).all(axis=1)
        scores[tested] = method(trials.where(~np.isin(pairs, pair).any(axis=1)), trials.where(tested))
    return scores


def weighed(names: Sequence[str], known: Trials, unknown: Trials) -> np.ndarray:
    return weigh(known, names).scores(unknown)


def selected(known: Trials, unknown: Trials) -> np.ndarray:
    return mean_similarity(unknown, select(known.where(known.as_filmed), THESIS_FEATURES))


def report_looks(data: Path) -> None:
    filmed = list(clips(data, every=10))
    visits = list(visits_of(filmed, ALTERED_COPIES, np.random.default_rng(0)))
    found = sum(len(visit.views) for visit in visits if visit.as_filmed)
    trials = hold_trials(visits)
    trials = trials.where(trials.one_setting)
    single, pooled, same = (trials.views == 1).all(axis=1), (trials.views > 1).all(axis=1), trials.same
    subsets = [trials.as_filmed & single, trials.as_filmed & pooled, single, pooled]
    default = left_out(trials, partial(weighed, [looks.FEATURE]))

    table(
        "equal error, %", "as filmed, one view", "whole clip", "with altered copies, one view", "whole clip"
    )
    row("pairs, same/different", *(f"{(same & kept).sum()}/{(~same & kept).sum()}" for kept in subsets))
    for name, scores in {
        "the thesis's choice: hair, face and clothes LBP, height": mean_similarity(trials, THESIS_CHOICE),
        "the thesis's nine features, selected by SFFS on clips as filmed": left_out(trials, selected),
        "the nine, weighed by logistic regression": left_out(trials, partial(weighed, THESIS_FEATURES)),
        "the nine and the default, weighed": left_out(trials, partial(weighed, trials.names.tolist())),
        "**head LBP cells (the default)**": default,
    }.items():
        row(name, *(f"{equal_error_percent(scores[kept], same[kept]):.1f}" for kept in subsets))

    table(
        "likeness, altered copies included",
        "same: 1st percentile",
        "median",
        "different: median",
        "99th percentile",
        "Cllr",
    )
    for name, kept in {"one view": single, "whole clip": pooled}.items():
        ranges = (
            *np.percentile(default[kept & same], [1, 50]),
            *np.percentile(default[kept & ~same], [50, 99]),
        )
        row(name, *(f"{value:.1f}" for value in ranges), f"{cost_bits(default[kept], same[kept]):.2f}")
    picked = ", ".join(sorted(select(trials.where(trials.as_filmed), THESIS_FEATURES)))
    fit = weigh(trials, [looks.FEATURE])
    print(
        f"\nA face is found in {found} of {sum(len(clip.frames) for clip in filmed)} sampled frames.", end=" "
    )
    print(f"SFFS on everyone picks {picked}.")
    print(
        "Fitted on everyone, `BIAS, PER_DISTANCE, PER_SPREAD = {:.1f}, {:.1f}, {:.1f}`.".format(
            fit.bias, *fit.weights
        )
    )


def disturbed(frame: np.ndarray, index: int, rng: np.random.Generator) -> np.ndarray:
    """At half the size, through a noisy camera that sways, rolls and zooms, under a flickering light."""
    height, width = frame.shape[:2]
    sway = np.sin(index / 4)
    move = cv2.getRotationMatrix2D((width / 2, height / 2), 6 * sway, 1 + 0.05 * sway)
    move[:, 2] += 40 * sway, 10 * sway
    moved = cv2.warpAffine(frame, move, (width, height), borderMode=cv2.BORDER_REPLICATE)
    small = cv2.resize(moved, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return rng.normal(small * rng.uniform(0.8, 1), 2).clip(0, 255).astype(np.uint8)


def mean_mouth_motion(frames: Sequence[np.ndarray]) -> float:
    eye = Eye(FOV_DEG)
    motions = [
        seen.mouth_motion for index, frame in enumerate(frames) for seen in eye.look(frame, index / FPS)
    ]
    return float(np.mean([motion for motion in motions if motion is not None]))


def report_mouths(data: Path) -> None:
    rng = np.random.default_rng(0)
    talking = [clip.frames[3 * FPS // 4 : 7 * FPS // 4] for clip in clips(data, "talking")]
    cells = {}
    for name, takes in {"talking": talking, "frozen": [[take[0]] * FPS for take in talking]}.items():
        shaken = [[disturbed(frame, index, rng) for index, frame in enumerate(take)] for take in takes]
        for condition, films in {name: takes, f"{name}, disturbed": shaken}.items():
            means = [mean_mouth_motion(film) for film in films]
            cells[condition] = slashed([min(means), np.mean(means), max(means)], ".2f")
    table("mouth motion", *cells)
    row("least / mean / most", *cells.values())


def report_speed(data: Path) -> None:
    """One signer in a room, with two talking heads pasted beside them."""
    talkers = list(clips(data, "talking"))[:2]
    cost_s, frames, faces = 0.0, 0, 0
    for clip in clips(data, "upper_body"):
        eye, memory = Eye(FOV_DEG), FaceMemory(FaceTuning())
        for index, (frame, *heads) in enumerate(zip(clip.frames, *(t.frames for t in talkers), strict=False)):
            for left, head in zip((10, 450), heads, strict=True):
                frame[80:224, left : left + 180] = cv2.resize(head, (180, 144), interpolation=cv2.INTER_AREA)
            start_s = process_time()
            memory.see(sightings := eye.look(frame, index / FPS), 0, index / FPS, FOV_DEG)
            cost_s, frames, faces = cost_s + process_time() - start_s, frames + 1, faces + len(sightings)
    print(f"{1000 * cost_s * FPS / frames:.0f} ms a second at 640×480, with {faces / frames:.2f} faces of 3")
    pair = [track.looks for track in memory.tracks[:2]]
    print(f"likeness: {1000 * timeit.timeit(lambda: looks.likeness(*pair), number=1000):.1f} µs")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    reports = {"looks": report_looks, "mouths": report_mouths, "speed": report_speed}
    args = parser_for(__doc__, reports).parse_args()
    for report in args.only:
        reports[report](args.data)
