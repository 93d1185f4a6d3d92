"""`twoears separate`."""

from twoears_expert.errors import TwoEarsError


def separate() -> None:
    """Not built yet."""
    raise TwoEarsError("This command is not built yet.")
