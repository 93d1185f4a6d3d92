"""Training material: people's clips, spoken a few at a time in one venue after another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.signal import resample_poly

from twoears_expert.hearing.events import SAMPLE_RATE
from twoears_expert.hearing.who.features import Speech, requests_for
from twoears_expert.progress import Progress
from twoears_expert.training.voices.venues import RandomVenues
from twoears_expert.workers import THIS_PROCESS, Workers

PIECE_S = (1.8, 3.2)

Clips = Sequence[np.ndarray]  # of one person: mono, at 16 kHz, without silence at the ends


class Voice(NamedTuple):
    """Played faster or slower, a person sounds like another, with a shorter or longer vocal tract."""

    person: int
    speed_percent: int = 100


class Utterance(NamedTuple):
    voice: Voice
    meeting: int
    speech: Speech


@dataclass(frozen=True)
class Meetings:
    features: Sequence[str]
    venues: RandomVenues
    rng: np.random.Generator

    def hold(
        self,
        people: Sequence[Clips],
        guests: Sequence[Sequence[Voice]],
        turns: int,
        report: Progress = lambda share_done: None,
        workers: Workers = THIS_PROCESS,
    ) -> list[Utterance]:
        """One for each list of guests, who each speak up to `turns` times, never the same words twice."""
        # Each has random numbers of its own, so it does not matter which worker holds it.
        plans = list(zip(range(len(guests)), guests, self.rng.spawn(len(guests)), strict=True))
        return list(chain.from_iterable(workers.map(partial(self._hold_one, people, turns), plans, report)))

    def _hold_one(
        self, people: Sequence[Clips], turns: int, plan: tuple[int, Sequence[Voice], np.random.Generator]
    ) -> list[Utterance]:
        meeting, voices, rng = plan
        requests, venue, heard = requests_for(self.features), self.venues.draw(rng), []
        for voice in voices:
            said = pieces(people[voice.person], rng)
            for number in rng.permutation(len(said))[:turns]:
                dry = resample_poly(said[number], 100, voice.speed_percent)
                for event in venue.hear(dry, requests, rng)[:1]:
                    heard.append(Utterance(voice, meeting, Speech.of(event, self.features)))
        return heard


def pieces(clips: Clips, rng: np.random.Generator) -> list[np.ndarray]:
    """The clips, cut at random into pieces about as long as a sentence."""
    length = round(rng.uniform(*PIECE_S) * SAMPLE_RATE)
    cut = []
    for clip in clips:
        count = max(round(len(clip) / length), 1)
        joints = (np.arange(1, count) + rng.uniform(-0.3, 0.3)) * len(clip) / count
        cut += np.split(clip, joints.astype(int))
    return [piece for piece in cut if piece.any()]


def duration_s(clips: Clips) -> float:
    return sum(map(len, clips)) / SAMPLE_RATE
