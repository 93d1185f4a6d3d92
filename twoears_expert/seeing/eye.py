"""Turns the frames of a pinhole camera into sightings. OpenCV loads with the first frame."""

import hashlib
import math
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.seeing.sighting import Sighting

if TYPE_CHECKING:
    from twoears_expert.seeing.watching import Face, Watcher

FindBoxes = Callable[[np.ndarray], Iterable[Sequence[float]]]  # (x, y, width, height), in pixels

FACE_WIDTH_M = 0.17  # of the square that a detector draws round an adult's face
SMALLEST_FRAME_PX = 16


class Eye:
    """The detector is None for Viola-Jones, the path of a YuNet model, or a function from frame to boxes."""

    def __init__(self, fov_deg: float, detector: str | os.PathLike[str] | FindBoxes | None = None) -> None:
        if not 0 < fov_deg < 180:
            raise TwoEarsError(f"A camera cannot see {fov_deg}°. Give a field of view between 0 and 180.")
        self.fov_deg = fov_deg
        self._detector = Path(detector) if isinstance(detector, str | os.PathLike) else detector
        self.fingerprint = _fingerprint(self._detector)
        self._watcher: Watcher | None = None

    def look(self, frame: np.ndarray, time_s: float) -> list[Sighting]:
        """The faces in the next frame, from left to right."""
        frame = _checked(frame)
        self._watcher = self._watcher or self._open()
        sightings = [self._sighting(face, *frame.shape[:2]) for face in self._watcher.faces(frame, time_s)]
        return sorted(sightings, key=lambda sighting: -sighting.azimuth_deg)

    def _open(self) -> "Watcher":
        from twoears_expert.seeing import detectors
        from twoears_expert.seeing.watching import Watcher

        if self._detector is None:
            return Watcher(detectors.viola_jones)
        if isinstance(self._detector, Path):
            return Watcher(detectors.yunet(self._detector))
        return Watcher(detectors.from_boxes(self._detector))

    def _sighting(self, face: "Face", height_px: int, width_px: int) -> Sighting:
        pose = face.follower.pose
        ahead = width_px / 2 / math.tan(math.radians(self.fov_deg / 2))
        left, up = width_px / 2 - pose.centre.real, height_px / 2 - pose.centre.imag
        return Sighting(
            azimuth_deg=math.degrees(math.atan2(left, ahead)),
            elevation_deg=math.degrees(math.atan2(up, math.hypot(left, ahead))),
            distance_m=FACE_WIDTH_M * math.hypot(left, up, ahead) / abs(pose.across),
            looks=face.looks,
            mouth_motion=face.follower.mouth_motion,
        )


def _checked(frame: object) -> np.ndarray:
    if not isinstance(frame, np.ndarray):
        given = f"a {type(frame).__name__}"
    elif frame.dtype != np.uint8 or frame.shape[2:] != (3,) or min(frame.shape[:2]) < SMALLEST_FRAME_PX:
        given = f"{frame.dtype} of shape {frame.shape}"
    else:
        return np.ascontiguousarray(frame)
    raise TwoEarsError(
        f"The frame is {given}. Give an RGB array of uint8 with shape (height, width, 3), "
        f"at least {SMALLEST_FRAME_PX} pixels each way."
    )


def _fingerprint(detector: Path | FindBoxes | None) -> str:
    if detector is None:
        return "viola-jones"
    if isinstance(detector, Path):
        try:
            return f"yunet {hashlib.sha256(detector.read_bytes()).hexdigest()[:16]}"
        except OSError as error:
            raise TwoEarsError(
                f"Cannot read the face detector {detector}: {error.strerror}. Give a YuNet .onnx file."
            ) from None
    if not callable(detector):
        raise TwoEarsError(
            f"{detector!r:.80} is no face detector. Give a YuNet file, or a function from frame to boxes."
        )
    named = detector if hasattr(detector, "__qualname__") else type(detector)
    code = getattr(detector, "__code__", None)  # tells one lambda, or one version, from another
    constants = (
        [value for value in code.co_consts if isinstance(value, int | float | str | tuple)] if code else []
    )
    body = repr((code.co_code, code.co_names, constants)) if code else ""
    return f"{named.__module__}.{named.__qualname__} {hashlib.sha256(body.encode()).hexdigest()[:16]}"
