"""The conditions of multi-condition training (report 5.1.2): rooms, noise and competing sounds."""

from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np
from scipy.signal import fftconvolve, resample_poly

from twoears_expert.formats.head_responses import HeadResponses
from twoears_expert.frontend import FrontEnd
from twoears_expert.geometry import wrap_deg
from twoears_expert.hearing.where.cues import CENTRES_HZ, REQUESTS, SAMPLE_RATE, Cues, band_power
from twoears_expert.training.dry_sounds import DrySounds, Recordings
from twoears_expert.training.head_grid import GRID_DEG, varied
from twoears_expert.world.diffuse import diffuse_noise
from twoears_expert.world.room import Room

SCENE_SAMPLES = SAMPLE_RATE
MOST_SOURCES = 3
OTHER_SOUND_SHARE = 0.24
NEIGHBOUR_SHARE = 0.25
FLAWS, FLAW_SHARES = ("none", "narrowband", "few bits", "clipped"), (0.86, 0.06, 0.05, 0.03)
FREE_FIELD_SHARE = 0.28
LEAST_VENUES = 50
# Lowest and highest.
ROOM_SIZE_M = ((4.5, 4.5, 2.5), (14, 12, 5))
RT60_S = (0.15, 0.9)
DISTANCE_M = (0.4, 2.0)  # simulated sources radiate all round, so a near one stands for a directional one


class Scene(NamedTuple):
    """A mixture's cues, and the truth about its sources."""

    cues: Cues
    azimuths_deg: Sequence[float]
    direct_shares: np.ndarray  # (source, frame, band): the part of a cell's power that came straight from it


class Venue(NamedTuple):
    """A head in a room, with the parts that are slow to make and can serve many scenes."""

    head: HeadResponses
    room: Room
    tail: np.ndarray
    diffuse: np.ndarray
    distance_m: float | None = None  # of the sources; None leaves the room out


