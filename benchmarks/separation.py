"""Sounds that overlap: how well they are pulled apart, named and placed, and what that costs.

Run as: python benchmarks/separation.py DATA [--split train] [--only PART ...]
"""

import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
from separation_measures import Judge
from separation_trials import RATE, TURNS, Trial, Trials
from sounds_trials import unsexed
from tables import parser_for, row, table

from twoears_expert import Listener
from twoears_expert.geometry import lateral_deg
from twoears_expert.hearing.events.edges import offset_s, onset_s
from twoears_expert.scene import Scene
from twoears_expert.separation import separate
from twoears_expert.training.event_scenes import find_events

NEAR_DEG = 15
STEP = RATE // 10


def miss_deg(found_deg: float, true_deg: float) -> float:
    """The head is fixed, so front and back count alike."""
    return abs(lateral_deg(found_deg) - true_deg)


def talkers(trials: Trials) -> None:
    """A talker who is not found gains nothing."""
    table("two talkers", "found, %", "SIR gain, dB", "SDR gain, dB")
    for room in trials.rooms:
        gains_db = []
        for trial in trials.two_talkers(room, 20):
            with TemporaryDirectory() as folder:
                soundfile.write(path := Path(folder, "two.wav"), trial.ears, RATE, subtype="FLOAT")
                made, judge = separate(path, folder), Judge(trial.images)
                for number, true_deg in enumerate(trial.azimuths_deg):
                    miss, source = min((miss_deg(s.azimuth_deg, true_deg), s.id) for s in made.scene.sources)
                    audio = soundfile.read(made.files[source])[0] if miss <= NEAR_DEG else trial.ears
                    gains_db.append([miss <= NEAR_DEG, *judge.gains_db(audio, trial.ears, number)])
        found, *means_db = np.mean(gains_db, axis=0)
        row(room, found, *(f"{mean_db:.1f}" for mean_db in means_db))


def listened(ears: np.ndarray, **options: object) -> Scene:
    listener = Listener(RATE, **options)
    listener.step(ears)
    return listener.finish()


def is_right(scene: Scene, trial: Trial, number: int) -> bool:
    """Whether its label covers most of what is reported from its direction while it sounds."""
    (start_s, end_s), seconds = trial.spans_s[number], Counter[str]()
    for event in scene.events:
        if (
            event.azimuth_deg is not None
            and miss_deg(event.azimuth_deg, trial.azimuths_deg[number]) <= NEAR_DEG
        ):
            seconds[unsexed(event.label)] += max(min(end_s, event.end_s) - max(start_s, event.start_s), 0)
    return [label for label, _ in (+seconds).most_common(1)] == [trial.labels[number]]


def labels(trials: Trials) -> None:
    table("speech and a sound: right, %", "speech", "sound", "both", "both, without masks")
    for room in trials.rooms:
        results = []
        for trial in trials.talker_and_sound(room, 60):
            scenes = listened(trial.ears), listened(trial.ears, disable="separate_mixture")
            masked, plain = ([is_right(scene, trial, number) for number in (0, 1)] for scene in scenes)
            results.append([*masked, all(masked), all(plain)])
        row(room, *np.mean(results, axis=0))


def turns(trials: Trials) -> None:
    table("taking turns", "turns", "taken for mixtures", "scenes with just three sources")
    for room in trials.rooms:
        scenes = [listened(ears) for ears in trials.taking_turns(room, 6)]
        mixtures = sum(len({e.id.split("_")[0] for e in scene.events if "_" in e.id}) for scene in scenes)
        counted = sum(len(scene.sources) == 3 for scene in scenes)
        row(room, str(TURNS * len(scenes)), str(mixtures), f"{counted} of {len(scenes)}")


def edges(trials: Trials) -> None:
    table("median error, ms", "start by level", "by onset", "end by level", "by offset")
    for room in trials.rooms:
        errors_s = []
        for trial in trials.alone(room, 60):
            ((start_s, end_s),) = trial.spans_s
            if own := [e for e in find_events(trial.ears) if e.end_s > start_s and e.start_s < end_s]:
                found_s = own[0].start_s, onset_s(own[0]), own[-1].end_s, offset_s(own[-1])
                errors_s.append(np.subtract(found_s, [start_s, start_s, end_s, end_s]))
        row(room, *(f"{1000 * error_s:.0f}" for error_s in np.median(np.abs(errors_s), axis=0)))


def speed(trials: Trials) -> None:
    """Each step's CPU time is the best of three runs."""
    table("0.1 s steps, ms", "mean", "longest")
    room = trials.rooms[1]
    for name, ears in {
        "taking turns": next(trials.taking_turns(room, 1)),
        "two talkers at once": np.concatenate([trial.ears for trial in trials.two_talkers(room, 5)]),
    }.items():
        spent_s = np.zeros((3, len(ears) // STEP))
        for steps_s in spent_s:
            listener = Listener(RATE)
            for number in range(len(steps_s)):
                before_s = time.process_time()
                listener.step(ears[number * STEP : (number + 1) * STEP])
                steps_s[number] = time.process_time() - before_s
        best_ms = 1000 * spent_s.min(axis=0)
        row(name, f"{best_ms.mean():.2f}", f"{best_ms.max():.1f}")


PARTS = {part.__name__: part for part in (talkers, labels, turns, edges, speed)}

if __name__ == "__main__":
    parser = parser_for(__doc__, PARTS)
    parser.add_argument("--split", default="test", choices=["test", "train"])
    args = parser.parse_args()
    chosen = Trials(args.data, args.split)
    for name in args.only:
        PARTS[name](chosen)
