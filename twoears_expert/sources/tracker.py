"""Posts what the glimpses add up to, for each source that the rules follow."""

from collections.abc import Iterator
from functools import cached_property

from twoears_expert.blackboard import Fact, KnowledgeSource, Posting, Trigger
from twoears_expert.geometry import wrap_deg
from twoears_expert.memory.bearings import Bearings, Track
from twoears_expert.memory.peaks import NEGLIGIBLE_S, Glimpse, Peak, Peaks, Tuning


class Tracker(KnowledgeSource):
    name = "tracker"
    priority = -50  # after the events, whose direction it gives too

    def __init__(self) -> None:
        self._glimpses: dict[Peak, tuple[int, ...]] = {}  # the ids of each peak's latest
        self._evidence: dict[str, tuple[list[Fact], tuple[int, ...]]] = {}  # by source, with its parents
        self._origins: dict[Posting, tuple[Peak, Fact, tuple[int, ...]] | None] = {}  # by sound

    @cached_property
    def _bearings(self) -> Bearings:
        return Bearings(Peaks(Tuning(*map(self.setting, Tuning._fields))))

    def execute(self, trigger: Trigger) -> None:
        bearings = self._bearings
        bearings.advance(self.time_s)
        if self._obey_rules() | self._hear():
            bearings.share_out()
            long_silent = {name: said for name, said in self._evidence.items() if not said[1]}
            self._evidence = {
                name: (not track.shares and long_silent.get(name))
                or (list(_evidence(name, track)), self._parents(track))
                for name, track in bearings.tracks.items()
            }
        facts: dict[Fact, tuple[int, ...]] = {}
        for name, (evidence, parents) in self._evidence.items():
            lately = Fact.of("heard_lately", name, round(bearings.tracks[name].recent_s, 3))
            facts |= dict.fromkeys([*evidence, lately], parents)
        if stray := bearings.strongest_stray():
            where = _rounded(stray.front_deg), _rounded(stray.back_deg)
            facts[Fact.of("stray_sound", *where, round(stray.recent_s, 3))] = self._glimpses[stray]
        self.system.board.state(self.name, facts | self._event_facts())

    def _event_facts(self) -> dict[Fact, tuple[int, ...]]:
        """Where each event came from, and which track has most of that peak."""
        self._origins = {
            sound: self._origins.get(sound) or self._origin(sound)
            for sound in self.read("sound")
            if sound.producer == "events"
        }
        facts = {}
        for sound, origin in self._origins.items():
            if origin:
                peak, came_from, glimpses = origin
                facts[came_from] = (sound.id, *glimpses)
                shares = {
                    name: track.shares.get(peak.merged_into(), 0)
                    for name, track in self._bearings.tracks.items()
                }
                if any(shares.values()):
                    facts[Fact.of("fits_source", sound.fact.args[0], max(shares, key=shares.__getitem__))] = (
                        sound.id,
                    )
        return facts

    def _origin(self, sound: Posting) -> tuple[Peak, Fact, tuple[int, ...]] | None:
        event, start_s, end_s, _ = sound.fact.args
        if not (found := self._bearings.peaks.strongest_between(float(start_s), float(end_s))):
            return None
        peak, heard_s = found
        came_from = Fact.of(
            "came_from", event, _rounded(peak.front_deg), _rounded(peak.back_deg), round(heard_s, 3)
        )
        return peak, came_from, self._glimpses.get(peak, ())

    def _hear(self) -> bool:
        peaks, gained = self._bearings.peaks, dict[Peak, tuple[int, ...]]()
        for posting in self.read("glimpse"):
            if (glimpse := Glimpse._make(posting.fact.args)).heard_s > 0:
                for peak in peaks.hear(glimpse):
                    gained[peak] = (*gained.get(peak, ()), posting.id)
        self._glimpses = {peak: gained.get(peak) or self._glimpses[peak] for peak in peaks.live}
        return bool(gained)

    def _obey_rules(self) -> bool:
        """Returns whether that changed any track."""
        bearings, followed = self._bearings, {name: where for name, *where in self.values("followed")}
        changed = bearings.tracks.keys() ^ followed.keys()
        bearings.tracks = {name: track for name, track in bearings.tracks.items() if name in followed}
        for name, where in followed.items():
            if name in changed:
                bearings.follow(name, *where)
        for name, azimuth_deg in self.values("ruled_out"):
            if name in followed and len(bearings.tracks[name].directions) > 1:
                bearings.rule_out(name, azimuth_deg)
                self._evidence.pop(name, None)
                changed.add(name)
        return bool(changed)

    def _parents(self, track: Track) -> tuple[int, ...]:
        return tuple(sorted({id_ for peak in track.shares for id_ in self._glimpses[peak]}))


def _rounded(azimuth_deg: float) -> float:
    return wrap_deg(round(azimuth_deg, 1))


def _evidence(name: str, track: Track) -> Iterator[Fact]:
    yield Fact.of("heard", name, round(track.heard_s, 3), track.first_s, max(track.first_s, track.last_s))
    for direction in track.directions:
        azimuth_deg, tally = _rounded(direction.azimuth_deg), direction.tally
        yield Fact.of("direction", name, azimuth_deg, round(tally.heard_s, 3), round(tally.favour, 2))
        for other in track.directions:
            if other is not direction and tally.sole_s > NEGLIGIBLE_S:
                evidence = round(tally.sole_s, 3), round(other.tally.apart_s, 3)
                yield Fact.of("told_apart", name, azimuth_deg, _rounded(other.azimuth_deg), *evidence)
