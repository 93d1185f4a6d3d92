"""Face detectors: each turns a frame into the poses of its faces."""

import cmath
import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from threading import Lock

import cv2
import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.seeing.pose import Pose, Region, grey

Detector = Callable[[np.ndarray, Sequence[Pose]], list[Pose]]  # it is told where faces are expected

SEARCH_PIXELS = 640 * 480  # larger frames are shrunk to this for the search
SMALLEST_FACE_PX = 28
SURROUNDINGS, CLOSE_PX = Region(1.7, 1.7), 32
NEW_VOTES, KNOWN_VOTES = 12, 3  # windows that must agree on a face, on a close look
TILTS = [cmath.rect(1, math.radians(tilt_deg)) for tilt_deg in (0, 20, -20)]
_CASCADE_IN_USE = Lock()  # it keeps the picture that it is working on


def viola_jones(frame: np.ndarray, expected: Sequence[Pose]) -> list[Pose]:
    """A coarse search proposes faces, and a close look confirms each and steadies its box."""
    faces = [face for pose in expected if (face := _close_look(frame, pose, KNOWN_VOTES))]
    small, zoom = _shrunk(grey(frame))
    for box in _windows(small, 1.25, SMALLEST_FACE_PX, min(small.shape), votes=1):
        proposal = _pose_of(zoom * box)
        if not any(map(proposal.overlaps, faces)) and (face := _close_look(frame, proposal, NEW_VOTES)):
            faces.append(face)
    return faces


def yunet(model: Path) -> Detector:
    try:
        network = cv2.FaceDetectorYN.create(str(model), "", (320, 320), 0.8)
        network.detect(np.zeros((320, 320, 3), np.uint8))
    except cv2.error:
        raise TwoEarsError(
            f"{model} is not a YuNet model that OpenCV can run. "
            "Use face_detection_yunet_2023mar.onnx from the OpenCV model zoo."
        ) from None

    def detect(frame: np.ndarray, expected: Sequence[Pose]) -> list[Pose]:
        small, zoom = _shrunk(frame)
        network.setInputSize((small.shape[1], small.shape[0]))
        _, faces = network.detect(cv2.cvtColor(small, cv2.COLOR_RGB2BGR))
        return [] if faces is None else [_pose_of_landmarks(zoom * face[:14]) for face in faces]

    return detect


def from_boxes(find: Callable[[np.ndarray], Iterable[Sequence[float]]]) -> Detector:
    def detect(frame: np.ndarray, expected: Sequence[Pose]) -> list[Pose]:
        found = find(frame)
        try:
            boxes = [np.array(box, float).reshape(4) for box in found]
            if all(np.isfinite(box).all() and box[2:].min() > 0 for box in boxes):
                return [_pose_of(box) for box in boxes]
        except (TypeError, ValueError):
            pass
        raise TwoEarsError(
            f"The face detector returned {found!r:.80}. "
            "Return a list of (x, y, width, height) boxes in pixels, which is empty if there is no face."
        )

    return detect


def _close_look(frame: np.ndarray, pose: Pose, votes: int) -> Pose | None:
    """The mean of all windows that fire near a pose, taken upright if possible and else tilted."""
    for tilt in TILTS:
        tilted = Pose(pose.centre, abs(pose.across) * tilt)
        cutting = grey(tilted.cut(frame, SURROUNDINGS, CLOSE_PX))
        boxes = _windows(cutting, 1.08, round(0.75 * CLOSE_PX), round(1.35 * CLOSE_PX), votes=0)
        if len(boxes) >= votes:
            found = _pose_of(boxes.mean(axis=0))
            return tilted.moved(
                (found.centre - len(cutting) * (0.5 + 0.5j)) / CLOSE_PX, found.across / CLOSE_PX
            )
    return None


def _windows(picture: np.ndarray, growth: float, least_px: int, most_px: int, votes: int) -> np.ndarray:
    with _CASCADE_IN_USE:
        boxes = _cascade().detectMultiScale(picture, growth, votes, 0, (least_px,) * 2, (most_px,) * 2)
    return np.array(sorted(map(tuple, boxes)), float)  # OpenCV's threads finish in any order


@cache
def _cascade() -> "cv2.CascadeClassifier":
    path = Path(cv2.__file__).with_name("data") / "haarcascade_frontalface_alt2.xml"
    if not path.exists():
        raise TwoEarsError(
            f"OpenCV {cv2.__version__} has no face cascade. Run: pip install 'opencv-python-headless<5'"
        )
    return cv2.CascadeClassifier(str(path))


def _shrunk(picture: np.ndarray) -> tuple[np.ndarray, float]:
    zoom = math.sqrt(picture.shape[0] * picture.shape[1] / SEARCH_PIXELS)
    if zoom <= 1:
        return picture, 1.0
    return cv2.resize(picture, None, fx=1 / zoom, fy=1 / zoom, interpolation=cv2.INTER_AREA), zoom


def _pose_of(box: np.ndarray) -> Pose:
    x, y, width, height = box.tolist()
    return Pose(complex(x + width / 2, y + height / 2), complex(math.sqrt(width * height)))


def _pose_of_landmarks(face: np.ndarray) -> Pose:
    """The square that Viola-Jones would draw, from a box, two eyes, a nose and the corners of the mouth."""
    right_eye, left_eye, _, *corners = (complex(x, y) for x, y in face[4:].reshape(5, 2))
    eyes, mouth = (right_eye + left_eye) / 2, sum(corners) / 2
    return Pose(
        eyes + 0.28 * (mouth - eyes),
        abs(_pose_of(face[:4]).across) * cmath.rect(1, cmath.phase(left_eye - right_eye)),
    )
