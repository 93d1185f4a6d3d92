"""A stored run, and the questions that it answers. See docs/python.md."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.folders import visible_files
from twoears_expert.formats.output import check_writable
from twoears_expert.formats.run_file import Tick
from twoears_expert.inquiry import trace
from twoears_expert.inquiry.answers import Answer, ask, posted_stays
from twoears_expert.inquiry.change import Change
from twoears_expert.inquiry.explanation import Explanation
from twoears_expert.inquiry.record import Record
from twoears_expert.inquiry.why import why
from twoears_expert.inquiry.why_not import Miss, why_not
from twoears_expert.reasoning.english import say
from twoears_expert.scene import Scene

if TYPE_CHECKING:  # these load the front end, which a question about the past does not need
    from twoears_expert.inquiry.sweep import Sweep
    from twoears_expert.inquiry.what_if import WhatIf

MOST_VERIFIED = 3


def open_run(path: Path | str) -> "Run":
    return Run(Path(path))


class Run:
    """Wherever a method takes `at`, that is a time in seconds, and None is the whole run."""

    def __init__(self, path: Path, keeps_alive: object = None) -> None:
        self.path = path
        self.record = Record(path)
        self._keeps_alive = keeps_alive

    @property
    def duration_s(self) -> float:
        return self.record.ticks[-1].time_s

    @property
    def finished(self) -> bool:
        return bool(self.record.file.about.get("finished"))

    @property
    def input_paths(self) -> dict[str, Path]:
        """Where the input was: `path`, and perhaps `yaw` and `audio`. A live run has none."""
        with self.record.file.checking():
            return {
                key: Path(name) for key, name in self.record.file.about["origin"].get("paths", {}).items()
            }

    @property
    def recording(self) -> str:
        """What label files call it: the input's name without its ending, or else the run's."""
        return self.input_paths.get("path", self.path).stem

    def head_track(self) -> tuple[tuple[float, float], ...]:
        """Where the head pointed, as (time_s, azimuth_deg) with even movement between the points."""
        record = self.record
        points: dict[float, float] = {}
        with record.file.checking():
            for stay in posted_stays(record, record.file.of_types(["head_still", "head_turning"])):
                points |= dict.fromkeys([stay.first.time_s, stay.last.time_s], float(stay.values[0]))
        return tuple(sorted(points.items())) or ((0.0, 0.0),)

    def scene(self, at: float | None = None) -> Scene:
        return self.record.scene(self._tick(at))

    def trace(
        self,
        from_s: float = 0,
        to_s: float = inf,
        source: str | None = None,
        rule: str | None = None,
        everything: bool = False,
    ) -> Explanation:
        lines = trace.trace(self.record, from_s, to_s, source, rule, everything)
        notes = [] if lines else ["Nothing happened."]
        if not self.finished:
            notes.append(f"The run breaks off at {say('time_s', self.duration_s)}.")
        return Explanation(bool(lines), lines, notes)

    def facts(self, at: float) -> Explanation:
        return Explanation(True, trace.facts(self.record, self.record.tick_at(at)))

    def agenda(self, at: float) -> Explanation:
        lines = trace.agenda(self.record, self.record.tick_at(at))
        return Explanation(bool(lines), lines, [] if lines else ["No rule was ready to fire."])

    def ask(self, goal: str, at: float | None = None, every_value: bool = False) -> list[Answer]:
        return ask(self.record, goal, self._tick(at), every_value)

    def why(self, goal: str, at: float | None = None, full: bool = False) -> Explanation:
        return why(self.record, goal, self._tick(at), full)

    def why_not(
        self,
        goal: str,
        at: float | None = None,
        full: bool = False,
        thorough: bool = False,
        verify: bool = False,
        **needed: Any,
    ) -> Miss:
        """`needed` is the `knowledge` and `models` that a what-if needs in order to `verify`."""
        miss = why_not(self.record, goal, self._tick(at), full, thorough)
        if verify and not (miss.holds or miss.remedies):
            miss.notes.append("No setting alone would have met the condition, so there is nothing to verify.")
        for remedy in miss.remedies[:MOST_VERIFIED] if verify else ():
            trial = self.what_if(settings={remedy.setting: remedy.value}, **needed)
            reaches = trial.run and (at is None or at <= trial.until_s)
            answers = trial.run.ask(goal, at) if trial.run and reaches else []
            since = answers and say("time_s", at or answers[0].refined_since_s or answers[0].from_s)
            outcome = f"holds at {since}" if answers else "still does not hold"
            miss.notes.append(f"With {trial.change} it {outcome} ({trial.fidelity_text}).")
            if answers:
                miss.verified = remedy
                break
        return miss

    def what_if(self, change: Change | None = None, **changes: Any) -> "WhatIf":
        """Takes `settings`, `assume`, `without`, `from_s`, `to_s`, `disable`, `knowledge` and `models`."""
        from twoears_expert.inquiry.what_if import WhatIf

        return WhatIf(self, (change or Change()) + Change.of(**changes))

    def sweep(
        self,
        setting: str,
        low: object,
        high: object,
        goal: str | None = None,
        change: Change | None = None,
        **changes: Any,
    ) -> "Sweep":
        from twoears_expert.inquiry.sweep import sweep

        return sweep(self, (change or Change()) + Change.of(**changes), setting, low, high, goal)

    def check_output(self, path: Path, overwrite: bool) -> None:
        """Refuse a path that cannot be written, or that would cost the run or its input."""
        if path.resolve() in {own.resolve() for own in (self.path, *self.input_paths.values())}:
            raise TwoEarsError(f"{path} is the run itself, or its input. Choose another name.")
        check_writable(path, overwrite)

    def close(self) -> None:
        self.record.file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _tick(self, at: float | None) -> Tick | None:
        return None if at is None else self.record.tick_at(at)


RunLike = Run | Path | str


@contextmanager
def opened(run: RunLike) -> Iterator[Run]:
    """Closes only what it has opened itself."""
    if isinstance(run, Run):
        yield run
    else:
        with open_run(run) as own:
            yield own


def run_files(folder: Path) -> list[Path]:
    """The runs at any depth in a folder, in name order."""
    if not (found := visible_files(folder, [".run"])):
        raise TwoEarsError(f"There are no .run files in {folder}. Make them with `twoears run`.")
    return found
