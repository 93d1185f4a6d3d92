"""How audio-motor maps learn from sight: experiments 1 to 3 of Yan's thesis (section 3.4).

Run as: python benchmarks/audio_motor.py DATA [--only 1|2|3|listener] [--runs N] [--plots DIR]
Settings are chosen with --development, which has another head and measures on training speech.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from audio_motor_trials import TAKES, Office, Turn, by_knowledge, by_listener
from matplotlib.figure import Figure

from twoears_expert.hearing.audio_motor import AudioMotorMap
from twoears_expert.training.audio_motor import HEAD_SPACING_M

EVERY, GOAL_DEG = 10, 4  # the error is measured after every tenth utterance
METHODS = {
    "heuristic": {"calibration_association": "heuristic"},
    "basic": {"calibration_association": "basic"},
    "improved": {"calibration_association": "improved"},
    "improved, thesis's lessons": {"lesson_teachers": "likeliest", "lesson_spread": 0, "map_symmetry": 0},
}
# Utterances, speaker, faces, and how far the head turns. In IV the speaker is out of the camera's reach.
PHASES = {
    "I": (100, 0, (0, 40), 90),
    "II": (100, 0, (0,), 90),
    "III": (100, 0, (0, -40), 90),
    "IV": (100, 75, (0, 75), 25),
    "V": (100, 0, (0,), 90),
    "VI": (100, 0, (0, 40), 90),
}
SEATS_DEG, LEAST_GAP_DEG = range(-70, 71), 20

Script = Callable[[np.random.Generator], list[Turn]]
Curves = dict[str, np.ndarray]  # (run, measurement) by label


def phase(
    rng: np.random.Generator,
    count: int,
    speaker_deg: int,
    faces_deg: tuple[int, ...],
    neck_deg: int,
) -> list[Turn]:
    heads_deg, takes = rng.integers(-neck_deg, neck_deg + 1, count), rng.integers(TAKES, size=count)
    return [
        Turn(head_deg, speaker_deg, faces_deg, take)
        for head_deg, take in zip(heads_deg.tolist(), takes.tolist(), strict=True)
    ]


def comings_and_goings(rng: np.random.Generator) -> list[Turn]:
    return [turn for plan in PHASES.values() for turn in phase(rng, *plan)]


def one_speaker(rng: np.random.Generator, faces: int, count: int = 200) -> list[Turn]:
    """The speaker is straight ahead, and the silent faces sit elsewhere in each run."""
    seats_deg = [0]
    while len(seats_deg) < faces:
        seat_deg = int(rng.choice(SEATS_DEG))
        if all(abs(seat_deg - other) >= LEAST_GAP_DEG for other in seats_deg):
            seats_deg.append(seat_deg)
    return phase(rng, count, 0, tuple(seats_deg), 90)


def modified(rng: np.random.Generator, faces: int, hardware: str, afterwards: int = 600) -> list[Turn]:
    turns = one_speaker(rng, faces, 200 + afterwards)
    return turns[:200] + [turn._replace(hardware=hardware) for turn in turns[200:]]


class Trials:
    def __init__(self, office: Office, runs: int, settings: dict[str, str]) -> None:
        self.office, self.runs, self._settings = office, runs, settings

    def learn(
        self, script: Script, method: str, driver: Callable = by_knowledge
    ) -> tuple[np.ndarray, np.ndarray]:
        """By run: a random map's errors over time, and each lesson as right (1), none (0) or wrong (-1)."""
        errors_deg, verdicts = [], []
        for seed in range(self.runs):
            turns, start = script(np.random.default_rng(seed)), AudioMotorMap.random(HEAD_SPACING_M, seed)
            errors_deg.append([self.office.error_deg(start)])
            verdicts.append([])
            outcomes = driver(self.office, start, turns, {**self._settings, **METHODS[method]})
            for count, (turn, (learnt, teacher_deg)) in enumerate(zip(turns, outcomes, strict=True), 1):
                verdicts[-1].append(
                    0 if teacher_deg is None else 1 if teacher_deg == turn.speaker_deg else -1
                )
                if count % EVERY == 0:
                    errors_deg[-1].append(self.office.error_deg(learnt, turn.hardware))
        return np.array(errors_deg), np.array(verdicts)


