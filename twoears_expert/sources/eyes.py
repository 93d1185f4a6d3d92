"""Posts the faces in view, how like each known person they look, and what they did during each event."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from math import isfinite
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from twoears_expert.blackboard import Fact, KnowledgeSource, Posting, Trigger
from twoears_expert.errors import TwoEarsError
from twoears_expert.geometry import apart_deg, wrap_deg
from twoears_expert.memory.people import Dossiers
from twoears_expert.seeing.eye import Eye
from twoears_expert.seeing.looks import Looks, likeness
from twoears_expert.seeing.sighting import Sighting

if TYPE_CHECKING:
    from twoears_expert.memory.faces import FaceMemory, FaceTrack

MOST_FACES = 64  # in one frame
COUNTED_VIEWS, COUNTED_S = 25, 3.0  # beyond these, how much a face has been seen is not counted
DIARY_S = 62.0  # longer than any event
COMPARE_EVERY_S = 1.0
NEVER_S = 1e6


class _View(NamedTuple):
    time_s: float
    face: str
    azimuth_deg: float
    mouth_motion: float | None


class Eyes(KnowledgeSource):
    name = "eyes"
    priority = -60  # after the tracker, which says where events came from

    def __init__(self, eye: Eye) -> None:
        self.fingerprint = eye.fingerprint
        self._eye = eye
        self._waiting: list[tuple[Sequence[Sighting], float, float]] = []
        self._frame_s = self._compared_s = 0.0
        self._diary: deque[_View] = deque()
        self._dossiers = Dossiers[Looks]()
        self._places: dict[str, Fact] = {}
        self._decisions: object = None
        self._likenesses: list[Fact] = []
        self._about: dict[
            Posting, list[Fact]
        ] = {}  # by the sound, or the direction of one, that they are about

    def hears_input(self) -> bool:
        return True

    def take(self, frame: Any, head_deg: float, time_s: float) -> None:
        """Look at a frame now, as the caller may reuse it. What it shows is posted with the next tick."""
        sightings = _checked(frame) if isinstance(frame, list | tuple) else self._eye.look(frame, time_s)
        self._waiting.append((sightings, head_deg, time_s))

    @cached_property
    def _memory(self) -> "FaceMemory":
        from twoears_expert.memory.faces import FaceMemory, FaceTuning  # slow to import

        return FaceMemory(FaceTuning(*(self.setting(f"face_{name}") for name in FaceTuning._fields)))

    def execute(self, trigger: Trigger) -> None:
        self._see()
        owners = dict(self.values("shows"))
        tracks = [track for track in self._memory.tracks if not track.ended or track.id in owners]
        self._places = {track.id: self._place(track) for track in tracks}
        self._compare(tracks, owners)
        self._about = {
            posting: self._about[posting] if posting in self._about else list(describe(*posting.fact.args))
            for name, describe in [("sound", self._in_view_during), ("came_from", self._watched)]
            for posting in self.read(name)
        }
        standing = [
            Fact.of("camera", self._eye.fov_deg),
            *map(_seen, tracks),
            *self._places.values(),
            *self._likenesses,
        ]
        about = {fact: (posting.id,) for posting, facts in self._about.items() for fact in facts}
        self.system.board.state(self.name, {**dict.fromkeys(standing, ()), **about})

    def _see(self) -> None:
        for sightings, head_deg, time_s in self._waiting:
            self._frame_s = time_s
            self._memory.see(sightings, head_deg, self._frame_s, self._eye.fov_deg)
            seen = (track for track in self._memory.tracks if track.last_s == self._frame_s)
            self._diary += (
                _View(track.last_s, track.id, track.azimuth_deg, track.mouth_motion) for track in seen
            )
        self._waiting = []
        while self._diary and self._diary[0].time_s < self.time_s - DIARY_S:
            self._diary.popleft()

    def _place(self, track: "FaceTrack") -> Fact:
        azimuth_deg, distance_m = wrap_deg(round(track.azimuth_deg, 1)), round(track.distance_m, 1)
        if track.ended or self._frame_s - track.last_s > self.setting("in_view_s"):
            return Fact.of("face_left", track.id, azimuth_deg, track.last_s)
        match self._places.get(track.id):  # jitter is not worth a new fact
            case Fact("face", (_, int() | float() as was_deg, int() | float() as was_m)) as fact:
                if apart_deg(float(was_deg), azimuth_deg) < 1 and abs(was_m - distance_m) < 0.2 * distance_m:
                    return fact
        return Fact.of("face", track.id, azimuth_deg, distance_m)

    def _compare(self, tracks: list["FaceTrack"], owners: dict[str, str]) -> None:
        """Again whenever something has been decided or is waiting to be, and otherwise now and then."""
        looks = {track.id: track.looks for track in tracks if track.looks}
        decisions = (owners, merges := self.values("merged"))
        is_due = self.time_s - self._compared_s >= COMPARE_EVERY_S or looks.keys() - owners.keys()
        if is_due or decisions != self._decisions or looks.keys() != self._dossiers.prints.keys():
            self._dossiers.update(looks, owners, merges)
            self._decisions, self._compared_s = decisions, self.time_s
            self._likenesses = list(
                self._matches([track.id for track in tracks if track.looks and not track.ended])
            )

    def _matches(self, faces: list[str]) -> Iterator[Fact]:
        dossiers, people = self._dossiers, self._dossiers.people()
        for face in faces:
            for person, other in dossiers.to_compare_with(face, people).items():
                yield Fact.of("face_match", face, person, round(likeness(dossiers.prints[face], other)))
        for first, second in combinations(people, 2):
            if (alike := round(likeness(people[first], people[second]))) > 0:
                yield Fact.of("faces_alike", second, first, alike)

    def _in_view_during(self, event: Any, start_s: Any, end_s: Any, level_db: Any) -> Iterator[Fact]:
        views: defaultdict[str, list[_View]] = defaultdict(list)
        for view in self._diary:
            if start_s <= view.time_s <= end_s:
                views[view.face].append(view)
        for face, seen in views.items():
            first_deg = seen[0].azimuth_deg
            azimuth_deg = first_deg + fmean(wrap_deg(view.azimuth_deg - first_deg) for view in seen)
            motions = [view.mouth_motion for view in seen if view.mouth_motion is not None]
            mouth = round(fmean(motions), 2) if motions else "unknown"
            yield Fact.of("in_view_during", event, face, wrap_deg(round(azimuth_deg, 1)), mouth)
            yield Fact.of("in_view_for", event, face, round(seen[-1].time_s - seen[0].time_s, 1))

    def _watched(self, event: Any, azimuth_deg: Any, mirror_deg: Any, heard_s: Any) -> Iterator[Fact]:
        for side_deg in (azimuth_deg, mirror_deg):
            unwatched_s = min(self._memory.unwatched_s(side_deg, self.time_s), NEVER_S)
            yield Fact.of("unwatched", event, side_deg, round(unwatched_s))


def _seen(track: "FaceTrack") -> Fact:
    seen_s = round(min(track.last_s - track.first_s, COUNTED_S), 1)
    return Fact.of("face_seen", track.id, track.first_s, min(track.views, COUNTED_VIEWS), seen_s)


def _checked(sightings: Sequence[Any]) -> list[Sighting]:
    if len(sightings) > MOST_FACES:
        raise TwoEarsError(
            f"A frame may hold {MOST_FACES} sightings. Give pixels as a NumPy array, not a list."
        )
    for one in sightings:
        numbers = (
            (one.azimuth_deg, one.elevation_deg, one.distance_m, one.mouth_motion or 0)
            if isinstance(one, Sighting)
            else ()
        )
        if not (numbers and all(map(isfinite, numbers))):
            raise TwoEarsError("A frame is an RGB array, or a list of Sighting with finite numbers.")
    return list(sightings)
