"""Follows one face from frame to frame between detections, and measures how its mouth moves."""

import math

import cv2
import numpy as np

from twoears_expert.seeing.pose import Pose, Region, grey

FACE, SEARCH, COARSE_PX = Region(1, 1), Region(2.5, 2), 16
HEAD, FINE_PX = Region(1.25, 1.25), 64
LIKE_LAST, LIKE_DETECTED = 0.8, 0.6  # correlations below which the face is lost
TALKING_WIDTHS_S, STILL_WIDTHS_S = 0.1, 0.01  # speeds of the lips, in face widths a second
LONGEST_STEP_S = 0.25  # frames further apart say nothing about the lips


def _grid(xs: list[float], ys: list[float]) -> np.ndarray:
    return np.add.outer(xs, 1j * np.array(ys)).ravel()


# In face widths from its middle. Brows, nose and cheeks move with the skull.
RIGID = _grid([-0.27, -0.09, 0.09, 0.27], [-0.25, -0.1, 0.06])
LIPS = _grid([-0.08, 0.0, 0.08], [0.24, 0.32, 0.4])


class Follower:
    def __init__(self, frame: np.ndarray, pose: Pose, time_s: float) -> None:
        self.mouth_motion: float | None = None
        self.detected(frame, pose, time_s)

    def detected(self, frame: np.ndarray, pose: Pose, time_s: float) -> None:
        """Start afresh from a detection, which undoes any drift."""
        self._settle(frame, pose, time_s)
        self._as_detected = self._coarse

    def follow(self, frame: np.ndarray, time_s: float) -> bool:
        """Move to the face's place in the next frame, and say whether it is still there."""
        area = grey(self.pose.cut(frame, SEARCH, COARSE_PX))
        matches = cv2.matchTemplate(area, self._coarse, cv2.TM_CCOEFF_NORMED)
        x, y = cv2.minMaxLoc(matches)[3]
        pose = self.pose.moved(complex(x - matches.shape[1] // 2, y - matches.shape[0] // 2) / COARSE_PX)

        arrived = _flow(self._fine, _fine(frame, pose), np.concatenate([RIGID, LIPS]))
        shift, turn = _rigid_motion(arrived[: len(RIGID)])
        if not 0.8 < abs(turn) < 1.25:
            return False
        lips = (arrived[len(RIGID) :] - shift) / turn - LIPS
        step_s, before = time_s - self._time_s, self._coarse
        self.mouth_motion = _mouth_motion(lips, step_s) if 0 < step_s <= LONGEST_STEP_S else None
        self._settle(frame, pose.moved(shift, turn), time_s)
        return (
            _correlation(self._coarse, before) > LIKE_LAST
            and _correlation(self._coarse, self._as_detected) > LIKE_DETECTED
            and self.pose.share_inside(frame, FACE) > 0.75
        )

    def _settle(self, frame: np.ndarray, pose: Pose, time_s: float) -> None:
        self.pose, self._time_s = pose, time_s
        self._fine = _fine(frame, pose)
        rim = (len(self._fine) - FINE_PX) // 2
        face = self._fine[rim:-rim, rim:-rim]
        self._coarse = cv2.resize(face, (COARSE_PX, COARSE_PX), interpolation=cv2.INTER_AREA)


def _fine(frame: np.ndarray, pose: Pose) -> np.ndarray:
    """The head at a standard brightness, since optical flow takes any change of light for motion."""
    head = grey(pose.cut(frame, HEAD, FINE_PX))
    rim = len(head) // 4
    return cv2.convertScaleAbs(head, alpha=120 / (1 + cv2.mean(head[rim:-rim, rim:-rim])[0]))


def _flow(before: np.ndarray, after: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Where the points have gone, by Lucas and Kanade's method."""
    middle = (len(before) - 1) * (0.5 + 0.5j)
    starts = (points * FINE_PX + middle).astype(np.complex64).view(np.float32).reshape(-1, 1, 2)
    ends, *_ = cv2.calcOpticalFlowPyrLK(before, after, starts, starts.copy(), winSize=(11, 11), maxLevel=1)
    return (ends.view(np.complex64).ravel() - middle) / FINE_PX


def _rigid_motion(arrived: np.ndarray) -> tuple[complex, complex]:
    """Shift and turn by reweighted least squares, so that a blink counts for little."""
    weights = np.ones(len(RIGID))
    for _ in range(3):
        weights /= weights.sum()
        middle = weights @ RIGID
        lever = weights * np.conj(RIGID - middle)
        turn = (lever @ arrived) / (lever @ (RIGID - middle))
        shift = weights @ arrived - turn * middle
        weights = 1 / (np.abs(arrived - shift - turn * RIGID) ** 2 + 0.002**2)
    return complex(shift), complex(turn)


def _mouth_motion(lips: np.ndarray, step_s: float) -> float:
    speed = math.sqrt(np.mean(lips.imag**2)) / step_s
    return min(3.0, max(0.0, speed - STILL_WIDTHS_S) / TALKING_WIDTHS_S)


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    return float(cv2.matchTemplate(first, second, cv2.TM_CCOEFF_NORMED)[0, 0])
