"""Signs that a cell holds direct sound from one place: coherence, onsets and steady cues.

None of them depends on the overall level or tells one direction from another.
"""

import numpy as np

from twoears_expert.frontend.cells import LEVEL_TRAITS, CellDescriber
from twoears_expert.hearing.where.cues import BAND_MEAN, BANDS, CENTRES_HZ, Cues

TRAITS = (
    *LEVEL_TRAITS,
    "ITD change",
    "ILD change",
    "incoherence across bands",
    "rise across bands",
    "ILD change across bands",
    "band",
)

_BAND_PLACE = np.linspace(-1, 1, BANDS)


class TraitTracker:
    """Describes the cells of a stream to the mixtures' weighting."""

    def __init__(self) -> None:
        self._cells = CellDescriber(CENTRES_HZ)
        self._last: np.ndarray | None = None  # the last frame's ITD and ILD

    def describe(self, cues: Cues) -> np.ndarray:
        """The traits of one or more new frames, as (trait, frame, band), each of order 1."""
        now = np.array([cues["itd"] * 10_000, cues["ild"]], np.float32)
        change = np.diff(now, axis=1, prepend=now[:, :1] if self._last is None else self._last)
        self._last = now[:, -1:]

        traits = np.empty((len(TRAITS), *cues["itd"].shape), np.float32)
        traits[:5] = self._cells.describe(cues)[-6:-1]
        traits[5:7] = np.log10(np.abs(change) + 0.05)
        traits[7:10] = 2 * traits[[0, 1, 6]] @ BAND_MEAN[:, None]
        traits[10] = _BAND_PLACE
        return traits
