"""How well directions agree with the labelled ones, in frames of 100 ms."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from twoears_expert.formats.labels.marks import FRAMES_PER_S, Mark, Points, along
from twoears_expert.geometry import apart_deg, mirror_deg
from twoears_expert.training.evaluation.tally import Tally, share

CLOSE_DEG = 5
FOUND_DEG = 20  # as in DCASE
SLACK = 1e-6


@dataclass(frozen=True)
class Directions(Tally):
    """Each count is of directions in frames."""

    labelled: int = 0
    given: int = 0
    paired: int = 0
    error_sum_deg: float = 0
    close: int = 0
    found: int = 0
    found_error_sum_deg: float = 0
    mirrored: int = 0

    @property
    def loss(self) -> float | None:
        """The OSPA distance over its cut-off: a direction that is missed, extra or far off counts 1."""
        most = self.labelled + self.given - self.paired
        return share(most - self.found + self.found_error_sum_deg / FOUND_DEG, most)

    def figures(self) -> dict[str, float | None]:
        return {
            "mean_error_deg": share(self.error_sum_deg, self.paired),
            "found_error_deg": share(self.found_error_sum_deg, self.found),
            "within_5_deg": share(self.close, self.labelled),
            "recall": share(self.found, self.labelled),
            "precision": share(self.found, self.given),
            "front_back": share(self.mirrored, self.paired),
        }


def score_directions(labelled: list[Mark], given: Iterable[Mark], head: Points) -> Directions:
    """A frame is left out if a sound in it is labelled without a direction."""
    truths, estimates = _by_frame(labelled), _by_frame(given)
    unplaced = {frame for mark in labelled if not mark.track for frame in mark.frames}
    frames = sorted((truths.keys() | estimates.keys()) - unplaced)
    heads_deg = along(head, (np.array(frames) + 0.5) / FRAMES_PER_S).tolist()
    moments = Counter(
        (tuple(truths[frame]), tuple(estimates[frame]), head_deg)
        for frame, head_deg in zip(frames, heads_deg, strict=True)
    )
    return sum((_score_frames(*moment, count) for moment, count in moments.items()), Directions())


def _by_frame(marks: Iterable[Mark]) -> defaultdict[int, list[float]]:
    frames = defaultdict(list)
    for mark in marks:
        for frame, azimuth_deg in mark.directions():
            frames[frame].append(azimuth_deg)
    return frames


def _score_frames(
    truths_deg: tuple[float, ...], estimates_deg: tuple[float, ...], head_deg: float, count: int
) -> Directions:
    truths, estimates = np.array(truths_deg)[:, None], np.array(estimates_deg)
    errors = apart_deg(truths, estimates)
    found = errors <= FOUND_DEG + SLACK
    mirrored = ~found & (apart_deg(truths, mirror_deg(estimates, head_deg)) <= FOUND_DEG + SLACK)
    # The least total error may pair a good estimate with a far sound, so the counts have their own pairing.
    pairs = linear_sum_assignment(np.where(found, errors, FOUND_DEG + 10 * SLACK * (2 - mirrored)))
    return Directions(
        count * len(truths_deg),
        count * len(estimates_deg),
        count * min(errors.shape),
        count * float(errors[linear_sum_assignment(errors)].sum()),
        count * int((errors[pairs] <= CLOSE_DEG + SLACK).sum()),
        count * int(found[pairs].sum()),
        count * float((errors * found)[pairs].sum()),
        count * int(mirrored[pairs].sum()),
    )
