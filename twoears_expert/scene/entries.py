"""What a scene holds. See docs/python.md."""

from dataclasses import asdict, dataclass, field
from typing import Any

from twoears_expert.reasoning.english import filled, say, span


@dataclass(frozen=True)
class Source:
    id: str
    azimuth_deg: float
    other_azimuths_deg: list[float]
    confidence: float
    track: list[list[float]]
    distance_m: float | None = None  # only where something observed it

    @property
    def directions(self) -> str:
        text = " or ".join(say("azimuth_deg", one) for one in (self.azimuth_deg, *self.other_azimuths_deg))
        return f"{text} (unresolved)" if self.other_azimuths_deg else text

    def __str__(self) -> str:
        return f"{self.id} at {self.directions}"


@dataclass(frozen=True)
class Event:
    id: str
    start_s: float
    end_s: float
    source: str | None
    azimuth_deg: float | None
    label: str
    ignored: bool
    speaker: str | None

    def __str__(self) -> str:
        verdict = ", ignored" if self.ignored else f" by {self.speaker}" if self.speaker else ""
        return f"{self.id} ({span(self.start_s, self.end_s)}): {self.label}{verdict}"


@dataclass(frozen=True)
class Person:
    id: str
    azimuth_deg: float | None  # where they were last seen or heard
    seen: bool = False

    def __str__(self) -> str:
        where = "" if self.azimuth_deg is None else f" at {say('azimuth_deg', self.azimuth_deg)}"
        return f"the person {self.id}{where}{'' if self.seen else ', unseen'}"


@dataclass(frozen=True)
class Turn:
    time_s: float
    from_deg: float
    to_deg: float

    def __str__(self) -> str:
        return filled("a turn from {from_deg} to {to_deg} at {time_s}", vars(self))


@dataclass(frozen=True)
class Scene:
    sources: list[Source] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    people: list[Person] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