def unseen_speaker(trials: Trials) -> Iterator[tuple[str, Curves]]:
    print("By phase: the error at its end, then the % of right/no/wrong lessons")
    curves = {}
    for method in ("heuristic", "basic", "improved"):
        curves[method], verdicts = trials.learn(comings_and_goings, method)
        cells, start = [], 0
        for name, (count, *_) in PHASES.items():
            shares = (
                f"{100 * np.mean(verdicts[:, start : start + count] == kind):.0f}" for kind in (1, 0, -1)
            )
            cell = f"{name} {curves[method][:, (start + count) // EVERY].mean():.1f}° {'/'.join(shares)}"
            cells.append(cell)
            start += count
        print(f"{method:10}", " | ".join(cells), flush=True)
    yield "Six phases of 100. In the fourth, the speaker is unseen", curves


def bootstrapping(trials: Trials) -> Iterator[tuple[str, Curves]]:
    print(f"Offline calibration: {trials.office.error_deg(trials.office.offline_map()):.1f}°")
    print("By the number of faces:")
    for faces in range(1, 5):
        curves = {}
        for method in METHODS:
            curves[method], verdicts = trials.learn(partial(one_speaker, faces=faces), method)
            print(
                f"{faces}, {method}: {summary(curves[method])}; {np.mean(verdicts < 0):.0%} wrong",
                flush=True,
            )
        yield f"{faces} face{'s' * (faces > 1)}", curves


def recovery(trials: Trials) -> Iterator[tuple[str, Curves]]:
    offline = trials.office.offline_map()
    for hardware in ("hat", "swapped"):
        before_deg, after_deg = (trials.office.error_deg(offline, state) for state in ("as built", hardware))
        print(f"{hardware}, offline map: {after_deg:.1f}°")
        curves = {"offline map": np.array([[before_deg] * 21 + [after_deg] * 60])}
        for faces in (1, 2):
            errors_deg, _ = trials.learn(partial(modified, faces=faces, hardware=hardware), "improved")
            curves[label := f"{faces} face{'s' * (faces > 1)}"] = errors_deg
            print(f"{hardware}, {label}, from the change: {summary(errors_deg[:, 21:], EVERY)}", flush=True)
        yield f"{hardware.capitalize()} after 200", curves


def whole_listener(trials: Trials) -> Iterator[tuple[str, Curves]]:
    scripts = {f"{faces} in the room": partial(one_speaker, faces=faces) for faces in range(1, 5)}
    scripts["2, swapped after 200"] = partial(modified, faces=2, hardware="swapped", afterwards=300)
    curves = {}
    for label, script in scripts.items():
        curves[label], _ = trials.learn(script, "improved", by_listener)
        print(f"{label}: {summary(curves[label])}", flush=True)
    yield "The whole listener", curves


def summary(errors_deg: np.ndarray, first: int = 0) -> str:
    last_deg, above = errors_deg[:, -1], np.flatnonzero(errors_deg.mean(axis=0) > GOAL_DEG)
    since = first + EVERY * (above.max(initial=-1) + 1)
    return (
        f"ends at {last_deg.mean():.1f}° (worst {last_deg.max():.1f}°), "
        f"{(last_deg <= GOAL_DEG).sum()} of {len(last_deg)} runs within {GOAL_DEG}°"
        + (f", and the mean from {since} on" if last_deg.mean() <= GOAL_DEG else "")
    )


def plot(panels: list[tuple[str, Curves]], path: Path) -> None:
    figure = Figure((max(7, 2.6 * len(panels)), 3), layout="constrained")
    row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, curves) in zip(row, panels, strict=True):
        for label, errors_deg in curves.items():
            axes.plot(EVERY * np.arange(errors_deg.shape[1]), errors_deg.mean(axis=0), label=label)
        axes.axhline(GOAL_DEG, color="grey", linestyle=":")
        axes.set(title=title, xlabel="utterances", yscale="log", ylim=(0.5, 120))
        axes.set_yticks([1, 2, 4, 10, 30, 90], ["1°", "2°", "4°", "10°", "30°", "90°"])
    row[0].set_ylabel("mean error")
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(path, dpi=80)


def main() -> None:
    experiments = {"1": unseen_speaker, "2": bootstrapping, "3": recovery, "listener": whole_listener}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=experiments)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--plots", type=Path, metavar="DIR")
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    options = parser.parse_args()
    office = Office(
        options.data, *(("listen_1002", "train") if options.development else ("qu_kemar", "test"))
    )
    trials = Trials(office, options.runs, dict(pair.split("=") for pair in options.set))
    for name in [options.only] if options.only else experiments:
        print(f"\nExperiment {name}")
        panels = list(experiments[name](trials))
        if options.plots:
            options.plots.mkdir(parents=True, exist_ok=True)
            plot(panels, options.plots / f"audio-motor-{name}.png")


if __name__ == "__main__":
    main()
