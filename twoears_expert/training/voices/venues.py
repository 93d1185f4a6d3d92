"""Rooms in which several people speak. Unlike an event scene, a venue stays the same from clip to clip."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft

from twoears_expert.formats.head_responses import HeadResponses
from twoears_expert.formats.sofa import default_head
from twoears_expert.frontend import Request
from twoears_expert.hearing.events import SAMPLE_RATE, ProtoObject
from twoears_expert.training.dry_sounds import DrySounds, Recordings, unit_power
from twoears_expert.training.event_scenes import KNOTS_HZ, LEVEL, Conditions, find_events
from twoears_expert.training.head_scenes import ROOM_SIZE_M
from twoears_expert.world.room import Room

LEAD, TRAIL = 4800, 2400  # samples of background alone, around a clip
SHORTEST_EVENT_S = 0.3
SEATS = 6
BED_SAMPLES = 4 * SAMPLE_RATE
MEETING_ROOMS = Conditions(rt60_s=(0.15, 0.9), distance_m=(0.5, 2.0), snr_db=(18, 35), colour_db=2.0)


@dataclass(frozen=True, eq=False)
class Venue:
    seats: np.ndarray  # (seat, ear, tap): the response from each place where someone may speak
    bed: np.ndarray  # (samples, 2): the background, against speech of unit power

    @classmethod
    def with_noise(cls, seats: np.ndarray, noises: np.ndarray, snr_db: float) -> "Venue":
        """Each row of `noises` loops from another seat."""
        samples = len(noises[0])
        places = seats[np.linspace(0, len(seats) - 1, len(noises)).round().astype(int)]
        bed = fft.irfft((fft.rfft(noises)[:, None] * fft.rfft(places, samples)).sum(axis=0)).T
        return cls(seats, unit_power(bed) * np.float32(10 ** (-snr_db / 20)))

    def hear(
        self, dry: np.ndarray, requests: Mapping[str, Request], rng: np.random.Generator
    ) -> list[ProtoObject]:
        """The events that a 16 kHz mono clip makes from a random seat, longest first."""
        response = self.seats[rng.integers(len(self.seats))]
        size = fft.next_fast_len(len(dry) + max(response.shape[1], TRAIL), real=True)
        wet = fft.irfft(fft.rfft(dry, size) * fft.rfft(response, size), size)[:, : len(dry) + TRAIL]
        samples = rng.integers(len(self.bed)) + np.arange(LEAD + len(dry) + TRAIL)
        ears = self.bed.take(samples, axis=0, mode="wrap")
        ears[LEAD:] += unit_power(wet).T
        events = [
            event for event in find_events(LEVEL * ears, requests) if event.duration_s >= SHORTEST_EVENT_S
        ]
        return sorted(events, key=lambda event: -event.duration_s)


@dataclass(frozen=True)
class RandomVenues:
    """Simulated rooms around these heads (by default the shipped one), with ambiences or generated noise."""

    heads: Sequence[HeadResponses] = ()
    ambiences: Sequence[np.ndarray] = ()
    conditions: Conditions = MEETING_ROOMS

    def draw(self, rng: np.random.Generator) -> Venue:
        conditions = self.conditions
        head = self.heads[int(rng.integers(len(self.heads)))] if self.heads else default_head(SAMPLE_RATE)
        azimuths_deg = rng.uniform(-90, 90, SEATS) + 180 * (rng.random(SEATS) < 0.15)
        if rng.random() < conditions.free_field_share:
            seats = head.nearest(azimuths_deg)
        else:
            room = Room(rng.uniform(*conditions.rt60_s), tuple(rng.uniform(*ROOM_SIZE_M)))
            distances_m = np.exp(rng.uniform(*np.log(conditions.distance_m)) + rng.uniform(-0.3, 0, SEATS))
            # A tail each: narrow filters would otherwise find the same room resonances at every seat.
            places = zip(azimuths_deg, distances_m, strict=True)
            seats = np.array([room.response(head, deg, room.tail(head, rng), m) for deg, m in places])
        sounds = DrySounds(Recordings(ambience=self.ambiences), rng)
        noises = sounds.coloured(np.transpose(sounds.ambiences(3, BED_SAMPLES))).T
        snr_db = rng.uniform(*((40, 70) if rng.random() < conditions.quiet_share else conditions.snr_db))
        return Venue.with_noise(self._recoloured(seats, rng), noises, snr_db)

    def _recoloured(self, seats: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """As by another microphone, which may also even out some of the colour of the head and the room."""
        margin = 256  # taps, for the equaliser to ring in
        padded = np.pad(seats, [(0, 0), (0, 0), (margin, margin)])
        size = fft.next_fast_len(padded.shape[-1], real=True)
        spectra, bins_hz = fft.rfft(padded, size), fft.rfftfreq(size, 1 / SAMPLE_RATE)
        nearest_knot = np.searchsorted(KNOTS_HZ * 2**0.25, bins_hz)
        power = np.bincount(nearest_knot, np.square(np.abs(spectra)).mean(axis=(0, 1)))
        own_db = 10 * np.log10(power / np.bincount(nearest_knot))
        random_db = np.linspace(-1, 1, len(KNOTS_HZ)) * rng.normal() + rng.normal(0, 0.7, len(KNOTS_HZ))
        gain_db = self.conditions.colour_db * random_db - rng.random() * own_db
        return fft.irfft(
            spectra * np.interp(bins_hz, KNOTS_HZ, 10 ** (gain_db / 20)).astype(np.float32), size
        )
