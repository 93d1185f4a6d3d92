"""`twoears listen`."""

from twoears_expert.errors import TwoEarsError


def listen() -> None:
    """Not built yet."""
    raise TwoEarsError("This command is not built yet.")
