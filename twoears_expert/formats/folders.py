"""What a user's folder holds, in name order. Whatever is hidden, or in a hidden folder, is left out."""

from collections.abc import Collection
from pathlib import Path


def visible_files(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """At any depth. `suffixes` are in lower case, and match any."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in suffixes and not path.is_dir())
    return sorted(
        path for path in found if not any(p.startswith(".") for p in path.relative_to(folder).parts)
    )


def subfolders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_dir() and not path.name.startswith("."))
