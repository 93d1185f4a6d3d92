"""From dry speech and noises to a mask model: mix them in rooms, fit, and measure on what was held out."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.formats.head_responses import HeadResponses
from twoears_expert.hearing.which.mask_network import MaskNetwork
from twoears_expert.hearing.which.modulation_cues import AMS_SCALES, cell_cues
from twoears_expert.hearing.which.speech_mask import MaskClassifier, SpeechMaskModel
from twoears_expert.progress import StagedProgress
from twoears_expert.training.event_scenes import EventScenes
from twoears_expert.training.masks.bands import fit_machines, fit_mixtures
from twoears_expert.training.masks.lessons import Lesson
from twoears_expert.training.masks.mixing import ROOMS_ALONE, Material, Mixture, training_mixture, trials
from twoears_expert.training.masks.network import fit_network
from twoears_expert.workers import THIS_PROCESS, Workers

TRAINERS: dict[str, Callable[..., MaskClassifier]] = {
    "network": fit_network,
    "svm": fit_machines,
    "gmm": fit_mixtures,
}
SCENES = 600
HELD_OUT_SHARE, HELD_OUT_SCENES = 0.2, 40


@dataclass(frozen=True)
class MaskRecipe:
    ams: str = "log"
    trainer: str = "network"
    scenes: int = SCENES
    seed: int = 0

    def __post_init__(self) -> None:
        for noun, name, known in ("AMS scale", self.ams, AMS_SCALES), ("trainer", self.trainer, TRAINERS):
            if name not in known:
                raise TwoEarsError(f"There is no {noun} {name!r}. {suggestion(name, known)}")


class Score(NamedTuple):
    """The shares of the speech's cells and of the noise's cells that are given to speech."""

    hits: float
    false_alarms: float

    @property
    def hit_fa(self) -> float:
        return self.hits - self.false_alarms


class MaskOutcome(NamedTuple):
    """A model, and how it and its base did at 0 dB on audio that was held out."""

    model: SpeechMaskModel
    score: Score
    base_score: Score


def teach_masks(
    material: Material,
    recipe: MaskRecipe,
    base: SpeechMaskModel,
    heads: Sequence[HeadResponses] = (),
    report: StagedProgress = lambda stage, share_done: None,
    workers: Workers = THIS_PROCESS,
) -> MaskOutcome:
    """A model to replace `base`. A network starts from the base's, if that has the same cues."""
    scenes = EventScenes(heads, conditions=ROOMS_ALONE, seed=recipe.seed)
    seen, unseen = material.split(HELD_OUT_SHARE)
    model = train_masks(seen, recipe, scenes, base, report, workers)
    held_out = [m.at(0) for m in trials(unseen, scenes, HELD_OUT_SCENES, np.random.default_rng(recipe.seed))]
    return MaskOutcome(model, score(model, held_out), score(base, held_out))


def train_masks(
    material: Material,
    recipe: MaskRecipe,
    scenes: EventScenes,
    base: SpeechMaskModel | None = None,
    report: StagedProgress = lambda stage, share_done: None,
    workers: Workers = THIS_PROCESS,
) -> SpeechMaskModel:
    lesson = partial(_lesson, material, recipe, scenes)
    lessons = workers.map(lesson, range(recipe.scenes), partial(report, "Mixing speech and noise"))
    fit = TRAINERS[recipe.trainer]
    if fit is fit_network and base and base.scale == recipe.ams and isinstance(base.classifier, MaskNetwork):
        fit = partial(fit_network, start=base.classifier)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the held-out score shows what a rough fit costs
        return SpeechMaskModel(recipe.ams, fit(lessons, partial(report, "Fitting the model")))


def _lesson(material: Material, recipe: MaskRecipe, scenes: EventScenes, number: int) -> Lesson:
    """With random numbers of its own, so that it is the same whichever worker makes it."""
    mixture = training_mixture(material, scenes, np.random.default_rng([recipe.seed, number + 1]))
    return Lesson(cell_cues(mixture.audio, recipe.ams).astype(np.float16), mixture.ideal_mask().T)


def score(model: SpeechMaskModel, heard: Iterable[Mixture]) -> Score:
    """Over all their cells together, giving speech those where it is the likelier (equation 4.3)."""
    pairs = [(model.probabilities(mixture.audio) > 0.5, mixture.ideal_mask()) for mixture in heard]
    found, ideal = map(np.concatenate, zip(*pairs, strict=True))
    return Score(float(found[ideal].mean()), float(found[~ideal].mean()))
