"""Learning how voices differ, from clips of known people heard in random venues."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.hearing.who import VoiceModel
from twoears_expert.hearing.who.features import FEATURE_SETS
from twoears_expert.hearing.who.methods import METHODS, GmmUbm, IVectorPlda, Method
from twoears_expert.progress import Progress
from twoears_expert.training.voices.calibration import RAW_SCORE, Trial, fit_calibration, hold_trials
from twoears_expert.training.voices.meetings import Clips, Meetings, Utterance, Voice, duration_s
from twoears_expert.training.voices.mixtures import fit_ubm, fit_variability
from twoears_expert.training.voices.people import People, dry_clips
from twoears_expert.training.voices.plda import fit_plda
from twoears_expert.training.voices.venues import RandomVenues
from twoears_expert.workers import THIS_PROCESS, Workers

DEFAULT_METHOD, DEFAULT_FEATURES = "i-vector", ("fine-gfcc", "fine-ratemap")
COMPONENTS = {"gmm-ubm": 128, "i-vector": 32}
SPEEDS_PERCENT = (85, 90, 95, 100, 105, 110, 116)
GUESTS, TURNS = 8, 2  # in a meeting, and for each guest
# For each unit of effort. A voice attends more meetings the more it has to say, but not in proportion.
VISITS_PER_ROOT_S, LEAST_VISITS = 0.3, 400
FOLDS = 4
CROWD = 16  # fewer people than this are too few to hold any out


@dataclass(frozen=True)
class Recipe:
    method: str = DEFAULT_METHOD
    features: Sequence[str] = DEFAULT_FEATURES
    effort: float = 1
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise TwoEarsError(f"There is no method {self.method!r}. {suggestion(self.method, METHODS)}")
        for name in self.features:
            if name not in FEATURE_SETS:
                raise TwoEarsError(f"There are no voice features {name!r}. {suggestion(name, FEATURE_SETS)}")
        if not 0.1 <= self.effort <= 20:
            raise TwoEarsError(f"The effort must be from 0.1 to 20, not {self.effort:g}.")

    @classmethod
    def parse(cls, method: str | None, features: str | None, effort: float, seed: int) -> "Recipe":
        names = [name.strip() for name in features.split(",")] if features else DEFAULT_FEATURES
        return cls(method or DEFAULT_METHOD, names, effort, seed)


def train_voice_model(
    speakers: People,
    recipe: Recipe,
    venues: RandomVenues | None = None,
    report: Progress = lambda share_done: None,
    workers: Workers = THIS_PROCESS,
) -> VoiceModel:
    """A calibrated model with nobody enrolled. It gains from every further speaker."""
    if len(speakers) < 2:
        raise TwoEarsError(
            "A new model needs at least two people. Add some, or name others with --background."
        )
    people = [dry_clips(recordings) for recordings in speakers.values()]
    meetings = Meetings(recipe.features, venues or RandomVenues(), np.random.default_rng(recipe.seed))
    with threadpool_limits(1):  # the matrices are too small for threads to pay
        guests = guest_lists(people, recipe.effort, meetings.rng)
        heard = meetings.hold(people, guests, TURNS, lambda share: report(0.4 * share), workers)

        def model_without(unmet: set[Voice], calibration: np.ndarray) -> VoiceModel:
            kept = [utterance for utterance in heard if utterance.voice not in unmet]
            methods = {name: fit_method(recipe.method, name, kept, meetings.rng) for name in recipe.features}
            return VoiceModel(methods, calibration, f"{len(people)} speakers")

        trials: list[Trial] = []
        folds = _folds(len(people))
        for done, (unmet, tried) in enumerate(folds):
            model = model_without(unmet, RAW_SCORE)
            # Neighbours in the list meet: people from different corpora are too easily told apart.
            for start in range(0, len(tried), GUESTS):
                trials += hold_trials(model, people, tried[start : start + GUESTS], meetings)
            report(0.4 + 0.5 * (done + 1) / len(folds))
        return model_without(set(), fit_calibration(trials))


def guest_lists(people: Sequence[Clips], effort: float, rng: np.random.Generator) -> list[list[Voice]]:
    shares = np.sqrt([duration_s(clips) for clips in people])
    visits = np.ceil(
        effort * shares * max(VISITS_PER_ROOT_S, LEAST_VISITS / len(SPEEDS_PERCENT) / shares.sum())
    )
    persons = np.repeat(np.arange(len(people)), visits.astype(int)).tolist()
    voices = [Voice(person, speed) for person in persons for speed in SPEEDS_PERCENT]
    lists = np.array_split(rng.permutation(len(voices)), math.ceil(len(voices) / GUESTS))
    return [sorted({voices[number] for number in numbers}) for numbers in lists]


def fit_method(method: str, features: str, heard: Sequence[Utterance], rng: np.random.Generator) -> Method:
    frames = [utterance.speech.frames[features] for utterance in heard]
    ubm = fit_ubm(frames, COMPONENTS[method], rng)
    if method == "gmm-ubm":
        return GmmUbm(ubm)
    variability = fit_variability(ubm, frames)
    directions = np.array([variability.direction(rows) for rows in frames])
    voices = np.unique([utterance.voice for utterance in heard], axis=0, return_inverse=True)[1]
    meetings = np.array([utterance.meeting for utterance in heard])
    return IVectorPlda(variability, *fit_plda(directions, voices, meetings))


def _folds(people: int) -> list[tuple[set[Voice], list[Voice]]]:
    """For each fold, the voices to leave out of training, and those of them to try the model on."""
    if people < CROWD:
        folds = [[Voice(person, speed) for person in range(people)] for speed in SPEEDS_PERCENT[::2]]
        return [(set(voices), voices) for voices in folds]
    folds = [[Voice(person) for person in range(fold, people, FOLDS)] for fold in range(FOLDS)]
    return [
        ({Voice(voice.person, speed) for voice in voices for speed in SPEEDS_PERCENT}, voices)
        for voices in folds
    ]
