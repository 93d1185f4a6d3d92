"""The one error type that users see."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

LISTED = "`twoears rules` lists what there is."
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class TwoEarsError(Exception):
    """A mistake in what the user gave. The message names the cause and the fix."""


def harmless(text: str) -> str:
    """Text that cannot drive a terminal, whoever's file it came from."""
    return _CONTROL.sub("\ufffd", text)


def suggestion(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """A sentence that points from an unknown word to the nearest known one, or else lists them all."""
    choices = sorted(known)
    if nearest := get_close_matches(word, choices, n=1):
        return f"Did you mean {nearest[0]}?"
    if otherwise:
        return otherwise
    return f"Choose from: {', '.join(choices)}." if choices else "There are none to choose from."
