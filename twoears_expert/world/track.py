"""A direction that changes over time."""

from collections.abc import Sequence

import numpy as np

from twoears_expert.geometry import wrap_deg


class Track:
    """Moves evenly from point to point, the short way round, and rests beyond the first and last."""

    def __init__(self, time_s: Sequence[float] | np.ndarray, angle_deg: Sequence[float] | np.ndarray) -> None:
        self._time_s = np.array(time_s, float)
        self._unwrapped_deg = np.unwrap(np.array(angle_deg, float), period=360)

    def at(self, time_s: np.ndarray) -> np.ndarray:
        return wrap_deg(np.interp(time_s, self._time_s, self._unwrapped_deg))

    def stop(self, time_s: float) -> float:
        """Drop all movement after this time. Returns the unwrapped angle at which it now rests."""
        angle_deg = float(np.interp(time_s, self._time_s, self._unwrapped_deg))
        earlier = self._time_s < time_s
        self._time_s, self._unwrapped_deg = self._time_s[earlier], self._unwrapped_deg[earlier]
        self.extend(time_s, angle_deg)
        return angle_deg

    def extend(self, time_s: float, unwrapped_deg: float) -> None:
        """Add a last point. It is reached as given, even if that is the long way round."""
        self._time_s = np.append(self._time_s, time_s)
        self._unwrapped_deg = np.append(self._unwrapped_deg, unwrapped_deg)

    def _corners(self, start_s: float, end_s: float) -> tuple[np.ndarray, np.ndarray]:
        """The times and unwrapped angles between which it moves evenly, from start to end."""
        time_s = np.r_[start_s, self._time_s[(self._time_s > start_s) & (self._time_s < end_s)], end_s]
        return time_s, np.interp(time_s, self._time_s, self._unwrapped_deg)

    def extent_deg(self, start_s: float, end_s: float) -> tuple[float, float]:
        """The rightmost and leftmost angles that it passes, unwrapped."""
        angle_deg = self._corners(start_s, end_s)[1]
        return float(angle_deg.min()), float(angle_deg.max())

    def points(self, start_s: float, end_s: float) -> list[list[float]]:
        """[time_s, angle_deg] pairs from start to end, for JSON. Between two, it goes the short way."""
        time_s, angle_deg = self._corners(start_s, end_s)
        long_way = np.abs(np.diff(angle_deg)) >= 180
        time_s = np.union1d(time_s, ((time_s[:-1] + time_s[1:]) / 2)[long_way])
        return np.column_stack([time_s, self.at(time_s)]).round(4).tolist()


def arc_deg(right_deg: float, left_deg: float) -> np.ndarray:
    """Directions at most a degree apart from one angle to another, once round at most."""
    width_deg = min(left_deg - right_deg, 360)
    return np.linspace(right_deg, right_deg + width_deg, int(width_deg) + 2)
