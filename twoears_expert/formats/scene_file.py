"""The TOML file that describes a simulated scene. docs/scenes.md explains every key."""

import re
import tomllib
from itertools import chain, combinations, pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from unicodedata import name as character_name
from unicodedata import normalize

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.formats.text import read_text

MAX_BYTES = 1_000_000
MAX_SOURCES = 256
MAX_PEOPLE = 32
MAX_KEY_PARTS = 100  # the time that tomllib takes grows with the square of this
MAX_DURATION_S = 4 * 3600


def _beside_scene(file: Path, info: ValidationInfo) -> Path:
    file = (info.context or {}).get("folder", Path()) / file
    if not file.is_file():
        raise ValueError(f"there is no file {file}. Paths are relative to the scene file")
    return file


File = Annotated[Path, AfterValidator(_beside_scene)]
_COMPOSED = AfterValidator(lambda text: normalize("NFC", text))  # macOS writes accents apart
Text = Annotated[str, _COMPOSED]
Name = Annotated[str, Field(min_length=1), _COMPOSED]
Number = Annotated[float, Field(strict=True)]  # neither true nor "3"
Seconds = Annotated[Number, Field(ge=0, le=MAX_DURATION_S)]
Degrees = Annotated[Number, Field(ge=-360, le=360)]
Level = Annotated[Number, Field(ge=-120, le=0)]
Side = Annotated[Number, Field(ge=2, le=50)]


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in table if isinstance(table, dict) else ():
            if key not in known and key in ("duration_s", "sample_rate", "seed"):
                raise ValueError(f"{key} belongs at the top of the file, above every [heading]")
            if key not in known:
                completions = [name for name in known if name.startswith(f"{key}_")]
                raise ValueError(f"unknown key {key:.60}. {suggestion(key, completions or known)}")
        return table

    def _refuse_both(self, first: str, second: str) -> None:
        if {first, second} <= self.model_fields_set:
            raise ValueError(f"give {first} or {second}, not both")

    def _require_one(self, *keys: str) -> None:
        for first, second in combinations(keys, 2):
            self._refuse_both(first, second)
        if not self.model_fields_set.intersection(keys):
            raise ValueError(f"give {' or '.join(keys)}")


class HeadTable(Table):
    file: File | None = None
    range_deg: tuple[Degrees, Degrees] = (-90.0, 90.0)
    speed_deg_s: Number = Field(default=120.0, ge=1, le=2000)
    delay_s: Seconds = 0.0

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not -180 <= self.range_deg[0] <= 0 <= self.range_deg[1] <= 180:
            raise ValueError("range_deg must run from right (-180 to 0) to left (0 to 180), as in [-90, 90]")
        return self


class RoomTable(Table):
    file: File | None = None
    rt60_s: Number = Field(default=0.3, ge=0.05, le=5)
    size_m: tuple[Side, Side, Side] = (6.0, 5.0, 3.0)
    listener_m: tuple[Number, Number, Number] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        for simulated in ("rt60_s", "size_m", "listener_m"):
            self._refuse_both("file", simulated)
        if not all(
            0 < at_m < side_m for at_m, side_m in zip(self.listener_m or (), self.size_m, strict=False)
        ):
            raise ValueError("listener_m is outside the room. Keep each value between 0 and that of size_m")
        return self


class NoiseTable(Table):
    sound: Literal["white", "pink"] = "pink"
    file: File | None = None
    level_db: Level = -55.0

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._refuse_both("sound", "file")
        return self


class CameraTable(Table):
    fov_deg: Number = Field(default=60.0, ge=10, lt=180)
    frame_rate_hz: Number = Field(default=10.0, ge=1, le=120)
    missed_share: Number = Field(default=0.05, ge=0, le=1)
    false_per_s: Number = Field(default=0.1, ge=0, le=100)
    noise_deg: Number = Field(default=0.5, ge=0, le=20)


class PlacedTable(Table):
    """Something that stands or moves around the head."""

    azimuth_deg: Degrees = 0.0
    path: list[tuple[Seconds, Degrees]] = Field(default=[], min_length=1)
    distance_m: Number = Field(default=1.5, ge=0.2, le=50)

    @model_validator(mode="after")
    def _check_path(self) -> Self:
        if any(later[0] <= earlier[0] for earlier, later in pairwise(self.path)):
            raise ValueError("the times in path must increase. Write each point as [time_s, azimuth_deg]")
        return self

    @property
    def points(self) -> list[tuple[float, float]]:
        return self.path or [(0.0, self.azimuth_deg)]


