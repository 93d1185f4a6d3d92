"""Drawn people, whose place, size, mouth and identity are known exactly."""

import cv2
import numpy as np
import pytest

SIDE_PX, FACE_PX = 400, 200


def portrait(person, mouth):
    """A head on a transparent square, with the face in the middle."""
    rng = np.random.default_rng(person)
    canvas = np.zeros((SIDE_PX, SIDE_PX, 4), np.uint8)

    def blot(x, y, width, height, shade):
        colour = [*(shade * np.array([230, 185, 160])).tolist(), 255]
        cv2.ellipse(canvas, (200 + x, 200 + y), (width, height), 0, 0, 360, colour, -1, cv2.LINE_AA)

    blot(0, -40, 102, 115, 0.2)
    blot(0, 5, 86, 112, 0.9)
    for side in (-1, 1):
        blot(side * 38, -24, 27, 17, 0.62)
        blot(side * 38, -44, 25, 5, 0.3)
        blot(side * 38, -22, 15, 7, 0.2)
    blot(0, 0, 9, 28, 1)
    blot(0, 30, 19, 6, 0.55)
    blot(0, 60 + round(8 * mouth), 32, 6 + round(10 * mouth), 0.35)
    complexion = cv2.resize(rng.normal(1, 0.07, (24, 24)), (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_CUBIC)
    soft = cv2.GaussianBlur(canvas, (0, 0), 3).astype(np.float32)
    soft[..., :3] *= complexion[..., None]
    return soft


def photograph(*people, gain=1.0, size=(320, 240)):
    """Each is a dict that may give person, x, y, width (in pixels), tilt_deg and mouth (0 to 1, open)."""
    frame = np.full((size[1], size[0], 3), (90, 120, 150), np.float32)
    for given in people:
        one = {
            "person": 0,
            "x": size[0] / 2,
            "y": size[1] / 2,
            "width": 64,
            "tilt_deg": 0,
            "mouth": 0,
        } | given
        move = cv2.getRotationMatrix2D((200, 200), one["tilt_deg"], one["width"] / FACE_PX)
        move[:, 2] += one["x"] - 200, one["y"] - 200
        layer = cv2.warpAffine(portrait(one["person"], one["mouth"]), move, size)
        frame = frame * (1 - layer[..., 3:] / 255) + layer[..., :3]
    return (gain * frame).clip(0, 255).astype(np.uint8)


@pytest.fixture(name="photograph")
def photograph_fixture():
    return photograph
