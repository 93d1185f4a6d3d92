"""Hearing an event in which sources overlap once more, through the mask of each source."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from twoears_expert.frontend import Request
from twoears_expert.geometry import mirror_deg, wrap_deg
from twoears_expert.hearing.events import HOP_S, SAMPLE_RATE, ProtoObject, Segmenter
from twoears_expert.hearing.events.proto_object import BANDS
from twoears_expert.hearing.where import HeadModel
from twoears_expert.hearing.which.fragments import PitchTracker
from twoears_expert.hearing.which.masks import CONTEXT_FRAMES, band_weights, source_masks
from twoears_expert.hearing.which.periodicity import CELLS_PER_FRAME

HEAD_ANGLES = "head_deg"  # the frames of a mixture hold the head's angle under this name
LEAST_STEP_FRAMES, MOST_STEP_FRAMES = 30, 100  # how much is done at a time
LOOKAHEAD_FRAMES = 20
SURE_PRESENCE = 0.005  # with much less, what a source's mask lets through is the others' sound
LEAK = 0.2  # a share this small is more often the others' sound than the source's own
POWER_FEATURES = ("ratemap", "ams_linear", "ams_log")  # the others cannot be masked once they are computed


class Part(NamedTuple):
    """One source's event within a mixture."""

    source: str
    start_s: float
    end_s: float
    azimuth_deg: float
    mirror_deg: float
    heard_s: float  # for which the source's direct sound dominated


@dataclass
class _Stream:
    segmenter: Segmenter
    first: int  # the frame of the mixture with which it began
    azimuth_deg: float
    mask: np.ndarray
    glimpses: np.ndarray


