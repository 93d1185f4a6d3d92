"""How well voices are told apart, and how fast.

Run as: OMP_NUM_THREADS=1 python benchmarks/voices.py DATA [--only PART ...]
"""

import timeit
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from operator import add
from pathlib import Path
from time import process_time

import numpy as np
from sklearn.metrics import roc_curve
from tables import parser_for, row, slashed, table

from twoears_expert.formats.sofa import read_head
from twoears_expert.frontend import FrontEnd
from twoears_expert.hearing.events import SAMPLE_RATE
from twoears_expert.hearing.who import DEFAULT_VOICE_MODEL, VoiceModel, Voiceprint
from twoears_expert.hearing.who.features import FEATURE_SETS, Speech, requests_for
from twoears_expert.hearing.who.methods import METHODS
from twoears_expert.training.dry_sounds import DrySounds, Recordings, read_recordings
from twoears_expert.training.event_scenes import CLEAN, find_events
from twoears_expert.training.voices.calibration import RAW_SCORE
from twoears_expert.training.voices.corpus import listed_people, training_venues
from twoears_expert.training.voices.enrolment import enrol
from twoears_expert.training.voices.meetings import Meetings
from twoears_expert.training.voices.people import People, dry_clips
from twoears_expert.training.voices.trainer import DEFAULT_FEATURES, TURNS, fit_method, guest_lists
from twoears_expert.training.voices.venues import RandomVenues, Venue

ANECHOIC = "heads/qu_kemar.sofa", 80  # with the signal-to-noise ratio in dB
ROOM_A, ROOM_C = ("rooms/surrey_room_a.npz", 25), ("rooms/surrey_room_c.npz", 25)
ENROLLED_SENTENCES, DIRECTIONS_EACH = 10, 2
FEATURES = list(FEATURE_SETS)

Sentence = list[Speech]  # a pause may cut it into several events


def measured_venue(data: Path, place: tuple[str, float], rng: np.random.Generator) -> Venue:
    ambiences = DrySounds(Recordings(ambience=read_recordings(data / "noise")), rng)
    noises = np.hstack([ambiences.ambiences(5, 2 * SAMPLE_RATE) for _ in range(10)])
    return Venue.with_noise(read_head(data / place[0]).ir, noises, place[1])


def unmet_speakers(data: Path) -> People:
    people = listed_people(data, "test")
    return {name: clips for name, clips in people.items() if len(clips) > ENROLLED_SENTENCES}


def sentences(
    people: People, venue: Venue, part: slice, rng: np.random.Generator, longest_s: float = 60
) -> list[list[Sentence]]:
    """For each person, that part of their sentences, each from several random directions."""
    requests, samples = requests_for(FEATURES), round(longest_s * SAMPLE_RATE)
    return [
        [
            [Speech.of(event, FEATURES) for event in events]
            for clip in dry_clips(recordings[part])
            for _ in range(DIRECTIONS_EACH)
            if (events := venue.hear(clip[:samples], requests, rng))
        ]
        for recordings in people.values()
    ]


def pooled(model: VoiceModel, said: Iterable[Sentence]) -> Voiceprint:
    return reduce(add, (model.summarise(speech) for sentence in said for speech in sentence))


def trials(
    model: VoiceModel, known: Sequence[Voiceprint], said: list[list[Sentence]]
) -> tuple[np.ndarray, np.ndarray]:
    """(sentence, known person): the likeness, and whether it is that person's sentence."""
    prints = [pooled(model, [sentence]) for own in said for sentence in own]
    speakers = np.repeat(np.arange(len(said)), list(map(len, said)))
    scores = np.array([[model.likeness(voice, heard) for voice in known] for heard in prints])
    return scores, speakers[:, None] == np.arange(len(known))


def equal_error_percent(scores: np.ndarray, same: np.ndarray) -> float:
    false_alarms, hits, _ = roc_curve(same.ravel(), scores.ravel())
    return 100 * np.maximum(false_alarms, 1 - hits).min()


def against_rivals(scores: np.ndarray) -> np.ndarray:
    """Each likeness less the best of the other people's, which presumes that the speaker is enrolled."""
    second, best = np.sort(scores, axis=1)[:, -2:].T[..., None]
    return scores - np.where(scores == best, second, best)


def cost_bits(scores: np.ndarray, same: np.ndarray) -> float:
    """Cllr (Brümmer and du Preez 2006): 0 is perfect, 1 is saying nothing, and overconfidence costs more."""
    return (np.logaddexp(0, -scores[same]).mean() + np.logaddexp(0, scores[~same]).mean()) / np.log(4)


