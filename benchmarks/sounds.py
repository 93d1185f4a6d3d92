"""How well sounds are named, apart from the report's experiments, and how fast.

Run as: OMP_NUM_THREADS=1 python benchmarks/sounds.py DATA [--cache DIR] [--only PART ...]
"""

import time
import timeit
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from sounds_trials import (
    Trials,
    figures,
    main_name,
    options,
    seconds_by_name,
    speech_score,
    unsexed,
    verdict,
)
from tables import row, slashed, table

from twoears_expert.frontend import FrontEnd, Request
from twoears_expert.hearing.events import REQUESTS, SAMPLE_RATE, Segmenter
from twoears_expert.hearing.what import DEFAULT_SOUND_MODEL, Namer, SoundModel
from twoears_expert.hearing.what.feature_set import FAMILIES, FeatureSet
from twoears_expert.hearing.what.sound_model import probabilities
from twoears_expert.training.event_scenes import EventScenes
from twoears_expert.training.sounds.audition import Audition
from twoears_expert.training.sounds.clips import UNKNOWN
from twoears_expert.training.sounds.corpus import listed_clips, training_examples
from twoears_expert.training.sounds.examples import Examples
from twoears_expert.training.sounds.measures import sensitivities
from twoears_expert.training.sounds.pipeline import Outcome, Recipe, teach, train
from twoears_expert.training.sounds.selection import SELECTIONS
from twoears_expert.training.sounds.trainers import TRAINERS

SCENES_PER_CLASS = 150  # a third of the shipped model's, so that the table takes minutes
REPORT_FAMILIES = ("ratemap", "spectral", "ams", "onset", "gabor")
SUMMARY_FAMILIES = tuple(name for name in FAMILIES if name != "spikes")  # which has a trainer of its own
RECIPES = {
    "the defaults": Recipe(),
    **{f"`--trainer {name}`": Recipe(trainer=name) for name in TRAINERS if name != "svm"},
    **{f"`--select {name}`": Recipe(selection=name) for name in SELECTIONS if name != "none"},
    **{f"`--features {name}`": Recipe(FeatureSet((name,))) for name in SUMMARY_FAMILIES},
    "all families but `spikes`": Recipe(FeatureSet(SUMMARY_FAMILIES)),
    "the report's five families": Recipe(FeatureSet(REPORT_FAMILIES)),
    "the same with `--block-s 0.5`": Recipe(FeatureSet(REPORT_FAMILIES, 0.5)),
    "the thesis: `spectrum`, `templates`": Recipe(FeatureSet(("spectrum",)), "templates"),
}
THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.7)
ROTATIONS = 4  # each withholds a quarter of the sound classes
CLIPS_TAUGHT = 10


def shipped(args: Namespace, trials: Trials) -> None:
    namer = Namer([SoundModel.load(DEFAULT_SOUND_MODEL)])
    table("model", "named", "speech kept", "others not speech", "sex of speech")
    sexes = [
        max(("female_speech", "male_speech"), key=namer.scores(event).__getitem__) == label
        for label, events in trials.heard_by(namer)
        for event in events
        if unsexed(label) == "speech"
    ]
    row("shipped", *figures(namer, trials), np.mean(sexes))


def methods(args: Namespace, trials: Trials) -> None:
    table(
        "recipe",
        "features",
        "CV BAC2",
        "CV named",
        "named",
        "speech kept",
        "others not speech",
        "training, s",
    )
    training_examples(args.data, FeatureSet(tuple(FAMILIES)), args.cache, SCENES_PER_CLASS)  # fills the cache
    for name, recipe in RECIPES.items():
        examples = training_examples(args.data, recipe.features, args.cache, SCENES_PER_CLASS)
        started_s = time.process_time()
        outcome = train(examples, examples.class_labels, recipe)
        took_s = time.process_time() - started_s
        count = np.count_nonzero(outcome.model.scaling.gains)
        held_out = outcome.search[0][1], sensitivities(outcome.confusion)[:-1].mean()
        row(name, str(count), *held_out, *figures(Namer([outcome.model]), trials), f"{took_s:.0f}")


def thresholds(args: Namespace, trials: Trials) -> None:
    """On training clips only: known classes by cross-validation, strangers by withholding their classes."""
    examples = training_examples(args.data, FeatureSet(), args.cache, SCENES_PER_CLASS)
    known, strange = defaultdict(list), []
    for withheld, outcome in _without_some_classes(examples):
        model = outcome.model
        for label, shares in zip(outcome.examples.labels.tolist(), outcome.probabilities, strict=True):
            if label != UNKNOWN:
                known[unsexed(label)].append(dict(zip(model.labels, shares, strict=True)))
        strangers = examples[np.isin(examples.labels, withheld)]
        for vector, level_db in zip(strangers.vectors, strangers.levels_db, strict=True):
            shares = probabilities(model.log_odds(vector[None], level_db))
            strange.append(dict(zip(model.labels, shares, strict=True)))

    others = [scores for label, each in known.items() if label != "speech" for scores in each]
    speech, other, stranger = (
        np.array(list(map(speech_score, each))) for each in (known["speech"], others, strange)
    )
    columns = []
    for threshold in THRESHOLDS:
        answers = {
            label: np.array([verdict(s, threshold) for s in scores]) for label, scores in known.items()
        }
        right = np.mean([np.mean(names == label) for label, names in answers.items()])
        refused = np.mean([np.mean(names == UNKNOWN) for names in answers.values()])
        guesses = np.array([verdict(scores, threshold) for scores in strange])
        columns.append(
            {
                "for a name: known, right": right,
                "known, wrong": 1 - right - refused,
                "stranger, unknown": np.mean(guesses == UNKNOWN),
                "stranger, speech": np.mean(guesses == "speech"),
                "for speech: speech kept": np.mean(speech >= threshold),
                "others not speech": np.mean(other < threshold),
                "strangers not speech": np.mean(stranger < threshold),
            }
        )
    table("threshold", *(f"{threshold:g}" for threshold in THRESHOLDS))
    for name in columns[0]:
        row(name, *(column[name] for column in columns))

    tops = np.array(
        [
            (score, unsexed(name) == label)
            for label, each in known.items()
            if label != "speech"
            for name, score in (max(scores.items(), key=lambda item: item[1]) for scores in each)
        ]
    )
    spans = list(pairwise((0, 0.3, 0.5, 0.7, 0.9, 1)))
    means = [tops[(low < tops[:, 0]) & (tops[:, 0] <= high)].mean(axis=0) for low, high in spans]
    table("top probability", *(f"{low:g} to {high:g}" for low, high in spans))
    row("mean / right", *(slashed(100 * pair, ".1f") for pair in means))