class SceneMaker:
    """Draws short scenes, each around one of the heads."""

    def __init__(
        self,
        heads: Sequence[HeadResponses],
        recordings: Recordings,
        rng: np.random.Generator,
        vary: bool = False,
    ) -> None:
        self._rng = rng
        self._dry = DrySounds(recordings, rng)
        # In turn, so that every direction is learnt from much the same heads.
        rota = list(heads) * max(1, LEAST_VENUES // len(heads))
        self._rota = cycle(self._new_venue(varied(head, rng) if vary else head) for head in rota)

    def lone_talker(self, azimuth_deg: float) -> Scene:
        venue = self._next_venue()
        noise = self._diffuse_noise(venue) * self._gain(-30, 0)
        return self._mix(venue, [(self._dry.talker(SCENE_SAMPLES), azimuth_deg)], noise)

    def diffuse_noise(self) -> Scene:
        venue = self._next_venue()
        return self._mix(venue, [], self._diffuse_noise(venue))

    def anything(self) -> Scene:
        """Up to three sounds of any kind, over a background that may be all there is."""
        venue = self._next_venue()
        azimuths_deg: list[float] = []
        for _ in range(self._rng.choice(MOST_SOURCES + 1, p=[0.18, 0.2, 0.22, 0.4])):
            azimuths_deg.append(self._any_azimuth(beside_deg=azimuths_deg))
        sounds = [(self._any_sound() * self._gain(-5, 5), azimuth_deg) for azimuth_deg in azimuths_deg]
        is_quiet = sounds and self._rng.random() < 0.55
        is_diffuse = self._rng.random() < (0.8 if is_quiet else 0.2)
        background = self._diffuse_noise(venue) if is_diffuse else self._scattered_noise(venue)
        background = background * (self._gain(-100, -30) if is_quiet else self._gain(-30, -5))
        return self._mix(venue, sounds, background, self._rng.choice(FLAWS, p=FLAW_SHARES))

    def _mix(
        self, venue: Venue, sounds: list[tuple[np.ndarray, float]], background: np.ndarray, flaw: str = "none"
    ) -> Scene:
        ears = background.copy()
        direct_powers = []
        for dry, azimuth_deg in sounds:
            direct = venue.head.nearest(azimuth_deg)
            dry = dry / np.sqrt(np.sum(direct**2) / 2)
            ears += _heard(dry, self._response(venue, azimuth_deg))
            direct_powers.append(band_power(measure(_heard(dry, direct), ["ratemap"])))
        cues = measure(self._recorded(ears, flaw), REQUESTS)
        power = band_power(cues)
        shares = np.reshape(direct_powers, (len(sounds), *power.shape)) / (power + 1e-30)
        if flaw == "narrowband":
            shares = shares * (CENTRES_HZ < SAMPLE_RATE / 4)
        return Scene(cues, [azimuth_deg for _, azimuth_deg in sounds], np.minimum(shares, 1))

    def _recorded(self, ears: np.ndarray, flaw: str) -> np.ndarray:
        if flaw == "narrowband":
            return resample_poly(
                resample_poly(ears, 1, 2, window=("kaiser", 10)), 2, 1, window=("kaiser", 10)
            )
        if flaw == "few bits":
            step = ears.std() * self._gain(-36, -14)
            return np.floor(ears / step + self._rng.choice([0, 0.5])) * step
        if flaw == "clipped":
            limit = ears.std() * self._rng.uniform(2, 5)
            return ears.clip(-limit, limit)
        return ears

    def _next_venue(self) -> Venue:
        venue = next(self._rota)
        if self._rng.random() < FREE_FIELD_SHARE:
            return venue
        return venue._replace(distance_m=np.exp(self._rng.uniform(*np.log(DISTANCE_M))))

    def _new_venue(self, head: HeadResponses) -> Venue:
        length_m, width_m, height_m = self._rng.uniform(*ROOM_SIZE_M)
        clear_m = DISTANCE_M[1] + 0.2
        listener_m = self._rng.uniform([clear_m, clear_m, 1.1], [length_m - clear_m, width_m - clear_m, 1.8])
        room = Room(self._rng.uniform(*RT60_S), (length_m, width_m, height_m), tuple(listener_m))
        diffuse = diffuse_noise(head, 2 * SCENE_SAMPLES, self._rng)
        return Venue(head, room, room.tail(head, self._rng), diffuse)

    def _diffuse_noise(self, venue: Venue) -> np.ndarray:
        return self._dry.coloured(venue.diffuse[self._rng.integers(SCENE_SAMPLES) :][:SCENE_SAMPLES])

    def _scattered_noise(self, venue: Venue) -> np.ndarray:
        """Ambience is rarely quite diffuse: a few far-apart places make it, such as windows and machines."""
        count = int(self._rng.integers(4, 8))
        azimuths_deg = self._any_azimuth() + np.linspace(0, self._rng.uniform(160, 290), count)
        heard = [
            _heard(dry, self._response(venue, azimuth_deg))
            for dry, azimuth_deg in zip(self._dry.ambiences(count, SCENE_SAMPLES), azimuths_deg, strict=True)
        ]
        return self._dry.coloured(np.sum(heard, axis=0))

    def _response(self, venue: Venue, azimuth_deg: float) -> np.ndarray:
        if venue.distance_m is None:
            return venue.head.nearest(azimuth_deg)
        return venue.room.response(venue.head, azimuth_deg, venue.tail, venue.distance_m)

    def _any_sound(self) -> np.ndarray:
        if (draw := self._rng.random()) < OTHER_SOUND_SHARE:
            return self._dry.other(SCENE_SAMPLES)
        talker = self._dry.talker(SCENE_SAMPLES)
        return self._dry.coloured(talker) if draw > 0.9 else talker

    def _any_azimuth(self, beside_deg: Sequence[float] = ()) -> float:
        """Sources that lie close together are the hardest, so they get more than their share."""
        if beside_deg and self._rng.random() < NEIGHBOUR_SHARE:
            gap_deg = int(self._rng.choice([-1, 1]) * self._rng.integers(7, 20))
            return wrap_deg(float(self._rng.choice(beside_deg)) + gap_deg)
        return float(self._rng.choice(GRID_DEG))

    def _gain(self, lowest_db: float, highest_db: float) -> float:
        return 10 ** (self._rng.uniform(lowest_db, highest_db) / 20)


def measure(ears: np.ndarray, names: Iterable[str]) -> Cues:
    front_end = FrontEnd(SAMPLE_RATE)
    for name in names:
        front_end.add(REQUESTS[name])
    return {request.name: frames for request, frames in front_end.process(ears).items()}


def _heard(dry: np.ndarray, response: np.ndarray) -> np.ndarray:
    return fftconvolve(dry[:, None], response.T, axes=0)[: len(dry)]
