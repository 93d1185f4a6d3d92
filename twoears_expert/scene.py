"""The outcome of a run, read off the facts that the knowledge has concluded."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from math import inf
from typing import Any

from twoears_expert.blackboard import Posting
from twoears_expert.geometry import apart_deg
from twoears_expert.reasoning.english import filled, say

TRACK_STEP_S = 0.5
TRACK_STEP_DEG = 2.0


@dataclass(frozen=True)
class Source:
    id: str
    azimuth_deg: float
    other_azimuths_deg: list[float]
    confidence: float
    track: list[list[float]]

    @property
    def directions(self) -> str:
        text = " or ".join(say("azimuth_deg", one) for one in (self.azimuth_deg, *self.other_azimuths_deg))
        return f"{text} (unresolved)" if self.other_azimuths_deg else text

    def __str__(self) -> str:
        return f"{self.id} at {self.directions}"


@dataclass(frozen=True)
class Turn:
    time_s: float
    from_deg: float
    to_deg: float

    def __str__(self) -> str:
        return filled("a turn from {from_deg} to {to_deg} at {time_s}", vars(self))


@dataclass(frozen=True)
class Scene:
    sources: list[Source]
    events: list[Any]
    people: list[Any]
    turns: list[Turn]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class SceneBuilder:
    """Give it a run's postings in order, as they are made or from a file."""

    NAMES = frozenset({"located", "rival", "confidence", "head_moved", "heard", "direction"})

    def __init__(self) -> None:
        self._latest: list[Posting] = []
        self._turns: list[Turn] = []
        self._last_heard_s: dict[Any, float] = {}
        self._paths: defaultdict[Any, list[tuple[float, list[float]]]] = defaultdict(list)

    def add(self, postings: Iterable[Posting]) -> None:
        for posting in postings:
            name, args = posting.fact
            if name == "head_moved":
                self._turns.append(Turn(*map(float, (args[2], args[0], args[1]))))
            elif name == "heard":
                self._last_heard_s[args[0]] = float(args[3])
            elif name == "direction":
                if args[0] not in self._paths or posting.time_s <= self._last_heard_s.get(args[0], inf):
                    self._extend_path(args[0], posting.time_s, float(args[1]))
            elif name in self.NAMES:
                self._latest.append(posting)
                if len(self._latest) > 1000:
                    self._latest = [kept for kept in self._latest if kept.ended is None]

    def scene(self) -> Scene:
        holding: defaultdict[tuple[str, Any], list[float]] = defaultdict(list)
        for posting in self._latest:
            name, (subject, value) = posting.fact
            if posting.ended is None and not isinstance(value, str):
                holding[name, subject].append(float(value))
        located = sorted((subject for name, subject in holding if name == "located"), key=natural_order)
        sources = []
        for source in located:
            azimuth_deg, *others_deg = holding["located", source] + holding["rival", source]
            confidence = min(max(holding["confidence", source], default=0.0), 1.0)
            sources.append(
                Source(str(source), azimuth_deg, others_deg, confidence, self._track(source, azimuth_deg))
            )
        return Scene(sources, [], [], list(self._turns))

    def _extend_path(self, source: Any, time_s: float, azimuth_deg: float) -> None:
        """Keep every direction that the source might have had, since which is right shows only later."""
        path = self._paths[source]
        if path and path[-1][0] == time_s:
            path[-1][1].append(azimuth_deg)
            return
        if len(path) > 1 and _says_little(path[-1], path[-2]):
            path.pop()
        path.append((time_s, [azimuth_deg]))

    def _track(self, source: Any, azimuth_deg: float) -> list[list[float]]:
        track = []
        for time_s, options_deg in reversed(self._paths[source]):
            nearest_deg = min((apart_deg(option, azimuth_deg), option) for option in options_deg)[1]
            if (
                apart_deg(nearest_deg, azimuth_deg) < 20 or len(options_deg) > 1
            ):  # else only the mirror was heard
                azimuth_deg = nearest_deg
                track.append([time_s, azimuth_deg])
        return track[::-1]


def _says_little(point: tuple[float, list[float]], before: tuple[float, list[float]]) -> bool:
    moved_deg = min(apart_deg(point[1][0], earlier) for earlier in before[1])
    return point[0] - before[0] < TRACK_STEP_S - 1e-6 and moved_deg < TRACK_STEP_DEG


def natural_order(name: object) -> tuple[int, str]:
    """Puts s2 before s10."""
    return len(str(name)), str(name)
