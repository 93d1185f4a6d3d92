"""Class-weighted support vector machines, each class against the rest (report 5.2.4)."""

import numpy as np
from scipy.linalg import eigh
from sklearn import config_context
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from twoears_expert.hearing.what.classifiers import KernelMachine
from twoears_expert.training.sounds.problem import Problem, within_scatter

AXES = 96
SHRINKAGE = 0.2


def fit_svm(problem: Problem, cost: float, sharpness: float) -> KernelMachine:
    """The kernel between two typical examples is exp(-sharpness)."""
    projection = _steady_axes(problem)
    projection *= np.sqrt(sharpness / (2 * (problem.vectors @ projection).var(axis=0).sum()))
    points = problem.vectors @ projection
    kernel = rbf_kernel(points, gamma=1)  # once, for all the machines

    weights, biases = np.zeros(problem.memberships.shape, np.float32), []
    for row, is_member in zip(weights, problem.memberships, strict=True):
        balance = problem.weights[~is_member].sum() / problem.weights[is_member].sum()
        machine = SVC(C=cost, kernel="precomputed", class_weight={True: balance, False: 1}, tol=0.01)
        with config_context(assume_finite=True):
            machine.fit(kernel, is_member, problem.weights)
        row[machine.support_] = machine.dual_coef_[0]
        biases.append(machine.intercept_[0])
    is_support = weights.any(axis=0)
    arrays = projection, points[is_support], weights.T[is_support], biases
    return KernelMachine(*(np.array(array, np.float32) for array in arrays))


def _steady_axes(problem: Problem) -> np.ndarray:
    """The directions that vary most among all sounds for how little they vary within one kind of sound."""
    within = within_scatter(problem.vectors, problem.kinds)
    _, axes = eigh(np.cov(problem.vectors.T), within + SHRINKAGE * np.eye(len(within)))
    return axes[:, -AXES:]
