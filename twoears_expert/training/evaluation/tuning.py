"""The value of a setting that scores best, found by what-ifs."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from twoears_expert.blackboard import Value
from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.inquiry.change import Change
from twoears_expert.inquiry.run import RunLike, opened
from twoears_expert.inquiry.sweep import FIRST_STEPS, explore, setting_of
from twoears_expert.progress import Progress
from twoears_expert.reasoning.settings import Span
from twoears_expert.training.evaluation.scoring import OVERALL, Case, Examiner, Scores

MEASURES = (OVERALL, *vars(Scores()))
SAME_LOSS = 0.001  # a smaller gain is not worth a change


@dataclass(frozen=True)
class Trial:
    value: Value
    runs: list[Scores]  # empty if some run could not be followed to its end
    fidelity: str

    @property
    def total(self) -> Scores:
        return sum(self.runs, Scores())

    def loss(self, by: str, without: int | None = None) -> float:
        kept = (scores for number, scores in enumerate(self.runs) if number != without)
        return sum(kept, Scores()).losses().get(by, float("inf"))


@dataclass(frozen=True)
class Tuning:
    setting: str
    by: str
    present: Trial
    trials: list[Trial]  # in order of value, with the present one
    notes: list[str]

    @property
    def best(self) -> Trial:
        return self._choice(None)

    @property
    def held_out_loss(self) -> float | None:
        """With each run scored at the value that the others choose: what to expect on new recordings."""
        if (count := len(self.present.runs)) < 2:
            return None
        return sum((self._choice(run).runs[run] for run in range(count)), Scores()).losses().get(self.by)

    def to_dict(self) -> dict[str, Any]:
        trials = [
            {
                "value": trial.value,
                "loss": trial.loss(self.by) if trial.runs else None,
                "fidelity": trial.fidelity,
                "scores": trial.total.to_dict(),
            }
            for trial in self.trials
        ]
        chosen = {"present": self.present.value, "best": self.best.value, "held_out_loss": self.held_out_loss}
        return {"setting": self.setting, "by": self.by, **chosen, "trials": trials, "notes": self.notes}

    def _choice(self, without: int | None) -> Trial:
        """The present value if none is better, or else the middle of the longest stretch of best ones."""
        good = min(trial.loss(self.by, without) for trial in self.trials) + SAME_LOSS
        if self.present.loss(self.by, without) <= good:
            return self.present
        stretches = groupby(self.trials, key=lambda trial: trial.loss(self.by, without) <= good)
        longest = max((list(stretch) for is_good, stretch in stretches if is_good), key=len)
        return longest[len(longest) // 2]


def tune(
    runs: RunLike,
    setting: str,
    labels: Path | str | None = None,
    between: tuple[object, object] | None = None,
    values: Iterable[object] = (),
    by: str = OVERALL,
    change: Change | None = None,
    progress: Progress = lambda share: None,
    **options: Any,
) -> Tuning:
    """Try `values`, or search `between` two numbers, or with neither try all that the setting allows.

    `change` holds in every trial, and names the packs and models that the runs need. The options are those
    of `evaluate`.
    """
    if by not in MEASURES:
        raise TwoEarsError(f"There is no measure {by}. {suggestion(by, MEASURES)}")
    examiner, change = Examiner(labels, **options), change or Change()
    cases = examiner.cases(runs)
    with opened(cases[0].run) as first:
        declared = setting_of(first, change, setting)
        now = declared.checked(
            change.settings.get(setting, first.record.settings.get(setting, declared.value))
        )
    wanted = [declared.checked(value) for value in values]
    spans: list[Any] = [between] if between else []
    if not (wanted or spans):
        wanted = [choice for choice in declared.choices if isinstance(choice, str)]
        spans = [
            (one.low, one.high) for one in declared.choices if isinstance(one, Span) and one.low < one.high
        ]
    trials: dict[Value, Trial] = {}
    expected = 1 + len(wanted) + 2 * FIRST_STEPS * len(spans)

    def trial(value: Value) -> Trial:
        if value not in trials:
            trials[value] = _trial(examiner, cases, value, change + Change({setting: value}))
            progress(len(trials) / max(expected, len(trials) + 1))
        return trials[value]

    def borders_on_best(before: Trial, after: Trial) -> bool:
        losses, least = (before.loss(by), after.loss(by)), min(one.loss(by) for one in trials.values())
        return min(losses) <= least + SAME_LOSS < max(losses)

    present = trial(now)
    if not present.runs:
        raise TwoEarsError(f"Nothing can be compared, even at {setting}={now}: {present.fidelity}.")
    if by not in (known := present.total.losses()):
        raise TwoEarsError(f"These labels do not score {by}. {suggestion('', known)}")
    for value in wanted:
        trial(value)
    for low, high in spans:
        explore(declared, low, high, trial, borders_on_best)
    if len(trials) > 1 and sum(bool(one.runs) for one in trials.values()) == 1:
        stopped = next(one for one in trials.values() if not one.runs)
        raise TwoEarsError(f"No other value of {setting} can be scored: {stopped.fidelity}.")
    ordered = sorted(trials.values(), key=lambda one: (isinstance(one.value, str), one.value))
    return Tuning(setting, by, present, ordered, examiner.notes)


def _trial(examiner: Examiner, cases: list[Case], value: Value, change: Change) -> Trial:
    scores, fidelities = [], []
    for case in cases:
        with opened(case.run) as run:
            what_if = run.what_if(change)
        examiner.notes += [note for note in what_if.notes if note not in examiner.notes]
        if what_if.run is None or what_if.fidelity == "until":
            return Trial(value, [], f"{case.name} is known only {what_if.fidelity_text}")
        with what_if.run:
            scores.append(examiner.score(what_if.run, case.labels))
        fidelities.append(what_if.fidelity)
    return Trial(value, scores, ", ".join(sorted(set(fidelities))))
