"""Glimpses of direction, and how well any direction or straight path explains each of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from math import cos, hypot, radians, sqrt
from typing import NamedTuple

import numpy as np

TICK_S = 0.1  # a glimpse is of one tick, and is dated by its end
BROADSIDE_COSINE = 0.5  # towards the ears' axis the error grows, as far as at this cosine


class Tuning(NamedTuple):
    """The settings of the same names in kb/settings.pl."""

    scatter_deg: float
    head_error: float
    gate: float
    clear_lead: float
    faint_glimpse_s: float
    wander_deg: float
    memory_s: float
    same_place_deg: float

    def error_deg(self, lateral_deg: float) -> float:
        """A glimpse's standard error. To the side the cues change ever less, and heads differ ever more."""
        sharpness = max(cos(radians(lateral_deg)), BROADSIDE_COSINE)
        return hypot(self.scatter_deg, self.head_error * lateral_deg) / sqrt(sharpness)


@dataclass(slots=True, eq=False)
class Glimpse:
    """Sound from one of two directions, in the world frame."""

    id: int
    time_s: float
    front_deg: float
    back_deg: float
    heard_s: float
    front_share: float
    owner: str | None = None  # the track that explains it best
    salience: float = 1.0  # how far it speaks for the sound that stands out, rather than for the background

    @property
    def salient_s(self) -> float:
        return self.heard_s * self.salience

    @property
    def lateral_deg(self) -> float:
        return 90 - (self.back_deg - self.front_deg) % 360 / 2

    @property
    def head_deg(self) -> float:
        return self.front_deg - self.lateral_deg


class Match(NamedTuple):
    """Directions or paths against glimpses, each array by (direction, glimpse)."""

    offset_deg: np.ndarray  # to the nearer of the glimpse's two sides
    in_front: np.ndarray  # whether that is its front side
    fit: np.ndarray  # in nats above a glimpse that lies beyond the gate, so never negative


class Window:
    """Glimpses, with their numbers as arrays."""

    def __init__(self, tuning: Tuning, glimpses: Iterable[Glimpse] = ()) -> None:
        self.tuning = tuning
        self.glimpses: list[Glimpse] = []
        self._hold(np.empty((7, 0)))
        self.add(list(glimpses))

    def add(self, glimpses: Sequence[Glimpse]) -> None:
        if glimpses:
            self.glimpses += glimpses
            self._hold(np.concatenate([self._table, np.array(list(map(self._numbers, glimpses))).T], axis=1))

    def keep(self, wanted: np.ndarray) -> None:
        self.glimpses = list(compress(self.glimpses, wanted.tolist()))
        self._hold(self._table[:, wanted])

    def match(self, azimuths_deg: np.ndarray, variances: np.ndarray | None = None) -> Match:
        """The azimuths, and any variances of theirs, are by (direction, 1) or by (direction, glimpse)."""
        # A glimpse is a cone about the ears' axis.
        from_axis_deg = azimuths_deg - self._axis_deg
        from_axis_deg -= 360 * np.rint(from_axis_deg / 360)
        offset_deg = np.copysign(self._cone_deg, from_axis_deg) - from_axis_deg
        spread = self.variance if variances is None else self.variance + variances
        fit = np.maximum(self.tuning.gate**2 - offset_deg * offset_deg / spread, 0) / 2
        return Match(offset_deg, from_axis_deg < 0, fit)

    def credit_s(self, lead: np.ndarray) -> np.ndarray:
        """Each glimpse's time, as far as a lead of so many nats over other explanations earns it."""
        return np.minimum(np.maximum(lead / self.tuning.clear_lead, 0), 1) * self.heard_s

    def _numbers(self, glimpse: Glimpse) -> tuple[float, ...]:
        lateral_deg = glimpse.lateral_deg
        variance = self.tuning.error_deg(lateral_deg) ** 2
        # A head errs alike on all glimpses from the side, so many of them must not outvote a few from ahead.
        say = 1 / variance**2
        axis_deg = glimpse.front_deg - lateral_deg + 90
        return glimpse.time_s, glimpse.heard_s, glimpse.front_share, variance, say, axis_deg, 90 - lateral_deg

    def _hold(self, table: np.ndarray) -> None:
        self._table = table
        (
            self.time_s,
            self.heard_s,
            self.front_share,
            self.variance,
            self.say,
            self._axis_deg,
            self._cone_deg,
        ) = table
