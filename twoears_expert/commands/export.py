"""`twoears export`."""

from twoears_expert.errors import TwoEarsError


def export() -> None:
    """Not built yet."""
    raise TwoEarsError("This command is not built yet.")
