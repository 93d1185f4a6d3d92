"""`twoears evaluate`."""

from twoears_expert.errors import TwoEarsError


def evaluate() -> None:
    """Not built yet."""
    raise TwoEarsError("This command is not built yet.")
