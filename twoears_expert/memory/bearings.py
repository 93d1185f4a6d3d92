"""Sharing glimpses among tracks, over all the positions that the head has had.

Recent glimpses stay open, and are shared out afresh whenever something changes, so an early mistake does not last.
A track is credited only with sound that the others do not explain away. This module only counts that evidence.
"""

from collections import deque
from collections.abc import Sequence
from math import exp, log
from typing import NamedTuple

import numpy as np

from twoears_expert.geometry import apart_deg, mirror_deg, wrap_deg
from twoears_expert.memory.glimpses import Glimpse, Match, Tuning, Window
from twoears_expert.memory.tracks import Direction, Tally, Track

OPEN_MEMORIES = 1.5  # for how many times memory_s a glimpse stays open
SETTLING_S = 0.5  # they are settled this much at a time
MOST_OPEN = 256
DIARY_GLIMPSES = 600  # some twenty seconds' worth, for the directions of events
TYPICAL_GLIMPSE_S = 0.04  # the amount of sound for which a glimpse's error is stated
LEAST_STANDING_S = 0.02  # of a track that has no sound of its own yet
SHARED_WORTH = 0.05  # of sound that fits a direction, but that another track explains as well
SEEDS = 8  # of the glimpses that are least explained, from which to look for a stray sound
BUSY_S, BUSY_FOR_S = 0.15, 1.0  # a track with less recent sound, or a longer pause, is in nobody's way
WIDEST_SEARCH_DEG = 8.0  # in a pause, a moving track may not come to claim whatever starts up anywhere


class Stray(NamedTuple):
    azimuth_deg: float
    mirror_deg: float
    recent_s: float
    glimpse: Glimpse  # the one that says most for it


