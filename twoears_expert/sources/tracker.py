"""Posts what the glimpses add up to, for each source that the rules follow."""

from collections.abc import Iterator
from functools import cached_property

from twoears_expert.blackboard import Fact, KnowledgeSource, Posting, Trigger
from twoears_expert.geometry import apart_deg, wrap_deg
from twoears_expert.memory.bearings import OPEN_MEMORIES, Bearings
from twoears_expert.memory.drift import Drift, find_drift, set_moving, set_still
from twoears_expert.memory.glimpses import Glimpse, Tuning
from twoears_expert.memory.motion import Gait
from twoears_expert.memory.origins import Origin, origin
from twoears_expert.memory.tracks import Track

# A fact is stated afresh only when it has changed by this much, which spares Prolog and the run file.
STEP_SHARE, STEP_S, STEP_DEG = 0.1, 0.002, 0.5
CITED_GLIMPSES = 3

Said = dict[Fact, tuple[int, ...]]  # with the ids of the glimpses that each rests on


class Tracker(KnowledgeSource):
    name = "tracker"
    priority = -50  # after the events, whose direction it gives too

    def __init__(self) -> None:
        self._said: dict[tuple[str, str], Said] = {}  # by source and topic
        self._origins: dict[Posting, Origin | None] = {}  # by sound
        self._drift: Drift | None = None

    @cached_property
    def _bearings(self) -> Bearings:
        return Bearings(Tuning(*map(self.setting, Tuning._fields)))

    def execute(self, trigger: Trigger) -> None:
        bearings = self._bearings
        changed = self._obey_rules()
        glimpses = [Glimpse(posting.id, self.time_s, *posting.fact.args) for posting in self.read("glimpse")]
        glimpses = [glimpse for glimpse in glimpses if glimpse.heard_s > 0]
        bearings.advance(self.time_s, glimpses)
        self._drift = bearings.stray = None
        if changed or glimpses:
            bearings.share_out()
            self._drift = self._find_drift(glimpses)

        facts: Said = {}
        for track in bearings.tracks.values():
            facts |= self._evidence(track)
            if track.is_moving:
                for other in bearings.tracks.values():
                    if other is not track and (wake_deg := track.wake_deg(other)) is not None:
                        facts[Fact.of("in_wake", other.name, track.name, round(wake_deg))] = ()
        if stray := bearings.stray:
            where = _rounded(stray.azimuth_deg), _rounded(stray.mirror_deg)
            if stray.recent_s > bearings.tuning.faint_glimpse_s:
                facts[Fact.of("stray_sound", *where, round(stray.recent_s, 3))] = (stray.glimpse.id,)
        if drift := self._drift:
            amounts = (
                round(value, 2) for value in (drift.gap_share, drift.along_s, drift.still_s, drift.fit_ratio)
            )
            speed = round(drift.paths[0].speed_deg_s)
            facts[Fact.of("drift", drift.track.name, speed, round(drift.travel_deg), *amounts)] = (
                drift.glimpse.id,
            )
        self.system.board.state(self.name, facts | self._event_facts())

    def _obey_rules(self) -> bool:
        """Returns whether that changed any track."""
        bearings, followed = self._bearings, {name: where for name, *where in self.values("followed")}
        changed = bearings.tracks.keys() ^ followed.keys()
        if changed:
            bearings.tracks = {name: track for name, track in bearings.tracks.items() if name in followed}
            self._said = {key: said for key, said in self._said.items() if key[0] in followed}
            for name, where in followed.items():
                if name in changed:
                    bearings.follow(name, *where)
        for name, azimuth_deg in self.values("ruled_out"):
            if (track := bearings.tracks.get(name)) and len(track.directions) > 1:
                track.directions.remove(track.nearest(azimuth_deg))
                changed.add(name)
        gaits = {name: Gait(*numbers) for name, *numbers in self.values("gait")}
        for name, track in bearings.tracks.items():
            if (name in gaits) != track.is_moving:
                changed.add(name)
                if track.is_moving:
                    set_still(track)
                else:
                    found = self._drift if self._drift and self._drift.track is track else None
                    set_moving(bearings, track, found, gaits[name])
            for direction in track.directions:
                if direction.mover:
                    direction.mover.gait = gaits[name]
        return bool(changed)

    def _find_drift(self, glimpses: list[Glimpse]) -> Drift | None:
        """A source that moves leaves stray sound, and then young tracks, in its wake."""
        bearings = self._bearings
        tracks, tuning = bearings.tracks, bearings.tuning
        since_s = self.time_s - OPEN_MEMORIES * tuning.memory_s
        heard = [track for track in tracks.values() if track.last_s > since_s and not track.is_moving]
        young = {track.name for track in heard[1:] if track.born_s > since_s}
        ends = [glimpse for glimpse in glimpses if glimpse.owner is None or glimpse.owner in young]
        end = max(ends, key=lambda glimpse: glimpse.heard_s, default=None)
        if heard and end and end.heard_s > 2 * tuning.faint_glimpse_s:
            return find_drift(bearings, end)
        return None

    def _evidence(self, track: Track) -> Said:
        last_s = max(track.last_s, min(track.first_s, track.born_s))
        topics = {
            "when": [
                Fact.of("heard", track.name, round(track.heard_s, 3), min(track.first_s, last_s), last_s)
            ],
            "lately": [Fact.of("heard_lately", track.name, round(track.recent_s, 3))],
            "where": list(_whereabouts(track)),
        }
        facts: Said = {}
        for topic, fresh in topics.items():
            said = self._said.get((track.name, topic), {})
            if len(said) != len(fresh) or not all(map(_is_close, said, fresh)):
                said = self._said[track.name, topic] = dict.fromkeys(fresh, self._latest_ids(track))
            facts |= said
        return facts

    def _latest_ids(self, track: Track) -> tuple[int, ...]:
        ids = []
        for glimpse in reversed(self._bearings.diary):
            if len(ids) == CITED_GLIMPSES or glimpse.time_s < track.last_s - 1:
                break
            if glimpse.owner == track.name:
                ids.append(glimpse.id)
        return tuple(reversed(ids))

    def _event_facts(self) -> Said:
        """Where each of the segmenter's events came from, and which track has most of that."""
        bearings = self._bearings
        self._origins = {
            sound: self._origins.get(sound)
            or origin(bearings.diary, *map(float, sound.fact.args[1:3]), bearings.tuning)
            for sound in self.read("sound")
            if sound.producer == "events"
        }
        facts = {}
        for sound, found in self._origins.items():
            if found:
                event, where = sound.fact.args[0], (_rounded(found.front_deg), _rounded(found.back_deg))
                cited = (glimpse.id for glimpse in found.glimpses[:CITED_GLIMPSES])
                facts[Fact.of("came_from", event, *where, round(found.heard_s, 3))] = (sound.id, *cited)
                if source := found.owner(bearings.tracks):
                    facts[Fact.of("fits_source", event, source)] = (sound.id,)
        return facts


