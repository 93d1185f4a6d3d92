"""F-scores of sound events, by event and by segment, as Mesaros, Heittola and Virtanen (2016) define them."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import ceil, floor

from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from twoears_expert.formats.labels.marks import Mark, plain
from twoears_expert.training.evaluation.tally import Tally, share

END_SHARE = 0.5  # an end may be off by this share of the labelled length, if that is more than the collar
SLACK_S = 1e-9

CountsAs = Callable[[str, str], bool]  # whether a label that was given answers one that was wanted


@dataclass(frozen=True)
class Hits(Tally):
    labelled: int = 0
    given: int = 0
    right: int = 0

    @property
    def loss(self) -> float | None:
        return share(self.labelled + self.given - 2 * self.right, self.labelled + self.given)

    def figures(self) -> dict[str, float | None]:
        return {
            "f_score": share(2 * self.right, self.labelled + self.given),
            "recall": share(self.right, self.labelled),
            "precision": share(self.right, self.given),
        }


def score_events(labelled: list[Mark], given: list[Mark], counts_as: CountsAs, collar_s: float) -> Hits:
    """A mark with no label takes any, and one with no length asks only for the start."""
    given = sorted(given, key=lambda mark: mark.start_s)
    starts_s, reach_s = [mark.start_s for mark in given], collar_s + SLACK_S

    def fits(truth: Mark, mark: Mark) -> bool:
        length_s = truth.end_s - truth.start_s
        ends = not length_s or abs(mark.end_s - truth.end_s) <= max(collar_s, END_SHARE * length_s) + SLACK_S
        return ends and (truth.label is None or counts_as(mark.label or "", truth.label))

    pairs = [
        (row, column)
        for row, truth in enumerate(labelled)
        for column in range(
            bisect_left(starts_s, truth.start_s - reach_s), bisect_right(starts_s, truth.start_s + reach_s)
        )
        if fits(truth, given[column])
    ]
    return Hits(len(labelled), len(given), _most_pairs(pairs))


def score_segments(labelled: list[Mark], given: list[Mark], counts_as: CountsAs) -> Hits:
    """Which sounds there are in each second."""
    wanted, heard = _by_second(labelled), _by_second(given)
    seconds = Counter((frozenset(wanted[n]), frozenset(heard[n])) for n in wanted.keys() | heard.keys())
    total = Hits()
    for (truths, labels), count in seconds.items():
        pairs = [
            (row, column)
            for row, truth in enumerate(truths)
            for column, label in enumerate(labels)
            if not truth or counts_as(label, truth)
        ]
        total += Hits(count * len(truths), count * len(labels), count * _most_pairs(pairs))
    return total


def _by_second(marks: Iterable[Mark]) -> defaultdict[int, set[str]]:
    labels = defaultdict(set)
    for mark in marks:
        for second in range(floor(mark.start_s), max(ceil(mark.end_s), floor(mark.start_s) + 1)):
            labels[second].add(plain(mark.label or ""))
    return labels


def _most_pairs(pairs: list[tuple[int, int]]) -> int:
    """How many can be chosen with no row or column twice."""
    if not pairs:
        return 0
    graph = csr_array(([1] * len(pairs), tuple(zip(*pairs, strict=True))))
    return int((maximum_bipartite_matching(graph) >= 0).sum())
