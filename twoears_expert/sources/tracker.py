"""Posts what the glimpses add up to, for each source that the rules follow."""

from collections.abc import Iterator
from functools import cached_property
from math import inf
from operator import attrgetter
from typing import Any

from twoears_expert.blackboard import Fact, KnowledgeSource, Posting, Trigger
from twoears_expert.memory.ambience import Ambience
from twoears_expert.memory.bearings import Bearings
from twoears_expert.memory.drift import Drift, find_drift, set_moving, set_still
from twoears_expert.memory.glimpses import Glimpse, Tuning
from twoears_expert.memory.motion import Gait
from twoears_expert.memory.origins import Origin, origin
from twoears_expert.memory.tracks import Track
from twoears_expert.sources.track_facts import Said, TrackFacts, rounded_deg

EVENTS = "events"
QUIET_S = 0.45  # what is said of a track that is not sounding is brought up to date only after this long
CITED_GLIMPSES = 3


class Tracker(KnowledgeSource):
    name = "tracker"
    priority = -50  # after the events, whose direction it gives too

    def __init__(self) -> None:
        self._track_facts: dict[str, TrackFacts] = {}
        self._of_tracks: dict[str, tuple[float, Said]] = {}  # since when each has stood
        self._passing: Said = {}
        self._of_events: Said = {}
        self._origins: dict[Posting, Origin | None] = {}  # by sound
        self._drifts: dict[str, Drift] = {}  # the latest from each track, since the rules answer ticks later
        self._orders: list[list[Posting]] = []

    @cached_property
    def _ambience(self) -> Ambience:
        return Ambience(self.setting("ambience_s"))

    @cached_property
    def _bearings(self) -> Bearings:
        return Bearings(Tuning(*map(self.setting, Tuning._fields)))

    def execute(self, trigger: Trigger) -> None:
        bearings, changed, glimpses = self._bearings, self._obey_rules(), self._glimpses()
        bearings.advance(self.time_s, glimpses)
        is_stale, self._passing = bool(self._passing), {}
        if is_news := changed or bearings.is_due(glimpses):
            bearings.share_out()
            self._passing = dict(self._passing_facts(find_drift(bearings, glimpses)))
        if changed:
            self._of_tracks = {}
        for name, track in bearings.tracks.items():
            said_s = self._of_tracks[name][0] if name in self._of_tracks else -inf
            if self.time_s > said_s + QUIET_S or (is_news and bearings.is_lively(track)):
                self._of_tracks[name], is_stale = (self.time_s, self._about(track)), True
        sounds = [sound for sound in self.read("sound") if sound.producer == EVENTS]
        if is_news or sounds != list(self._origins):
            self._of_events, is_stale = dict(self._event_facts(sounds)), True
        if is_stale:
            of_tracks = {fact: ids for _, said in self._of_tracks.values() for fact, ids in said.items()}
            self.system.board.state(self.name, of_tracks | self._passing | self._of_events)

    def _about(self, track: Track) -> Said:
        share = self._ambience.share_at(track.directions[0].azimuth_deg - self._bearings.head_deg)
        return self._track_facts[track.name].about(track, 0 if self._is_murmur() else share)

    def _glimpses(self) -> list[Glimpse]:
        """Those of a lull are dropped, unless the background itself comes steadily from some place."""
        rows: list[tuple[Any, ...]] = [(one.id, self.time_s, *one.fact.args) for one in self.read("glimpse")]
        glimpses = [glimpse for row in rows if (glimpse := Glimpse(*row)).heard_s > 0]
        if EVENTS not in self.system.sources:
            return glimpses
        if not (foreground := self.values("foreground")):
            self._ambience.learn(self.time_s, glimpses)
            return glimpses if self._is_murmur() else []
        worth, discount = self.setting("quiet_worth") + foreground[0][0], self.setting("ambience_discount")
        for glimpse in glimpses:
            glimpse.salience = worth / (1 + discount * self._ambience.share_at(glimpse.lateral_deg))
        return glimpses

    def _is_murmur(self) -> bool:
        return self._ambience.share >= self.setting("murmur_share")

    def _obey_rules(self) -> bool:
        """Returns whether they have said anything new."""
        if (orders := [self.read(name) for name in ("followed", "ruled_out", "gait")]) == self._orders:
            return False
        self._orders, bearings = orders, self._bearings
        bearings.follow({name: (here, mirror) for name, here, mirror in self.values("followed")})
        self._track_facts = {name: self._track_facts.get(name) or TrackFacts() for name in bearings.tracks}
        for name, azimuth_deg in self.values("ruled_out"):
            if (track := bearings.tracks.get(name)) and len(track.directions) > 1:
                track.directions.remove(track.nearest(azimuth_deg))
        gaits = {name: Gait(*numbers) for name, *numbers in self.values("gait")}
        for name, track in bearings.tracks.items():
            if name in gaits:
                set_moving(bearings, track, self._drifts.pop(name, None), gaits[name].checked(name))
            elif track.is_moving:
                set_still(track)
        return True

    def _passing_facts(self, drift: Drift | None) -> Iterator[tuple[Fact, tuple[int, ...]]]:
        """What may call for a new track, for one to move, or for two to become one."""
        tracks = self._bearings.tracks.values()
        if stray := self._bearings.stray:
            where = rounded_deg(stray.azimuth_deg), rounded_deg(stray.mirror_deg)
            yield Fact.of("stray_sound", *where, round(stray.recent_s, 3)), (stray.glimpse.id,)
        self._drifts = {
            name: one for name, one in self._drifts.items() if one.glimpse.time_s > self.time_s - 1
        }
        if drift:
            self._drifts[drift.track.name] = max(
                drift, self._drifts.get(drift.track.name, drift), key=attrgetter("along_s")
            )
            sizes = round(drift.paths[0].speed_deg_s), round(drift.travel_deg)
            amounts = (
                round(one, 2) for one in (drift.gap_share, drift.along_s, drift.still_s, drift.fit_ratio)
            )
            yield Fact.of("drift", drift.track.name, *sizes, *amounts), (drift.glimpse.id,)
        for track in (track for track in tracks if track.is_moving):
            for other in tracks:
                if other is not track and (wake_deg := track.wake_deg(other)) is not None:
                    yield Fact.of("in_wake", other.name, track.name, round(wake_deg)), other.latest_ids

    def _event_facts(self, sounds: list[Posting]) -> Iterator[tuple[Fact, tuple[int, ...]]]:
        """Where each of the segmenter's events came from, and which track has most of that."""
        bearings, known = self._bearings, self._origins
        self._origins, earlier = {}, {sound.fact.args[0] for sound in known}
        for sound in sounds:
            event, start_s, end_s, _ = sound.fact.args
            if event not in earlier:
                self._ambience.forget_since(float(start_s))
            found = known.get(sound) or origin(bearings.diary, float(start_s), float(end_s), bearings.tuning)
            self._origins[sound] = found
            if found:
                where = rounded_deg(found.front_deg), rounded_deg(found.back_deg)
                cited = (glimpse.id for glimpse in found.glimpses[:CITED_GLIMPSES])
                yield Fact.of("came_from", event, *where, round(found.heard_s, 3)), (sound.id, *cited)
                if source := found.owner(bearings.tracks):
                    yield Fact.of("fits_source", event, source), (sound.id,)