def _rounded(azimuth_deg: float) -> float:
    return wrap_deg(round(azimuth_deg, 1))


def _whereabouts(track: Track) -> Iterator[Fact]:
    name = track.name
    for direction in track.directions:
        azimuth_deg, tally = _rounded(direction.azimuth_deg), direction.tally
        yield Fact.of("direction", name, azimuth_deg, round(tally.heard_s, 3), round(direction.favour, 2))
        for other in track.directions:
            if other is not direction and tally.apart_s > 2 * STEP_S:
                evidence = round(tally.apart_s, 3), round(other.tally.apart_s, 3)
                yield Fact.of("told_apart", name, azimuth_deg, _rounded(other.azimuth_deg), *evidence)
    yield Fact.of("blur", name, round(track.directions[0].error_deg, 1))
    if track.is_moving and (travel_deg := track.travel_deg) is not None:
        yield Fact.of("travelled", name, round(travel_deg))


def _is_close(said: Fact, fresh: Fact) -> bool:
    if said == fresh or said.name != fresh.name:
        return said == fresh
    if said.name == "heard" and said.args[2:] != fresh.args[2:]:
        return False
    angles = {"direction": 1, "told_apart": 2}.get(said.name, 0)
    return all(
        apart_deg(old, new) < STEP_DEG if place < angles else abs(old - new) <= max(STEP_SHARE * new, STEP_S)
        for place, (old, new) in enumerate(zip(said.args[1:], fresh.args[1:], strict=True))
    )
