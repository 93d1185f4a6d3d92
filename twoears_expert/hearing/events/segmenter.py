"""Cutting a stream of frames into events."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from twoears_expert.frontend import Request
from twoears_expert.hearing.events.background import (
    ALL_BANDS,
    BLOCK_FRAMES,
    Background,
    KnownBackground,
    is_steady,
)
from twoears_expert.hearing.events.proto_object import (
    HOP_S,
    REQUESTS,
    SILENT_POWER,
    ProtoObject,
    both_ears,
    decibels,
)
from twoears_expert.hearing.events.tape import Tape

LEAD_FRAMES = 4  # an event includes its rise to the threshold
SETTLING_FRAMES = 200  # until then, what seemed to be background may turn out to have been a sound
# A steady sound after digital silence is the room, where a padded recording begins, unless it ends again.
RISE_FRAMES, PROBE_FRAMES, PADDED_SETTLING_FRAMES = 3, 30, 800
# A frame this far below the loudest of the last few is an echo, not fresh sound.
FADING_DB, FADING_FRAMES = 6.0, 20
PEAK_FALL_DB_PER_S = 8.0
TAIL_DB = 12.0  # beyond range_db, a decay still belongs to the event, but cannot keep it open
STANDING_FRAMES = 30  # a shorter quiet start is the louder sound's own, like the "s" of a word


@dataclass
class _Span:
    """An event in progress, in frame numbers."""

    start: int
    background: np.ndarray
    end: int = 0  # just after the last audible frame
    last_fresh: int = 0
    peaks_db: list[float] = field(default_factory=list)  # for each frame, the highest level up to it

    def is_drowned_by(self, level_db: float) -> bool:
        """Whether it has stood for a while and, but for a rise just now, never reached this level."""
        return len(self.peaks_db) > STANDING_FRAMES and self.peaks_db[-2 * LEAD_FRAMES] < level_db


class Segmenter:
    """Finds events in frames that arrive from the start of the audio on.

    An event starts `start_db` above the background and goes on while fresh sound comes `continue_db` above
    it, with no gap as long as `pause_s`. Reverberation counts towards the gap, and so does anything more
    than `range_db` below the recent peak. A sound `takeover_db` louder than the whole event starts a new one.
    A sound with no lull for `absorb_s` becomes background, and an event is cut when it reaches `longest_s`.

    `requests` names any features besides REQUESTS that proto-objects should carry. With `background`, the
    power in each band, that is not estimated.
    """

    def __init__(
        self,
        requests: Mapping[str, Request] = REQUESTS,
        *,
        background: np.ndarray | None = None,
        start_db: float = 10.0,
        continue_db: float = 6.0,
        range_db: float = 15.0,
        takeover_db: float = 15.0,
        pause_s: float = 0.5,
        absorb_s: float = 8.0,
        longest_s: float = 10.0,
    ) -> None:
        self._start_db, self._continue_db = start_db, continue_db
        self._range_db, self._takeover_db = range_db, takeover_db
        self._pause_frames, self._longest_frames = round(pause_s / HOP_S), round(longest_s / HOP_S)
        self._tapes = {name: Tape(request) for name, request in {**REQUESTS, **requests}.items()}
        self._background = Background(absorb_s) if background is None else KnownBackground(background)
        self._settling_frames = SETTLING_FRAMES if background is None else 0
        self._weights = np.array([ALL_BANDS, ALL_BANDS])  # for the level over the background, and the level
        self._weighed: np.ndarray | None = None  # the background that those are for
        self._peak_db, self._recent_db = -math.inf, deque[float](maxlen=FADING_FRAMES)
        self._absorb_s = absorb_s
        self._origin = 0  # the first frame that is not digital silence, or the next to come
        self._is_probed = background is not None
        self._span: _Span | None = None
        self._heard = 0  # frames
        self.loud_frames = self.audible_frames = 0  # in the latest block
        self._free_from = 0  # the first frame that no finished event holds

    @property
    def open(self) -> ProtoObject | None:
        """The event in progress, as far as it has come."""
        return self._proto_object(self._span) if self._span else None

    @property
    def open_s(self) -> float:
        """How long the event in progress has lasted, if there is one."""
        return self._span.end * HOP_S - self._span.start * HOP_S if self._span else 0.0

    @property
    def heard_s(self) -> float:
        return self._heard * HOP_S

    def push(self, frames: Mapping[str, np.ndarray]) -> list[ProtoObject]:
        """Take the next frames of every request, and return the events that ended in them."""
        needed_from = self._span.start if self._span else self._origin if self._is_settling else self._heard
        needed_from_s = (needed_from - LEAD_FRAMES) * HOP_S
        for name, tape in self._tapes.items():
            tape.append(frames[name], needed_from_s)

        ended = []
        power = both_ears(frames["ratemap"])
        for offset in range(0, len(power), BLOCK_FRAMES):
            block = power[offset : offset + BLOCK_FRAMES]
            self._background.add(block)
            starts_over = self._is_settling
            if self._origin == self._heard:
                self._origin += int(np.cumprod(block.max(axis=1) <= SILENT_POWER).sum())
            self._heard += len(block)
            if self._is_probing:
                if self._heard < self._origin + RISE_FRAMES + PROBE_FRAMES:
                    continue
                self._probe()
            if starts_over:
                self._peak_db = -math.inf
                self._recent_db.clear()
                block = self._since_origin()
            ended += self._scan(block)
        return ended

    def cut(self, time_s: float) -> list[ProtoObject]:
        """End the event in progress at a past time, if that lies inside it. The rest goes on as the next."""
        span, frame = self._span, round(time_s / HOP_S)
        if not span or not span.start + LEAD_FRAMES < frame < span.end - LEAD_FRAMES:
            return []
        rest = replace(span, start=frame, peaks_db=span.peaks_db[frame - span.start :])
        span.end = frame
        ended, self._span = self.flush(), rest
        return ended

    def flush(self) -> list[ProtoObject]:
        """End the event in progress, if there is one."""
        if self._is_probing and self._origin < self._heard:
            self._is_probed = True
            return self._scan(self._since_origin()) + self.flush()
        if not self._span:
            return []
        event = self._proto_object(self._span)
        self._free_from, self._span = self._span.end, None
        return [replace(event, frames={name: view.copy() for name, view in event.frames.items()})]

    @property
    def _is_settling(self) -> bool:
        return self._heard < self._origin + self._settling_frames and not self._span and not self._free_from

    @property
    def _is_probing(self) -> bool:
        return self._origin > 0 and not self._is_probed

    def _since_origin(self) -> np.ndarray:
        return both_ears(self._tapes["ratemap"].span(self._origin * HOP_S, self._heard * HOP_S))

    def _probe(self) -> None:
        """Forget the silence at the start, if what follows it is steady."""
        self._is_probed = True
        opening = self._since_origin()[RISE_FRAMES:]
        if is_steady(opening[:PROBE_FRAMES]):
            self._background, self._settling_frames = Background(self._absorb_s), PADDED_SETTLING_FRAMES
            for block in np.split(opening, range(BLOCK_FRAMES, len(opening), BLOCK_FRAMES)):
                self._background.add(block)

    def _scan(self, power: np.ndarray) -> list[ProtoObject]:
        """Judge the latest frames, one by one. This runs in every tick, so it works on plain numbers."""
        if self._weighed is not (background := self._background.power):
            # Bands that the background fills count for less, so that a rumble does not hide a jingle.
            weights = 1 / (background + float(background @ ALL_BANDS) / 4)
            self._weights[0], self._weighed = weights / float(background @ weights), background
        aboves_db, levels_db = decibels(self._weights @ power.T).tolist()

        ended, recent_db = [], self._recent_db
        self.loud_frames = self.audible_frames = 0
        for frame, (above, level) in enumerate(
            zip(aboves_db, levels_db, strict=True), self._heard - len(power)
        ):
            fallen_db = self._peak_db - PEAK_FALL_DB_PER_S * HOP_S
            self._peak_db = level if level > fallen_db else fallen_db
            recent_db.append(level)
            below_peak_db = self._peak_db - level
            is_audible = above >= self._continue_db and below_peak_db <= self._range_db + TAIL_DB
            is_fresh = is_audible and below_peak_db <= self._range_db and level >= max(recent_db) - FADING_DB
            if is_audible:
                self.audible_frames += 1
                self.loud_frames += above >= self._start_db and below_peak_db <= self._range_db
            if (span := self._span) and span.is_drowned_by(level - self._takeover_db):
                span.end = min(span.end, frame - LEAD_FRAMES)
                ended += self.flush()
            if not self._span and is_fresh and above >= self._start_db:
                self._span = _Span(max(frame - LEAD_FRAMES, self._free_from), background)
            if span := self._span:
                peaks_db = span.peaks_db
                peaks_db.append(peaks_db[-1] if peaks_db and peaks_db[-1] > level else level)
                if is_audible:
                    span.end = frame + 1
                if is_fresh:
                    span.last_fresh = frame
                if (
                    frame - span.last_fresh >= self._pause_frames
                    or span.end - span.start >= self._longest_frames
                ):
                    ended += self.flush()
        return ended

    def _proto_object(self, span: _Span) -> ProtoObject:
        start_s, end_s = span.start * HOP_S, span.end * HOP_S
        frames = {name: tape.span(start_s, end_s) for name, tape in self._tapes.items()}
        return ProtoObject(start_s, end_s, frames, np.minimum(span.background, self._background.power))
