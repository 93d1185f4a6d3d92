"""A pack: a folder of Prolog and Python files, read into memory."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.text import read_code

MAX_FILES = 500
MAX_FILE_BYTES = 1_000_000
SHIPPED = {name: Path(str(files(f"twoears_expert.{name}"))) for name in ("kb", "rules")}


class SourceFile(NamedTuple):
    label: str  # how messages cite it
    text: str


@dataclass(frozen=True)
class Pack:
    label: str
    files: tuple[SourceFile, ...]
    shipped: bool = False

    def ending(self, suffix: str) -> list[SourceFile]:
        return [file for file in self.files if file.label.endswith(suffix)]

    def texts(self) -> dict[str, str]:
        """By each file's name inside the pack."""
        return {file.label.removeprefix(f"{self.label}/"): file.text for file in self.files}

    def is_version_of(self, other: "Pack") -> bool:
        """Packs are known by their folder's name, as a folder is often moved along with its runs."""
        return (self.shipped, Path(self.label).name) == (other.shipped, Path(other.label).name)


def read_packs(folders: Iterable[Path | str] = ()) -> tuple[Pack, ...]:
    """The shipped packs, then these, each once."""
    unique = {Path(folder).resolve(): Path(folder) for folder in (*SHIPPED.values(), *folders)}
    return tuple(map(read_pack, unique.values()))


def read_pack(folder: Path) -> Pack:
    if not folder.is_dir():
        raise TwoEarsError(
            f"There is no folder {folder}. A pack is a folder: make one with `twoears init DIR`."
        )
    shipped = [name for name, path in SHIPPED.items() if folder.samefile(path)]
    label = Path(shipped[0] if shipped else folder if folder.name not in ("", "..") else folder.resolve())
    found = []
    for path in visible_files(folder):
        inside = path.relative_to(folder)
        if path.suffix.lower() in (".pl", ".py") and not _is_test(inside):
            cited = (label / inside).with_suffix(path.suffix.lower()).as_posix()
            found.append(SourceFile(cited, read_code(path, "knowledge file", MAX_FILE_BYTES)))
    return Pack(label.as_posix(), tuple(found), bool(shipped))


def visible_files(folder: Path) -> list[Path]:
    """The files below a folder in name order, without editors' and tools' hidden ones."""
    found: list[Path] = []
    folders = [folder]
    for below in folders:
        for path in below.iterdir():
            if not path.name.startswith((".", "#", "__pycache__")):
                (folders if path.is_dir() else found).append(path)
        if len(found) + len(folders) > MAX_FILES:
            raise TwoEarsError(f"{folder} holds over {MAX_FILES} files. Give the pack a folder of its own.")
    return sorted(found)


def _is_test(inside: Path) -> bool:
    return "tests" in inside.parts[:-1] or inside.name.startswith("test_")
