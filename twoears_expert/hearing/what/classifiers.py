"""Trained classifiers as plain arrays. Each turns (row, feature) into (row, class) evidence."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from twoears_expert.frontend.layers import Layer
from twoears_expert.hearing.what.spikes import hungarian_distances
from twoears_expert.hearing.what.statistics import TINY

# The axes of each array by name, from which a file's shapes are checked.
Axes = dict[str, tuple[str, ...]]


@dataclass(frozen=True, eq=False)
class KernelMachine:
    """One support vector machine for each class against the rest, on a shared Gaussian kernel."""

    projection: np.ndarray  # scaled so that the kernel is exp(-distance²)
    supports: np.ndarray
    weights: np.ndarray
    biases: np.ndarray

    AXES: ClassVar[Axes] = {
        "projection": ("feature", "axis"),
        "supports": ("support", "axis"),
        "weights": ("support", "class"),
        "biases": ("class",),
    }

    def evidence(self, vectors: np.ndarray, levels_db: np.ndarray) -> np.ndarray:
        points = (vectors @ self.projection).T[..., None].astype(np.float32, order="C")
        nearness, votes = self._layers
        exponents = nearness(points)
        exponents -= np.square(points).sum(axis=0)
        evidence = votes(np.exp(exponents.clip(-50, 0, out=exponents), out=exponents))
        return evidence[..., 0].T.reshape(len(vectors), *self.weights.shape[1:])

    @cached_property
    def _layers(self) -> tuple[Layer, Layer]:
        """The first gives a point's squared length less its squared distance from each support."""
        nearness = Layer(2 * self.supports, -np.square(self.supports).sum(axis=1))
        return nearness, Layer(np.atleast_2d(self.weights.T), self.biases)


@dataclass(frozen=True, eq=False)
class SpikeMachine(KernelMachine):
    """The same, on the roots of a spike code's Hungarian distances to some prototypes."""

    prototypes: np.ndarray
    usual_roots: np.ndarray

    AXES: ClassVar[Axes] = KernelMachine.AXES | {
        "projection": ("prototype", "axis"),
        "prototypes": ("prototype", "feature"),
        "usual_roots": ("prototype",),
    }

    def evidence(self, vectors: np.ndarray, levels_db: np.ndarray) -> np.ndarray:
        roots = np.sqrt(hungarian_distances(vectors, self.prototypes))
        return super().evidence(roots - self.usual_roots, levels_db)


@dataclass(frozen=True, eq=False)
class Mixtures:
    """A Gaussian mixture for each class. Noise-adaptive LDA has a set for each range of event level."""

    lowest_levels_db: np.ndarray  # over the background, ascending
    projections: np.ndarray
    means: np.ndarray
    whiteners: np.ndarray  # Cholesky factors of the precisions
    log_heights: np.ndarray

    AXES: ClassVar[Axes] = {
        "lowest_levels_db": ("range",),
        "projections": ("range", "feature", "axis"),
        "means": ("range", "class", "component", "axis"),
        "whiteners": ("range", "class", "component", "axis", "axis"),
        "log_heights": ("range", "class", "component"),
    }

    def evidence(self, vectors: np.ndarray, levels_db: np.ndarray) -> np.ndarray:
        """Log-likelihoods."""
        ranges = self.lowest_levels_db[1:].searchsorted(levels_db)
        evidence = np.empty((len(vectors), self.means.shape[1]), np.float32)
        for number in np.unique(ranges):
            offsets = vectors[ranges == number] @ self.projections[number] - self.means[number, :, :, None]
            distances = np.square(offsets @ self.whiteners[number]).sum(axis=-1)
            heights = self.log_heights[number, :, :, None] - distances / 2
            evidence[ranges == number] = np.logaddexp.reduce(heights, axis=1).T
        return evidence


@dataclass(frozen=True, eq=False)
class Templates:
    """Each class's mean vector, compared by the normalised inner product (thesis equation 4.4)."""

    templates: np.ndarray

    AXES: ClassVar[Axes] = {"templates": ("class", "feature")}

    def evidence(self, vectors: np.ndarray, levels_db: np.ndarray) -> np.ndarray:
        return _unit_rows(vectors) @ _unit_rows(self.templates).T


Classifier = KernelMachine | Mixtures | Templates
CLASSIFIERS: dict[str, type[Classifier]] = {
    kind.__name__: kind for kind in (KernelMachine, SpikeMachine, Mixtures, Templates)
}


def _unit_rows(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + TINY)
