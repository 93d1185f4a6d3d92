"""What moves the head: a motor that obeys, or a file of where it was."""

import logging
from pathlib import Path

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.yaw import read_yaw
from twoears_expert.geometry import apart_deg, wrap_deg
from twoears_expert.world.track import Track


class Motor:
    """Turns at a constant speed within its range, some time after it is asked to."""

    def __init__(self, range_deg: tuple[float, float], speed_deg_s: float, delay_s: float) -> None:
        self.track = Track([0.0], [0.0])  # the past, and the future if no other request comes
        self._range_deg = range_deg
        self._speed_deg_s = speed_deg_s
        self._delay_s = delay_s
        self._target_deg: float | None = None

    def turn_to(self, target_deg: float | None, now_s: float) -> None:
        if target_deg is not None and not np.isfinite(target_deg):
            raise TwoEarsError(f"The head cannot turn to {target_deg}. Give degrees, or None to stop it.")
        if target_deg == self._target_deg:
            return
        self._target_deg = target_deg
        start_s = now_s + self._delay_s
        from_deg = self.track.stop(start_s)
        if target_deg is not None and (turn_deg := self._turn_deg(from_deg, target_deg)):
            self.track.extend(start_s + abs(turn_deg) / self._speed_deg_s, from_deg + turn_deg)

    def _turn_deg(self, from_deg: float, target_deg: float) -> float:
        right_deg, left_deg = self._range_deg
        if left_deg - right_deg >= 360:
            return wrap_deg(target_deg - from_deg)
        if right_deg <= wrap_deg(target_deg) <= left_deg:
            return wrap_deg(target_deg) - from_deg
        return min(self._range_deg, key=lambda limit_deg: apart_deg(limit_deg, target_deg)) - from_deg


def recorded_track(path: Path, duration_s: float) -> Track:
    """The head's movement from a yaw file, for audio of this length."""
    time_s, yaw_deg = read_yaw(path)
    if time_s[0] >= duration_s:
        raise TwoEarsError(
            f"{path} starts at {time_s[0]:g} s, but the audio ends at {duration_s:g} s. "
            "Count time in seconds from the start of the audio."
        )
    if time_s[-1] > 100 * duration_s:
        logging.getLogger(__name__).warning(
            "%s runs to %g s, far past the audio. If it counts milliseconds, head the column time_ms.",
            path,
            time_s[-1],
        )
    return Track(time_s, yaw_deg)


def one_if_still(head_deg: np.ndarray) -> float | np.ndarray:
    return float(head_deg[0]) if (head_deg == head_deg[0]).all() else head_deg
