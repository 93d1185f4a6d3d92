"""Writing a user's file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from twoears_expert.errors import TwoEarsError


def check_writable(path: Path, overwrite: bool) -> None:
    """Refuse, before any work is done, a path that cannot or must not be written."""
    if path.is_dir():
        raise TwoEarsError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not path.is_file():
        raise TwoEarsError(f"{path} is a device or a pipe. Name a file to write.")
    if not path.parent.is_dir():
        raise TwoEarsError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    if os.path.lexists(path) and not overwrite:
        raise TwoEarsError(
            f"{path} already exists. Choose another name, or replace it with --force (overwrite=True)."
        )


@contextmanager
def replacing(path: Path, overwrite: bool) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` once the block has succeeded."""
    check_writable(path, overwrite)
    scratch = path.with_name(f".{path.stem}.{os.getpid()}{path.suffix}")
    try:
        yield scratch
        check_writable(path, overwrite)  # it may have appeared in the meantime
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
