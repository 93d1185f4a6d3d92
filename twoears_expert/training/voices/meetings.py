"""Training material: people's clips, spoken a few at a time in one venue after another."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.signal import resample_poly

from twoears_expert.hearing.events import SAMPLE_RATE
from twoears_expert.hearing.who.features import Speech, requests_for
from twoears_expert.training.voices.venues import RandomVenues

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
        report: Callable[[float], None] = lambda share_done: None,
    ) -> Iterator[Utterance]:
        """One for each list of guests, who each speak up to `turns` times, never the same words twice."""
        requests = requests_for(self.features)
        for meeting, voices in enumerate(guests):
            report(meeting / len(guests))
            venue = self.venues.draw(self.rng)
            for voice in voices:
                said = pieces(people[voice.person], self.rng)
                for number in self.rng.permutation(len(said))[:turns]:
                    dry = resample_poly(said[number], 100, voice.speed_percent)
                    for event in venue.hear(dry, requests, self.rng)[:1]:
                        yield Utterance(voice, meeting, Speech.of(event, self.features))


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
