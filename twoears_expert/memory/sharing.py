"""How much of each open glimpse each track has earned, given the others."""

from math import log
from typing import NamedTuple

import numpy as np

from twoears_expert.memory.glimpses import Match, Window
from twoears_expert.memory.tracks import Direction, Track

SHARED_WORTH = 0.05  # of sound that fits a direction but that another track explains as well: it breaks ties
# A head unlike the model always errs the same way, so a slightly better fit is no sign of another source.
BENEFIT_OF_THE_DOUBT = 1.12
SENIORITY_S = 0.3  # the most that settled sound counts towards being asked first
SOUNDING_FOR_S = 0.5
LEAST_STANDING_S = 0.02  # of a track that has no sound of its own yet
WIDEST_SEARCH_DEG = 8.0  # in a pause, a moving track may not come to claim whatever starts up anywhere


class Shares(NamedTuple):
    """Side 0 is each track's better direction. Side 1 is its other one, or the same where one is left."""

    fit: np.ndarray  # (side, track, glimpse)
    offset_deg: np.ndarray  # (side, track, glimpse)
    owns: np.ndarray  # (side, track, glimpse): no other track has a better claim
    owners: np.ndarray  # (glimpse,): the track with the best claim
    own_s: np.ndarray  # (track, glimpse): what the tracks that are needed more do not explain away
    tallies: np.ndarray  # (field of a Tally, side, track, glimpse)


def share(window: Window, tracks: list[Track], time_s: float, fading: np.ndarray) -> Shares:
    directions = [track.directions[side] for side in (0, -1) for track in tracks]
    offset_deg, in_front, fit = (
        one.reshape(2, len(tracks), -1) for one in _match(window, directions, time_s)
    )
    rivals = BENEFIT_OF_THE_DOUBT * best_of_the_others(fit[0])
    fitting_s, needed_s, apart_s = window.credit_s(
        np.array([fit, fit - rivals, fit - np.maximum(rivals, fit[::-1])])
    )
    borne_out_s = needed_s + SHARED_WORTH * (fitting_s - needed_s)

    seniority_s = [_seniority_s(track, time_s) for track in tracks]
    # A ghost, made of parts of real sources, is needed least, so it comes last and is left with nothing.
    order = (-(needed_s[0] @ fading) - seniority_s).argsort()
    gains = np.maximum.accumulate(fit[0, order])
    gains[1:] -= BENEFIT_OF_THE_DOUBT * gains[:-1]
    own_s = window.credit_s(gains)[order.argsort()]

    standing = np.array([[log(1 + track.recent_s / LEAST_STANDING_S) / 2] for track in tracks])
    claims = (fit + standing) * (fit > 0)
    owns = claims > best_of_the_others(claims[0])
    say = owns * fit * (window.heard_s * window.say)
    favoured_s = borne_out_s * np.where(in_front, window.front_share, 1 - window.front_share)
    tallies = np.array([borne_out_s, favoured_s, apart_s, say, say * offset_deg, say * window.variance])
    return Shares(fit, offset_deg, owns, claims[0].argmax(axis=0), own_s, tallies)


def best_of_the_others(values: np.ndarray) -> np.ndarray:
    """For each row, the highest of the other rows, or 0 where there are none."""
    if len(values) < 3:
        return values[::-1] * (len(values) - 1)
    ranked = np.sort(values, axis=0)
    return np.where(values == ranked[-1], ranked[-2], ranked[-1])


def _seniority_s(track: Track, time_s: float) -> float:
    """Of tracks that fit alike, one that has long been there, or is sounding or moving, is asked first."""
    is_sounding = track.last_s > time_s - SOUNDING_FOR_S
    return track.past_recent_s + min(track.past_s, SENIORITY_S) + SENIORITY_S * is_sounding + track.is_moving


def _match(window: Window, directions: list[Direction], time_s: float) -> Match:
    if not any(direction.mover for direction in directions):
        return window.match(np.array([[direction.azimuth_deg] for direction in directions]))
    places = [
        (one.mover.azimuth_deg, min(one.mover.variance, WIDEST_SEARCH_DEG**2), time_s)
        if one.mover
        else (one.azimuth_deg, 0, 0)
        for one in directions
    ]
    azimuths_deg, variances, since_s = np.array(places).T[..., None]
    match = window.match(azimuths_deg, variances)
    # A vague claim is worth less than a sharp one, and a moving track has none on earlier glimpses.
    fit = np.maximum(match.fit - np.log1p(variances / window.variance) / 2, 0)
    return match._replace(fit=fit * (window.time_s >= since_s))
