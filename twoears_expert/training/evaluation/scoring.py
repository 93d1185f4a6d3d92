"""Scoring one run, or a folder of them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.formats.labels.marks import DCASE_CLASSES, Conventions, Labels, Mark, SpeakersIn, plain
from twoears_expert.inquiry.marking import event_marks, eventless_marks
from twoears_expert.inquiry.run import Run, RunLike, opened, run_files
from twoears_expert.progress import Progress
from twoears_expert.reasoning.english import say
from twoears_expert.sources.setup import listed
from twoears_expert.training.evaluation.directions import Directions, score_directions
from twoears_expert.training.evaluation.events import Hits, score_events, score_segments
from twoears_expert.training.evaluation.references import References, UnlabelledError
from twoears_expert.training.evaluation.speakers import Speakers, score_speakers
from twoears_expert.training.evaluation.tally import Tally

OVERALL = "overall"
LATE_S = 1.0  # a label that starts further than this after the end is of something else
LONGEST_COLLAR_S = 10


@dataclass(frozen=True)
class Scores(Tally):
    directions: Directions = field(default_factory=Directions)
    events: Hits = field(default_factory=Hits)
    segments: Hits = field(default_factory=Hits)
    speakers: Speakers = field(default_factory=Speakers)

    def losses(self) -> dict[str, float]:
        """0 is perfect. Only what the labels tell of is there, and `overall` is the mean of those."""
        losses = {name: part.loss for name, part in vars(self).items() if part.loss is not None}
        return losses and losses | {OVERALL: sum(losses.values()) / len(losses)}

    def to_dict(self) -> dict[str, Any]:
        return {
            name: None if part.loss is None else part.figures() | {"loss": part.loss, "counts": asdict(part)}
            for name, part in vars(self).items()
        }


@dataclass(frozen=True)
class Evaluation:
    runs: dict[str, Scores]
    notes: list[str]

    @property
    def total(self) -> Scores:
        return sum(self.runs.values(), Scores())

    def to_dict(self) -> dict[str, Any]:
        runs = {name: scores.to_dict() for name, scores in self.runs.items()}
        return {"total": self.total.to_dict(), "runs": runs, "notes": self.notes}


class Case(NamedTuple):
    name: str
    run: RunLike
    labels: Labels


class Examiner:
    """Pairs runs with their labels and scores them. See `evaluate` for the options."""

    def __init__(
        self,
        labels: Path | str | None,
        format: str | None = None,
        classes: Iterable[str] = DCASE_CLASSES,
        tiers: Iterable[str] | str = (),
        speakers: str | None = None,
        collar_s: float = 0.2,
        speaker_collar_s: float = 0.25,
    ) -> None:
        if speakers not in (None, *SpeakersIn):
            raise TwoEarsError(f"--speakers is {' or '.join(SpeakersIn)}, not {speakers}.")
        if not all(0 <= collar <= LONGEST_COLLAR_S for collar in (collar_s, speaker_collar_s)):
            raise TwoEarsError(f"A collar is in seconds, from 0 to {LONGEST_COLLAR_S}.")
        conventions = Conventions(
            tuple(classes), tuple(listed(tiers)), (speakers and SpeakersIn(speakers)) or None
        )
        self._references = References(None if labels is None else Path(labels), format, conventions)
        self._collar_s, self._speaker_collar_s = collar_s, speaker_collar_s
        self.notes: list[str] = []

    def cases(self, runs: RunLike) -> list[Case]:
        if isinstance(runs, Run) or not (folder := Path(runs)).is_dir():
            return [self._case(runs, None)]
        cases, unlabelled = [], []
        for path in run_files(folder):
            try:
                cases.append(self._case(path, path.relative_to(folder)))
            except UnlabelledError as error:
                unlabelled.append(error)
                self.notes.append(f"{path.relative_to(folder)} was not scored: {error}")
        if not cases:
            raise unlabelled[0]
        return cases

    def score(self, run: Run, labels: Labels) -> Scores:
        scene, end_s, counts_as = run.scene(), run.duration_s, _taxonomy(run)
        marks = event_marks(scene)
        truths = [replace(one, end_s=min(one.end_s, end_s)) for one in labels.marks if one.start_s < end_s]
        scores = Scores()
        if any(truth.track for truth in labels.marks):
            placed = [*marks, *eventless_marks(scene)]
            scores += Scores(directions=score_directions(truths, placed, run.head_track()))
        if any(truth.speaker for truth in labels.marks):
            nameless = [one for one in truths if not one.speaker and counts_as(one.label or "", "speech")]
            scores += Scores(speakers=score_speakers(truths, marks, self._speaker_collar_s, nameless))
        if not labels.marks or any(truth.label or not truth.speaker for truth in labels.marks):
            if labels.classes is not None:
                marks = [one for one in marks if any(counts_as(one.label or "", c) for c in labels.classes)]
            scores += Scores(
                events=score_events(truths, marks, counts_as, self._collar_s),
                segments=score_segments(truths, marks, counts_as),
            )
        return scores

    def _case(self, source: RunLike, inside: Path | None) -> Case:
        with opened(source) as run:
            name, labels = (inside or Path(run.path.name)).as_posix(), self._references.of(run, inside)
            end = say("time_s", run.duration_s)
            if not run.finished:
                self.notes.append(f"{name} breaks off at {end}, and is scored that far.")
            elif (last_s := max((m.start_s for m in labels.marks), default=0)) > run.duration_s + LATE_S:
                raise TwoEarsError(
                    f"{name} ends at {end}, but one of its labels starts at {say('time_s', last_s)}. "
                    "Check that the labels are of this recording, and in seconds."
                )
            if not labels.marks:
                self.notes.append(f"The labels of {name} are empty, so every event counts as wrong.")
            for note in (*labels.notes, *_strange_labels(run, labels.marks), *_namesakes(labels.marks)):
                if note not in self.notes:
                    self.notes.append(note)
        return Case(name, source, labels)


def evaluate(
    runs: RunLike, labels: Path | str | None = None, progress: Progress = lambda share: None, **options: Any
) -> Evaluation:
    """Score a run or a folder against a label file, a folder of them, or else the simulator's truth.

    The options are `format`, `classes`, `tiers`, `speakers`, `collar_s` and `speaker_collar_s`.
    """
    examiner = Examiner(labels, **options)
    cases, scores = examiner.cases(runs), {}
    for case in cases:
        with opened(case.run) as run:
            scores[case.name] = examiner.score(run, case.labels)
        progress(len(scores) / len(cases))
    return Evaluation(scores, examiner.notes)


def _parents(run: Run) -> dict[str, set[str]]:
    """The run's own taxonomy."""
    parents: dict[str, set[str]] = {}
    for answer in run.ask("kind_of(Label, Kind)", at=0, every_value=True):
        label, kind = (plain(str(value)) for value in answer.values.values())
        parents.setdefault(label, set()).add(kind)
    return parents


