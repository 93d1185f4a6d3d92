"""All that is kept of what a person looks like."""

import math
from dataclasses import dataclass

import numpy as np

SIZE = 256
MOST_LIKENESS = 12.0
EVEN_DISTANCE, SLOPE = 0.1, 10.0


@dataclass(frozen=True, eq=False)
class Looks:
    """Descriptors that add up, so the sum of a person's views is as small as one of them."""

    total: np.ndarray  # of one unit vector for each view
    views: int = 1

    def __add__(self, other: "Looks") -> "Looks":
        return Looks(self.total + other.total, self.views + other.views)


def likeness(first: Looks, second: Looks) -> float:
    """The natural logarithm of how much likelier these looks are for one person than for two."""
    a, b = first.total, second.total
    distance = 1 - float(a @ b) / math.sqrt(float(a @ a) * float(b @ b))
    return max(-MOST_LIKENESS, min(MOST_LIKENESS, SLOPE * math.log(EVEN_DISTANCE / max(distance, 1e-6))))


def invented_looks(person_seed: int, rng: np.random.Generator) -> Looks:
    """One noisy view of an imaginary person."""
    view = 1 + 0.45 * np.random.default_rng(person_seed).normal(size=SIZE) + 0.25 * rng.normal(size=SIZE)
    return Looks(view / np.linalg.norm(view))
