"""Reading a scene off the facts that the knowledge has concluded."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from math import inf
from typing import Any

from twoears_expert.blackboard import Posting
from twoears_expert.scene.entries import Event, Person, Scene, Source, Turn
from twoears_expert.scene.paths import SourcePath, nearest

STANDING = ("located", "rival", "confidence", "distance", "known_as")  # these count if they hold at the end
# These leave the board when they are old, so the last one about each subject counts.
LAST_SAID = (
    "sound",
    "named",
    "ignored",
    "came_from",
    "heard_from",
    "spoke",
    "duplicate",
    "merged",
    "shows",
    "seen_speaking",
    "part_of",
    "residue",
)


class SceneBuilder:
    """Give it a run's postings in order, as they are made or from a file."""

    NAMES = frozenset({*STANDING, *LAST_SAID, "head_moved", "heard", "direction", "face", "face_left"})

    def __init__(self) -> None:
        self._standing: list[Posting] = []
        self._last: dict[str, dict[str, tuple[Any, ...]]] = {name: {} for name in LAST_SAID}
        self._faces: dict[str, tuple[float, float | None]] = {}  # until when each was seen, and where
        self._turns: list[Turn] = []
        self._paths: defaultdict[str, SourcePath] = defaultdict(SourcePath)

    def add(self, postings: Iterable[Posting]) -> None:
        for posting in postings:
            name, args = posting.fact
            if name not in self.NAMES:
                continue
            if name in STANDING:
                self._standing.append(posting)
            elif name in LAST_SAID:
                self._last[name][str(args[0])] = args[1:]
            elif name == "heard":
                self._paths[str(args[0])].last_heard_s = float(args[3])
            elif name == "direction":
                self._paths[str(args[0])].add(posting.time_s, float(args[1]))
            elif name in ("face", "face_left"):
                self._faces[str(args[0])] = (inf if name == "face" else float(args[2])), float(args[1])
            else:
                self._turns.append(Turn(*map(float, (args[2], args[0], args[1]))))
        if len(self._standing) > 1000:
            self._standing = [posting for posting in self._standing if posting.ended is None]

    def scene(self) -> Scene:
        sources = {source.id: source for source in self._sources()}
        standing = (posting.fact for posting in self._standing if posting.ended is None)
        names = {str(args[0]): str(args[1]) for name, args in standing if name == "known_as"}
        # A mixture's parts take its place.
        gone = {mixture for mixture, _ in self._last["part_of"].values()} | self._last["residue"].keys()
        events = [self._event(event, sources, names) for event in self._last["sound"] if event not in gone]
        events.sort(key=lambda event: event.start_s)
        return Scene([*sources.values()], events, self._people(events, names), [*self._turns])

    def _people(self, events: list[Event], names: dict[str, str]) -> list[Person]:
        """Each where they were last seen or heard."""
        signs = [(event.end_s, event.speaker, event.azimuth_deg, False) for event in events]
        for face, said in self._last["shows"].items():
            last_s, azimuth_deg = self._faces.get(face, (0.0, None))
            signs.append((last_s, self._person(said, names), azimuth_deg, True))
        people: dict[str, Person] = {}
        for _, person, azimuth_deg, seen in sorted(signs, key=lambda sign: sign[0]):
            if person:
                was = people.get(person, Person(person, None))
                people[person] = Person(
                    person, was.azimuth_deg if azimuth_deg is None else azimuth_deg, was.seen or seen
                )
        return sorted(people.values(), key=lambda person: _natural_order(person.id))

    def _person(self, said: tuple[Any, ...] | None, names: dict[str, str]) -> str | None:
        person = self._heir("merged", said)
        return person and names.get(person, person)

    def _sources(self) -> Iterator[Source]:
        holding: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
        for posting in self._standing:
            name, (subject, value) = posting.fact
            if posting.ended is None and not isinstance(value, str):
                holding[name, str(subject)].append(float(value))
        located = [subject for name, subject in holding if name == "located"]
        for source in sorted(located, key=_natural_order):
            azimuth_deg, *others_deg = holding["located", source] + holding["rival", source]
            confidence = min(max(holding["confidence", source], default=0.0), 1.0)
            yield Source(
                source,
                azimuth_deg,
                others_deg,
                confidence,
                self._paths[source].ending_at(azimuth_deg),
                min(holding["distance", source], default=None),
            )

    def _event(self, event: str, sources: dict[str, Source], names: dict[str, str]) -> Event:
        last = self._last
        start_s, end_s, _ = last["sound"][event]
        source = sources.get(self._heir("duplicate", last["heard_from"].get(event), sources) or "")
        sides_deg = [float(side) for side in last["came_from"].get(event, ())[:2]]
        azimuth_deg = nearest(sides_deg or [source.azimuth_deg], source.azimuth_deg) if source else None
        if not source and event in last["part_of"]:  # its mask was aimed there, whatever became of the source
            azimuth_deg = sides_deg[0]
        (label,), ignored = last["named"].get(event, ["unknown"]), event in last["ignored"]
        speaker = None if ignored else self._person(last["spoke"].get(event), names)
        if event in last["seen_speaking"]:
            azimuth_deg = float(last["seen_speaking"][event][1])
        return Event(
            event,
            float(start_s),
            float(end_s),
            source.id if source else None,
            azimuth_deg,
            str(label),
            ignored,
            speaker,
        )

    def _heir(
        self, relation: str, said: tuple[Any, ...] | None, survivors: Container[str] = ()
    ) -> str | None:
        """The id that an id has come to, through any number of merges."""
        line = [str(name) for name in said or ()]
        for name in line:
            if name not in survivors:
                line += {str(heir) for heir in self._last[relation].get(name, ())}.difference(line)
        return line[-1] if line else None


def _natural_order(name: str) -> tuple[int, str]:
    """Puts s2 before s10."""
    return len(name), name