def _taxonomy(run: Run) -> Callable[[str, str], bool]:
    """`male_speech` counts as `speech`, but not the other way round."""
    parents = _parents(run)

    @cache
    def counts_as(given: str, wanted: str) -> bool:
        kinds = [plain(given)]
        for kind in kinds:
            kinds += parents.get(kind, set()).difference(kinds)
        return plain(wanted) in kinds

    return counts_as


def _strange_labels(run: Run, marks: list[Mark]) -> Iterator[str]:
    known = set(_parents(run))
    labels = sorted({mark.label for mark in marks if mark.label and plain(mark.label) not in known})
    if labels:
        known |= {plain(event.label) for event in run.scene().events}  # those that the user has taught
    if strange := [label for label in labels if plain(label) not in known]:
        some = ", ".join(label[:40] for label in strange[:5]) + ", …" * (len(strange) > 5)
        advice = "If they are names or words, see --speakers and --tier."
        yield (
            f"The run knows no sound called {some}, so these count as missed. "
            f"{suggestion(plain(strange[0]), known, advice)}"
        )


def _namesakes(marks: list[Mark]) -> Iterator[str]:
    spellings: dict[str, str] = {}
    for name in dict.fromkeys(mark.speaker for mark in marks if mark.speaker):
        letters = "".join(filter(str.isalnum, normalize("NFKC", name).casefold()))
        if (other := spellings.setdefault(letters, name)) != name:
            yield f"{other!r} and {name!r} count as two people. If they are one, spell the name one way."
