"""All that is kept of what a person looks like, and how alike two such records are."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

FEATURE, SIZE = "head LBP cells", 7 * 4 * 58
BIAS, PER_DISTANCE, PER_SPREAD = 27.2, -71.3, -47.3  # as fitted and printed by benchmarks/seeing.py
MOST_LIKENESS = 12.0

# Shares of a real view's energy: what all heads have, what is the person's own, and what comes and goes.
COMMON_SHARE, PERSONAL_SHARE, PASSING_SHARE = 0.52, 0.18, 0.3
INVENTED_TRAITS = 28  # people differ in only so many ways, which is why some look alike


@dataclass(frozen=True, eq=False)
class Looks:
    """Features that add up, so the sum of a person's views is as small as one of them."""

    total: np.ndarray  # of one unit vector for each view
    views: int = 1

    def __add__(self, other: "Looks") -> "Looks":
        return Looks(self.total + other.total, self.views + other.views)

    @cached_property
    def length(self) -> float:
        return math.sqrt(self.total @ self.total)

    @property
    def spread(self) -> float:
        """How much the views differ: 0 for one view, however often it is repeated."""
        return 1 - self.length / self.views


def likeness(first: Looks, second: Looks) -> float:
    """The natural logarithm of how much likelier these looks are for one person than for two.

    Averaging varied views brings any two people closer, so the spread is held against them.
    """
    if not (lengths := first.length * second.length):
        return 0.0
    distance = 1 - float(first.total @ second.total) / lengths
    evidence = BIAS + PER_DISTANCE * distance + PER_SPREAD * (first.spread + second.spread)
    return max(-MOST_LIKENESS, min(MOST_LIKENESS, evidence))


def invented_looks(person_seed: int, rng: np.random.Generator) -> Looks:
    """One noisy view of an imaginary person."""
    noise = math.sqrt(PASSING_SHARE * rng.lognormal(0, 0.15)) * rng.standard_normal(SIZE)
    view = math.sqrt(COMMON_SHARE) + math.sqrt(PERSONAL_SHARE) * _traits(person_seed) + noise
    return Looks((view / np.linalg.norm(view)).astype(np.float32))


@lru_cache(64)
def _traits(person_seed: int) -> np.ndarray:
    traits = np.random.default_rng(person_seed).standard_normal(INVENTED_TRAITS)
    return np.resize((traits - traits.mean()) / traits.std(), SIZE)
