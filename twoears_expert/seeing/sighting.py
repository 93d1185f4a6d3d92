"""A visual proto-object: one face in one frame, whether from pixels, a simulator or a user's own detector."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from twoears_expert.seeing.looks import Looks


@dataclass(frozen=True, eq=False)
class Sighting:
    azimuth_deg: float  # head frame, left positive
    elevation_deg: float = 0.0
    distance_m: float = 1.5
    looks: "Looks | None" = None
    mouth_motion: float | None = None  # about 0 for a still mouth, and about 1 on average while it talks
