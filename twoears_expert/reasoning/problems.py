"""Places in knowledge files, and what is wrong there."""

import traceback
from collections.abc import Container, Iterable
from typing import NamedTuple

from twoears_expert.errors import TwoEarsError
from twoears_expert.reasoning.watchdog import Overrun


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Problem(NamedTuple):
    """Knowledge with an error does not load. A warning is reported by `twoears check` alone."""

    place: Place
    message: str
    is_error: bool = True

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class KnowledgeError(TwoEarsError):
    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(problems)
        more = len(self.problems) - 1
        super().__init__(f"{self.problems[0]}" + (f" (`twoears check` lists {more} more.)" if more else ""))


# Whatever a user's Python can raise, except Ctrl-C.
MISHAPS = (Exception, SystemExit, Overrun)


def mishap(error: BaseException, files: Container[str], otherwise: Place) -> Problem:
    """What went wrong in a user's Python, at the last line of theirs that was running."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [Place(frame.filename, frame.lineno or 1) for frame in frames if frame.filename in files]
    if isinstance(error, Overrun):
        message = "it does not come to an end. Look for a loop with no way out."
    elif isinstance(error, SystemExit):
        message = "it tries to end the program. Take that call out."
    elif isinstance(error, TwoEarsError):
        message = str(error)
    else:
        message = f"{type(error).__name__}: {error}"
    return Problem(places[-1] if places else otherwise, message)
