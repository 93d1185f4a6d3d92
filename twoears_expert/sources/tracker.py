"""Posts what the glimpses add up to, for each source that the rules follow."""

from collections.abc import Iterator
from functools import cached_property

from twoears_expert.blackboard import Fact, KnowledgeSource, Trigger
from twoears_expert.geometry import wrap_deg
from twoears_expert.memory.bearings import Bearings, Direction, Glimpse, Track, Tuning

NEGLIGIBLE_S = 0.005


class Tracker(KnowledgeSource):
    name = "tracker"

    def __init__(self) -> None:
        self._parents: dict[Track, tuple[int, ...]] = {}  # each track's latest glimpses
        self._evidence: dict[str, list[Fact]] = {}  # as last stated

    @cached_property
    def _bearings(self) -> Bearings:
        return Bearings(Tuning(*map(self.setting, Tuning._fields)))

    def execute(self, trigger: Trigger) -> None:
        self._obey_rules()
        bearings, gained = self._bearings, dict[Track, tuple[int, ...]]()
        bearings.advance(self.time_s)
        for posting in self.read("glimpse"):
            for track in bearings.hear(Glimpse._make(posting.fact.args)):
                gained[track] = (*gained.get(track, ()), posting.id)
        self._parents = {
            track: gained.get(track) or self._parents.get(track, ()) for track in bearings.tracks
        }
        facts = {}
        for name, track in bearings.named.items():
            if track in gained or name not in self._evidence:
                self._evidence[name] = list(_evidence(name, track))
            lately = Fact.of("heard_lately", name, round(track.recent_s, 3) * (track.recent_s > NEGLIGIBLE_S))
            facts |= dict.fromkeys([*self._evidence[name], lately], self._parents[track])
        if (stray := bearings.strongest_stray()) and stray.recent_s > NEGLIGIBLE_S:
            fact = Fact.of("stray_sound", *map(_azimuth_deg, stray.directions), round(stray.recent_s, 3))
            facts[fact] = self._parents[stray]
        self.system.board.state(self.name, facts)

    def _obey_rules(self) -> None:
        named, followed = self._bearings.named, {name: where for name, *where in self.values("followed")}
        for name in named.keys() - followed.keys():
            del named[name]
            self._evidence.pop(name, None)
        for name, where in followed.items():
            if name not in named:
                self._bearings.name(name, *where)
        for name, azimuth_deg in self.values("ruled_out"):
            if name in named and len(named[name].directions) > 1:
                self._bearings.rule_out(name, azimuth_deg)
                self._evidence.pop(name, None)


def _azimuth_deg(direction: Direction) -> float:
    return wrap_deg(round(direction.azimuth_deg, 1))


def _evidence(name: str, track: Track) -> Iterator[Fact]:
    yield Fact.of("heard", name, round(track.heard_s, 3), track.first_s, track.last_s)
    for direction in track.directions:
        azimuth_deg = _azimuth_deg(direction)
        yield Fact.of("direction", name, azimuth_deg, round(direction.heard_s, 3), round(direction.favour, 2))
        for other in track.directions:
            if other is not direction and direction.sole_s > NEGLIGIBLE_S:
                evidence = round(direction.sole_s, 3), round(other.apart_s, 3)
                yield Fact.of("told_apart", name, azimuth_deg, _azimuth_deg(other), *evidence)
