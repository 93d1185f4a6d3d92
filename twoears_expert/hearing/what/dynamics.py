"""Feature families that describe how a sound moves in time, from its outline down to its crackle."""

import numpy as np

from twoears_expert.hearing.events.proto_object import cepstrum, decibels
from twoears_expert.hearing.what.statistics import (
    TINY,
    Parts,
    column_means,
    correlations,
    in_octaves,
    l_moments,
    log,
    mean_and_deviation,
    pooled,
    power_spectrum,
    repetition,
    row_sums,
    skewness,
    with_deltas,
)
from twoears_expert.hearing.what.view import FLOOR, WIDE_BANDS, EventView, padded, relative

DEPTHS_DB = np.array([3, 6, 10, 15, 20, 30], np.float32)
BEAT_EDGES = [4, 8, 14, 25, 45, 80, 200]  # periods in frames of 10 ms
RIPPLE_EDGES = [0, 1, 2, 3, 5, 8, 12, 17]  # cepstral terms
RIPPLE_TERMS = 24
FLUTTER_EDGES = [2, 4, 7, 12, 20, 36, 64, 128]  # periods in frames of 2 ms
SMOOTHING_FRAMES = 16


def envelope(view: EventView) -> Parts:
    """Length, attack and decay, how much of the time it is loud, and whether its onsets keep a beat."""
    loudness = view.loudness / view.loudness.max()
    count = len(loudness)
    centre, spread = mean_and_deviation(np.arange(count, dtype=np.float32), np.square(loudness))
    level_db = 2 * decibels(loudness)[:, None]
    rises = row_sums(np.maximum(view.slopes, 0))[:, None]
    return [
        np.log([count, centre + 1, spread + 1, loudness.argmax() + 1, loudness.sum()]),
        np.array([centre, spread]) / count,
        column_means(level_db > -DEPTHS_DB),
        with_deltas(level_db),
        l_moments(level_db[5:] - level_db[:-5])[1:],
        l_moments(rises),
        repetition(power_spectrum(rises - column_means(rises), 1024), BEAT_EDGES),
    ]


def modulation(view: EventView) -> Parts:
    """Rates from 1 to 25 Hz, by band and by the density of spectral ripple; and how bands start together."""
    bands, slopes = view.wide_bands, view.slopes
    compressed = view.power ** np.float32(0.15)
    ripples = cepstrum(compressed * (compressed.size / compressed.sum()), RIPPLE_TERMS)
    ripples -= view.loudness @ ripples / view.loudness.sum()
    rates = in_octaves(
        power_spectrum(np.concatenate([bands / column_means(bands) - 1, ripples], axis=1), 128), 6
    )
    return [
        log(rates[:, :WIDE_BANDS], 1e-5),
        log(np.add.reduceat(rates[:, WIDE_BANDS:], RIPPLE_EDGES, axis=1), 3e-6),
        correlations(slopes),
        log(np.maximum(slopes.max(axis=0), 0) / bands.max(axis=0), 0.01),
        skewness(slopes) / len(slopes) ** 0.5,
    ]


def texture(view: EventView) -> Parts:
    """What happens within 30 ms: the crackle of fire, the patter of rain, the throb of an engine."""
    power = padded(view.pooled_frames("fast_ratemap", WIDE_BANDS), 4 * SMOOTHING_FRAMES)
    magnitude = np.sqrt(relative(power) + FLOOR)
    smooth, width = magnitude, 1
    while width < SMOOTHING_FRAMES:
        smooth, width = smooth[width:] + smooth[:-width], 2 * width
    smooth /= width
    # Half way between absolute and relative, so that loud parts count for more, but not for everything.
    flutter = (magnitude[width // 2 :][: len(smooth)] - smooth) / np.sqrt(smooth * column_means(smooth))
    rates, squares = power_spectrum(flutter, 256), np.square(flutter)
    variance = column_means(squares) + TINY
    return [
        log(in_octaves(rates, 4), 1e-5),
        repetition(pooled(rates, 2), FLUTTER_EDGES),
        np.arcsinh(skewness(flutter)),
        log(column_means(np.square(squares)) / np.square(variance), 0.1),
        log(column_means(np.abs(flutter)) / np.sqrt(variance), 0.01),
        correlations(flutter),
    ]
