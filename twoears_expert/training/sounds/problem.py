"""What a trainer or a selection method is given."""

from typing import NamedTuple

import numpy as np


class Problem(NamedTuple):
    vectors: np.ndarray  # standardised; features that were not selected are zero
    classes: np.ndarray  # from 0; the last is the counter-examples
    kinds: np.ndarray  # like classes, but telling the kinds of counter-example apart
    weights: np.ndarray
    levels_db: np.ndarray
    column_families: np.ndarray

    @property
    def memberships(self) -> np.ndarray:
        """(class, row)."""
        return np.arange(self.classes.max() + 1)[:, None] == self.classes


def within_scatter(vectors: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The covariance of the rows about the means of their own groups."""
    offsets = vectors.astype(float)
    for group in np.unique(groups):
        offsets[groups == group] -= offsets[groups == group].mean(axis=0)
    return offsets.T @ offsets / len(offsets)
