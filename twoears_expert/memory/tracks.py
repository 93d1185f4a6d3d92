"""A track: the two directions that could be its source's, and the sound that bears each out.

Two ears cannot tell a direction from its front/back mirror, so a track starts with both. When the head
turns, the sound stays with the true one.
"""

from collections import deque
from dataclasses import dataclass, field
from itertools import islice
from math import inf, sqrt
from typing import NamedTuple

from twoears_expert.geometry import apart_deg, wrap_deg
from twoears_expert.memory.motion import Mover

TRAIL_POINTS = 60
TRAVEL_POINTS = 15


class Tally(NamedTuple):
    """Sums over the glimpses that fit a direction."""

    heard_s: float = 0.0
    favoured_s: float = 0.0  # the part that the localiser gave to this side
    apart_s: float = 0.0  # the part that fits neither the track's other direction nor another track
    say: float = 0.0  # their weight in the mean direction
    pull: float = 0.0  # their weighted offset from the direction
    variance: float = 0.0  # their weighted variance

    def plus(self, other: "Tally") -> "Tally":
        return Tally(*map(float.__add__, self, other))


@dataclass(slots=True, eq=False)
class Direction:
    azimuth_deg: float
    past: Tally = field(default_factory=Tally)  # of the glimpses that are settled
    tally: Tally = field(default_factory=Tally)  # of those, and of the ones that are still open
    mover: Mover | None = None

    @property
    def favour(self) -> float:
        return self.tally.favoured_s / self.tally.heard_s if self.tally.heard_s else 0.5

    @property
    def error_deg(self) -> float:
        """The standard error of the glimpses that decide it."""
        return sqrt(self.tally.variance / self.tally.say) if self.tally.say else 90.0

    def take_stock(self, recent: Tally) -> None:
        """Move to the weighted mean of its glimpses."""
        self.tally = tally = self.past.plus(recent)
        if tally.say and not self.mover:
            shift_deg = tally.pull / tally.say
            self.azimuth_deg = wrap_deg(self.azimuth_deg + shift_deg)
            self.past = self.past._replace(pull=self.past.pull - shift_deg * self.past.say)

    def loosen(self, kept: float) -> None:
        """Give the settled glimpses less say in where it is."""
        heard_s, favoured_s, apart_s, say, pull, variance = self.past
        self.past = Tally(heard_s, favoured_s, apart_s, say * kept, pull * kept, variance * kept)


@dataclass(slots=True, eq=False)
class Track:
    name: str
    directions: list[Direction]  # the better borne out first
    born_s: float
    first_s: float = inf
    last_s: float = 0.0
    heard_s: float = 0.0  # of sound that no more needed track explains as well
    recent_s: float = 0.0  # the same, fading
    past_s: float = 0.0  # the parts of those two that are settled
    past_recent_s: float = 0.0
    past_last_s: float = 0.0
    latest_ids: tuple[int, ...] = ()  # of its glimpses
    # Times and azimuths, while it moves.
    trail: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=TRAIL_POINTS))

    @property
    def is_moving(self) -> bool:
        return self.directions[0].mover is not None

    @property
    def travel_deg(self) -> float | None:
        """How far it has strayed lately, once it has been followed for long enough to say."""
        if len(self.trail) < TRAVEL_POINTS:
            return None
        last_deg, *earlier_deg = (
            azimuth_deg for _, azimuth_deg in islice(reversed(self.trail), TRAVEL_POINTS)
        )
        return max(apart_deg(azimuth_deg, last_deg) for azimuth_deg in earlier_deg)

    def take_stock(self, amounts_s: list[float], lasts_s: list[float]) -> None:
        """Each list has pairs: what is settled now, and what stays open. Amounts come plain, then fading."""
        self.past_s += amounts_s[0]
        self.past_recent_s += amounts_s[2]
        self.past_last_s = max(self.past_last_s, lasts_s[0])
        self.heard_s, self.recent_s = self.past_s + amounts_s[1], self.past_recent_s + amounts_s[3]
        self.last_s = max(self.past_last_s, lasts_s[1])
        if self.directions[-1].tally.heard_s > self.directions[0].tally.heard_s:
            self.directions.reverse()

    def apart_from(self, azimuth_deg: float) -> float:
        return min([apart_deg(direction.azimuth_deg, azimuth_deg) for direction in self.directions])

    def wake_deg(self, other: "Track") -> float | None:
        """How far from this one's trail another track began, if that was while this one moved."""
        if not self.trail or not self.trail[0][0] <= other.first_s < self.last_s:
            return None
        return other.apart_from(min(self.trail, key=lambda point: abs(point[0] - other.first_s))[1])

    def nearest(self, azimuth_deg: float) -> Direction:
        return min(self.directions, key=lambda direction: apart_deg(direction.azimuth_deg, azimuth_deg))
