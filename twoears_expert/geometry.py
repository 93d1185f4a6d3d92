"""Angles and frames.

Angles are degrees in (-180, 180], positive to the left. The world frame has 0 straight ahead of the
unturned head, and the head frame has 0 at the nose: world = head frame + head_deg.
"""

from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import numpy as np

Angle = TypeVar("Angle", float, "np.ndarray")


def wrap_deg(angle_deg: Angle) -> Angle:
    """The same direction in (-180, 180]."""
    return 180 - (180 - angle_deg) % 360 % 360  # twice, as a tiny negative remainder rounds up to 360


def apart_deg(first_deg: Angle, second_deg: Angle) -> Angle:
    """The smaller angle between two directions."""
    return abs(wrap_deg(first_deg - second_deg))


def mirror_deg(azimuth_deg: Angle, head_deg: float = 0.0) -> Angle:
    """The direction that is as far behind the line through the ears as this one is in front."""
    return wrap_deg(180 + 2 * head_deg - azimuth_deg)


def lateral_deg(azimuth_head_deg: Angle) -> Angle:
    """How far left of the median plane a direction is, in [-90, 90]: the same for it and its mirror."""
    return abs(wrap_deg(azimuth_head_deg + 90)) - 90
