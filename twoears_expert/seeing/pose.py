"""Where a face is in a frame, and upright cuttings of the picture around it."""

import math
from typing import NamedTuple

import cv2
import numpy as np


class Region(NamedTuple):
    """A rectangle centred under the middle of a face, in face widths."""

    width: float
    height: float
    below: float = 0.0


class Pose(NamedTuple):
    """Points are complex, x + iy in pixels, so that one product both scales and rolls."""

    centre: complex
    across: complex  # from one side of the face to the other

    def moved(self, shift: complex, turn: complex = 1) -> "Pose":
        """The shift is in face widths, along the face's own axes."""
        return Pose(self.centre + shift * self.across, turn * self.across)

    def overlaps(self, other: "Pose") -> bool:
        return abs(self.centre - other.centre) < max(abs(self.across), abs(other.across)) / 2

    def share_inside(self, frame: np.ndarray, region: Region) -> float:
        """How much of the region the frame shows, leaving roll aside."""
        middle, width_px = self.moved(1j * region.below).centre, abs(self.across)
        share = 1.0
        for at, size, limit in (
            (middle.real, region.width * width_px, frame.shape[1]),
            (middle.imag, region.height * width_px, frame.shape[0]),
        ):
            share *= max(0.0, min(at + size / 2, limit) - max(at - size / 2, 0)) / size
        return share

    def cut(self, frame: np.ndarray, region: Region, face_px: int) -> np.ndarray:
        """The region at a scale that makes the face that wide. The frame's edge repeats beyond it."""
        size = round(region.width * face_px), round(region.height * face_px)
        fineness = min(4, math.ceil(abs(self.across) / face_px / 1.5))  # against aliasing
        width, height = size[0] * fineness, size[1] * fineness
        step = self.across / (face_px * fineness)
        corner = self.moved(1j * region.below).centre - step * complex(width - 1, height - 1) / 2 - 0.5 - 0.5j
        cutting = cv2.warpAffine(
            frame,
            np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]]),
            (width, height),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return cv2.resize(cutting, size, interpolation=cv2.INTER_AREA)


def grey(picture: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
