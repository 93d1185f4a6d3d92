"""The trainers by name, each with the settings that cross-validation chooses among."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from twoears_expert.hearing.what.classifiers import Classifier, Templates
from twoears_expert.training.sounds.gaussians import fit_gmm, fit_lda, fit_mfa, fit_nalda
from twoears_expert.training.sounds.problem import Problem
from twoears_expert.training.sounds.spikes import fit_spikes
from twoears_expert.training.sounds.svm import fit_svm


class Trainer(NamedTuple):
    fit: Callable[..., Classifier]  # takes a Problem, then one value for each name in the grid
    grid: dict[str, list[float]]
    own_family: str | None = None  # the only features that it can use, and then as they are measured


def fit_templates(problem: Problem) -> Templates:
    shares = problem.memberships * problem.weights
    return Templates((shares @ problem.vectors / shares.sum(axis=1, keepdims=True)).astype(np.float32))


TRAINERS = {
    "svm": Trainer(fit_svm, {"cost": [0.3, 3], "sharpness": [1, 2.5]}),
    "gmm": Trainer(fit_gmm, {"axes": [24, 48], "components": [1, 3]}),
    "lda": Trainer(fit_lda, {"ridge": [0.03, 0.3]}),
    "nalda": Trainer(fit_nalda, {"ridge": [0.03, 0.3]}),
    "mfa": Trainer(fit_mfa, {"factors": [6, 16], "components": [1, 2]}),
    "templates": Trainer(fit_templates, {}),
    "spikes": Trainer(fit_spikes, {}, "spikes"),
}
