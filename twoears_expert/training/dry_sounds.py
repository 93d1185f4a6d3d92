"""Source signals for training the localiser. Their rhythm and spectra matter; what they say does not."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.audio import audio_files, read_audio, resample
from twoears_expert.hearing.where.cues import SAMPLE_RATE

MOST_RECORDINGS = 300
LONGEST_RECORDING_S = 30
RECORDED_AMBIENCE_SHARE = 0.6


class Recordings(NamedTuple):
    """Mono recordings at SAMPLE_RATE. Where there are none, sounds are generated."""

    speech: Sequence[np.ndarray] = ()
    ambience: Sequence[np.ndarray] = ()
    others: Sequence[np.ndarray] = ()


class DrySounds:
    """Draws mono sounds of unit power."""

    def __init__(self, recordings: Recordings, rng: np.random.Generator) -> None:
        self._recordings = recordings
        self._rng = rng

    def talker(self, samples: int) -> np.ndarray:
        if self._recordings.speech:
            return self._excerpts(self._recordings.speech, 1, samples)[0]
        return self._in_bursts(samples, self._syllable, length_s=(0.06, 0.3), pause_s=0.04)

    def other(self, samples: int) -> np.ndarray:
        """Any sound but speech."""
        if self._recordings.others and self._rng.random() < 0.5:
            return self._excerpts(self._recordings.others, 1, samples)[0]
        return (self.noise, self.knocks, self.ringing)[self._rng.integers(3)](samples)

    def ambiences(self, count: int, samples: int) -> list[np.ndarray]:
        """Unrelated stretches of one background."""
        if self._recordings.ambience and self._rng.random() < RECORDED_AMBIENCE_SHARE:
            return self._excerpts(self._recordings.ambience, count, samples)
        return [self._wavering(samples) for _ in range(count)]

    def noise(self, samples: int) -> np.ndarray:
        """Steady, with a random colour."""
        return self.coloured(self._rng.standard_normal(samples))

    def knocks(self, samples: int) -> np.ndarray:
        return self._in_bursts(samples, self._knock, length_s=(0.01, 0.15), pause_s=0.2)

    def ringing(self, samples: int) -> np.ndarray:
        """A few partials, which may warble, switched on and off."""
        time_s = np.arange(samples) / SAMPLE_RATE
        warble = self._rng.choice([0, 0.02, 0.1]) * np.tanh(5 * np.sin(self._rng.uniform(30, 150) * time_s))
        partials_hz = np.exp(self._rng.uniform(np.log(300), np.log(4000), self._rng.integers(2, 6)))
        tone = np.sin(2 * np.pi * partials_hz[:, None] * np.cumsum(1 + warble) / SAMPLE_RATE).sum(axis=0)
        return unit_power(tone * self._in_bursts(samples, np.ones, length_s=(0.1, 0.6), pause_s=0.1))

    def coloured(self, signal: np.ndarray) -> np.ndarray:
        """Filtered along its first axis by a random tilt, with random hills and dips."""
        spectrum = np.fft.rfft(signal, axis=0)
        octaves = np.log2(np.maximum(np.linspace(0, SAMPLE_RATE / 2, len(spectrum)), 100) / 100)
        hills_db = np.interp(octaves, np.linspace(0, 6.4, 12), self._rng.normal(0, 5, 12))
        gain = 10 ** ((self._rng.uniform(-7, 1) * octaves + hills_db) / 20)
        return unit_power(np.fft.irfft((spectrum.T * gain).T, len(signal), axis=0))

    def _excerpts(self, recordings: Sequence[np.ndarray], count: int, samples: int) -> list[np.ndarray]:
        recording = recordings[int(self._rng.integers(len(recordings)))]
        starts = self._rng.choice(np.flatnonzero(recording), count)
        return [unit_power(recording.take(start + np.arange(samples), mode="wrap")) for start in starts]

    def _wavering(self, samples: int) -> np.ndarray:
        """Noise whose level and colour drift by a few decibels."""
        level_db = np.interp(np.linspace(0, 9, samples), np.arange(10), self._rng.normal(0, 3, 10))
        drifting = self._rng.standard_normal(samples) * 10 ** (level_db / 20)
        return unit_power(drifting + 0.5 * self.noise(samples))

    def _syllable(self, samples: int) -> np.ndarray:
        """A buzz of gliding pitch or, now and then, a hiss, under a quick attack and a slower release."""
        if self._rng.random() < 0.25:
            excitation = 0.4 * unit_power(np.diff(self.noise(samples + 2), 2))
        else:
            pitch_hz = self._rng.uniform(85, 240) * np.linspace(1, self._rng.uniform(0.8, 1.2), samples)
            pulses = np.diff(np.floor(np.cumsum(pitch_hz) / SAMPLE_RATE), prepend=-1)
            excitation = self.coloured(pulses - pulses.mean() + self._rng.normal(0, 0.01, samples))
        attack = self._rng.uniform(0.05, 0.4)
        return excitation * np.interp(np.linspace(0, 1, samples), [0, attack, 0.6, 1], [0, 1, 0.8, 0]) ** 2

    def _knock(self, samples: int) -> np.ndarray:
        return self.noise(samples) * np.exp(-np.linspace(0, 6, samples))

    def _in_bursts(
        self, samples: int, burst: Callable[[int], np.ndarray], length_s: tuple[float, float], pause_s: float
    ) -> np.ndarray:
        pieces = [np.zeros(self._rng.integers(samples // 10))]
        while sum(map(len, pieces)) < samples:
            pieces.append(
                burst(round(self._rng.uniform(*length_s) * SAMPLE_RATE)) * self._rng.lognormal(0, 0.6)
            )
            pieces.append(np.zeros(round(self._rng.exponential(pause_s) * SAMPLE_RATE)))
        return unit_power(np.concatenate(pieces)[:samples])


def unit_power(signal: np.ndarray) -> np.ndarray:
    return (signal / np.sqrt(np.mean(np.square(signal, dtype=float)))).astype(np.float32)


def read_recordings(folder: Path) -> list[np.ndarray]:
    """The first channel of recordings from all over a folder and its subfolders."""
    paths = audio_files(folder)
    if not paths:
        raise TwoEarsError(
            f"There is no WAV, FLAC, Ogg or MP3 file in {folder}. Name a folder of recordings."
        )
    recordings = []
    for path in paths[:: -(-len(paths) // MOST_RECORDINGS)]:
        audio, rate = read_audio(path)
        if not (start := audio[: LONGEST_RECORDING_S * rate, 0]).any():
            raise TwoEarsError(f"{path} is silent in its first {LONGEST_RECORDING_S} s. Remove or trim it.")
        recordings.append(resample(start, rate, SAMPLE_RATE))
    return recordings
