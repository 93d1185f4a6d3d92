"""Colour and texture of the hair, face, collar and clothes (Yan 2014, 4.2)."""

from collections.abc import Callable
from functools import cache, partial

import cv2
import numpy as np

from twoears_expert.seeing.looks import PARTS, Looks
from twoears_expert.seeing.pose import Pose, Region, grey

FACE_PX = 48  # every person is measured at this scale
LEAST_INSIDE = 0.5  # of a region, for it to be measured

# Table 4.1 of the thesis.
HAIR, FACE, COLLAR, CLOTHES = (
    Region(1.2, 0.3, -0.5),
    Region(1, 1),
    Region(1.2, 0.8, 1),
    Region(1.2, 1.67, 2.1),
)
# These keep clear of the background, which changes when a person moves.
INNER_FACE, FRINGE, CHEST = Region(0.75, 1), Region(0.7, 0.4, -0.5), Region(1.2, 0.8, 1.7)
HEAD = Region(1.1, 1.4, -0.05)

_NEIGHBOURS = [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0)]
_UNIFORM = [code for code in range(256) if (code ^ (code >> 1 | (code & 1) << 7)).bit_count() <= 2]
_PATTERNS = np.full(256, len(_UNIFORM))  # the last bin takes all that are not uniform
_PATTERNS[_UNIFORM] = range(len(_UNIFORM))


def lbp(picture: np.ndarray, cells: tuple[int, int] = (1, 1)) -> np.ndarray:
    """Counts of the 58 uniform local binary patterns (equation 4.1), in each cell."""
    levels = grey(picture)
    centre = levels[1:-1, 1:-1]
    height, width = centre.shape
    codes = np.zeros_like(centre)
    for bit, (y, x) in enumerate(_NEIGHBOURS):
        codes |= (levels[y : y + height, x : x + width] >= centre).view(np.uint8) << bit
    return _histograms(_PATTERNS[codes], len(_UNIFORM) + 1, cells)[:, :-1].ravel()


def rgb(picture: np.ndarray) -> np.ndarray:
    """Counts of colours, with six levels of red, green and blue."""
    return _histograms((picture.astype(int) * 6 // 256) @ [36, 6, 1], 216, (1, 1)).ravel()


def edges(picture: np.ndarray, cells: tuple[int, int]) -> np.ndarray:
    """How much the brightness slopes in each of eight directions, in each cell."""
    levels = grey(picture).astype(np.float32)
    slope, angle = cv2.cartToPolar(cv2.Sobel(levels, -1, 1, 0), cv2.Sobel(levels, -1, 0, 1))
    return _histograms(np.rint(angle * (4 / np.pi)).astype(int) % 8, 8, cells, slope.ravel()).ravel()


def tints(picture: np.ndarray, cells: tuple[int, int]) -> np.ndarray:
    """Red, green and blue in each cell. Their proportions do not depend on the exposure."""
    return cv2.resize(picture.astype(np.float32), cells[::-1], interpolation=cv2.INTER_AREA).ravel() + 4


FEATURES: dict[str, tuple[Region, Callable[[np.ndarray], np.ndarray]]] = {
    "hair RGB": (HAIR, rgb),
    "hair LBP": (HAIR, lbp),
    "face RGB": (FACE, rgb),
    "face LBP": (FACE, lbp),
    "collar RGB": (COLLAR, rgb),
    "collar LBP": (COLLAR, lbp),
    "clothes RGB": (CLOTHES, rgb),
    "clothes LBP": (CLOTHES, lbp),
    "face LBP cells": (INNER_FACE, partial(lbp, cells=(4, 3))),
    "face edges": (INNER_FACE, partial(edges, cells=(6, 4))),
    "face tints": (INNER_FACE, partial(tints, cells=(6, 4))),
    "head edges": (HEAD, partial(edges, cells=(6, 4))),
    "hair edges": (FRINGE, partial(edges, cells=(2, 3))),
    "hair tints": (FRINGE, partial(tints, cells=(3, 3))),
    "collar edges": (COLLAR, partial(edges, cells=(2, 3))),
    "collar tints": (COLLAR, partial(tints, cells=(2, 3))),
    "chest tints": (CHEST, partial(tints, cells=(1, 1))),
}


def measure(frame: np.ndarray, pose: Pose, name: str) -> np.ndarray:
    """A feature as shares that sum to 1, or all zeros if the frame does not show its region."""
    region, describe = FEATURES[name]
    amounts = describe(pose.cut(frame, region, FACE_PX)).astype(np.float32)
    return amounts / max(amounts.sum(), 1) * (pose.share_inside(frame, region) >= LEAST_INSIDE)


def looks_of(frame: np.ndarray, pose: Pose) -> Looks:
    return Looks(np.sqrt(np.concatenate([measure(frame, pose, name) for name in PARTS])))


def _histograms(
    bins: np.ndarray, count: int, cells: tuple[int, int], weights: np.ndarray | None = None
) -> np.ndarray:
    places = _cell_numbers(bins.shape, cells) * count + bins
    return np.bincount(places.ravel(), weights, cells[0] * cells[1] * count).reshape(-1, count)


@cache
def _cell_numbers(shape: tuple[int, int], cells: tuple[int, int]) -> np.ndarray:
    rows, columns = (np.arange(size) * count // size for size, count in zip(shape, cells, strict=True))
    return rows[:, None] * cells[1] + columns
