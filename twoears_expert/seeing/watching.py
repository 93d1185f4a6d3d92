"""Keeps the faces of a video in sight: detects now and then, and follows in between."""

import math
from typing import NamedTuple

import numpy as np

from twoears_expert.seeing.detectors import Detector
from twoears_expert.seeing.features import looks_of
from twoears_expert.seeing.following import Follower
from twoears_expert.seeing.looks import Looks
from twoears_expert.seeing.pose import Pose

DETECT_EVERY_S = 0.39  # just short of a whole number of frames, at the usual rates
AFTER_LOSS_S = 0.19  # a lost face brings the next detection forward
UNDETECTED_S = 2.0  # how long a face that was detected more than once is followed without


class Face(NamedTuple):
    pose: Pose
    looks: Looks | None
    mouth_motion: float | None


class Watcher:
    def __init__(self, detect: Detector) -> None:
        self._detect = detect
        self._followers: dict[Follower, float] = {}  # until when each may go undetected
        self._searched_s, self._wait_s = -math.inf, 0.0

    def faces(self, frame: np.ndarray, time_s: float) -> list[Face]:
        followed = {face: until_s for face, until_s in self._followers.items() if face.follow(frame, time_s)}
        if len(followed) < len(self._followers):
            self._wait_s = AFTER_LOSS_S
        self._followers = followed
        detected = [] if 0 <= time_s - self._searched_s < self._wait_s else self._search(frame, time_s)
        # Looks are only comparable in a box that the detector has just drawn.
        return [
            Face(face.pose, looks_of(frame, face.pose) if face in detected else None, face.mouth_motion)
            for face in self._followers
        ]

    def _search(self, frame: np.ndarray, time_s: float) -> list[Follower]:
        self._searched_s, self._wait_s = time_s, DETECT_EVERY_S
        detected: dict[Follower, float] = {}
        for pose in self._detect(frame, [face.pose for face in self._followers]):
            if any(pose.overlaps(face.pose) for face in detected):
                continue
            if known := next((face for face in self._followers if pose.overlaps(face.pose)), None):
                known.detected(frame, pose, time_s)
                detected[known] = time_s + UNDETECTED_S
            else:
                detected[Follower(frame, pose, time_s)] = time_s
        self._followers = detected | {
            face: until_s
            for face, until_s in self._followers.items()
            if time_s < until_s and not any(face.pose.overlaps(other.pose) for other in detected)
        }
        return list(detected)
