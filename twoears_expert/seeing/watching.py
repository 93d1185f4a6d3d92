"""Keeps the faces of a video in sight: detects now and then, and follows in between."""

import math
from typing import NamedTuple

import numpy as np

from twoears_expert.seeing.detectors import Detector
from twoears_expert.seeing.features import looks_of
from twoears_expert.seeing.following import Follower
from twoears_expert.seeing.looks import Looks
from twoears_expert.seeing.pose import Pose

DETECT_EVERY_S = 0.47
AFTER_CHANGE_S = 0.19  # a lost face, or a new one that may be false, brings the next detection forward
UNDETECTED_S = 2.0  # how long a face that was detected more than once is followed without


class Face(NamedTuple):
    follower: Follower
    looks: Looks  # when last detected: they are only comparable in a box that the detector has drawn
    until_s: float  # after this, a search that misses the face drops it


class Watcher:
    def __init__(self, detect: Detector) -> None:
        self._detect = detect
        self._faces: list[Face] = []
        self._searched_s, self._wait_s = -math.inf, 0.0

    def faces(self, frame: np.ndarray, time_s: float) -> list[Face]:
        followed = [face for face in self._faces if face.follower.follow(frame, time_s)]
        if len(followed) < len(self._faces):
            self._wait_s = AFTER_CHANGE_S
        is_due = not 0 <= time_s - self._searched_s < self._wait_s
        self._faces = self._search(frame, time_s, followed) if is_due else followed
        return self._faces

    def _search(self, frame: np.ndarray, time_s: float, followed: list[Face]) -> list[Face]:
        self._searched_s, self._wait_s = time_s, DETECT_EVERY_S
        faces: list[Face] = []
        for pose in self._detect(frame, [face.follower.pose for face in followed]):
            if _follower_at(pose, faces):
                continue
            if follower := _follower_at(pose, followed):
                follower.detected(frame, pose, time_s)
                faces.append(Face(follower, looks_of(frame, pose), time_s + UNDETECTED_S))
            else:
                self._wait_s = AFTER_CHANGE_S
                faces.append(Face(Follower(frame, pose, time_s), looks_of(frame, pose), time_s))
        missed = [face for face in followed if not _follower_at(face.follower.pose, faces)]
        return faces + [face for face in missed if time_s < face.until_s]


def _follower_at(pose: Pose, faces: list[Face]) -> Follower | None:
    return next((face.follower for face in faces if pose.overlaps(face.follower.pose)), None)