class Bearings:
    def __init__(self, tuning: Tuning) -> None:
        self.tuning = tuning
        self.time_s = 0.0
        self.tracks: dict[str, Track] = {}
        self.open = Window(tuning)
        self.explained = np.empty(0)  # each open glimpse's best fit to a track
        self.stray: Stray | None = None
        self.diary: deque[Glimpse] = deque(maxlen=DIARY_GLIMPSES)
        self._head_deg = 0.0

    def follow(self, name: str, azimuth_deg: float, mirror_deg: float) -> None:
        """Start a track at these directions."""
        self.tracks[name] = Track(name, [Direction(azimuth_deg), Direction(mirror_deg)], self.time_s)

    def advance(self, time_s: float, glimpses: Sequence[Glimpse]) -> None:
        """Let time pass, in which these were glimpsed."""
        elapsed_s, self.time_s = time_s - self.time_s, time_s
        self.open.add(glimpses)
        self.diary += glimpses
        self._head_deg = glimpses[-1].head_deg if glimpses else self._head_deg
        fading = exp(-elapsed_s / self.tuning.memory_s)
        for track in self.tracks.values():
            track.recent_s *= fading
            track.past_recent_s *= fading
            for direction in track.directions:
                if direction.mover:
                    direction.mover.predict(elapsed_s, self._head_deg)
        if self.stray:
            self.stray = self.stray._replace(recent_s=self.stray.recent_s * fading)

    def share_out(self) -> None:
        window = self.open
        age_s = self.time_s - window.time_s
        fading = np.exp(age_s / -self.tuning.memory_s)
        settled = self._due(age_s)
        if self.tracks and window.glimpses:
            settled = self._weigh(list(self.tracks.values()), fading, settled)
        else:
            self.explained = np.zeros(len(age_s))
        self.stray = self._strongest_stray(fading)
        if settled is not None:
            window.keep(~settled)
            self.explained = self.explained[~settled]

    def _due(self, age_s: np.ndarray) -> np.ndarray | None:
        """Which glimpses have been open for long enough, if it is time to settle some."""
        open_s = OPEN_MEMORIES * self.tuning.memory_s
        if len(age_s) > MOST_OPEN:
            return age_s >= age_s[MOST_OPEN // 4]
        return age_s > open_s if len(age_s) and age_s[0] > open_s + SETTLING_S else None

    def _weigh(
        self, tracks: list[Track], fading: np.ndarray, settled: np.ndarray | None
    ) -> np.ndarray | None:
        """Returns which glimpses are settled now: those given, and all that moving tracks have taken."""
        window, count = self.open, len(tracks)
        # The better direction of every track, then the other one, or the same again where only one is left.
        directions = [track.directions[side] for side in (0, -1) for track in tracks]
        moving = [track.is_moving for track in tracks]
        match = self._match(directions, any(moving))
        fit = match.fit.reshape(2, count, -1)

        rivals = _best_of_the_others(fit[0])
        needed_s = window.credit_s(fit - rivals)
        order = np.argsort(-(needed_s[0] @ fading) - [track.past_recent_s for track in tracks])
        own_s = np.empty_like(rivals)
        own_s[order] = window.credit_s(np.diff(np.maximum.accumulate(fit[0, order]), axis=0, prepend=0))
        self.explained = fit[0].max(axis=0)

        standing = np.array([[log(LEAST_STANDING_S + track.recent_s) / 2] for track in tracks])
        claims = np.where(fit > 0, fit + standing, -np.inf)
        owns = claims > _best_of_the_others(claims[0], -np.inf)
        names = [track.name for track in tracks]
        for glimpse, place, fits in zip(
            window.glimpses, claims[0].argmax(axis=0).tolist(), self.explained.tolist(), strict=True
        ):
            glimpse.owner = names[place] if fits else None

        say = (owns * window.heard_s * window.say * fit).reshape(2 * count, -1)
        fitting_s = (needed_s + SHARED_WORTH * (window.credit_s(fit) - needed_s)).reshape(2 * count, -1)
        parts = np.array(
            [
                fitting_s,
                fitting_s * np.where(match.in_front, window.front_share, 1 - window.front_share),
                window.credit_s(fit - np.maximum(rivals, fit[::-1])).reshape(2 * count, -1),
                say,
                say * match.offset_deg,
                say * window.variance,
            ]
        )
        sounded_s = (own_s > self.tuning.faint_glimpse_s) * window.time_s
        if any(moving):
            busy = [[track.recent_s > BUSY_S and track.last_s > self.time_s - BUSY_FOR_S] for track in tracks]
            self._steer(tracks, match, window.credit_s(fit - _best_of_the_others(fit[0] * busy)))
            taken = owns[:, moving].any(axis=(0, 1))
            settled = taken if settled is None else settled | taken
        if settled is not None:
            self._settle(tracks, directions, parts @ settled, own_s * settled, fading, sounded_s * settled)
            parts, own_s = parts * ~settled, own_s * ~settled

        tallies = dict(zip(directions, parts.sum(axis=2).T.tolist(), strict=True))
        for direction, recent in tallies.items():
            direction.take_stock(Tally(*recent))
        for track, heard_s, recent_s, last_s in zip(
            tracks,
            own_s.sum(axis=1).tolist(),
            (own_s @ fading).tolist(),
            sounded_s.max(axis=1).tolist(),
            strict=True,
        ):
            track.heard_s, track.recent_s = track.past_s + heard_s, track.past_recent_s + recent_s
            track.last_s = max(track.past_last_s, last_s)
            track.directions.sort(key=lambda direction: -direction.tally.heard_s)
        for track, times_s in zip(tracks, sounded_s, strict=True):
            if track.first_s > self.time_s and track.last_s:
                track.first_s = float(times_s[times_s > 0].min(initial=track.last_s))
        return settled

    def _match(self, directions: list[Direction], any_moving: bool) -> Match:
        if not any_moving:
            return self.open.match(np.array([[direction.azimuth_deg] for direction in directions]))
        places = [
            (one.mover.azimuth_deg, min(one.mover.variance, WIDEST_SEARCH_DEG**2), self.time_s)
            if one.mover
            else (one.azimuth_deg, 0, 0)
            for one in directions
        ]
        azimuths_deg, variances, since_s = np.array(places).T[..., None]
        match = self.open.match(azimuths_deg, variances)
        # A vague claim is worth less than a sharp one, and a moving track has none on earlier glimpses.
        fit = np.maximum(match.fit - np.log1p(variances / self.open.variance) / 2, 0)
        return match._replace(fit=fit * (self.open.time_s >= since_s))

    def _steer(self, tracks: list[Track], match: Match, needed_s: np.ndarray) -> None:
        """Where another track explains a glimpse as well, a moving one coasts, and so gets across."""
        precision = needed_s / (self.open.variance * TYPICAL_GLIMPSE_S)
        offset_deg = match.offset_deg.reshape(precision.shape)
        for place, track in enumerate(tracks):
            for side, direction in enumerate(track.directions):
                if direction.mover and (total := precision[side, place].sum()) > 0:
                    shift_deg = precision[side, place] @ offset_deg[side, place] / total
                    direction.mover.update(direction.mover.azimuth_deg + shift_deg, 1 / total)
                    direction.azimuth_deg = direction.mover.azimuth_deg
            if track.is_moving and precision[0, place].any():
                track.trail.append((self.time_s, track.directions[0].azimuth_deg))

    def _settle(
        self,
        tracks: list[Track],
        directions: list[Direction],
        sums: np.ndarray,
        own_s: np.ndarray,
        fading: np.ndarray,
        sounded_s: np.ndarray,
    ) -> None:
        for direction, tally in dict(zip(directions, map(Tally._make, sums.T.tolist()), strict=True)).items():
            # The more it is heard, the further it may have wandered from where it was heard before.
            direction.loosen(exp(-tally.heard_s * self.tuning.wander_deg / self.tuning.scatter_deg / 4))
            direction.past = direction.past.plus(tally)
        for track, heard_s, times_s in zip(tracks, own_s, sounded_s, strict=True):
            track.past_s += float(heard_s.sum())
            track.past_recent_s += float(heard_s @ fading)
            track.past_last_s = max(track.past_last_s, float(times_s.max()))

    def _strongest_stray(self, fading: np.ndarray) -> Stray | None:
        """The direction that would explain the most of what no track does."""
        window, tuning = self.open, self.tuning
        unexplained_s = window.credit_s(tuning.gate**2 / 2 - self.explained) * fading
        if unexplained_s.sum() < 2 * tuning.faint_glimpse_s:
            return None
        seeds = [window.glimpses[place] for place in np.argsort(-unexplained_s)[:SEEDS]]
        places_deg = [side_deg for seed in seeds for side_deg in (seed.front_deg, seed.back_deg)]
        match = window.match(np.array(places_deg)[:, None])
        own_s = window.credit_s(match.fit - self.explained)
        recent_s = own_s @ fading
        merit_s = recent_s + SHARED_WORTH / 2 * (window.credit_s(match.fit) @ fading)
        for place in np.argsort(-merit_s.round(6), kind="stable").tolist():
            if recent_s[place] < max(recent_s.max() / 2, tuning.faint_glimpse_s):
                continue
            say = own_s[place] * window.say
            azimuth_deg = wrap_deg(places_deg[place] + float(say @ match.offset_deg[place] / say.sum()))
            if self._stands_apart(azimuth_deg, float(say @ match.fit[place])):
                best = window.glimpses[say.argmax()]
                return Stray(
                    azimuth_deg, mirror_deg(azimuth_deg, best.head_deg), float(recent_s[place]), best
                )
        return None

    def _stands_apart(self, azimuth_deg: float, say: float) -> bool:
        """A track that sits between two sources would give way to the other one."""
        for track in self.tracks.values():
            direction = track.directions[0]
            giving_way = 1 + min(say / direction.tally.say, 1) if direction.tally.say else 1
            if track.is_moving:  # its filter may lag a little
                giving_way = 0.5
            if apart_deg(azimuth_deg, direction.azimuth_deg) * giving_way <= self.tuning.same_place_deg:
                return False
        return True


def _best_of_the_others(values: np.ndarray, least: float = 0.0) -> np.ndarray:
    """For each row, the highest of the other rows."""
    if len(values) == 1:
        return np.full_like(values, least)
    second, first = np.sort(values, axis=0)[-2:]
    return np.where(values == first, second, first)
