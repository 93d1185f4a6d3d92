"""An unscented Kalman filter on the Langevin model, with head rotation as its control (report 4.1.5).

The state is (x, y, x', y') in metres in the head's frame: x ahead and y to the left. A turn of the
head rotates position and velocity alike, the other way. The report's equation 4.11 lacks a division by the
time step.
"""

from math import cos, degrees, exp, hypot, radians, sin
from typing import NamedTuple

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.geometry import wrap_deg

DISTANCE_SPREAD = 0.2  # of the distance that is given. Ears cannot hear it, and unchecked it would drift.
SIZE = 4
SPREAD = 5.0  # the sigma points lie at the root of this, in standard deviations
WEIGHTS = np.array([1 - SIZE / SPREAD] + [1 / (2 * SPREAD)] * (2 * SIZE))


class Gait(NamedTuple):
    """How a kind of source moves, and how far away it is taken to be."""

    speed_m_s: float  # the standard deviation of its velocity along each axis
    friction_hz: float  # the inverse of the time for which it keeps a velocity
    distance_m: float

    def checked(self, source: str) -> "Gait":
        if (
            not all(isinstance(number, int | float) and 0 <= number <= 1000 for number in self)
            or not self.distance_m
        ):
            raise TwoEarsError(
                f"The gait of {source} needs a speed and a friction from 0 to 1000, and a distance above 0, "
                f"not {tuple(self)}. Mend its mobility fact."
            )
        return self


class Mover:
    """Angles going in and out are in the world frame."""

    def __init__(self, azimuth_deg: float, speed_deg_s: float, error_deg: float, gait: Gait) -> None:
        self.gait = gait
        self._head_deg = azimuth_deg
        distance_m = gait.distance_m
        self.state = np.array([distance_m, 0, 0, distance_m * radians(speed_deg_s)])
        deviations = [
            DISTANCE_SPREAD * distance_m,
            distance_m * radians(error_deg),
            *[gait.speed_m_s / 4] * 2,
        ]
        self.covariance = np.diag(np.square(deviations))

    @property
    def azimuth_deg(self) -> float:
        return wrap_deg(self._head_deg + degrees(np.arctan2(self.state[1], self.state[0])))

    @property
    def variance(self) -> float:
        """Of the azimuth, in square degrees."""
        x_m, y_m = self.state[:2]
        across = np.array([-y_m, x_m]) * degrees(1) / hypot(x_m, y_m) ** 2
        return float(across @ self.covariance[:2, :2] @ across)

    def predict(self, elapsed_s: float, head_deg: float) -> None:
        """Equations 4.8 and 4.13. They are linear, so they need no sigma points."""
        kept = exp(-self.gait.friction_hz * elapsed_s)
        turn = radians(head_deg - self._head_deg)
        rotation = [[cos(turn), sin(turn)], [-sin(turn), cos(turn)]]
        transition = np.kron([[1, elapsed_s * kept], [0, kept]], rotation)
        push = np.kron(np.outer([elapsed_s, 1], [elapsed_s, 1]), np.eye(2))
        self.state = transition @ self.state
        self.covariance = (
            transition @ self.covariance @ transition.T + self.gait.speed_m_s**2 * (1 - kept**2) * push
        )
        self._head_deg = head_deg

    def update(self, azimuth_deg: float, variance: float) -> None:
        """Take in a direction, by the unscented transform (Julier and Uhlmann 2004)."""
        root = np.linalg.cholesky(SPREAD * self.covariance + 1e-12 * np.eye(SIZE)).T
        steps = np.concatenate([np.zeros((1, SIZE)), root, -root])
        x_m, y_m = (self.state + steps)[:, :2].T
        misses = np.array(
            [
                wrap_deg(self._head_deg + np.degrees(np.arctan2(y_m, x_m)) - azimuth_deg),
                np.hypot(x_m, y_m) - self.gait.distance_m,
            ]
        )
        mean_miss = misses @ WEIGHTS
        spread = misses - mean_miss[:, None]
        noise = np.diag([variance, (DISTANCE_SPREAD * self.gait.distance_m) ** 2])
        innovation = (spread * WEIGHTS) @ spread.T + noise
        gain = np.linalg.solve(innovation, (spread * WEIGHTS) @ steps).T
        self.state = self.state - gain @ mean_miss
        self.covariance = self.covariance - gain @ innovation @ gain.T
