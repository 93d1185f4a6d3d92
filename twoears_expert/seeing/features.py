"""Colour and texture of the hair, face, collar and clothes (Yan 2014, 4.2)."""

from collections.abc import Callable
from functools import partial

import numpy as np

from twoears_expert.seeing.looks import FEATURE, Looks
from twoears_expert.seeing.pose import Pose, Region, grey

FACE_PX = 32  # every person is measured at this scale; at a finer one, texture is mostly the camera's noise
LEAST_INSIDE = 0.5  # of a region, for it to be measured

# Table 4.1 of the thesis.
HAIR, FACE, COLLAR, CLOTHES = (
    Region(1.2, 0.3, -0.5),
    Region(1, 1),
    Region(1.2, 0.8, 1),
    Region(1.2, 1.67, 2.1),
)
HEAD = Region(0.8, 1.4, -0.05)  # from hair to chin, and clear of the background, which changes

_NEIGHBOURS = [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0)]
_UNIFORM = [code for code in range(256) if (code ^ (code >> 1 | (code & 1) << 7)).bit_count() <= 2]
_PATTERNS = np.full(256, len(_UNIFORM))  # the last bin takes all that are not uniform
_PATTERNS[_UNIFORM] = range(len(_UNIFORM))


def lbp(picture: np.ndarray, cells: tuple[int, int] = (1, 1)) -> np.ndarray:
    """Counts of the 58 uniform local binary patterns (equation 4.1), in each cell."""
    levels = grey(picture)
    centre = levels[1:-1, 1:-1]
    height, width = centre.shape
    codes = np.zeros(centre.shape, np.uint8)
    for bit, (y, x) in enumerate(_NEIGHBOURS):
        codes |= (levels[y : y + height, x : x + width] >= centre).view(np.uint8) << bit
    rows, columns = np.arange(height) * cells[0] // height, np.arange(width) * cells[1] // width
    shape = *cells, len(_UNIFORM) + 1
    bins = np.ravel_multi_index((rows[:, None], columns, _PATTERNS[codes]), shape)
    return np.bincount(bins.ravel(), minlength=np.prod(shape)).reshape(shape)[..., :-1].ravel()


def rgb(picture: np.ndarray) -> np.ndarray:
    """Counts of colours, with six levels of red, green and blue."""
    return np.bincount((picture.astype(int) * 6 // 256).reshape(-1, 3) @ [36, 6, 1], minlength=216)


FEATURES: dict[str, tuple[Region, Callable[[np.ndarray], np.ndarray]]] = {
    "hair RGB": (HAIR, rgb),
    "hair LBP": (HAIR, lbp),
    "face RGB": (FACE, rgb),
    "face LBP": (FACE, lbp),
    "collar RGB": (COLLAR, rgb),
    "collar LBP": (COLLAR, lbp),
    "clothes RGB": (CLOTHES, rgb),
    "clothes LBP": (CLOTHES, lbp),
    "head LBP cells": (HEAD, partial(lbp, cells=(7, 4))),
}


def measure(frame: np.ndarray, pose: Pose, name: str) -> np.ndarray:
    """A feature as shares that sum to 1, or all zeros if the frame does not show its region."""
    region, describe = FEATURES[name]
    amounts = describe(pose.cut(frame, region, FACE_PX).astype(np.float32)).astype(np.float32)
    return amounts / max(amounts.sum(), 1) * (pose.share_inside(frame, region) >= LEAST_INSIDE)


def looks_of(frame: np.ndarray, pose: Pose) -> Looks:
    return Looks(np.sqrt(measure(frame, pose, FEATURE)))