def teaching(args: Namespace, trials: Trials) -> None:
    """Each sound class is taught alone, as a user would, beside a base model that has never heard it."""
    examples = training_examples(args.data, FeatureSet(), args.cache, SCENES_PER_CLASS)
    clips, results, times_s = listed_clips(args.data, "train"), {}, []
    for withheld, outcome in _without_some_classes(examples):
        base = Namer([outcome.model])
        heard = list(trials.heard_by(base))
        known = [trial for trial in heard if main_name(seconds_by_name(base, trial[1])) == unsexed(trial[0])]
        for label in withheld:
            started_s = time.process_time()
            own = [clip for clip in clips if clip.label == label][:CLIPS_TAUGHT]
            taught = teach(own, Recipe(), Audition(EventScenes()), outcome.model).model
            times_s.append(time.process_time() - started_s)

            namer, claims = Namer([outcome.model, taught]), defaultdict(list)
            for truth, events in known + [trial for trial in heard if trial[0] == label]:
                kind = "own" if truth == label else "speech" if unsexed(truth) == "speech" else "sound"
                claims[kind].append(main_name(seconds_by_name(namer, events)) == label)
            results[label] = [100 * np.mean(claims[kind]) for kind in ("own", "sound", "speech")]
    results[f"**mean**, {min(times_s):.0f} to {max(times_s):.0f} s each"] = np.mean(
        [*results.values()], axis=0
    )
    cells = [cell for label, shares in results.items() for cell in (label, slashed(shares, ".1f"))]
    table(*3 * ["taught", "named / sounds taken / speech taken"])
    for first in range(0, len(cells), 6):
        row(*cells[first : first + 6])


def speed(args: Namespace, trials: Trials) -> None:
    """In 0.1 s steps. Open events are scored once a second."""
    load_s = min(timeit.repeat(lambda: SoundModel.load(DEFAULT_SOUND_MODEL), number=1, repeat=5))
    print(f"Loading takes {1000 * load_s:.0f} ms.")
    namer, rng = Namer([SoundModel.load(DEFAULT_SOUND_MODEL)]), np.random.default_rng(0)
    table("ms per second of audio", "extra front end", "segmenting", "scoring")
    for name, wants_speech in ("sounds with pauses", False), ("unbroken speech", True):
        dry = [clip.audio for clip in trials.clips if (unsexed(clip.label) == "speech") == wants_speech]
        ears = trials.scenes.play(np.concatenate(dry[:: len(dry) // 12]), rng)
        shared_s = min(_stream(ears, REQUESTS, None)[0] for _ in range(3))
        costs_s = np.min([_stream(ears, namer.requests, namer) for _ in range(3)], axis=0) - [shared_s, 0, 0]
        row(name, *(f"{1000 * cost_s * SAMPLE_RATE / len(ears):.2f}" for cost_s in costs_s))


def _stream(ears: np.ndarray, requests: dict[str, Request], namer: Namer | None) -> np.ndarray:
    front_end, segmenter, costs_s = FrontEnd(SAMPLE_RATE), Segmenter(requests), np.zeros(3)
    for request in requests.values():
        front_end.add(request)
    for start in range(0, len(ears), SAMPLE_RATE // 10):
        times_s = [time.process_time()]
        frames = front_end.process(ears[start : start + SAMPLE_RATE // 10])
        times_s.append(time.process_time())
        events = segmenter.push({name: frames[request] for name, request in requests.items()})
        times_s.append(time.process_time())
        if start % SAMPLE_RATE == 0 and (ongoing := segmenter.open) and ongoing.duration_s >= 0.5:
            events.append(ongoing)
        for event in events if namer else ():
            namer.scores(event)
        costs_s += np.diff([*times_s, time.process_time()])
    return costs_s


def _without_some_classes(examples: Examples) -> Iterator[tuple[list[str], Outcome]]:
    sounds = [label for label in examples.class_labels if unsexed(label) not in ("speech", "music")]
    for first in range(ROTATIONS):
        rest = examples[~np.isin(examples.labels, sounds[first::ROTATIONS])]
        yield sounds[first::ROTATIONS], train(rest, rest.class_labels, Recipe())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (shipped, speed, thresholds, teaching, methods)}
    arguments = options(__doc__, parts)
    test_trials = Trials(arguments.data)
    for part_name in arguments.only:
        parts[part_name](arguments, test_trials)
