"""JSON: a scene as `--json` and `twoears export` give it, or the simulator's truth."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from twoears_expert.formats.labels.marks import Labels, Mark, Points, resting_at
from twoears_expert.geometry import apart_deg

MOVING_DEG = 10  # a source that shifts by less during an event is only being placed more exactly
EXPECTED = "Give the truth that `twoears simulate` writes, or a scene as `twoears export` writes it."


class _Entry(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True, str_strip_whitespace=True)


class _Source(_Entry):
    id: str | None = None
    track: Points = ()


class _Sound(_Source):
    start_s: float
    end_s: float
    label: str | None = None
    azimuth_deg: float | None = None
    source: str | None = None
    speaker: str | None = None
    person: str | None = None


class _Scene(_Entry):
    events: list[_Sound]
    sources: list[_Source] = []


class _Truth(_Entry):
    sources: list[_Sound]


def write(scene: Mapping[str, Any]) -> str:
    return json.dumps(scene, indent=2, ensure_ascii=False) + "\n"


def read(text: str) -> Labels:
    try:
        return Labels(marks_of(json.loads(text, object_pairs_hook=_without_repeats)))
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno}: this is not JSON ({error.msg}). {EXPECTED}") from error
    except RecursionError as error:
        raise ValueError(f"it is nested too deeply. {EXPECTED}") from error


def marks_of(data: Any) -> list[Mark]:
    """A mark for each of a scene's events, or of the truth's sources, in their order."""
    try:
        if isinstance(data, dict) and "events" in data:
            scene = _Scene.model_validate(data)
            sounds, tracks = scene.events, {source.id: sorted(source.track) for source in scene.sources}
        else:
            sounds, tracks = _Truth.model_validate(data).sources, {}
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "the whole"
        message = "should be an object" if problem["type"] == "model_type" else problem["msg"].lower()
        raise ValueError(f"{where}: {message}. {EXPECTED}") from error
    return [
        Mark(
            sound.start_s,
            sound.end_s,
            sound.label or None,
            sound.speaker or sound.person or None,
            tuple(sorted(sound.track)) or _way(sound, tracks.get(sound.source, ()) if sound.source else ()),
            sound.source,
        )
        for sound in sounds
    ]


def _way(sound: _Sound, source_track: Sequence[tuple[float, float]]) -> Points:
    """An event has one azimuth, unless its source moved meanwhile."""
    first = bisect_left(source_track, sound.start_s, key=itemgetter(0))
    during = tuple(source_track[first : bisect_right(source_track, sound.end_s, key=itemgetter(0))])
    moved = any(apart_deg(azimuth_deg, during[0][1]) > MOVING_DEG for _, azimuth_deg in during)
    return during if moved and sound.azimuth_deg is not None else resting_at(sound.azimuth_deg)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entry: dict[str, Any] = {}
    for key, value in pairs:
        if key in entry and entry[key] != value:
            raise ValueError(f"{key[:40]!r} is given twice in one object. Keep one.")
        entry[key] = value
    return entry
