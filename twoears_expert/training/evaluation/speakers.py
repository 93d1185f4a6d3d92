"""The diarisation error rate, as NIST defines it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from twoears_expert.formats.labels.marks import Mark
from twoears_expert.training.evaluation.tally import Tally, share

Talkers = frozenset[str]


@dataclass(frozen=True)
class Speakers(Tally):
    """Two people who speak at once count twice."""

    speech_s: float = 0
    missed_s: float = 0
    extra_s: float = 0
    confused_s: float = 0

    @property
    def loss(self) -> float | None:
        return share(self.missed_s + self.extra_s + self.confused_s, self.speech_s)

    def figures(self) -> dict[str, float | None]:
        return {
            "error": self.loss,
            "missed": share(self.missed_s, self.speech_s),
            "extra": share(self.extra_s, self.speech_s),
            "confused": share(self.confused_s, self.speech_s),
        }


def score_speakers(
    labelled: list[Mark], given: list[Mark], collar_s: float, unscored: Iterable[Mark] = ()
) -> Speakers:
    """Names are paired as suits best. `collar_s` on each side of a labelled start or end is not scored."""
    turns = [mark for mark in labelled if mark.speaker and mark.end_s > mark.start_s]
    gaps = [(time_s - collar_s, time_s + collar_s) for mark in turns for time_s in (mark.start_s, mark.end_s)]
    states = _time_in_each_state(turns, given, gaps + [(mark.start_s, mark.end_s) for mark in unscored])
    rows, columns = (
        {name: number for number, name in enumerate({name for state in states for name in state[side]})}
        for side in (0, 1)
    )
    together_s = np.zeros((len(rows), len(columns)))
    speech_s = missed_s = extra_s = both_s = 0.0
    for (truths, names), time_s in states.items():
        together_s[np.ix_([rows[name] for name in truths], [columns[name] for name in names])] += time_s
        speech_s += time_s * len(truths)
        missed_s += time_s * max(len(truths) - len(names), 0)
        extra_s += time_s * max(len(names) - len(truths), 0)
        both_s += time_s * min(len(truths), len(names))
    right_s = float(together_s[linear_sum_assignment(together_s, maximize=True)].sum())
    return Speakers(*(round(time_s, 6) + 0 for time_s in (speech_s, missed_s, extra_s, both_s - right_s)))


def _time_in_each_state(
    labelled: list[Mark], given: list[Mark], gaps: list[tuple[float, float]]
) -> dict[tuple[Talkers, Talkers], float]:
    """For how long each set of people spoke while each set was said to."""
    spans = [(start_s, end_s, 2, "") for start_s, end_s in gaps]
    for side, marks in enumerate([labelled, given]):
        spans += [(mark.start_s, mark.end_s, side, mark.speaker) for mark in marks if mark.speaker]
    changes = [(start_s, 1, side, name) for start_s, _, side, name in spans]
    changes += [(end_s, -1, side, name) for _, end_s, side, name in spans]
    going: list[Counter[str]] = [Counter(), Counter(), Counter()]
    states: defaultdict[tuple[Talkers, Talkers], float] = defaultdict(float)
    before_s = 0.0
    for time_s, step, side, name in sorted(changes):
        if time_s > before_s and not going[2]:
            states[frozenset(going[0]), frozenset(going[1])] += time_s - before_s
        going[side][name] += step
        if not going[side][name]:
            del going[side][name]
        before_s = time_s
    return states
