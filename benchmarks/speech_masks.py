"""Speech masks: HIT-FA on test speech and test noises in measured rooms.

Run as: OMP_NUM_THREADS=1 python benchmarks/speech_masks.py DATA [--cache DIR] [--only PART ...]
"""

import textwrap
import time
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy.signal import welch
from sounds_trials import options
from tables import row, table

from twoears_expert.formats.sofa import read_head
from twoears_expert.hearing.events import SAMPLE_RATE
from twoears_expert.hearing.which.speech_mask import SpeechMaskModel
from twoears_expert.training.event_scenes import CLEAN, EventScenes
from twoears_expert.training.masks.corpus import WITHHELD, listed_material, training_scenes
from twoears_expert.training.masks.mixing import Material, Mixture, excerpt, trials
from twoears_expert.training.masks.pipeline import MaskRecipe, Score, score, train_masks

SNRS_DB = (-5, 0, 5, 10, 15, 20)
TRIALS = 3  # for each kind of noise in each room
MADE_S = 30
NEW = (*WITHHELD, "babble", "modulated pink")
STAND_INS = (
    "speech-shaped",
    "babble",
    "modulated pink",
    "city",
    "strings",
    "boat",
)  # for the report's noises
RECIPES = {
    "linear, GMM": MaskRecipe("linear", "gmm"),
    "logarithmic, GMM": MaskRecipe("log", "gmm"),
    "linear, GMM and SVM": MaskRecipe("linear", "svm"),
    "logarithmic, GMM and SVM": MaskRecipe("log", "svm"),
}

Heard = dict[str, list[Mixture]]  # by kind of noise


def shipped(args: Namespace, heard: Heard) -> None:
    model = SpeechMaskModel.load()
    scores = _scores(model, heard, 0)
    table("noises, at 0 dB", "kinds", "HIT", "FA", "HIT-FA")
    for name, kinds in {
        "all": list(heard),
        "kinds that were trained on": [kind for kind in heard if kind not in NEW],
        "kinds that were not": NEW,
        "stand-ins for the report's": STAND_INS,
    }.items():
        mean = _mean(scores[kind] for kind in kinds)
        row(name, str(len(kinds)), *mean, mean.hit_fa)
    ranking = sorted(heard, key=lambda kind: -scores[kind].hit_fa)
    by_kind = ", ".join(f"{kind}{'†' * (kind in NEW)} {100 * scores[kind].hit_fa:.0f}" for kind in ranking)
    noise, speech = (
        np.mean([model.probabilities(each[0].at(snr_db).audio) > 0.5 for each in heard.values()])
        for snr_db in (-100, 100)
    )
    alone = (
        f"Heard alone, {noise:.1%} of the cells of noise go to speech, and {speech:.1%} of those of speech."
    )
    print("\n" + textwrap.fill(f"By kind: {by_kind}. {alone}", 120))


def methods(args: Namespace, heard: Heard) -> None:
    table("AMS and classifier", *(f"{snr_db} dB" for snr_db in SNRS_DB), "new kinds, 0 dB", "ms per s")
    models = {name: _trained(args, recipe) for name, recipe in RECIPES.items()}
    audio = np.concatenate([each[0].at(0).audio for each in heard.values()])
    for name, model in (models | {"logarithmic, network (shipped)": SpeechMaskModel.load()}).items():
        scores = {snr_db: _scores(model, heard, snr_db) for snr_db in SNRS_DB}
        started_s = time.process_time()
        model.probabilities(audio)
        cost_ms = 1000 * (time.process_time() - started_s) * SAMPLE_RATE / len(audio)
        means = [_mean(each.values()).hit_fa for each in scores.values()]
        row(name, *means, _mean(scores[0][kind] for kind in NEW).hit_fa, f"{cost_ms:.1f}")


def _trained(args: Namespace, recipe: MaskRecipe) -> SpeechMaskModel:
    path = args.cache and args.cache / f"masks-{recipe.ams}-{recipe.trainer}.npz"
    if path and path.exists():
        return SpeechMaskModel.load(path)
    model = train_masks(listed_material(args.data, "train"), recipe, training_scenes(args.data))
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        model.save(path)
    return model


def _scores(model: SpeechMaskModel, heard: Heard, snr_db: float) -> dict[str, Score]:
    return {kind: score(model, (mixture.at(snr_db) for mixture in each)) for kind, each in heard.items()}


def _mean(scores: Iterable[Score]) -> Score:
    return Score(*np.mean(list(scores), axis=0))


def _heard(data: Path) -> Heard:
    rng, (speech, noises) = np.random.default_rng(0), listed_material(data, "test")
    # The room is in the responses already, so they are played as if in free field.
    rooms = [EventScenes([read_head(path)], (), CLEAN) for path in sorted(data.glob("rooms/*_room_*.npz"))]
    return {
        kind: [m for room in rooms for m in trials(Material(speech, {kind: recordings}), room, TRIALS, rng)]
        for kind, recordings in (noises | _made_noises(speech, rng)).items()
    }


def _made_noises(speech: list[np.ndarray], rng: np.random.Generator) -> dict[str, list[np.ndarray]]:
    """After three of the report's: ICRA1, ICRA7 and PSAM."""
    samples = MADE_S * SAMPLE_RATE
    babble = sum(np.concatenate([excerpt(speech, 3 * SAMPLE_RATE, rng) for _ in range(10)]) for _ in range(6))
    hz, white = np.fft.rfftfreq(samples, 1 / SAMPLE_RATE), np.fft.rfft(rng.standard_normal(samples))
    shaped = np.fft.irfft(white * np.sqrt(np.interp(hz, *welch(babble, SAMPLE_RATE))))
    pink = np.fft.irfft(white / np.sqrt(hz.clip(50)))
    swell = 1 + np.sin(2 * np.pi * 8 * np.arange(samples) / SAMPLE_RATE)
    return {"speech-shaped": [shaped], "babble": [babble], "modulated pink": [pink * swell]}


if __name__ == "__main__":
    parts = {part.__name__: part for part in (shipped, methods)}
    arguments = options(__doc__, parts)
    test_mixtures = _heard(arguments.data)
    for part_name in arguments.only:
        parts[part_name](arguments, test_mixtures)