class Unmixer:
    """Follows one mixture, which may still be growing, a step at a time.

    Its frames hold the head model's cues and HEAD_ANGLES. `segmenter` makes one for a known background.
    """

    def __init__(self, model: HeadModel, mixture: ProtoObject, segmenter: Callable[..., Segmenter]) -> None:
        self.mixture = mixture
        self._model, self._new_segmenter = model, segmenter
        self._pitches = PitchTracker()
        self._fragments = np.zeros((0, BANDS), int)
        self._streams: dict[str, _Stream] = {}
        self._done = 0  # frames

    @property
    def waiting_frames(self) -> int:
        return len(self.mixture.frames["ratemap"]) - self._done

    def group(self, correlogram: np.ndarray, heard_s: float) -> None:
        """Take the latest frames of the correlogram, when the ratemap's have reached `heard_s`."""
        fragments = self._pitches.push(correlogram).fragments
        stop = round(heard_s / HOP_S) // CELLS_PER_FRAME * CELLS_PER_FRAME - round(
            self.mixture.start_s / HOP_S
        )
        self._fragments = np.vstack([_resized(self._fragments, max(stop - len(fragments), 0)), fragments])

    def step(self, azimuths_deg: Mapping[str, float], is_over: bool) -> list[Part]:
        """Share the next stretch among these sources. Returns the parts that have ended."""
        frames = min(self.waiting_frames - (0 if is_over else LOOKAHEAD_FRAMES), MOST_STEP_FRAMES)
        ended = []
        if azimuths_deg and frames >= (1 if is_over else LEAST_STEP_FRAMES):
            for source in [source for source in self._streams if source not in azimuths_deg]:
                ended += self._flush(source)
            ended += self._share(azimuths_deg, frames)
        if is_over and not (azimuths_deg and self.waiting_frames > 0):
            self._done = len(self.mixture.frames["ratemap"])
            ended += [part for source in self._streams for part in self._flush(source)]
        return ended

    def open_parts(self) -> list[Part]:
        going = {source: stream.segmenter.open for source, stream in self._streams.items()}
        return [self._part(source, sound) for source, sound in going.items() if sound]

    def heard_alone(self, part: Part, requests: Mapping[str, Request]) -> ProtoObject:
        """The part as it would have sounded without the others, as far as these features can show that."""
        sound, stream = self.mixture.part(part.start_s, part.end_s), self._streams[part.source]
        mask = stream.mask[self._frame(part.start_s) : self._frame(part.end_s)]
        frames = {name: _masked(sound.frames[name], request, mask) for name, request in requests.items()}
        return replace(
            sound, frames=frames | {"ratemap": self._over_background(sound.frames["ratemap"], mask)}
        )

    def _share(self, azimuths_deg: Mapping[str, float], count: int) -> list[Part]:
        start, stop = self._done, self._done + count
        around = slice(max(start - CONTEXT_FRAMES, 0), stop + LOOKAHEAD_FRAMES)
        cues = {name: self.mixture.frames[name][around] for name in (*self._model.requests, HEAD_ANGLES)}
        aims_deg = np.array([*azimuths_deg.values()])[:, None] - cues[HEAD_ANGLES]
        masks = source_masks(
            self._model, cues, aims_deg, _resized(self._fragments[around], aims_deg.shape[1])
        )
        new, self._done = slice(start - around.start, stop - around.start), stop

        ended = []
        for source, shares, glimpses, presence in zip(azimuths_deg, *(m[:, new] for m in masks), strict=True):
            if source not in self._streams:
                segmenter = self._new_segmenter(background=self.mixture.background)
                self._streams[source] = _Stream(segmenter, start, 0, shares[:0], glimpses[:0])
            stream = self._streams[source]
            mask = np.maximum(shares - LEAK, 0) / (1 - LEAK) * (presence > SURE_PRESENCE)[:, None]
            missed = start - stream.first - round(stream.segmenter.heard_s / HOP_S)
            stream.first += missed
            stream.azimuth_deg = azimuths_deg[source]
            stream.mask = np.vstack([_resized(stream.mask, start), mask])
            stream.glimpses = np.concatenate([_resized(stream.glimpses, start), glimpses])
            alone = {"ratemap": self._over_background(cues["ratemap"][new], mask)}
            ended += [self._part(source, sound) for sound in stream.segmenter.push(alone)]
        return ended

    def _flush(self, source: str) -> list[Part]:
        return [self._part(source, sound) for sound in self._streams[source].segmenter.flush()]

    def _part(self, source: str, sound: ProtoObject) -> Part:
        stream = self._streams[source]
        start_s = self.mixture.start_s + stream.first * HOP_S + sound.start_s
        frames = slice(self._frame(start_s), self._frame(start_s + sound.duration_s))
        head_deg = float(self.mixture.frames[HEAD_ANGLES][frames][-1])
        sides_deg = wrap_deg(stream.azimuth_deg), mirror_deg(stream.azimuth_deg, head_deg)
        heard_s = float(stream.glimpses[frames].sum()) * HOP_S
        return Part(source, start_s, start_s + sound.duration_s, *sides_deg, heard_s)

    def _frame(self, time_s: float) -> int:
        return round((time_s - self.mixture.start_s) / HOP_S)

    def _over_background(self, ratemap: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """What is masked out leaves the background, not a hole."""
        background = np.minimum(ratemap, self.mixture.background[:, None])
        return background + _resized(mask, len(ratemap))[..., None] * (ratemap - background)


def _masked(frames: np.ndarray, request: Request, mask: np.ndarray) -> np.ndarray:
    """A feature on any grid of time and frequency, under a mask on the ratemap's."""
    if request.name not in POWER_FEATURES or not len(frames):
        return frames
    gains = mask @ band_weights(request.centres_hz(SAMPLE_RATE))
    if request.name != "ratemap":  # these are magnitudes
        gains = np.sqrt(gains)
    gains = gains[((np.arange(len(frames)) + 0.5) * len(mask) / len(frames)).astype(int)]
    return (frames.reshape(len(frames), -1) * gains.repeat(frames[0, 0].size, axis=1)).reshape(frames.shape)


def _resized(rows: np.ndarray, count: int) -> np.ndarray:
    """Cut short, or made up with zeros."""
    return np.concatenate([rows[:count], np.zeros((max(count - len(rows), 0), *rows.shape[1:]), rows.dtype)])
