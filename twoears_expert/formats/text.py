"""Reading a text file that a user wrote."""

from pathlib import Path

from twoears_expert.errors import TwoEarsError


def read_text(path: Path, kind: str, max_bytes: int) -> str:
    """The text of a UTF-8 file. `kind` says in messages what the file should have been."""
    if not path.is_file():
        raise TwoEarsError(f"There is no {kind} {path}. Check the path.")
    if path.stat().st_size > max_bytes:
        raise TwoEarsError(f"{path} is too large: a {kind} may have {max_bytes / 1e6:g} MB. Split it.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise TwoEarsError(f"{path} is not UTF-8 text. Save the {kind} as UTF-8.") from error
