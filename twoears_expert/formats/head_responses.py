"""What two ears receive from each direction in the horizontal plane."""

from dataclasses import dataclass

import numpy as np

from twoears_expert.formats.audio import resample
from twoears_expert.geometry import apart_deg

WIDEST_GAP_DEG = 30.0  # between two measured directions, for those in between to count as covered
EDGE_DEG = 2.5  # how far the last measured direction reaches into a wider gap


@dataclass(frozen=True, eq=False)
class HeadResponses:
    """Impulse responses of a head, in free field or in a room."""

    azimuth_deg: np.ndarray  # (directions,), head frame, ascending in (-180, 180]
    ir: np.ndarray  # (directions, 2, taps), float32, left ear first
    sample_rate: int

    def nearest_index(self, azimuth_deg: float | np.ndarray) -> np.ndarray:
        """The index of the measured direction nearest to each given one, however far that is."""
        return apart_deg(np.asarray(azimuth_deg)[..., None], self.azimuth_deg).argmin(axis=-1)

    def nearest(self, azimuth_deg: float | np.ndarray) -> np.ndarray:
        """The response (..., 2, taps) nearest to each given direction. See also `covers`."""
        return self.ir[self.nearest_index(azimuth_deg)]

    def covers(self, azimuth_deg: float | np.ndarray) -> np.ndarray:
        """Whether the nearest response can stand for each given direction."""
        offset_deg = np.asarray(azimuth_deg)[..., None] - self.azimuth_deg
        right_deg, left_deg = (offset_deg % 360).min(axis=-1), (-offset_deg % 360).min(axis=-1)
        return (right_deg + left_deg <= WIDEST_GAP_DEG + 0.01) | (np.minimum(right_deg, left_deg) <= EDGE_DEG)

    @property
    def covers_circle(self) -> bool:
        return bool(self.covers(np.arange(360.0)).all())

    def at_rate(self, sample_rate: int) -> "HeadResponses":
        """The same filters, with the same gain, for another sample rate."""
        ir = resample(self.ir, self.sample_rate, sample_rate, axis=-1) * (self.sample_rate / sample_rate)
        return HeadResponses(self.azimuth_deg, ir.astype(np.float32), sample_rate)