class PersonTable(PlacedTable):
    name: Name
    present_s: list[tuple[Seconds, Seconds]] = [(0.0, MAX_DURATION_S)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._require_one("azimuth_deg", "path")
        if any(later <= earlier for earlier, later in pairwise(chain(*self.present_s))):
            raise ValueError("the times in present_s must increase. Write each stay as [start_s, end_s]")
        return self


class SourceTable(PlacedTable):
    sound: str = ""
    file: File | None = None
    label: Text | None = None
    person: Name | None = None
    start_s: Seconds = 0.0
    end_s: Seconds | None = None
    level_db: Level = -30.0
    loop: StrictBool = False
    frequency_hz: Number = Field(default=440.0, ge=20)

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._require_one("sound", "file")
        self._require_one("azimuth_deg", "path", "person")
        self._refuse_both("person", "distance_m")
        if self.end_s is not None and self.end_s <= self.start_s:
            raise ValueError("end_s must be later than start_s. Both count from the start of the scene")
        if "frequency_hz" in self.model_fields_set and self.sound != "tone":
            raise ValueError('frequency_hz applies only to sound = "tone". Remove it')
        return self


class SceneFile(Table):
    duration_s: Annotated[Seconds, Field(ge=0.01)] | None = None
    sample_rate: int = Field(default=16000, ge=8000, le=96000, multiple_of=10)
    seed: int = Field(default=0, ge=0)
    head: HeadTable = HeadTable()
    room: RoomTable | None = None
    noise: NoiseTable | None = None
    camera: CameraTable | None = None
    people: list[PersonTable] = Field(default=[], alias="person", max_length=MAX_PEOPLE)
    sources: list[SourceTable] = Field(default=[], alias="source", max_length=MAX_SOURCES)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.room and self.room.file and self.head.file:
            raise ValueError("a measured room includes its head. Remove head.file or room.file")
        if not self.room or self.room.file:
            for number, source in enumerate(self.sources, start=1):
                if "distance_m" in source.model_fields_set:
                    raise ValueError(f"source {number}: distance_m needs a simulated [room]. Add one")
        return self

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        names = [person.name for person in self.people]
        for number, name in enumerate(names, start=1):
            if name in names[: number - 1]:
                raise ValueError(f"person {number}: the name {name!r} is taken. Give each person their own")
        for number, source in enumerate(self.sources, start=1):
            if source.person is not None and source.person not in names:
                hint = suggestion(source.person, names, "Add a [[person]] with that name.")
                raise ValueError(f"source {number}: nobody is called {source.person!r}. {hint}")
        return self

    def place_of(self, source: SourceTable) -> PlacedTable:
        """The person whom a source belongs to, or else the source itself."""
        return next((person for person in self.people if person.name == source.person), source)

    @property
    def responses_file(self) -> Path | None:
        """The measured room or head, or None for the default head."""
        return (self.room.file if self.room else None) or self.head.file


def read_scene(path: Path) -> SceneFile:
    text = read_text(path, "scene file", MAX_BYTES)
    if any(piece.count(".") > MAX_KEY_PARTS for piece in re.split(r"#.*|[,=\n]", text)):
        raise TwoEarsError(f"{path} has a key of over {MAX_KEY_PARTS} parts. No key needs more than two.")
    try:
        return SceneFile.model_validate(tomllib.loads(text), context={"folder": path.parent})
    except ValidationError as error:
        raise TwoEarsError(f"{path}: {_first_mistake(error)}") from error
    except ValueError as error:
        raise TwoEarsError(f"{path} is not valid TOML: {error}. {_remedy(text, str(error))}") from error
    except RecursionError as error:
        raise TwoEarsError(f"{path} nests lists too deeply. No key needs more than two levels.") from error


def _remedy(text: str, complaint: str) -> str:
    """Names a character that came from a word processor, and looks like the right one."""
    if place := re.search(r"line (\d+), column (\d+)", complaint):
        character = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not character.isascii():
            return f"Replace the {character_name(character, 'character').lower()} there with plain ASCII."
    return "Correct that line."


def _first_mistake(error: ValidationError) -> str:
    """As in "source 2: level_db: should be less than or equal to 0, not 65." """
    mistake = error.errors()[0]
    place = "".join(f" {part + 1}" if isinstance(part, int) else f": {part}" for part in mistake["loc"])
    if mistake["type"] == "value_error":
        cause = str(mistake["ctx"]["error"])
    elif mistake["type"] == "model_type":
        cause = "should be a table, with its own [heading] and keys"
    elif mistake["type"] == "list_type" and place in (": source", ": person"):
        cause = "start each {0} with [[{0}]], in double brackets".format(*mistake["loc"])
    elif mistake["type"] == "tuple_type" and mistake["loc"][-2:] in [("path", 0), ("present_s", 0)]:
        cause = "should be a pair in brackets of its own, as in [[0, 5], [8, 12]]"
    elif mistake["type"] == "too_long":
        cause = f"may have at most {mistake['ctx']['max_length']} entries"
    elif mistake["type"] == "missing":
        cause = "this key is required" if place.endswith("name") else "this value is missing from the list"
    else:
        wanted = mistake["msg"].removeprefix("Input ").replace("valid tuple", "list in [brackets]")
        cause = f"{wanted}, not {mistake['input']!r:.60}"
    return f"{place}: {cause}".removeprefix(": ") + ("" if cause[-1] in ".?" else ".")