def uncalibrated_models(
    data: Path, venues: RandomVenues, rng: np.random.Generator
) -> dict[tuple[str, str], VoiceModel]:
    people = [dry_clips(recordings) for recordings in listed_people(data, "train").values()]
    heard = list(Meetings(FEATURES, venues, rng).hold(people, guest_lists(people, 1, rng), TURNS))
    models = {}
    for method in METHODS:
        fitted = {name: fit_method(method, name, heard, rng) for name in FEATURES}
        for names in (*([name] for name in FEATURES), DEFAULT_FEATURES):
            models[method, ",".join(names)] = VoiceModel(
                {name: fitted[name] for name in names}, RAW_SCORE, ""
            )
    return models


def methods(data: Path, rng: np.random.Generator) -> None:
    """The report's table 5.5: models trained for the free field, and then models trained for rooms."""
    people, venues = unmet_speakers(data), training_venues(data)
    free_field = replace(venues, heads=[read_head(data / ANECHOIC[0])], conditions=CLEAN)
    errors = defaultdict(list)  # by features, then by place and method
    for place, training in ((ANECHOIC, free_field), (ROOM_A, venues)):
        venue = measured_venue(data, place, rng)
        enrolling = sentences(people, venue, slice(ENROLLED_SENTENCES), rng)
        testing = sentences(people, venue, slice(ENROLLED_SENTENCES, None), rng)
        for (_, names), model in uncalibrated_models(data, training, rng).items():
            scores, same = trials(model, [pooled(model, said) for said in enrolling], testing)
            errors[names].append(
                [equal_error_percent(each, same) for each in (scores, against_rivals(scores))]
            )
    table("features", *(f"{place}, {method}" for place in ("anechoic", "room A") for method in METHODS))
    for names, pairs in errors.items():
        row(names, *(f"{alone:.2f} ({rivalled:.2f})" for alone, rivalled in pairs))


def shipped(data: Path, rng: np.random.Generator) -> None:
    model, people = VoiceModel.load(DEFAULT_VOICE_MODEL), unmet_speakers(data)
    enrolled = enrol(model, {name: clips[:ENROLLED_SENTENCES] for name, clips in people.items()}).enrolled
    results = defaultdict(list)  # by place
    for place in (ANECHOIC, ROOM_A, ROOM_C):
        venue = measured_venue(data, place, rng)
        earlier = sentences(people, venue, slice(ENROLLED_SENTENCES), rng)
        known = {
            "1 sentence": [pooled(model, said[:1]) for said in earlier],
            "10 sentences": [pooled(model, said[::DIRECTIONS_EACH]) for said in earlier],
            "mono enrolment": list(enrolled.values()),
        }
        for longest_s in (0.7, 3):
            later = sentences(people, venue, slice(ENROLLED_SENTENCES, None), rng, longest_s)
            for source, voices in known.items():
                scores, same = trials(model, voices, later)
                named = 100 * np.mean(scores.argmax(axis=1) == same.argmax(axis=1))
                rescaled = (
                    scale * scores + shift
                    for scale in np.arange(0.4, 2, 0.1)
                    for shift in np.arange(-4, 4, 0.25)
                )
                best = min(cost_bits(candidate, same) for candidate in rescaled)
                figures = equal_error_percent(scores, same), named, cost_bits(scores, same), best
                results[source, f"{longest_s} s"].append(figures)
    table("known from", "heard for", "equal error, %", "named, %", "Cllr", "at best")
    for case, by_place in results.items():
        row(*case, *map(slashed, np.transpose(by_place), (".1f", ".0f", ".2f", ".2f")))


def speed(data: Path, rng: np.random.Generator) -> None:
    model = VoiceModel.load(DEFAULT_VOICE_MODEL)
    ears = rng.normal(0, 0.05, (4 * SAMPLE_RATE, 2)).astype(np.float32)
    ears[:SAMPLE_RATE] /= 100
    (event,) = find_events(ears, model.requests)
    voice, front_end = model.voiceprint(event), FrontEnd(SAMPLE_RATE, model.requests.values())
    jobs = {
        "load": (lambda: VoiceModel.load(DEFAULT_VOICE_MODEL), 1),
        "front end, per second": (lambda: [front_end.process(chunk) for chunk in np.split(ears, 40)], 4),
        "voiceprint, per second": (lambda: model.voiceprint(event), event.duration_s),
        "likeness": (lambda: model.likeness(voice, voice), 1),
    }
    table("step", "ms")
    for name, (job, units) in jobs.items():
        row(name, f"{1000 * min(timeit.repeat(job, timer=process_time, number=5)) / 5 / units:.3f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (methods, shipped, speed)}
    args = parser_for(__doc__, parts).parse_args()
    for part_name in args.only:
        parts[part_name](args.data, np.random.default_rng(0))
