"""What a recorder did to the sound: an offset, a low gain, or one signal on both channels.

Each takes a tick at a time, as contiguous (samples, 2) float32. The sums treat a pair of samples as one
complex number, left + i right, which is several times quicker than summing along an axis.
"""

import math
from collections import deque

import numpy as np

from twoears_expert.frontend.audio import LOUDEST_SAMPLE

EVIDENT_OFFSET = 0.5  # of a tick's RMS; the auditory filters hardly pass a smaller one
ROUNDING_RMS = 2e-7  # single precision leaves less than this in what should be silence
COMFORTABLE_RMS = 1e-3  # from here up, the floors that keep logarithms finite play no part

# The difference between the channels, as a share of their energy. Dead ahead in an anechoic room, a real
# head's is about -25 dB, and in a lucky tick -37 dB.
ALIKE = 10 ** (-45 / 10)  # no head gets this near
CLOSE = 10 ** (-30 / 10)  # no head stays this near
CODING_NOISE = 10 ** (-25 / 10)  # of the loudest close tick: what a codec or a hiss may add
# A thrifty codec gives each channel a treble of its own, and leaves the bass close.
NEAR, BASS_ALIKE = 10 ** (-15 / 10), 10 ** (-54 / 10)
BASS_SAMPLES = 16  # whose sum keeps what lies below 500 Hz
DAMAGE_TICKS = 5  # a difference that is over sooner may be a damaged packet


def _pairs(audio: np.ndarray) -> np.ndarray:
    return audio.view(np.complex64)[:, 0]


def _energy(pairs: np.ndarray) -> float:
    return float(np.vdot(pairs, pairs).real)


def _residue(pairs: np.ndarray, energy: float) -> float:
    """The energy that is left once the best single signal is taken away."""
    squares = complex(pairs @ pairs)  # L² - R² + 2i LR
    return (energy - max(abs(squares.real), abs(squares.imag))) / 2


class Conditioner:
    """Takes a DC offset away, and gives faint input one fixed gain. Other audio passes as it is."""

    def __init__(self) -> None:
        self._offset = 0j
        self._gain: float | None = None
        self._has_sounded = False

    def process(self, audio: np.ndarray) -> np.ndarray:
        pairs = _pairs(audio)
        if self._has_sounded:
            pairs = self._levelled(self._centred(pairs))
        elif len(sounding := np.flatnonzero(pairs)):
            silence, sound = np.split(pairs, sounding[:1])  # an offset starts where the recording does
            pairs = np.concatenate([silence, self._levelled(self._centred(sound))])
            self._has_sounded = True
        return pairs[:, None].view(np.float32)

    def _centred(self, pairs: np.ndarray) -> np.ndarray:
        rest = pairs - self._offset if self._offset else pairs
        change = complex(rest.sum()) / len(rest)
        steady = abs(change) ** 2 * len(rest)
        varying = _energy(rest) - steady
        if steady <= EVIDENT_OFFSET**2 * varying or not change:
            return rest
        if (pairs == pairs[0]).all():
            self._offset = complex(pairs[0])
            return np.zeros_like(pairs)
        self._offset += change
        if not self._has_sounded:
            return rest - change
        return rest - change * np.linspace(0, 1, len(rest), dtype=np.float32)  # a step would click

    def _levelled(self, pairs: np.ndarray) -> np.ndarray:
        if self._gain is None and (rms := math.sqrt(_energy(pairs) / pairs.size / 2)) > ROUNDING_RMS:
            self._gain = 2.0 ** max(round(math.log2(COMFORTABLE_RMS / rms)), 0)  # which rounds no sample
        if self._gain is None or self._gain == 1:
            return pairs
        if _energy(pairs) * self._gain**2 > (LOUDEST_SAMPLE / 2) ** 2:
            self._gain = 1.0  # it was not faint after all
        return pairs * self._gain


class MonoCheck:
    """Whether there is one signal only: on both channels, on one of them, or on one with its sign changed."""

    def __init__(self) -> None:
        self._was_alike = False
        self._stayed_close = True
        self._loudest_close = self._lasting_residue = 0.0
        self._residues = deque([0.0], maxlen=DAMAGE_TICKS)

    @property
    def is_mono(self) -> bool:
        is_coding_noise = self._lasting_residue < CODING_NOISE * self._loudest_close
        return (self._was_alike or self._stayed_close) and is_coding_noise

    def follow(self, audio: np.ndarray) -> None:
        pairs = _pairs(audio)
        if not (energy := _energy(pairs)):
            return
        residue = _residue(pairs, energy)
        if residue < NEAR * energy:
            bass = pairs[: len(pairs) // BASS_SAMPLES * BASS_SAMPLES].reshape(-1, BASS_SAMPLES).sum(axis=1)
            bass_energy = _energy(bass)
            if _residue(bass, bass_energy) < (CLOSE if self._was_alike else BASS_ALIKE) * bass_energy:
                residue = 0.0
        self._was_alike |= residue < ALIKE * energy
        if is_close := residue < CLOSE * energy:
            self._loudest_close = max(self._loudest_close, energy)
        self._stayed_close &= is_close
        if is_close or residue > CODING_NOISE * self._loudest_close:  # a pause says nothing either way
            self._residues.append(residue)
            self._lasting_residue = max(self._lasting_residue, min(self._residues))
