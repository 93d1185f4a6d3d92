"""What a speech mask is estimated from: the amplitude modulation and the level of each ratemap cell."""

from dataclasses import replace

import numpy as np

from twoears_expert.frontend import FrontEnd, Request
from twoears_expert.hearing.events.proto_object import BANDS, HOP_S, REQUESTS, SAMPLE_RATE, SILENT_POWER

RATEMAP = REQUESTS["ratemap"]
ENVELOPE = Request(
    "ratemap", channels=BANDS, hop_s=HOP_S, scaling="magnitude", decay_s=0, window="rectangular"
)
AMS_SCALES = {
    "log": replace(ENVELOPE, name="ams_log", ams_hop_s=HOP_S, ams_filters=9),
    "linear": replace(ENVELOPE, name="ams_linear", ams_hop_s=HOP_S, ams_filters=15, ams_window="hamming"),
}
LEVEL_QUANTILES = (0.1, 0.5, 0.95)
# Narrow filters, one on each band's centre and one either side, which resolve the lower harmonics.
THIRDS = replace(RATEMAP, channels=3 * BANDS - 2, bandwidth_erb=0.35)
LEVEL_CUES = 1 + len(LEVEL_QUANTILES) + 3
FLOOR = 1e-3  # of the mean magnitude, so that digital silence is merely quiet
LEAST_MODULATION = 0.01


def cell_cues(audio: np.ndarray, scale: str) -> np.ndarray:
    """(cue, band, frame) for mono audio that is not silent. None depends on its gain.

    First come the logarithms of the AMS, over the median of the band's envelope. The last LEVEL_CUES are the
    cell's level over the mean of all cells, and over some quantiles of its band, and how its thirds differ.
    """
    request = AMS_SCALES[scale]
    # An AMS frame is longer than a ratemap frame. One ear hears the audio late, so that their centres meet.
    delay = round((request.ams_frame_s - RATEMAP.frame_s) / 2 * SAMPLE_RATE)
    ears = np.column_stack([np.pad(audio, (0, 2 * delay)), np.pad(audio, delay)]) / np.abs(audio).max()
    frames = FrontEnd(SAMPLE_RATE, [RATEMAP, THIRDS, ENVELOPE, request]).process(ears)
    count = frame_count(len(audio))
    power, envelope, ams = (
        frames[name][:count, ..., ear].T for name, ear in ((RATEMAP, 0), (ENVELOPE, 1), (request, 1))
    )

    medians = np.median(envelope, axis=1, keepdims=True) + FLOOR * envelope.mean() + SILENT_POWER
    levels = _levels(power)
    over_band = levels - np.quantile(levels, LEVEL_QUANTILES, axis=1, keepdims=True)
    narrow = np.pad(
        _levels(frames[THIRDS][1 : count + 1, :, 0].T), ((1, 1), (0, 0)), "edge"
    )  # a frame slower
    thirds = narrow.reshape(BANDS, 3, count).swapaxes(0, 1) - levels
    modulation = np.log(ams / medians + LEAST_MODULATION)
    return np.concatenate([modulation, [levels], over_band, thirds], dtype=np.float32)


def frame_count(samples: int) -> int:
    """Of the ratemap."""
    return max((samples - round(RATEMAP.frame_s * SAMPLE_RATE)) // round(HOP_S * SAMPLE_RATE) + 1, 0)


def _levels(power: np.ndarray) -> np.ndarray:
    """In nepers, over the mean."""
    return np.log(power / (power.mean() + SILENT_POWER) + FLOOR**2) / 2
