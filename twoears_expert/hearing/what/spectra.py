"""Feature families that describe a sound's spectrum: those of the report (5.2.2) and of the thesis (4.3)."""

import numpy as np

from twoears_expert.hearing.events.proto_object import cepstrum, decibels
from twoears_expert.hearing.what.statistics import (
    Parts,
    correlations,
    l_moments,
    log,
    mean_and_deviation,
    pooled,
    with_deltas,
)
from twoears_expert.hearing.what.view import FLOOR, EventView, relative

CEPSTRAL_TERMS, CORRELATED_TERMS = 16, 7
GABOR_GROUPS = 116


def ratemap(view: EventView) -> Parts:
    return [with_deltas(decibels(pooled(view.power, 16)))]


def spectral(view: EventView) -> Parts:
    # Some of these are in units of power, so they span many orders of magnitude.
    return [with_deltas(np.arcsinh(view.frames("spectral")))]


def ams(view: EventView) -> Parts:
    by_band = pooled(view.frames("ams").transpose(0, 2, 1), 8)
    levels_db = decibels(np.square(relative(by_band)) + FLOOR)
    return [l_moments(levels_db.reshape(len(levels_db), -1))[:2]]


def onset(view: EventView) -> Parts:
    return [with_deltas(pooled(view.frames("onset"), 16))]


def gabor(view: EventView) -> Parts:
    # The mean of a filter's output is near zero, or else only the level, so take its spread.
    return [log(pooled(l_moments(view.frames("gabor"))[1], GABOR_GROUPS), 0.01)]


def spectrum(view: EventView) -> Parts:
    """The thesis's spectral energy vector, as magnitudes, and the GFCCs of the whole event."""
    return [np.sqrt(relative(view.event.spectrum)), view.event.gfcc[1:]]


def gfcc(view: EventView) -> Parts:
    """The cepstrum of the loud frames: where it lies, how fast it moves, and which terms move together."""
    terms, loudness = cepstrum(view.levels_db, CEPSTRAL_TERMS), view.loudness
    mean, deviation = mean_and_deviation(terms, loudness)
    steps = [
        mean_and_deviation(terms[lag:] - terms[:-lag], np.minimum(loudness[lag:], loudness[:-lag]))[1]
        for lag in (2, 8)
    ]
    swings = (terms - mean)[:, :CORRELATED_TERMS] * np.sqrt(loudness)[:, None]
    return [mean, log(np.array([deviation, *steps]), 0.1), correlations(swings)]
