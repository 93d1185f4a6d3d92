"""All that the plots of one run show, with a colour and a row for everything in it."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from typing import NamedTuple

import numpy as np

from twoears_expert.formats.labels.marks import Mark, Points, along, lanes, resting_at
from twoears_expert.geometry import Angle
from twoears_expert.inquiry.marking import event_marks, eventless_marks
from twoears_expert.inquiry.run import Run
from twoears_expert.report.sound import Cochleagram

# Dark enough for white text, and chosen so that neighbours differ in more than red and green.
PEOPLE_COLOURS = ("#1f6fb2", "#cc5500", "#0b8566", "#a4479b", "#9a7400", "#c2365a", "#4f55c0", "#0e7f96")
OTHER_SOUND, IGNORED = "#3d4754", "#a3abb6"
MOST_ROWS = 8  # of people; those who spoke least share one more
MOST_LANES = 4
MOST_THINGS = 8  # sources that are not people, in the view from above
LONGEST_NAME = 14


class Rival(NamedTuple):
    """A direction that a source has not been cleared of."""

    azimuth_deg: float
    mirrors_deg: float | None  # the source's own, if the head never turned, so that the two move as mirrors

    def beside(self, azimuth_deg: Angle) -> Angle:
        moved_deg = 0 * azimuth_deg if self.mirrors_deg is None else azimuth_deg - self.mirrors_deg
        return self.azimuth_deg - moved_deg


@dataclass(frozen=True)
class Presence:
    """A person, or a source that is nobody's voice."""

    name: str
    last_known: tuple[float, float]  # (time_s, azimuth_deg) at the end of the run
    rivals: list[Rival]
    colour: str
    kind: str  # seen, heard or thing
    marks: list[Mark]

    @cached_property
    def way(self) -> Points:
        """It stays where it was last heard until it is heard again."""
        points: dict[float, float] = {}
        end_s, last_deg = self.last_known
        for mark in [*self.marks, Mark(end_s, end_s, track=resting_at(last_deg))]:
            if points:
                points.setdefault(mark.start_s - 0.01, next(reversed(points.values())))
            times_s = [mark.start_s, *(t for t, _ in mark.track if mark.start_s < t < mark.end_s), mark.end_s]
            points |= zip(times_s, along(mark.track, np.array(times_s)).tolist(), strict=True)
        return tuple(sorted(points.items()))

    def azimuth_at(self, time_s: float) -> float:
        return float(along(self.way, np.array(time_s)))


class Sketch:
    def __init__(self, run: Run, cochleagram: Cochleagram | None) -> None:
        self.cochleagram = cochleagram
        self.name, self.duration_s = run.path.name, run.duration_s
        self.scene = scene = run.scene()
        self.marks = event_marks(scene)
        self.head = run.head_track()
        self.camera_fov_deg = run.record.setup.camera_fov_deg
        self._sources = {source.id: source for source in scene.sources}
        self._colours = dict(zip((person.id for person in scene.people), cycle(PEOPLE_COLOURS), strict=False))
        self.colours = [
            IGNORED if event.ignored else self._colours.get(event.speaker or "", OTHER_SOUND)
            for event in scene.events
        ]
        self.rows, self.lane_of = self._rows()

    def rivals(self, source_id: str | None) -> list[Rival]:
        if not (source := self._sources.get(source_id or "")):
            return []
        mirrors_deg = None if self.scene.turns else source.azimuth_deg
        return [Rival(rival_deg, mirrors_deg) for rival_deg in source.other_azimuths_deg]

    @cached_property
    def presences(self) -> list[Presence]:
        by_speaker, by_source = defaultdict(list), defaultdict(list)
        for mark in sorted([*self.marks, *eventless_marks(self.scene)], key=lambda mark: mark.start_s):
            by_speaker[mark.speaker].append(mark)
            by_source[mark.source].append(mark)
        people = []
        for person in self.scene.people:
            placed = [mark for mark in by_speaker[person.id] if mark.track]
            if person.azimuth_deg is not None:
                rivals = self.rivals(placed[-1].source) if placed and not person.seen else []
                colour, kind = self._colours[person.id], "seen" if person.seen else "heard"
                last_known = self.duration_s, person.azimuth_deg
                people.append(Presence(person.id, last_known, rivals, colour, kind, placed))
        things = []
        for source in self.scene.sources:
            marks = [mark for mark in by_source[source.id] if mark.track]
            if not any(mark.speaker for mark in marks):
                labels = Counter(mark.label for mark in marks if mark.label not in (None, "unknown"))
                name = spoken(labels.most_common(1)[0][0] or "") if labels else source.id
                last_known = self.duration_s, source.azimuth_deg
                things.append(Presence(name, last_known, self.rivals(source.id), OTHER_SOUND, "thing", marks))
        return _longest_heard(people, 2 * MOST_ROWS) + _longest_heard(things, MOST_THINGS)

    def _rows(self) -> tuple[list[tuple[str, int]], list[int]]:
        """Each row's name and number of lanes, and each event's lane counted over all rows."""
        spoken_s: defaultdict[str | None, float] = defaultdict(float)
        for mark in self.marks:
            spoken_s[mark.speaker] += mark.end_s - mark.start_s
        talkers = [person.id for person in self.scene.people if person.id in spoken_s]
        most = sorted(talkers, key=lambda talker: -spoken_s[talker])[:MOST_ROWS]
        members: dict[tuple[str, bool], list[Mark]] = {(name, True): [] for name in talkers if name in most}
        members |= {("other people", False): [], ("other sounds", False): []}
        for mark in self.marks:
            others = ("other people" if mark.speaker else "other sounds", False)
            members.get((mark.speaker or "", True), members[others]).append(mark)
        rows: list[tuple[str, int]] = []
        lane_of: dict[int, int] = {}
        for (name, _), marks in members.items():
            first, own = sum(count for _, count in rows), lanes(marks)
            for lane, in_lane in enumerate(own):
                lane_of |= {id(mark): first + lane % MOST_LANES for mark in in_lane}
            rows += [(name, min(len(own), MOST_LANES))] * bool(own)
        return rows, [lane_of[id(mark)] for mark in self.marks]


def _longest_heard(presences: list[Presence], most: int) -> list[Presence]:
    return sorted(presences, key=lambda one: -sum(mark.end_s - mark.start_s for mark in one.marks))[:most]


def spoken(label: str) -> str:
    return label.replace("_", " ")


def short(name: str, longest: int = LONGEST_NAME) -> str:
    """A user's text, fit for a plot."""
    name = "".join(filter(str.isprintable, " ".join(name.split())))
    return name if len(name) <= longest else f"{name[: longest - 1]}…"
