"""Makes each clip of one person into several visits, in other light and other places, and measures them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from twoears_expert.seeing.detectors import viola_jones
from twoears_expert.seeing.features import FEATURES, measure

GAINS, GAMMAS, MOST_CAST, MOST_SIDE_LIGHT = (0.6, 1.3), (0.8, 1.25), 0.06, 0.5
FACES_PX, STRETCHES, NOISE_LEVELS = (45, 120), (1.0, 1.25), 2.0
HEIGHTS, HEIGHT_SPREAD = np.linspace(0, 1, 13), 0.05  # the thesis's 5° and 3°, in a view 60° high


class Clip(NamedTuple):
    person: str
    setting: str  # people filmed in different settings are too easy to tell apart
    frames: Sequence[np.ndarray]


class Visit(NamedTuple):
    person: str
    setting: str
    clip: int
    as_filmed: bool
    views: list[dict[str, np.ndarray]]  # every feature, by name


def visits_of(clips: Sequence[Clip], altered: int, rng: np.random.Generator) -> Iterator[Visit]:
    """Each clip as filmed, and then that many altered copies."""
    for number, clip in enumerate(clips):
        widths_px = [abs(pose.across) for frame in clip.frames[:3] for pose in viola_jones(frame, [])]
        face_px = max(widths_px, default=FACES_PX[0])
        copies = (_altered(clip.frames, face_px, rng) for _ in range(altered))
        for copy, frames in enumerate([clip.frames, *copies]):
            if views := [view for frame in frames if (view := _view(frame))]:
                yield Visit(clip.person, clip.setting, number, copy == 0, views)


def _view(frame: np.ndarray) -> dict[str, np.ndarray] | None:
    """The features of the face nearest the middle."""
    height, width = frame.shape[:2]
    pose = min(viola_jones(frame, []), key=lambda pose: abs(pose.centre.real - width / 2), default=None)
    if pose is None:
        return None
    evidence = np.exp(-(((HEIGHTS - pose.centre.imag / height) / HEIGHT_SPREAD) ** 2) / 2)
    return {name: measure(frame, pose, name) for name in FEATURES} | {"height": evidence / evidence.sum()}


def _altered(frames: Sequence[np.ndarray], face_px: float, rng: np.random.Generator) -> list[np.ndarray]:
    """Another exposure, colour cast, side light, distance and backdrop, stretched as at a frame's edge."""
    zoom = min(1.0, rng.uniform(*FACES_PX) / face_px)
    size = round(frames[0].shape[1] * zoom * rng.uniform(*STRETCHES)), round(frames[0].shape[0] * zoom)
    backdrop = cv2.resize(rng.uniform(40, 220, (6, 8, 3)), size) / 255
    side_light = 1 + rng.uniform(-1, 1) * MOST_SIDE_LIGHT * np.linspace(-1, 1, size[0])[:, None]
    light = rng.uniform(*GAINS) * (1 + rng.uniform(-MOST_CAST, MOST_CAST, 3)) * side_light
    gamma = rng.uniform(*GAMMAS)
    copies = []
    for frame in frames:
        small = cv2.resize(frame, size, interpolation=cv2.INTER_AREA) / 255
        blue_screen = small[..., 1:].min(axis=2, keepdims=True) > small[..., :1] + 0.12
        lit = 255 * light * np.where(blue_screen, backdrop, small) ** gamma
        copies.append(rng.normal(lit, NOISE_LEVELS).clip(0, 255).astype(np.uint8))
    return copies
