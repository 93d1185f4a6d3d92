"""The report's trainers: Gaussian mixtures for each band, and support vector machines that integrate them."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from twoears_expert.errors import TwoEarsError
from twoears_expert.hearing.what.classifiers import KernelMachine
from twoears_expert.hearing.which.band_classifiers import BandMachines, BandMixtures, neighbourhoods
from twoears_expert.hearing.which.modulation_cues import LEVEL_CUES
from twoears_expert.progress import Progress
from twoears_expert.training.masks.lessons import Lesson, end_to_end
from twoears_expert.training.sounds.gaussians import gaussian_mixture, packed
from twoears_expert.training.sounds.problem import Problem
from twoears_expert.training.sounds.svm import fit_svm

MOST_LESSONS = 600
COMPONENTS, RIDGE = 8, 1e-3
MIXTURE_CELLS, MACHINE_CELLS, LEAST_CELLS = 8000, 1000, 20  # of each class in each band
COST, SHARPNESS = 1, 0.5


def fit_mixtures(lessons: Sequence[Lesson], progress: Progress) -> BandMixtures:
    cues, ideal = end_to_end(lessons, MOST_LESSONS)
    rng, mixtures = np.random.default_rng(0), []
    for band, is_speech in enumerate(ideal):
        progress(band / len(ideal))
        ams = cues[:-LEVEL_CUES, band].T
        mixtures.append(
            [
                gaussian_mixture(ams[cells], COMPONENTS, RIDGE)
                for cells in _cells(is_speech, MIXTURE_CELLS, rng)
            ]
        )
    fitted = packed([], mixtures)
    log_priors = np.log([(~ideal).mean(axis=1), ideal.mean(axis=1)], dtype=np.float32).T
    return BandMixtures(fitted.means, fitted.whiteners, fitted.log_heights + log_priors[..., None])


def fit_machines(lessons: Sequence[Lesson], progress: Progress) -> BandMachines:
    mixtures = fit_mixtures(lessons, lambda share: progress(share / 2))
    verdicts = [Lesson(mixtures.log_odds(cues), ideal) for cues, ideal in lessons[:MOST_LESSONS]]
    log_odds, ideal = end_to_end(verdicts, MOST_LESSONS)
    rng, machines = np.random.default_rng(0), []
    for band, windows in enumerate(neighbourhoods(log_odds)):
        progress((1 + band / len(ideal)) / 2)
        machines.append(_machine(windows, ideal[band], rng))

    most = max(len(machine.supports) for machine in machines)
    return BandMachines(
        mixtures.means,
        mixtures.whiteners,
        mixtures.log_heights,
        np.array([machine.projection for machine in machines]),
        np.array([np.pad(m.supports, ((0, most - len(m.supports)), (0, 0))) for m in machines]),
        np.array([np.pad(m.weights, (0, most - len(m.weights))) for m in machines]),
        np.array([machine.biases for machine in machines]),
    )


def _machine(windows: np.ndarray, is_speech: np.ndarray, rng: np.random.Generator) -> KernelMachine:
    """With its output scaled to log odds by Platt's method, on another draw of cells."""
    cells, unused = np.concatenate(_cells(is_speech, MACHINE_CELLS, rng)), np.empty(0)
    classes = is_speech[cells].astype(int)
    machine = fit_svm(
        Problem(windows[cells], classes, classes, np.ones(len(cells)), unused, unused), COST, SHARPNESS
    )
    cells = rng.integers(len(windows), size=4 * MACHINE_CELLS)
    platt = LogisticRegression().fit(machine.evidence(windows[cells], unused)[:, 1:], is_speech[cells])
    slope, offset = platt.coef_.item(), platt.intercept_.item()
    return KernelMachine(
        machine.projection,
        machine.supports,
        slope * machine.weights[:, 1],
        slope * machine.biases[1] + offset,
    )


def _cells(is_speech: np.ndarray, most: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Some that noise dominates, and some that speech does."""
    classes = [rng.permutation(np.flatnonzero(is_speech == wanted))[:most] for wanted in (False, True)]
    if min(map(len, classes)) < LEAST_CELLS:
        raise TwoEarsError(
            "In some band, either the speech or the noise is hardly ever the louder. "
            "Use recordings that reach from 80 Hz to 8 kHz, or raise --scenes."
        )
    return classes
