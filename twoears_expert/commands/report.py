"""`twoears report`."""

from twoears_expert.errors import TwoEarsError


def report() -> None:
    """Not built yet."""
    raise TwoEarsError("This command is not built yet.")
