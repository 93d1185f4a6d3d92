"""Turning raw scores into honest log-likelihood ratios, from trials on voices that the model has not met."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product
from operator import add
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from twoears_expert.errors import TwoEarsError
from twoears_expert.hearing.who import VoiceModel, Voiceprint
from twoears_expert.hearing.who.features import Speech
from twoears_expert.hearing.who.voice_model import CALIBRATION_TERMS
from twoears_expert.training.voices.enrolment import REPLAYS, averaged
from twoears_expert.training.voices.meetings import Clips, Meetings, Voice, duration_s, pieces

TURNS = 6
EARLIER, LATER = 0, 1
# People who say more show more of how a voice varies, so they are tried in more venues, and count for more.
AUDIO_PER_VENUE_S, VENUE_RANGE = 10.0, (2, 8)
RAW_SCORE = np.tile(np.eye(1, CALIBRATION_TERMS), (2, 1))  # stands in for a calibration until there is one
SNIPPET_SHARE = (0.1, 0.7)  # of an utterance, to stand for a word or two


class Trial(NamedTuple):
    same_room: bool
    same_voice: bool
    evidence: np.ndarray


def hold_trials(
    model: VoiceModel, people: Sequence[Clips], voices: Sequence[Voice], meetings: Meetings
) -> Iterator[Trial]:
    """Each voice's earlier words against everyone's later ones, in the same venue and in others."""
    said = [pieces(people[voice.person], meetings.rng) for voice in voices]
    halves = [half for own in said for half in (own[: len(own) // 2], own[len(own) // 2 :])]
    venues = int(np.clip(np.mean([duration_s(own) for own in said]) / AUDIO_PER_VENUE_S, *VENUE_RANGE))
    guests = [Voice(number, voices[number // 2].speed_percent) for number in range(len(halves))]
    heard = defaultdict(list)
    for guest, venue, speech in meetings.hold(halves, [guests] * venues, TURNS):
        heard[venue, *divmod(guest.person, 2)].append(speech)
    prints = {key: _short_to_long(model, speeches, meetings.rng) for key, speeches in heard.items()}

    for venue, one in product(range(venues), range(len(voices))):
        here = prints.get((venue, one, EARLIER), [])
        elsewhere = [prints[key] for key in prints if key[0] != venue and key[1:] == (one, EARLIER)]
        # Enrolment averages a few venues out of a print, which brings it nearer to everybody.
        enrolled = [averaged(versions[:REPLAYS]) for versions in zip(*elsewhere, strict=True)]
        for other in range(len(voices)):
            for same_room, known in ((True, here), (False, enrolled)):
                for first, second in product(known, prints.get((venue, other, LATER), [])):
                    yield Trial(same_room, one == other, model.evidence(first, second, same_room))


def _short_to_long(model: VoiceModel, speeches: list[Speech], rng: np.random.Generator) -> list[Voiceprint]:
    share = rng.uniform(*SNIPPET_SHARE)
    frames, speech_s = speeches[-1]
    snippet = Speech(
        {name: rows[: int(share * len(rows)) + 1] for name, rows in frames.items()}, share * speech_s
    )
    whole = [model.summarise(speech) for speech in speeches]
    return [model.summarise(snippet), whole[0], reduce(add, whole)]


def fit_calibration(trials: Sequence[Trial]) -> np.ndarray:
    """Logistic regression at even odds, whose log odds are therefore the log-likelihood ratio."""
    if len({trial[:2] for trial in trials}) < 4:
        raise TwoEarsError(
            "There is too little speech to test a new model on. Add several sentences per person."
        )
    same_room, same_voice, evidence = map(np.array, zip(*trials, strict=True))
    regression = LogisticRegression(fit_intercept=False, class_weight="balanced", solver="newton-cholesky")
    return np.array(
        [regression.fit(evidence[rows], same_voice[rows]).coef_[0] for rows in (same_room, ~same_room)]
    )
