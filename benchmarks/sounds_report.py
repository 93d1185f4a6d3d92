"""The report's experiments on Gaussian models (5.2.6, 5.2.7), repeated on our data.

As there, each class has a model of itself and one of all the rest, the features are the mean ratemap of
0.5 s blocks, scenes are clean and anechoic, and the figure is the balanced accuracy on the test clips.

Run as: OMP_NUM_THREADS=1 python benchmarks/sounds_report.py DATA [--cache DIR] [--only PART ...]
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import StandardScaler
from sounds_trials import options
from tables import row, slashed, table

from twoears_expert.hearing.events.proto_object import BANDS
from twoears_expert.hearing.what.feature_set import FeatureSet
from twoears_expert.training.event_scenes import CLEAN, EventScenes
from twoears_expert.training.sounds.audition import Audition
from twoears_expert.training.sounds.corpus import listed_clips
from twoears_expert.training.sounds.examples import Examples
from twoears_expert.training.sounds.gaussians import (
    Mixture,
    discriminant,
    factor_mixture,
    gaussian_mixture,
    packed,
)
from twoears_expert.training.sounds.selection import COMPONENTS, FACTORS, contributing

# The report's figures, on NIGENS, in the order of the table's columns.
REPORTED = {
    "female_speech": (93.2, 79.5, 90.2, 89.1),
    "baby_cry": (92.8, 84.0, 90.1, 88.6),
    "fire": (81.3, 72.2, 79.6, 77.2),
}
SUBSET_SHARE, REPEATS = 0.1, 5
SNRS_DB = (20, 0, -6, -18)
SLIGHT_RIDGE = 1e-6

single_gaussian = partial(gaussian_mixture, components=1, ridge=SLIGHT_RIDGE)
factor_analysers = partial(factor_mixture, factors=FACTORS, components=COMPONENTS)


def small_data(seen: Examples, unseen: Examples) -> None:
    """Tables 5.3 and 5.4."""
    table("class", "GMM, all", "GMM, tenth", "MoFA, tenth", "MoFA, tenth, selected", "features selected")
    rng = np.random.default_rng(0)
    for label in REPORTED:
        results = []
        for _ in range(REPEATS):
            tenth = seen[rng.random(len(seen)) < SUBSET_SHARE]
            columns = np.flatnonzero(contributing(tenth.vectors[tenth.labels == label]))
            results.append(
                [
                    _accuracy(single_gaussian, label, tenth, unseen),
                    _accuracy(factor_analysers, label, tenth, unseen),
                    _accuracy(
                        factor_analysers, label, tenth.with_columns(columns), unseen.with_columns(columns)
                    ),
                    len(columns),
                ]
            )
        *accuracies, count = np.mean(results, axis=0)
        pairs = zip(
            [_accuracy(single_gaussian, label, seen, unseen), *accuracies], REPORTED[label], strict=True
        )
        row(label, *(f"{100 * ours:.1f} ({theirs})" for ours, theirs in pairs), f"{count:.0f} of {BANDS}")


def nalda(seen: Examples, unseen: Examples) -> None:
    """Figures 5.6 and 5.7: white noise of known variance is added to the features of the test blocks."""
    rng, cells = np.random.default_rng(0), []
    for snr_db in SNRS_DB:
        variance = 10 ** (-snr_db / 10)
        noisy = replace(unseen, vectors=unseen.vectors + rng.normal(0, variance**0.5, unseen.vectors.shape))
        results = []
        for label in REPORTED:
            is_own = seen.labels == label
            fit = partial(discriminant, seen.vectors, is_own, np.array([~is_own, is_own]), SLIGHT_RIDGE)
            adapted = (
                _balanced_accuracy(*fit(noise), label, noisy) for noise in (0, variance * np.eye(BANDS))
            )
            results.append([_accuracy(single_gaussian, label, seen, noisy), *adapted])
        cells.append(slashed(100 * np.mean(results, axis=0), ".1f"))
    table("SNR of the features", *(f"{snr_db} dB" for snr_db in SNRS_DB))
    row("ML / LDA + ML / NALDA + ML", *cells)


def _accuracy(fit: Callable[[np.ndarray], Mixture], label: str, seen: Examples, unseen: Examples) -> float:
    mixtures = [fit(seen.vectors[rows]) for rows in (seen.labels != label, seen.labels == label)]
    return _balanced_accuracy(np.eye(seen.vectors.shape[1]), mixtures, label, unseen)


def _balanced_accuracy(
    projection: np.ndarray, mixtures: list[Mixture], label: str, unseen: Examples
) -> float:
    evidence = packed([projection], [mixtures]).evidence(unseen.vectors, unseen.levels_db)
    return balanced_accuracy_score(unseen.labels == label, evidence.argmax(axis=1) == 1)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (small_data, nalda)}
    args = options(__doc__, parts)
    audition = Audition(EventScenes(conditions=CLEAN), 60, args.cache)
    splits = [
        # The spectrum family starts with the mean ratemap.
        audition.examples(listed_clips(args.data, split), FeatureSet(("spectrum",), 0.5)).with_columns(
            np.arange(BANDS)
        )
        for split in ("train", "test")
    ]
    scaler = StandardScaler().fit(splits[0].vectors)
    for name in args.only:
        parts[name](*(replace(split, vectors=scaler.transform(split.vectors)) for split in splits))
