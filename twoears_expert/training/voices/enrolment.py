"""Adding named people to a voice model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from operator import add

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.hearing.who import VoiceModel, Voiceprint
from twoears_expert.progress import Progress
from twoears_expert.training.event_scenes import find_events
from twoears_expert.training.voices.meetings import PIECE_S, pieces
from twoears_expert.training.voices.people import People, dry_clips
from twoears_expert.training.voices.venues import SHORTEST_EVENT_S, RandomVenues, Venue

VENUES, REPLAYS = 16, 4
LEAST_SPEECH_S = 1.0


def enrol(
    model: VoiceModel,
    people: People,
    seed: int = 0,
    report: Progress = lambda share_done: None,
) -> VoiceModel:
    """The model with these people as well. One who has the name of someone in it takes their place."""
    rng = np.random.default_rng(seed)
    venues = [RandomVenues().draw(rng) for _ in range(VENUES)]
    enrolled = dict(model.enrolled)
    for done, (name, recordings) in enumerate(people.items()):
        report(done / len(people))
        prints = []
        for audio in recordings:
            is_binaural = audio.shape[1] == 2
            prints += _as_recorded(model, audio) if is_binaural else _replayed(model, audio, venues, rng)
        if sum(voice.speech_s for voice in prints) < LEAST_SPEECH_S:
            raise TwoEarsError(
                f"Less than {LEAST_SPEECH_S:g} s of {name}'s clips stands out from their background. "
                "Record more speech, nearer the microphone."
            )
        enrolled[name] = replace(reduce(add, prints), from_elsewhere=True)
    return replace(model, enrolled=enrolled)


def _as_recorded(model: VoiceModel, ears: np.ndarray) -> list[Voiceprint]:
    """A binaural recording already has its head and room. Long events are cut to the length of sentences."""
    prints = []
    for event in find_events(ears, model.requests):
        if event.duration_s >= SHORTEST_EVENT_S:
            joints_s = np.linspace(event.start_s, event.end_s, int(event.duration_s / max(PIECE_S)) + 2)
            prints += [model.voiceprint(event.part(*span_s)) for span_s in pairwise(joints_s)]
    return prints


def _replayed(
    model: VoiceModel, mono: np.ndarray, venues: Sequence[Venue], rng: np.random.Generator
) -> list[Voiceprint]:
    prints = []
    for piece in pieces(dry_clips([mono]), rng):
        chosen = rng.choice(len(venues), REPLAYS, replace=False)
        hearings = [venues[number].hear(piece, model.requests, rng) for number in chosen]
        if versions := [reduce(add, map(model.voiceprint, events)) for events in hearings if events]:
            prints.append(averaged(versions))
    return prints


def averaged(versions: Sequence[Voiceprint]) -> Voiceprint:
    """Hearing the same words in several venues evens the venues out, but must not count as more speech."""
    total, count = reduce(add, versions), len(versions)
    return Voiceprint(tuple(sums / count for sums in total.statistics), total.speech_s / count)
