"""A simulated box-shaped room: reflections from their own directions, then a diffuse tail.

Positions are metres from a corner on the floor: x ahead of the unturned head, y to its left, z up.
The direct sound always has a gain of 1 and no delay, so distance only changes the share of the room.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from twoears_expert.formats.head_responses import HeadResponses
from twoears_expert.world.diffuse import diffuse_noise

SOUND_SPEED_M_S = 343.0
DECAY_PER_RT60 = np.log(1e6)  # of energy, in nepers
ORDER = 2
# Along each axis, how many rooms away each image source is. The first is the source itself.
IMAGES = np.array(sorted(product(range(-ORDER, ORDER + 1), repeat=3), key=lambda image: np.abs(image).sum()))
IMAGES = IMAGES[np.abs(IMAGES).sum(axis=1) <= ORDER]
# Air and furnishings absorb the highs first.
RT60_SHARE_BY_HZ = {125: 1.2, 250: 1.1, 500: 1.0, 1000: 1.0, 2000: 0.9, 4000: 0.75, 8000: 0.55}


@dataclass(frozen=True)
class Room:
    rt60_s: float = 0.3  # from 500 to 1000 Hz
    size_m: tuple[float, float, float] = (6.0, 5.0, 3.0)
    listener_m: tuple[float, float, float] | None = None

    @property
    def head_position_m(self) -> np.ndarray:
        """By default a little off the centre, where opposite walls would echo in unison."""
        if self.listener_m is not None:
            return np.array(self.listener_m)
        length_m, width_m, height_m = self.size_m
        return np.array([0.47 * length_m, 0.44 * width_m, min(0.45 * height_m, 1.6)])

    @property
    def mean_free_time_s(self) -> float:
        """The mean time between two reflections: 4 V / (S c)."""
        return 2 / sum(1 / side_m for side_m in self.size_m) / SOUND_SPEED_M_S

    def holds(self, azimuth_world_deg: float, distance_m: float) -> bool:
        """Whether a source at ear height is inside the walls."""
        position_m = self._position_m(azimuth_world_deg, distance_m)
        return bool(((position_m > 0) & (position_m < self.size_m)).all())

    def response(
        self,
        head: HeadResponses,
        azimuth_world_deg: float,
        tail: np.ndarray,
        distance_m: float = 1.5,
        head_deg: float = 0.0,
    ) -> np.ndarray:
        """The whole response (2, taps). One `tail` can serve any number of positions."""
        early = self.early_response(head, azimuth_world_deg, distance_m, head_deg)
        whole = np.zeros((2, max(early.shape[1], tail.shape[1])), np.float32)
        whole[:, : early.shape[1]] += early
        whole[:, : tail.shape[1]] += distance_m * tail
        return whole

    def early_response(
        self, head: HeadResponses, azimuth_world_deg: float, distance_m: float = 1.5, head_deg: float = 0.0
    ) -> np.ndarray:
        """The direct sound and its first reflections (Allen and Berkley 1979), as (2, taps).

        The head should cover the circle, as reflections come from all sides.
        """
        source_m, size_m = self._position_m(azimuth_world_deg, distance_m), np.array(self.size_m)
        offset_m = IMAGES * size_m + np.where(IMAGES % 2, size_m - source_m, source_m) - self.head_position_m
        path_m = np.linalg.norm(offset_m, axis=1)
        wall_gain = np.exp(-DECAY_PER_RT60 / 2 * self.mean_free_time_s / self.rt60_s)  # Eyring's formula
        gains = wall_gain ** np.abs(IMAGES).sum(axis=1) * distance_m / path_m
        delays = np.rint(np.abs(path_m - distance_m) / SOUND_SPEED_M_S * head.sample_rate).astype(int)
        arrivals = head.nearest(_horizontal_stand_in_deg(offset_m, head_deg)) * gains[:, None, None]

        taps = arrivals.shape[-1]
        response = np.zeros((2, self.early_taps(head)), np.float32)
        for delay, arrival in zip(delays, arrivals, strict=True):
            response[:, delay : delay + taps] += arrival
        return response

    def early_taps(self, head: HeadResponses) -> int:
        """The length of every early response: enough for the longest detour that a reflection can take."""
        detour_m = ORDER * max(self.size_m) + np.linalg.norm(self.size_m)
        return int(detour_m / SOUND_SPEED_M_S * head.sample_rate) + 1 + head.ir.shape[-1]

    def tail(self, head: HeadResponses, rng: np.random.Generator) -> np.ndarray:
        """All later reflections (2, taps) for a source 1 m away. Multiply by the distance for another."""
        time_s = np.arange(round(self.rt60_s * head.sample_rate)) / head.sample_rate
        spectrum = np.fft.rfft(diffuse_noise(head, len(time_s), rng).T)
        frequency_hz = np.fft.rfftfreq(len(time_s), 1 / head.sample_rate)
        centres_hz = list(RT60_SHARE_BY_HZ)
        decaying = np.zeros((2, len(time_s)))
        for centre_hz, share in RT60_SHARE_BY_HZ.items():
            band = np.interp(frequency_hz, centres_hz, np.equal(centres_hz, centre_hz))  # the bands sum to 1
            decay = np.exp(-DECAY_PER_RT60 / 2 * time_s / (share * self.rt60_s))
            decaying += np.fft.irfft(spectrum * band, len(time_s)) * decay

        # Image sources deliver 4 pi c / V of the energy at 1 m each second, less what the walls absorb.
        energy_per_sample = 4 * np.pi * SOUND_SPEED_M_S / np.prod(self.size_m) / head.sample_rate
        head_energy = np.square(head.ir).sum(axis=-1).mean()
        not_yet_rendered = np.interp(time_s / self.mean_free_time_s, [ORDER - 1, ORDER + 1], [0, 1])
        return (decaying * np.sqrt(energy_per_sample * head_energy * not_yet_rendered)).astype(np.float32)

    def _position_m(self, azimuth_world_deg: float, distance_m: float) -> np.ndarray:
        azimuth_rad = np.radians(azimuth_world_deg)
        return self.head_position_m + distance_m * np.array([np.cos(azimuth_rad), np.sin(azimuth_rad), 0])


def _horizontal_stand_in_deg(offset_m: np.ndarray, head_deg: float) -> np.ndarray:
    """For sounds from above or below, the head-frame azimuth at ear level on the same cone of confusion."""
    turned = (offset_m[:, 0] + 1j * offset_m[:, 1]) * np.exp(-1j * np.radians(head_deg))
    ahead_m = np.copysign(np.hypot(turned.real, offset_m[:, 2]), turned.real)
    return np.degrees(np.arctan2(turned.imag, ahead_m))
