"""Noise that reaches the head from all sides at once."""

from typing import Literal

import numpy as np

from twoears_expert.formats.head_responses import HeadResponses

Colour = Literal["white", "pink"]

DIRECTIONS_DEG = np.arange(-175.0, 181.0, 5.0)
SHORTEST_LOOP_S = 2.0  # keeps the copies of neighbouring directions over 25 ms apart
PINK_FLOOR_HZ = 50.0  # flat below, or rumble that nobody hears would take most of the power


def coloured_noise(colour: Colour, samples: int, sample_rate: int, rng: np.random.Generator) -> np.ndarray:
    """One channel of Gaussian noise with an RMS of about 1, which loops without a seam."""
    white = rng.standard_normal(samples, dtype=np.float32)
    if colour == "white":
        return white
    gain = np.maximum(np.fft.rfftfreq(samples, 1 / sample_rate), PINK_FLOOR_HZ) ** -0.5
    return np.fft.irfft(np.fft.rfft(white) * gain / rms(gain), samples).astype(np.float32)


def diffuse_noise(
    head: HeadResponses, samples: int, rng: np.random.Generator, sound: Colour | np.ndarray = "white"
) -> np.ndarray:
    """(samples, 2) at an RMS of 1, from uncorrelated sources in every direction that the head covers.

    `sound` is a colour, or one channel of a recording at the head's sample rate.
    """
    length = max(samples, round(SHORTEST_LOOP_S * head.sample_rate))
    if isinstance(sound, str):
        loop = coloured_noise(sound, length, head.sample_rate, rng)
    else:
        loop = sound[rng.integers(max(len(sound) - length, 0) + 1) :][:length]
    spectrum = np.fft.rfft(loop) * np.fft.rfft(_staggered_responses(head, len(loop), rng))
    ears = np.fft.irfft(spectrum, len(loop)).T.take(np.arange(samples), axis=0, mode="wrap")
    return (ears / (rms(ears) or 1.0)).astype(np.float32)


def _staggered_responses(head: HeadResponses, length: int, rng: np.random.Generator) -> np.ndarray:
    """One circular filter (2, length) that plays a loop from each direction, each at another point in it.

    That makes the directions uncorrelated, at the cost of one convolution instead of one for each.
    """
    responses = head.nearest(rng.permutation(DIRECTIONS_DEG[head.covers(DIRECTIONS_DEG)]))
    taps = responses.shape[-1]
    laps = np.zeros((2, (taps // length + 2) * length), np.float32)
    for turn, response in enumerate(responses):
        start = turn * length // len(responses)
        laps[:, start : start + taps] += response
    return laps.reshape(2, -1, length).sum(axis=1)


def rms(signal: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(signal), dtype=float)))
