"""All that is kept of what a person looks like, and how alike two such records are."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np


class Part(NamedTuple):
    size: int
    even_distance: float  # speaks neither for one person nor for two
    weight: float  # log odds for each factor of e in the distance


# Fitted by training/looks.py, and printed by benchmarks/seeing.py.
PARTS = {
    "face LBP cells": Part(696, 0.1, 5.0),
    "face edges": Part(192, 0.06, 5.0),
}
BIAS, GLIMPSE_BIAS = 0.0, 0.0

MOST_LIKENESS = 12.0
LEAST_DISTANCE = 0.25  # of the even one: a part that looks just the same may be a wall, or a uniform
INVENTED_TRAITS, INVENTED_APART, INVENTED_NOISE = 24, 1.7, 0.6

_SIZES, _EVEN_DISTANCES, _WEIGHTS = (np.array(column) for column in zip(*PARTS.values(), strict=True))
_STARTS = np.cumsum(_SIZES) - _SIZES


@dataclass(frozen=True, eq=False)
class Looks:
    """Features that add up, so the sum of a person's views is as small as one of them."""

    total: np.ndarray  # each view adds a unit vector for each of the parts that it shows, end to end
    views: int = 1

    def __add__(self, other: "Looks") -> "Looks":
        return Looks(self.total + other.total, self.views + other.views)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.sqrt(np.add.reduceat(self.total * self.total, _STARTS))


def likeness(first: Looks, second: Looks) -> float:
    """The natural logarithm of how much likelier these looks are for one person than for two."""
    lengths = first.lengths * second.lengths
    distances = 1 - np.add.reduceat(first.total * second.total, _STARTS) / (lengths + 1e-12)
    evidence = float((closeness(distances, _EVEN_DISTANCES) * (lengths > 0)) @ _WEIGHTS)
    evidence += BIAS + GLIMPSE_BIAS * (1 / first.views + 1 / second.views)
    return max(-MOST_LIKENESS, min(MOST_LIKENESS, evidence))


def closeness(distances: np.ndarray, even_distances: np.ndarray) -> np.ndarray:
    """What each part says before it is weighted: above 0 for one person, and below for two."""
    return -np.log(np.maximum(distances / even_distances, LEAST_DISTANCE))


def invented_looks(person_seed: int, rng: np.random.Generator) -> Looks:
    """One noisy view of an imaginary person."""
    noise = rng.standard_normal(_SIZES.sum()) * np.sqrt(INVENTED_NOISE * rng.lognormal(0, 0.15))
    view = Looks(1 + np.repeat(np.sqrt(_EVEN_DISTANCES), _SIZES) * (_invented_person(person_seed) + noise))
    return Looks((view.total / np.repeat(view.lengths, _SIZES)).astype(np.float32))


@lru_cache(64)
def _invented_person(seed: int) -> np.ndarray:
    """People differ in only so many ways, which is why some look alike."""
    traits = np.random.default_rng(seed).normal(0, np.sqrt(INVENTED_APART), INVENTED_TRAITS)
    return np.resize(traits, _SIZES.sum())
