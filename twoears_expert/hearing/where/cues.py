"""What the localiser takes from the front end. A cell is one band in one frame."""

import numpy as np

from twoears_expert.frontend import Request
from twoears_expert.frontend.filterbank import Bands

SAMPLE_RATE = 16000
HOP_S = 0.01
BANDS = 32
BAND_MEAN = np.full(BANDS, 1 / BANDS, np.float32)  # a product with this is much quicker than mean()
_EAR_MEANS = np.tile(np.eye(2, dtype=np.float32) / BANDS, (BANDS, 1))
REQUESTS = {
    name: Request(name, channels=BANDS, low_hz=80, high_hz=8000, hair_cell="halfwave")
    for name in ("itd", "ild", "ic", "ratemap")
}
CENTRES_HZ = Bands(SAMPLE_RATE, BANDS, 80, 8000, REQUESTS["itd"].bandwidth_erb).centres_hz()

Cues = dict[str, np.ndarray]

# Below this power the front end's guards against dividing by zero start to distort the cues.
SILENT_POWER = 1e-14


def band_power(cues: Cues) -> np.ndarray:
    """The power at both ears together, by frame and band."""
    return cues["ratemap"][..., 0] + cues["ratemap"][..., 1]


def audible_frames(cues: Cues) -> np.ndarray:
    """Which frames can say anything about direction: those in which both ears hear something."""
    powers = cues["ratemap"].reshape(-1, 2 * BANDS).dot(_EAR_MEANS)
    return np.minimum(powers[:, 0], powers[:, 1]) > SILENT_POWER
