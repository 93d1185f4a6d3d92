"""Reading a text file that a user wrote."""

import re
from functools import lru_cache
from pathlib import Path

from twoears_expert.errors import TwoEarsError

MAX_NESTING = 100


def check_size(path: Path, kind: str, max_bytes: int) -> None:
    """`kind` says in messages what the file should have been."""
    if not path.is_file():
        raise TwoEarsError(f"There is no {kind} {path}. Check the path.")
    if path.stat().st_size > max_bytes:
        raise TwoEarsError(f"{path} is too large: a {kind} may have {max_bytes / 1e6:g} MB. Split it.")


def read_text(path: Path, kind: str, max_bytes: int) -> str:
    """The text of a UTF-8 file."""
    check_size(path, kind, max_bytes)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise TwoEarsError(f"{path} is not UTF-8 text. Save the {kind} as UTF-8.") from error


def read_code(path: Path, kind: str, max_bytes: int) -> str:
    """Text for a parser that recurses. Prolog's would overflow its stack, and end the process."""
    text = read_text(path, kind, max_bytes)
    if line := _too_deep_line(text):
        raise TwoEarsError(f"{path}:{line}: Over {MAX_NESTING} brackets are open here. Nest less.")
    return text


@lru_cache(maxsize=64)  # every new listener reads the same packs
def _too_deep_line(text: str) -> int | None:
    depth = 0
    for bracket in re.finditer(r"[][(){}]", text):
        depth = depth + 1 if bracket[0] in "([{" else max(depth - 1, 0)
        if depth > MAX_NESTING:
            return text.count("\n", 0, bracket.start()) + 1
    return None
