"""The one error type that users see."""

from collections.abc import Iterable
from difflib import get_close_matches


class TwoEarsError(Exception):
    """A mistake in what the user gave. The message names the cause and the fix."""


def suggestion(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """A sentence that points from an unknown word to the nearest known one, or else lists them all."""
    choices = sorted(known)
    if nearest := get_close_matches(word, choices, n=1):
        return f"Did you mean {nearest[0]}?"
    if otherwise:
        return otherwise
    return f"Choose from: {', '.join(choices)}." if choices else "There are none to choose from."
