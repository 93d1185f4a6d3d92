"""Face detectors: each turns a frame into the poses of its faces."""

import cmath
import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from threading import Lock

import cv2
import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.seeing.pose import Pose, Region, grey

Detector = Callable[[np.ndarray, Sequence[Pose]], list[Pose]]  # it is told where faces are expected

SEARCH_PIXELS = 960 * 540  # larger frames are shrunk to this for the search
UPRIGHT, TILTS = 1 + 0j, (cmath.rect(1, math.radians(22)), cmath.rect(1, math.radians(-22)))
SMALLEST_PX, SMALLEST_TILTED_PX, CASCADE_PX = 28, 48, 20
SURROUNDINGS, CLOSE_PX = Region(1.6, 1.6), 56
NEW_VOTES, KNOWN_VOTES = 12, 5  # windows that must agree on a face, on a close look
_CASCADE_IN_USE = Lock()  # it keeps the picture that it is working on


def viola_jones(frame: np.ndarray, expected: Sequence[Pose]) -> list[Pose]:
    """A coarse search proposes faces, and a close look confirms each and steadies its box."""
    levels = grey(frame)
    faces = [face for pose in expected if (face := _close_look(levels, pose, KNOWN_VOTES))]
    windows = _search(levels, UPRIGHT, SMALLEST_PX)
    windows += [window for tilt in TILTS for window in _search(levels, tilt, SMALLEST_TILTED_PX)]
    while windows:
        group = [window for window in windows if _agree(window, windows[0])]
        windows = [window for window in windows if window not in group]
        proposal = _mean(group)
        if not any(map(proposal.overlaps, faces)) and (face := _close_look(levels, proposal, NEW_VOTES)):
            faces.append(face)
    return [face for face in faces if not any(_worn_by(face, other) for other in [*faces, *expected])]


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
        zoom = _zoom(frame)
        small = cv2.resize(frame, None, fx=1 / zoom, fy=1 / zoom, interpolation=cv2.INTER_AREA)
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


def _search(levels: np.ndarray, tilt: complex, smallest_px: int) -> list[Pose]:
    height, width = levels.shape
    smallest = smallest_px * _zoom(levels)
    view, everything = (
        Pose(complex(width, height) / 2, smallest * tilt),
        Region(width / smallest, height / smallest),
    )
    return _windows(levels, view, everything, CASCADE_PX, sizes=(1, everything.height), growth=1.25)


def _close_look(levels: np.ndarray, pose: Pose, votes: int) -> Pose | None:
    """The mean of all the windows that fire near a pose, upright or tilted, if enough do."""
    found = []
    for tilt in sorted((UPRIGHT, *TILTS), key=lambda tilt: abs(tilt - pose.across)):
        view = Pose(pose.centre, abs(pose.across) * tilt)
        found.append(_windows(levels, view, SURROUNDINGS, CLOSE_PX, sizes=(0.72, 1.4), growth=1.1))
        if not found[0]:
            return None
    return _mean(list(chain(*found))) if max(map(len, found)) >= votes else None


def _windows(
    levels: np.ndarray, view: Pose, region: Region, face_px: int, sizes: tuple[float, float], growth: float
) -> list[Pose]:
    """Where the cascade fires in a region, for faces between two multiples of the view's width."""
    cutting = view.cut(levels, region, face_px)
    cv2.normalize(cutting, cutting, 0, 255, cv2.NORM_MINMAX)  # the cascade skips windows of low contrast
    least, most = ((round(size * face_px),) * 2 for size in sizes)
    with _CASCADE_IN_USE:
        boxes = _cascade().detectMultiScale(cutting, growth, 0, 0, least, most)
    middle = complex(*cutting.shape[::-1]) / 2
    poses = map(_pose_of, sorted(map(tuple, boxes)))  # OpenCV's threads finish in any order
    return [view.moved((pose.centre - middle) / face_px, pose.across / face_px) for pose in poses]


def _worn_by(face: Pose, other: Pose) -> bool:
    """A much smaller face is further off, so the other's body would hide it: this is a badge or a print."""
    place = (face.centre - other.centre) / abs(other.across)
    return abs(face.across) < 0.65 * abs(other.across) and abs(place.real) < 1 and 0 < place.imag < 5


def _agree(first: Pose, second: Pose) -> bool:
    return first.overlaps(second) and 0.5 < abs(first.across / second.across) < 2


def _mean(poses: list[Pose]) -> Pose:
    return Pose(*np.mean(poses, axis=0).tolist())


@cache
def _cascade() -> "cv2.CascadeClassifier":
    path = Path(cv2.__file__).with_name("data") / "haarcascade_frontalface_alt2.xml"
    if not path.exists():
        raise TwoEarsError(
            f"OpenCV {cv2.__version__} has no face cascade. Run: pip install 'opencv-python-headless<5'"
        )
    return cv2.CascadeClassifier(str(path))


def _zoom(picture: np.ndarray) -> float:
    return max(1.0, math.sqrt(picture.shape[0] * picture.shape[1] / SEARCH_PIXELS))


def _pose_of(box: Iterable[float]) -> Pose:
    x, y, width, height = map(float, box)
    return Pose(complex(x + width / 2, y + height / 2), complex(math.sqrt(width * height)))


def _pose_of_landmarks(face: np.ndarray) -> Pose:
    """The square that Viola-Jones would draw, from a box, two eyes, a nose and the corners of the mouth."""
    right_eye, left_eye, _, *corners = (complex(x, y) for x, y in face[4:].reshape(5, 2))
    eyes, mouth = (right_eye + left_eye) / 2, sum(corners) / 2
    return Pose(
        eyes + 0.28 * (mouth - eyes),
        abs(_pose_of(face[:4]).across) * cmath.rect(1, cmath.phase(left_eye - right_eye)),
    )
