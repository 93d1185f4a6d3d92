"""The trainer for spike codes: an event is described by its Hungarian distances to some prototypes."""

import numpy as np

from twoears_expert.hearing.what.classifiers import SpikeMachine
from twoears_expert.hearing.what.spikes import hungarian_distances
from twoears_expert.hearing.what.statistics import TINY
from twoears_expert.training.sounds.problem import Problem
from twoears_expert.training.sounds.svm import fit_svm

PROTOTYPES = 64  # three times as many name no more sounds
COST, SHARPNESS = 3, 2.5


def fit_spikes(problem: Problem) -> SpikeMachine:
    """The distance itself is no valid kernel, so the machines get one on the distances to the prototypes."""
    rows = np.random.default_rng(0).choice(
        len(problem.vectors),
        min(PROTOTYPES, len(problem.vectors)),
        replace=False,
        p=problem.weights / problem.weights.sum(),
    )
    prototypes = problem.vectors[rows]
    roots = np.sqrt(hungarian_distances(problem.vectors, prototypes))
    centres, deviations = roots.mean(axis=0), roots.std(axis=0) + TINY
    machine = fit_svm(problem._replace(vectors=(roots - centres) / deviations), COST, SHARPNESS)
    projection = machine.projection / deviations[:, None]
    return SpikeMachine(projection, machine.supports, machine.weights, machine.biases, prototypes, centres)
