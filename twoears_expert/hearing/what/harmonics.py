"""The feature family that describes a sound's partials: how clear and steady they are, and their pitch."""

from functools import cache

import numpy as np

from twoears_expert.frontend import Request
from twoears_expert.hearing.events.proto_object import SAMPLE_RATE, decibels
from twoears_expert.hearing.what.statistics import (
    TINY,
    Parts,
    column_means,
    log,
    mean_and_deviation,
    pooled,
    row_sums,
    triangles,
)
from twoears_expert.hearing.what.view import FLOOR, EventView, relative

# Filters this narrow resolve a voice's lower harmonics, for a fraction of a correlogram's cost.
SHARP_RATEMAP = Request(
    "ratemap", 64, 100, 4000, "halfwave", bandwidth_erb=0.35, frame_s=0.04, hop_s=0.02, decay_s=0
)
REGIONS = 4
LAGS = (1, 2, 4, 8)  # frames
NEIGHBOURHOOD_CHANNELS = 2.8
PITCHES_HZ = np.geomspace(70, 1400, 156)  # three to a semitone
PITCH_BINS = 14
FADING_HARMONICS = 7
JUMP_EDGES = np.array([0, 1, 3, 10])  # channels


def harmonics(view: EventView) -> Parts:
    power = relative(view.frames("sharp_ratemap")) + FLOOR
    levels_db, compressed = decibels(power), np.sqrt(np.sqrt(power))
    relief_db = levels_db - levels_db @ _neighbourhoods()
    weights = compressed @ _neighbourhoods()
    loudness = np.sqrt(row_sums(power))
    return [
        *_partials(relief_db, weights),
        *_pitch(relief_db * weights / np.sqrt(row_sums(np.square(weights)))[:, None], loudness),
        *_strongest_partial(power, loudness),
    ]


def _partials(relief_db: np.ndarray, weights: np.ndarray) -> Parts:
    """By region: how far partials stand out, and how long they stay where they are."""
    relief = relief_db * weights
    squares = np.square(relief)
    cells = squares, np.square(weights), squares * relief_db, *(relief[lag:] * relief[:-lag] for lag in LAGS)
    means = [np.square(column_means(relief)), *map(column_means, cells)]
    by_region = pooled(np.array(means), REGIONS)
    energy = by_region[1] + TINY
    shares = by_region / energy
    return [
        log(energy / by_region[2], 0.1),
        log(shares[0], 0.01),
        shares[3],
        shares[4:] * (1 - np.array(LAGS)[:, None] / len(relief)),
    ]


def _pitch(relief: np.ndarray, loudness: np.ndarray) -> Parts:
    fits = relief @ _sieves()
    best = fits.argmax(axis=1)
    clarity = np.maximum(fits[np.arange(len(fits)), best], 0) + 0.001
    weights = loudness * np.square(clarity)
    return [
        np.sqrt(_pitch_bins()[:, best] @ weights / weights.sum()),
        np.array([*mean_and_deviation(best, weights), *mean_and_deviation(clarity, loudness), clarity.max()]),
    ]


def _strongest_partial(power: np.ndarray, loudness: np.ndarray) -> Parts:
    channel = power.argmax(axis=1)
    share = power[np.arange(len(power)), channel] / np.square(loudness)
    jumps = JUMP_EDGES.searchsorted(np.abs(channel[1:] - channel[:-1]))
    return [
        np.array([*mean_and_deviation(channel, loudness), *mean_and_deviation(log(share), loudness)]),
        np.sqrt(np.bincount(jumps, loudness[1:], len(JUMP_EDGES) + 1) / loudness.sum()),
    ]


@cache
def _neighbourhoods() -> np.ndarray:
    channels = np.arange(SHARP_RATEMAP.channels, dtype=np.float32)
    nearness = np.exp(-0.5 * np.square((channels[:, None] - channels) / NEIGHBOURHOOD_CHANNELS))
    # Left in, the far tails would be denormal numbers, which are slow.
    return np.where(nearness > TINY, nearness, 0) / nearness.sum(axis=0)


@cache
def _sieves() -> np.ndarray:
    """(channel, pitch): positive on that pitch's harmonics and negative between them."""
    harmonic = SHARP_RATEMAP.centres_hz(SAMPLE_RATE)[:, None] / PITCHES_HZ
    sieves = np.cos(2 * np.pi * harmonic) * np.exp(-harmonic / FADING_HARMONICS) * (harmonic > 0.6)
    sieves -= sieves.mean(axis=0)
    return (sieves / np.linalg.norm(sieves, axis=0)).astype(np.float32)


@cache
def _pitch_bins() -> np.ndarray:
    return triangles(np.arange(len(PITCHES_HZ)), np.linspace(0, len(PITCHES_HZ) - 1, PITCH_BINS))
