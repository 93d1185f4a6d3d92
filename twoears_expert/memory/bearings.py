"""Tracks, and the glimpses that bear them out over all the positions that the head has had.

Recent glimpses stay open and are shared out afresh, so an early mistake does not last. A track is credited
only with sound that the others do not explain away. This module only counts that evidence.
"""

from collections import deque
from collections.abc import Mapping, Sequence
from math import exp, inf
from typing import NamedTuple

import numpy as np

from twoears_expert.geometry import apart_deg, mirror_deg, wrap_deg
from twoears_expert.memory.glimpses import Glimpse, Tuning, Window
from twoears_expert.memory.sharing import (
    BENEFIT_OF_THE_DOUBT,
    SHARED_WORTH,
    Shares,
    best_of_the_others,
    share,
)
from twoears_expert.memory.tracks import Direction, Tally, Track

OPEN_MEMORIES = 1.5  # for how many times memory_s a glimpse stays open
SETTLING_S = 0.5  # they are settled this much at a time
MOST_OPEN = 256
DIARY_GLIMPSES = 600  # some twenty seconds' worth, for the directions of events
TYPICAL_GLIMPSE_S = 0.04  # the amount of sound for which a glimpse's error is stated
SEEDS = 8  # of the glimpses that are least explained, from which to look for a stray sound
BUSY_S, BUSY_FOR_S = 0.15, 1.0  # a track with less recent sound, or a longer pause, is in nobody's way
LONGEST_WAIT_S = 0.25  # before glimpses that are no news are shared out
SECOND_START_S = 0.7  # a track that is dropped at once is not started again within this time
CITED_GLIMPSES = 3


class Stray(NamedTuple):
    azimuth_deg: float
    mirror_deg: float
    recent_s: float
    glimpse: Glimpse  # the one that says most for it


