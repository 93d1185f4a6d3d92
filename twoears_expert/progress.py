"""How long work says how far it has come."""

from collections.abc import Callable

Progress = Callable[[float], None]  # is told the share that is done
StagedProgress = Callable[[str, float], None]  # is told a stage's title too
