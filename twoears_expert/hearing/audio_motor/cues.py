"""Population-coded IID and ITD, taken at onsets, before the echoes arrive (thesis 3.2.1, appendix C)."""

from dataclasses import replace

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.frontend import FrontEnd, Request
from twoears_expert.hearing.where.cues import BANDS, REQUESTS, SAMPLE_RATE, Cues, audible_frames, band_power

NODES = np.linspace(-1, 1, 31, dtype=np.float32)  # each cue is scaled to this range
CODE_SHAPE = (2, BANDS, len(NODES))  # IID, then ITD
TUNING_WIDTH = 0.06
IID_SCALE_DB = 17.4  # tanh of the level difference over this is (right - left) / (right + left) in amplitude

NARROWEST_M, WIDEST_M = 0.02, 1.0
SOUND_SPEED_M_S = 343.0
DETOUR = 1.7

ONSET_RISE = 1.6  # in power, over what the band held lately
LATELY_DECAY = 0.7  # a frame


def cue_requests(max_itd_s: float) -> dict[str, Request]:
    return {name: replace(REQUESTS[name], max_delay_s=max_itd_s) for name in ("itd", "ild", "ratemap")}


def longest_itd_s(spacing_m: float) -> float:
    """For microphones this far apart, with room to spare for the way round a head between them."""
    if not NARROWEST_M <= spacing_m <= WIDEST_M:
        raise TwoEarsError(
            f"Microphones must be {NARROWEST_M} to {WIDEST_M} m apart, not {spacing_m:g}. Give it in metres."
        )
    return DETOUR * spacing_m / SOUND_SPEED_M_S


class OnsetCoder:
    """Follows one stream of cues."""

    def __init__(self, max_itd_s: float) -> None:
        self._max_itd_s = max_itd_s
        self._lately = np.zeros(BANDS, np.float32)

    def encode(self, cues: Cues) -> np.ndarray:
        """The code of the new frames: the sum of all responses, to which each onset adds 1 for each cue."""
        power = band_power(cues)
        lately = np.empty_like(power)
        for index, now in enumerate(power):
            lately[index], self._lately = self._lately, now + LATELY_DECAY * (self._lately - now)
        onsets = (power > ONSET_RISE * lately) & audible_frames(cues)[:, None]
        frame, band = np.nonzero(onsets)
        iid, itd = (
            np.tanh(cues["ild"][frame, band] / IID_SCALE_DB),
            cues["itd"][frame, band] / self._max_itd_s,
        )
        values = np.stack([iid, itd.clip(-1, 1)], axis=1)
        responses = np.exp(-0.5 * ((values[..., None] - NODES) / TUNING_WIDTH) ** 2)
        code = np.zeros(CODE_SHAPE, np.float32)
        np.add.at(code.swapaxes(0, 1), band, responses / responses.sum(axis=-1, keepdims=True))
        return code


def onset_count(code: np.ndarray) -> float:
    """How many onsets, each in one band and one frame, went into a code."""
    return float(code[0].sum())


def mirrored(code: np.ndarray) -> np.ndarray:
    """The code of the same sound with the ears exchanged."""
    return code[..., ::-1]


def code_of(ears: np.ndarray, max_itd_s: float) -> np.ndarray:
    """The code of a whole (samples, 2) recording at SAMPLE_RATE."""
    front_end, requests = FrontEnd(SAMPLE_RATE), cue_requests(max_itd_s)
    for request in requests.values():
        front_end.add(request)
    frames = front_end.process(ears)
    return OnsetCoder(max_itd_s).encode({name: frames[request] for name, request in requests.items()})