class Bearings:
    def __init__(self, tuning: Tuning) -> None:
        self.tuning = tuning
        self.time_s = self.head_deg = 0.0
        self.tracks: dict[str, Track] = {}
        self.open = Window(tuning)
        self.explained = np.empty(0)  # each open glimpse's best fit to a track
        self.stray: Stray | None = None
        self.diary: deque[Glimpse] = deque(maxlen=DIARY_GLIMPSES)
        self._waiting: list[Glimpse] = []
        self._false_starts: list[Track] = []
        self._shared_s = self._turned_s = 0.0

    def follow(self, starts_deg: Mapping[str, tuple[float, float]]) -> None:
        """Keep just these tracks. A new one starts at its two directions."""
        self._false_starts += (track for name, track in self.tracks.items() if name not in starts_deg)
        self.tracks = {
            name: self.tracks.get(name) or Track(name, list(map(Direction, sides_deg)), self.time_s)
            for name, sides_deg in starts_deg.items()
        }

    def advance(self, time_s: float, glimpses: Sequence[Glimpse]) -> None:
        """Let time pass, in which these were glimpsed."""
        elapsed_s, self.time_s = time_s - self.time_s, time_s
        self._waiting += glimpses
        self.diary += glimpses
        if glimpses and apart_deg(head_deg := glimpses[-1].head_deg, self.head_deg) > 1:
            self.head_deg, self._turned_s = head_deg, time_s
        fading = exp(-elapsed_s / self.tuning.memory_s)
        for track in self.tracks.values():
            track.recent_s *= fading
            track.past_recent_s *= fading
            for direction in track.directions:
                if direction.mover:
                    direction.mover.predict(elapsed_s, self.head_deg)

    def is_due(self, glimpses: Sequence[Glimpse]) -> bool:
        """Sharing out can wait a little while one source just goes on sounding, and the head rests."""
        if not self._waiting:
            return False
        if not glimpses or self.time_s > self._shared_s + LONGEST_WAIT_S or self.time_s < self._turned_s + 1:
            return True
        going = [track for track in self.tracks.values() if track.last_s >= self._shared_s]
        if (
            len(going) != 1
            or going[0].recent_s < BUSY_S
            or any(one.is_moving for one in self.tracks.values())
        ):
            return True
        elsewhere_s = (
            glimpse.heard_s
            for glimpse in self._waiting
            if min(map(going[0].apart_from, (glimpse.front_deg, glimpse.back_deg)))
            > self.tuning.same_place_deg
        )
        return sum(elsewhere_s) > 1.5 * self.tuning.faint_glimpse_s

    def is_lively(self, track: Track) -> bool:
        """Whether what is known of it may be changing quickly."""
        return self.time_s < max(track.last_s, track.born_s, self._turned_s) + BUSY_FOR_S

    def share_out(self) -> None:
        window, tracks = self.open, list(self.tracks.values())
        window.add(self._waiting)
        self._waiting, self._shared_s = [], self.time_s
        age_s = self.time_s - window.time_s
        fading, settled = np.exp(age_s / -self.tuning.memory_s), self._old_enough(age_s)
        self.explained = np.zeros(len(age_s))
        if tracks and window.glimpses:
            shares = share(window, tracks, self.time_s, fading)
            self.explained = shares.fit[0].max(axis=0)
            self._name_owners(tracks, shares)
            if any(moving := [track.is_moving for track in tracks]):
                self._steer(tracks, shares)
                settled |= shares.owns[:, moving].any(axis=(0, 1))
            self._take_stock(tracks, shares, fading, settled)
        self._false_starts = [one for one in self._false_starts if one.born_s > self.time_s - SECOND_START_S]
        self.stray = self._strongest_stray(fading)
        if settled.any():
            window.keep(~settled)
            self.explained = self.explained[~settled]

    def _old_enough(self, age_s: np.ndarray) -> np.ndarray:
        """Which glimpses to settle."""
        open_s = OPEN_MEMORIES * self.tuning.memory_s
        if len(age_s) > MOST_OPEN:
            return age_s >= age_s[MOST_OPEN // 4]
        return age_s > (open_s if len(age_s) and age_s[0] > open_s + SETTLING_S else np.inf)

    def _name_owners(self, tracks: list[Track], shares: Shares) -> None:
        ids: list[list[int]] = [[] for _ in tracks]
        rows = zip(self.open.glimpses, shares.owners.tolist(), self.explained.tolist(), strict=True)
        for glimpse, place, fit in rows:
            glimpse.owner = tracks[place].name if fit else None
            if fit:
                ids[place].append(glimpse.id)
        for track, its_ids in zip(tracks, ids, strict=True):
            track.latest_ids = tuple(its_ids[-CITED_GLIMPSES:]) or track.latest_ids

    def _steer(self, tracks: list[Track], shares: Shares) -> None:
        """Where a busy track explains a glimpse as well, a moving one coasts, and so gets across."""
        busy = [[track.recent_s > BUSY_S and track.last_s > self.time_s - BUSY_FOR_S] for track in tracks]
        telling_s = self.open.credit_s(shares.fit - best_of_the_others(shares.fit[0] * busy))
        precision = telling_s / (self.open.variance * TYPICAL_GLIMPSE_S)
        for place, track in enumerate(tracks):
            for side, direction in enumerate(track.directions):
                if direction.mover and (total := precision[side, place].sum()) > 0:
                    shift_deg = precision[side, place] @ shares.offset_deg[side, place] / total
                    direction.mover.update(direction.mover.azimuth_deg + shift_deg, 1 / total)
                    direction.azimuth_deg = direction.mover.azimuth_deg
            if track.is_moving and precision[0, place].any():
                track.trail.append((self.time_s, track.directions[0].azimuth_deg))

    def _take_stock(
        self, tracks: list[Track], shares: Shares, fading: np.ndarray, settled: np.ndarray
    ) -> None:
        """Sum what is settled now, and what stays open."""
        parts = np.array([settled, ~settled], float).T
        tallies = (shares.tallies @ parts).transpose(2, 1, 3, 0).tolist()  # by track, side and part
        amounts_s = (shares.own_s @ np.concatenate([parts, parts * fading[:, None]], axis=1)).tolist()
        sounded_s = (shares.own_s > self.tuning.faint_glimpse_s) * self.open.time_s
        lasts_s = (sounded_s[:, None] * parts.T).max(axis=2).tolist()
        # The more a source is heard, the further it may have wandered from where it was heard before.
        wander_hz = self.tuning.wander_deg / self.tuning.scatter_deg / 4
        for place, track in enumerate(tracks):
            for direction, (done, recent) in zip(track.directions, tallies[place], strict=False):
                if done[0]:
                    direction.loosen(exp(-done[0] * wander_hz))
                    direction.past = direction.past.plus(Tally(*done))
                direction.take_stock(Tally(*recent))
            track.take_stock(amounts_s[place], lasts_s[place])
            if track.last_s and track.first_s > self.time_s:
                track.first_s = float(sounded_s[place][sounded_s[place] > 0].min(initial=track.last_s))

    def _strongest_stray(self, fading: np.ndarray) -> Stray | None:
        """The direction that would explain the most of what no track does."""
        window, tuning = self.open, self.tuning
        taken = BENEFIT_OF_THE_DOUBT * self.explained
        unexplained_s = window.credit_s(tuning.gate**2 / 2 - taken) * fading
        if unexplained_s.sum() < 1.5 * tuning.faint_glimpse_s:
            return None
        seeds = [window.glimpses[place] for place in np.argsort(-unexplained_s)[:SEEDS]]
        places_deg = [side_deg for seed in seeds for side_deg in (seed.front_deg, seed.back_deg)]
        match = window.match(np.array(places_deg)[:, None])
        own_s = window.credit_s(match.fit - taken)
        recent_s = own_s @ fading
        merit_s = recent_s + SHARED_WORTH / 2 * (window.credit_s(match.fit) @ fading)
        for place in np.argsort(-merit_s.round(6), kind="stable").tolist():
            if recent_s[place] < max(recent_s.max() / 2, tuning.faint_glimpse_s):
                continue
            say = own_s[place] * window.say
            azimuth_deg = wrap_deg(places_deg[place] + float(say @ match.offset_deg[place] / say.sum()))
            best = window.glimpses[say.argmax()]
            stray = Stray(azimuth_deg, mirror_deg(azimuth_deg, best.head_deg), float(recent_s[place]), best)
            if self._stands_apart(stray, float(say @ match.fit[place])):
                return stray
        return None

    def _stands_apart(self, stray: Stray, say: float) -> bool:
        """From every track, and from those that have just come to nothing."""
        near_deg = self.tuning.same_place_deg
        for track in self.tracks.values():
            direction = track.directions[0]
            gap_deg = min(apart_deg(side_deg, direction.azimuth_deg) for side_deg in stray[:2])
            # A filter may lag, and a still track between two sources would give way to the other one.
            gap_deg *= 0.5 if track.is_moving else 1 + min(say / (direction.tally.say or inf), 1)
            if gap_deg <= near_deg:
                return False
        return all(track.apart_from(stray.azimuth_deg) > near_deg / 2 for track in self._false_starts)
