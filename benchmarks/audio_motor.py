"""How audio-motor maps learn from sight: experiments 1 to 3 of Yan's thesis (section 3.4).

Run as: python benchmarks/audio_motor.py DATA [--only 1 2 3 listener] [--runs N] [--plots DIR]
Settings are chosen with --development, which has another head and measures on training speech.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from audio_motor_trials import TAKES, Office, Turn, by_knowledge, by_listener
from matplotlib.figure import Figure
from tables import add_settings, parser_for, row, table

from twoears_expert.hearing.audio_motor import AudioMotorMap
from twoears_expert.training.audio_motor import HEAD_SPACING_M

EVERY, GOAL_DEG = 10, 4  # the error is measured after every tenth utterance
METHODS = {
    "heuristic": {"calibration_association": "heuristic"},
    "basic": {"calibration_association": "basic"},
    "improved": {"calibration_association": "improved"},
    "improved, with the thesis's lessons": {
        "lesson_teachers": "likeliest",
        "lesson_spread": 0,
        "map_symmetry": 0,
    },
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
RUNS = {"1": 3, "2": 20, "3": 5, "listener": 1}  # by experiment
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
    table("1. association", *PHASES)
    curves, ends = {}, np.cumsum([count for count, *_ in PHASES.values()])
    for method in ("heuristic", "basic", "improved"):
        curves[method], verdicts = trials.learn(comings_and_goings, method)
        errors_deg, by_phase = curves[method][:, ends // EVERY].mean(axis=0), np.hsplit(verdicts, ends[:-1])
        row(method, *map("{:.1f}°, {:.0%}".format, errors_deg, [np.mean(each < 0) for each in by_phase]))
    yield "Six phases of 100. In the fourth, the speaker is unseen", curves


def bootstrapping(trials: Trials) -> Iterator[tuple[str, Curves]]:
    panels = {
        _faces(faces): {name: trials.learn(partial(one_speaker, faces=faces), name)[0] for name in METHODS}
        for faces in range(1, 5)
    }
    table("2. association", *panels)
    for method in METHODS:
        last_deg = [curves[method][:, -1] for curves in panels.values()]
        row(method, *(f"{each.mean():.1f}°, {(each <= GOAL_DEG).sum()}" for each in last_deg))
    settled = (_settled(curves["improved"]) for curves in panels.values())
    row(f"utterances until improved's mean is within {GOAL_DEG}°", *settled)
    row("the thesis, in its real room, after 1000", "3.4°", "3.9°", "4.7°", "4.0°")
    yield from panels.items()


def recovery(trials: Trials) -> Iterator[tuple[str, Curves]]:
    offline = trials.office.offline_map()
    table(
        "3. change",
        "offline map",
        "600 utterances later, 1 / 2 faces",
        "runs within 4°",
        "utterances until the mean is",
    )
    for hardware in ("hat", "swapped"):
        before_deg, after_deg = (trials.office.error_deg(offline, state) for state in ("as built", hardware))
        curves = {
            _faces(faces): trials.learn(partial(modified, faces=faces, hardware=hardware), "improved")[0]
            for faces in (1, 2)
        }
        cells = [
            (f"{each[:, -1].mean():.1f}°", str((each[:, -1] <= GOAL_DEG).sum()), _settled(each, 200))
            for each in curves.values()
        ]
        row(hardware, f"{before_deg:.1f}° to {after_deg:.1f}°", *map(" / ".join, zip(*cells, strict=True)))
        unchanged = {"offline map": np.array([[before_deg] * 21 + [after_deg] * 60])}
        yield f"{hardware.capitalize()} after 200", unchanged | curves


def whole_listener(trials: Trials) -> Iterator[tuple[str, Curves]]:
    scripts = {_faces(faces): (partial(one_speaker, faces=faces), 0) for faces in range(1, 5)}
    scripts["2, 300 after a swap"] = partial(modified, faces=2, hardware="swapped", afterwards=300), 200
    curves, cells = {}, []
    for label, (script, since) in scripts.items():
        curves[label], _ = trials.learn(script, "improved", by_listener)
        cells.append(f"{curves[label][:, -1].mean():.1f}°, {_settled(curves[label], since)}")
    table("the whole listener", *curves)
    row(f"error after 200, and utterances until it stays within {GOAL_DEG}°", *cells)
    yield "The whole listener", curves


def _faces(count: int) -> str:
    return f"{count} face{'s' * (count > 1)}"


def _settled(errors_deg: np.ndarray, since: int = 0) -> str:
    """After how many more utterances the mean stays within the goal."""
    above = errors_deg.mean(axis=0)[since // EVERY :] > GOAL_DEG
    return "never" if above[-1] else str(EVERY * (np.flatnonzero(above).max(initial=-1) + 1))


def plot(panels: list[tuple[str, Curves]], path: Path) -> None:
    figure = Figure((max(7, 2.6 * len(panels)), 3), layout="constrained")
    strip = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, curves) in zip(strip, panels, strict=True):
        for label, errors_deg in curves.items():
            axes.plot(EVERY * np.arange(errors_deg.shape[1]), errors_deg.mean(axis=0), label=label)
        axes.axhline(GOAL_DEG, color="grey", linestyle=":")
        axes.set(title=title, xlabel="utterances", yscale="log", ylim=(0.5, 120))
        axes.set_yticks([1, 2, 4, 10, 30, 90], ["1°", "2°", "4°", "10°", "30°", "90°"])
    strip[0].set_ylabel("mean error")
    figure.legend(*strip[0].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(path, dpi=80)


def main() -> None:
    experiments = {"1": unseen_speaker, "2": bootstrapping, "3": recovery, "listener": whole_listener}
    parser = parser_for(__doc__, experiments)
    parser.add_argument("--runs", type=int)
    parser.add_argument("--plots", type=Path, metavar="DIR")
    parser.add_argument("--development", action="store_true")
    add_settings(parser)
    options = parser.parse_args()
    office = Office(
        options.data, *(("listen_1002", "train") if options.development else ("qu_kemar", "test"))
    )
    for name in options.only:
        panels = list(experiments[name](Trials(office, options.runs or RUNS[name], dict(options.set))))
        if options.plots and name != "listener":
            options.plots.mkdir(parents=True, exist_ok=True)
            plot(panels, options.plots / f"audio-motor-{name}.png")


if __name__ == "__main__":
    main()
