"""Multi-condition scenes (report 5.2.3): a dry clip in a random room, heard just as at run time."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import fft

from twoears_expert.formats.head_responses import HeadResponses
from twoears_expert.formats.sofa import default_head
from twoears_expert.frontend import FrontEnd, Request
from twoears_expert.hearing.events import REQUESTS, SAMPLE_RATE, ProtoObject, Segmenter
from twoears_expert.training.dry_sounds import DrySounds, Recordings, unit_power
from twoears_expert.training.head_scenes import ROOM_SIZE_M
from twoears_expert.world.diffuse import diffuse_noise
from twoears_expert.world.room import Room

LEAD_S, TRAIL_S = 1.0, 0.4  # of background alone, around the clip
LEVEL = 0.05
ROOMS = 48
BEDS, BED_S = 48, 8
GENERATED_BED_SHARE = 0.25  # where there are recorded ambiences too
KNOTS_HZ = np.geomspace(60, SAMPLE_RATE / 2, 15)  # half an octave apart


class Conditions(NamedTuple):
    """What scenes are drawn from. Pairs are the lowest and the highest."""

    free_field_share: float = 0.15
    rt60_s: tuple[float, float] = (0.15, 1.0)
    distance_m: tuple[float, float] = (0.4, 2.0)
    snr_db: tuple[float, float] = (10.0, 32.0)
    quiet_share: float = 0.15  # of scenes have next to no background
    colour_db: float = 3.0  # the deviation of a random equaliser, which stands for microphones and heads


MULTI_CONDITION = Conditions()
CLEAN = Conditions(free_field_share=1, quiet_share=1, colour_db=0)


class EventScenes:
    """Plays 16 kHz mono clips to heads (by default the shipped one), over ambiences or generated noise."""

    def __init__(
        self,
        heads: Sequence[HeadResponses] = (),
        ambiences: Sequence[np.ndarray] = (),
        conditions: Conditions = MULTI_CONDITION,
        seed: int = 0,
    ) -> None:
        rng = np.random.default_rng(seed)
        self.seed = seed
        self._conditions = conditions
        self._heads = list(heads) or [default_head(SAMPLE_RATE)]
        self._head_colours_db = [_colour_db(head) for head in self._heads]
        self._rooms = [self._new_room(self._heads[n % len(self._heads)], rng) for n in range(ROOMS)]
        self._beds = [self._new_bed(ambiences, rng) for _ in range(BEDS)]

    @cached_property
    def fingerprint(self) -> str:
        """The same for two sets of scenes only if they sound the same."""
        digest = hashlib.sha256(repr((self._conditions, self.seed)).encode())
        for array in (*(head.ir for head in self._heads), *self._beds):
            digest.update(array.tobytes())
        return digest.hexdigest()

    def play(self, dry: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """(samples, 2) in which the clip starts at LEAD_S."""
        conditions = self._conditions
        lead, trail = round(LEAD_S * SAMPLE_RATE), round(TRAIL_S * SAMPLE_RATE)
        wet = self._in_a_room(dry, rng)[: len(dry) + trail]
        snr_db = rng.uniform(*((40, 80) if rng.random() < conditions.quiet_share else conditions.snr_db))
        bed = self._beds[rng.integers(BEDS)]
        samples = rng.integers(len(bed)) + np.arange(lead + len(dry) + trail)
        ears = unit_power(bed.take(samples, axis=0, mode="wrap")) * np.float32(LEVEL * 10 ** (-snr_db / 20))
        ears[lead : lead + len(wet)] += wet * (LEVEL / np.sqrt(np.square(wet).sum() / (2 * len(dry))))
        return ears

    def hear(
        self, dry: np.ndarray, rng: np.random.Generator, requests: Mapping[str, Request] = REQUESTS
    ) -> tuple[list[ProtoObject], list[ProtoObject]]:
        """The events that are the clip, and those that the background made by itself."""
        end_s = LEAD_S + len(dry) / SAMPLE_RATE
        own, stray = [], []
        for event in find_events(self.play(dry, rng), requests):
            overlap_s = min(event.end_s, end_s) - max(event.start_s, LEAD_S)
            if overlap_s > 0.3 * min(event.duration_s, end_s - LEAD_S):
                own.append(event)
            elif event.end_s < LEAD_S:
                stray.append(event)
        return own, stray

    def _in_a_room(self, dry: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        conditions = self._conditions
        number = rng.integers(ROOMS)
        head, (room, tail) = self._heads[number % len(self._heads)], self._rooms[number]
        azimuth_deg = rng.uniform(-180, 180) if rng.random() < 0.3 else rng.uniform(-90, 90)
        if rng.random() < conditions.free_field_share:
            response = head.nearest(azimuth_deg)
        else:
            response = room.response(
                head, azimuth_deg, tail, np.exp(rng.uniform(*np.log(conditions.distance_m)))
            )

        tilt = np.linspace(-1, 1, len(KNOTS_HZ)) * rng.normal()
        colour_db = conditions.colour_db * (tilt + rng.normal(0, 0.7, len(KNOTS_HZ)))
        # Some heads are measured at the eardrum and some are equalised, so take out any part of the colour.
        colour_db -= (
            rng.uniform(0, 1) * bool(conditions.colour_db) * self._head_colours_db[number % len(self._heads)]
        )
        size = fft.next_fast_len(len(dry) + response.shape[1], real=True)
        gain = np.interp(fft.rfftfreq(size, 1 / SAMPLE_RATE), KNOTS_HZ, 10 ** (colour_db / 20))
        coloured = fft.rfft(dry.astype(np.float32), size) * gain.astype(np.float32)
        return fft.irfft(coloured * fft.rfft(response, size), size).T

    def _new_room(self, head: HeadResponses, rng: np.random.Generator) -> tuple[Room, np.ndarray]:
        room = Room(rng.uniform(*self._conditions.rt60_s), tuple(rng.uniform(*ROOM_SIZE_M)))
        return room, room.tail(head, rng)

    def _new_bed(self, ambiences: Sequence[np.ndarray], rng: np.random.Generator) -> np.ndarray:
        head, samples = self._heads[rng.integers(len(self._heads))], BED_S * SAMPLE_RATE
        if not ambiences or rng.random() < GENERATED_BED_SHARE:
            return DrySounds(Recordings(), rng).coloured(diffuse_noise(head, samples, rng))
        # From a few directions only: from all of them, its chirps and clatter would blur into a steady hiss.
        directions = np.unique(head.nearest_index(rng.uniform(-180, 180, rng.integers(2, 8))))
        ambience = ambiences[int(rng.integers(len(ambiences)))]
        starts = rng.integers(len(ambience), size=(len(directions), 1))
        spectra = fft.rfft(ambience.take(starts + np.arange(samples), mode="wrap"))
        return fft.irfft((spectra[:, None] * fft.rfft(head.ir[directions], samples)).sum(axis=0)).T.copy()


def find_events(ears: np.ndarray, requests: Mapping[str, Request] = REQUESTS) -> list[ProtoObject]:
    """The events in a whole 16 kHz recording, with the default thresholds."""
    requests = {**REQUESTS, **requests}
    front_end = FrontEnd(SAMPLE_RATE)
    for request in requests.values():
        front_end.add(request)
    frames = front_end.process(ears)
    segmenter = Segmenter(requests)
    return segmenter.push({name: frames[request] for name, request in requests.items()}) + segmenter.flush()


def trimmed(clip: np.ndarray, floor_db: float = 30) -> np.ndarray:
    """Without the near silence at either end."""
    step = SAMPLE_RATE // 100
    power = np.add.reduceat(np.square(clip), np.arange(0, len(clip), step))
    loud = np.flatnonzero(power >= power.max() * 10 ** (-floor_db / 10))
    return clip[loud[0] * step : (loud[-1] + 1) * step]


def _colour_db(head: HeadResponses) -> np.ndarray:
    """The head's gain at KNOTS_HZ, averaged over directions and ears, about its mean."""
    size = max(head.ir.shape[-1], 512)
    power = np.square(np.abs(fft.rfft(head.ir, size))).mean(axis=(0, 1))
    gain_db = 10 * np.log10(np.interp(KNOTS_HZ * 0.9, fft.rfftfreq(size, 1 / SAMPLE_RATE), power))
    return gain_db - gain_db.mean()
