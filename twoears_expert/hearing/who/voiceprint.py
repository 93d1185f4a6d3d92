"""All that is kept of a voice."""

from dataclasses import dataclass
from operator import add

import numpy as np


@dataclass(frozen=True, eq=False)
class Voiceprint:
    """Statistics that add up, so the sum of a person's utterances is as small as one of them.

    Only the model that made a print can read it.
    """

    statistics: tuple[np.ndarray, ...]  # for each of the model's feature sets
    speech_s: float  # without the pauses
    from_elsewhere: bool = False  # some of it was heard in another room, or through another microphone

    def __add__(self, other: "Voiceprint") -> "Voiceprint":
        return Voiceprint(
            tuple(map(add, self.statistics, other.statistics)),
            self.speech_s + other.speech_s,
            self.from_elsewhere or other.from_elsewhere,
        )
