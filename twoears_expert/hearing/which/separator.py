"""Pulling some seconds of two-ear audio apart, given where its sources are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import fft, signal

from twoears_expert.formats.audio import resample
from twoears_expert.frontend import FrontEnd
from twoears_expert.geometry import apart_deg, lateral_deg
from twoears_expert.hearing.events.proto_object import HOP_S, REQUESTS, SAMPLE_RATE, both_ears
from twoears_expert.hearing.where import HeadModel
from twoears_expert.hearing.which.fragments import PitchTracker
from twoears_expert.hearing.which.masks import band_weights, source_masks
from twoears_expert.hearing.which.periodicity import CORRELOGRAM
from twoears_expert.hearing.which.spatial_filter import filtered
from twoears_expert.hearing.which.speech_mask import SpeechMaskModel

WINDOW_S = 0.128  # long enough to hold a room's early reflections
OVERLAPS = 4
POSE_DEG = 10.0  # the filter is learnt anew wherever a source and the head have moved this far apart
SPEECH_WEIGHT = 0.5  # of the speech mask beside location
DOUBT = 0.01  # it is never surer than this
CHUNK_SAMPLES = 8000  # a correlogram is too big to have whole


class Separated(NamedTuple):
    audio: np.ndarray  # (source, sample, ear)
    masks: np.ndarray  # (source, frame, band), one frame for each of the given directions
    power: np.ndarray  # (frame, band): the ratemap of the mixture


class Separator(NamedTuple):
    head: HeadModel
    speech: SpeechMaskModel

    def __call__(
        self, ears: np.ndarray, sample_rate: int, azimuths_head_deg: np.ndarray, talks: Sequence[bool | None]
    ) -> Separated:
        """`azimuths_head_deg` is (source, frame), with a frame every 10 ms from the first sample on.

        `talks` says whether each source is speech, or None if that is not known. After a lone talker, a
        further False asks for the rest of the sound.
        """
        frames = azimuths_head_deg.shape[1]
        heard = resample(ears, sample_rate, SAMPLE_RATE)
        length = round((frames * HOP_S + 2 * CORRELOGRAM.frame_s) * SAMPLE_RATE)
        heard = np.pad(heard, ((0, max(length - len(heard), 0)), (0, 0)))
        cues, fragments = _analysed(self.head, heard, frames)
        masks = source_masks(self.head, cues, azimuths_head_deg, fragments).shares
        if True in talks and False in talks:
            speech = self.speech.probabilities(heard.mean(axis=1))[:frames].clip(DOUBT, 1 - DOUBT)
            fits = {True: speech, False: 1 - speech, None: np.full_like(speech, 0.5)}
            masks = masks * np.array([fits[one] for one in talks]) ** (SPEECH_WEIGHT if len(masks) > 1 else 1)
            masks /= masks.sum(axis=0)
        audio = _resynthesised(ears, sample_rate, masks, azimuths_head_deg)
        return Separated(audio, masks, both_ears(cues["ratemap"]))


def _analysed(model: HeadModel, ears: np.ndarray, frames: int) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """That many frames of cues and of fragments."""
    front_end, pitches = FrontEnd(SAMPLE_RATE, [*model.requests.values(), CORRELOGRAM]), PitchTracker()
    chunks, fragments = [], []
    for start in range(0, len(ears), CHUNK_SAMPLES):
        chunks.append(front_end.process(ears[start : start + CHUNK_SAMPLES]))
        fragments.append(pitches.push(chunks[-1].pop(CORRELOGRAM)).fragments)
    cues = {
        name: np.concatenate([chunk[request] for chunk in chunks])[:frames]
        for name, request in model.requests.items()
    }
    return cues, np.concatenate(fragments)[:frames]


def _resynthesised(
    ears: np.ndarray, sample_rate: int, masks: np.ndarray, azimuths_head_deg: np.ndarray
) -> np.ndarray:
    if len(masks) == 1:
        return ears[None].copy()
    hop = fft.next_fast_len(round(WINDOW_S * sample_rate / OVERLAPS), real=True)
    grid = {"fs": sample_rate, "nperseg": OVERLAPS * hop, "noverlap": (OVERLAPS - 1) * hop}
    bins_hz, times_s, spectra = signal.stft(np.pad(ears.T, ((0, 0), (0, OVERLAPS * hop))), **grid)
    centres_s = times_s - REQUESTS["ratemap"].frame_s / 2
    frames = np.rint(centres_s / HOP_S).astype(int).clip(0, masks.shape[1] - 1)
    fine_masks = band_weights(bins_hz).T @ masks[:, frames].transpose(0, 2, 1)
    apart = np.empty((len(masks), *spectra.shape), np.complex64)
    for stretch in _steady_stretches(azimuths_head_deg[:, frames]):
        apart[..., stretch] = filtered(spectra[..., stretch], fine_masks[..., stretch])
    return signal.istft(apart, **grid)[1][..., : len(ears)].transpose(0, 2, 1)


def _steady_stretches(azimuths_deg: np.ndarray) -> list[slice]:
    stretches, start = [], 0
    while start < azimuths_deg.shape[1]:
        moved_deg = apart_deg(lateral_deg(azimuths_deg[:, start:]), lateral_deg(azimuths_deg[:, start, None]))
        stop = start + int(np.append(moved_deg.max(axis=0) > POSE_DEG, True).argmax())
        stretches.append(slice(start, stop))
        start = stop
    return stretches
