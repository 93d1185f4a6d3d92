"""Which of the shipped knowledge sources run, and how they are bound: the default, or a Two!Ears file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from twoears_expert.blackboard import AGENDA_EMPTY, SCHEDULER, Mode, Value
from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.formats.system_xml import Connection, SourceEntry, read_system


@dataclass(frozen=True)
class Blueprint:
    connections: tuple[Connection, ...]
    settings: dict[str, Value] = field(default_factory=dict)
    classes: tuple[str, ...] = ()  # of sound, as the toolbox names them; none means all

    def with_eyes(self) -> "Blueprint":
        return replace(self, connections=(*self.connections, *_chain("ears", "eyes")))

    def labels_among(self, labels: Sequence[str]) -> set[str]:
        """The labels that the classes stand for: femaleSpeech is female_speech, and baby is baby_cry."""
        chosen = set() if self.classes else set(labels)
        for name in self.classes:
            words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
            if not (meant := {label for label in labels if label == name or f"_{words}_" in f"_{label}_"}):
                raise TwoEarsError(
                    f"No sound model has the IdentityKS class {name}. {suggestion(words, labels)}"
                )
            chosen |= meant
        return chosen

    @property
    def sources(self) -> list[str]:
        names = (name for connection in self.connections for name in (*connection.sources, *connection.sinks))
        return [name for name in dict.fromkeys(names) if name != SCHEDULER]


def _chain(*names: str) -> tuple[Connection, ...]:
    return tuple(Connection((a,), (b,), Mode.REPLACE_OLD) for a, b in pairwise(names))


DEFAULT = Blueprint(
    (
        Connection((SCHEDULER,), ("ears",), Mode.REPLACE_OLD, AGENDA_EMPTY),
        *_chain("ears", "localiser", "tracker", "overlap"),
        *_chain("ears", "events", "namer"),
        *_chain("events", "voices"),
        *_chain("events", "segregation"),
        Connection(("ears", "tracker", "namer", "voices"), ("prolog",), Mode.REPLACE_PARALLEL_OLD),
        *_chain("prolog", "rules"),
        Connection(("rules",), ("neck", "attention"), Mode.REPLACE_OLD),
    )
)
REASONING_ALONE = Blueprint(  # for scenario tests, in which all measurements are given
    (Connection((SCHEDULER,), ("prolog",), Mode.REPLACE_OLD, AGENDA_EMPTY), *_chain("prolog", "rules"))
)


class Counterpart(NamedTuple):
    """A chain of our sources in place of one of the toolbox's. `outlet` raises its events."""

    chain: tuple[str, ...]
    outlet: str
    fixed: tuple[str | float | None, ...] = ()  # the only values that its parameters may have; None is any


_LOCATION = Counterpart(("localiser",), "localiser", ("MCT-DIFFUSE", 32, 5))
_DECISION = Counterpart(("tracker", "prolog", "rules", "attention"), "rules", (None, None))
_ROTATION = Counterpart(("neck",), "neck")
COUNTERPARTS = {
    "AuditoryFrontEndKS": Counterpart(("ears",), "ears", (None, None)),
    "GmmLocationKS": _LOCATION,
    "LocationKS": _LOCATION,
    "LocalisationDecisionKS": _DECISION,
    "ConfusionKS": _DECISION,
    "ConfusionDetectionKS": _DECISION,
    "ConfusionSolvingKS": _DECISION,
    "IdentityKS": Counterpart(("events", "namer"), "namer", (None, None, None)),
    "IdDecisionKS": _DECISION,
    "HeadRotationKS": _ROTATION,
    "RandomHeadRotationKS": _ROTATION,
    "RotationKS": _ROTATION,
}
_EVENTS = {"ConfusedLocations": "RotateHead"}


def from_xml(path: Path) -> Blueprint:
    entries, connections = read_system(path)
    try:
        return _translate(entries, connections)
    except TwoEarsError as error:
        raise TwoEarsError(f"{path}: {error}") from error


def _translate(entries: list[SourceEntry], connections: list[Connection]) -> Blueprint:
    if foreign := sorted({entry.type for entry in entries} - COUNTERPARTS.keys()):
        raise TwoEarsError(
            f"There is no counterpart of {', '.join(foreign)}. {suggestion(foreign[0], COUNTERPARTS)}"
        )
    parts = {SCHEDULER: Counterpart((), SCHEDULER)}
    for entry in entries:
        if entry.name in parts:
            raise TwoEarsError(f"Two sources are called {entry.name}. Rename one.")
        parts[entry.name] = _counterpart(entry)
    ours = [link for part in dict.fromkeys(parts.values()) for link in _chain(*part.chain)]
    for sources, sinks, mode, event in connections:
        for name in (*sources, *sinks):
            if name not in parts or (name == SCHEDULER and name in sinks):
                raise TwoEarsError(f"A connection names {name}, which is no <KS>. {suggestion(name, parts)}")
        for sink in dict.fromkeys(parts[name] for name in sinks):
            # A link between two sources that share a counterpart is already inside that counterpart.
            if outlets := tuple(
                dict.fromkeys(parts[n].outlet for n in sources if parts[n].outlet != sink.outlet)
            ):
                ours.append(Connection(outlets, sink.chain[:1], mode, _EVENTS.get(event, event)))
    if not any(SCHEDULER in link.sources and "ears" in link.sinks for link in ours):
        raise TwoEarsError(
            f"Nothing would be heard. Connect scheduler to dataConnect, with Event {AGENDA_EMPTY}."
        )
    classes = [str(name) for entry in entries if entry.type == "IdentityKS" for name in entry.parameters[:1]]
    return Blueprint(tuple(ours), _settings(entries), tuple(classes))


def _counterpart(entry: SourceEntry) -> Counterpart:
    part = COUNTERPARTS[entry.type]
    for place, value in enumerate(entry.parameters):
        if place >= len(part.fixed) or part.fixed[place] not in (None, value):
            advice = "Leave it out. A localiser for another head is trained with `twoears train head`."
            raise TwoEarsError(f"{entry.name} has the Param {value}, which has no counterpart. {advice}")
    return part


def _settings(entries: list[SourceEntry]) -> dict[str, Value]:
    types = {entry.type for entry in entries}
    declines = any(
        entry.type == "LocalisationDecisionKS" and entry.parameters[:1] == (0,) for entry in entries
    )
    if declines or all(COUNTERPARTS[name] is not _ROTATION for name in types):
        return {"turn_strategy": "none"}
    return {"turn_strategy": "random"} if "RandomHeadRotationKS" in types else {}
