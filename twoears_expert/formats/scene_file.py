"""The TOML file that describes a simulated scene. docs/scenes.md explains every key."""

import tomllib
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self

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
MAX_DURATION_S = 4 * 3600


def _beside_scene(file: Path, info: ValidationInfo) -> Path:
    file = (info.context or {}).get("folder", Path()) / file
    if not file.is_file():
        raise ValueError(f"there is no file {file}. Paths are relative to the scene file")
    return file


File = Annotated[Path, AfterValidator(_beside_scene)]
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
                raise ValueError(f"unknown key {key}. {suggestion(key, completions or known)}")
        return table

    def _refuse_both(self, first: str, second: str) -> None:
        if {first, second} <= self.model_fields_set:
            raise ValueError(f"give {first} or {second}, not both")

    def _require_one(self, first: str, second: str) -> None:
        self._refuse_both(first, second)
        if not {first, second} & self.model_fields_set:
            raise ValueError(f"give {first} or {second}")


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


class SourceTable(Table):
    sound: str = ""
    file: File | None = None
    label: str | None = None
    azimuth_deg: Degrees = 0.0
    path: list[tuple[Seconds, Degrees]] = Field(default=[], min_length=1)
    distance_m: Number = Field(default=1.5, ge=0.2, le=50)
    start_s: Seconds = 0.0
    end_s: Seconds | None = None
    level_db: Level = -30.0
    loop: StrictBool = False
    frequency_hz: Number = Field(default=440.0, ge=20)

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._require_one("sound", "file")
        self._require_one("azimuth_deg", "path")
        if self.end_s is not None and self.end_s <= self.start_s:
            raise ValueError("end_s must be later than start_s. Both count from the start of the scene")
        if any(later[0] <= earlier[0] for earlier, later in pairwise(self.path)):
            raise ValueError("the times in path must increase. Write each point as [time_s, azimuth_deg]")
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

    @property
    def responses_file(self) -> Path | None:
        """The measured room or head, or None for the default head."""
        return (self.room.file if self.room else None) or self.head.file


def read_scene(path: Path) -> SceneFile:
    text = read_text(path, "scene file", MAX_BYTES)
    try:
        return SceneFile.model_validate(tomllib.loads(text), context={"folder": path.parent})
    except ValidationError as error:
        raise TwoEarsError(f"{path}: {_first_mistake(error)}") from error
    except ValueError as error:
        raise TwoEarsError(f"{path} is not valid TOML: {error}. Correct that line.") from error
    except RecursionError as error:
        raise TwoEarsError(f"{path} nests lists too deeply. No key needs more than two levels.") from error


def _first_mistake(error: ValidationError) -> str:
    """As in "source 2: level_db: should be less than or equal to 0, not 65." """
    mistake = error.errors()[0]
    place = "".join(f" {part + 1}" if isinstance(part, int) else f": {part}" for part in mistake["loc"])
    if mistake["type"] == "value_error":
        cause = str(mistake["ctx"]["error"])
    elif mistake["type"] == "model_type":
        cause = "should be a table, with its own [heading] and keys"
    elif mistake["type"] == "list_type" and mistake["loc"] == ("source",):
        cause = "start each source with [[source]], in double brackets"
    elif mistake["type"] == "too_long":
        cause = f"may have at most {mistake['ctx']['max_length']} entries"
    elif mistake["type"] == "missing":
        cause = "this value is missing from the list"
    else:
        wanted = mistake["msg"].removeprefix("Input ").replace("valid tuple", "list in [brackets]")
        cause = f"{wanted}, not {mistake['input']!r:.60}"
    return f"{place}: {cause}".removeprefix(": ") + ("" if cause[-1] in ".?" else ".")
