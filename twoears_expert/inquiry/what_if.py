"""What would have happened with a change, and how that differs from what did."""

import shutil
from dataclasses import asdict
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.output import check_writable, replacing
from twoears_expert.inquiry.baseline import Baseline, baseline
from twoears_expert.inquiry.change import Change
from twoears_expert.inquiry.differences import Difference, parting, scene_differences
from twoears_expert.inquiry.explanation import Explanation, Line
from twoears_expert.inquiry.migration import is_outdated
from twoears_expert.inquiry.rerun import Rerun, remake, rerun
from twoears_expert.inquiry.run import Run
from twoears_expert.reasoning.english import say
from twoears_expert.scene import Scene


class WhatIf:
    """`run` answers questions as any run does. It is None if not even the first tick could be known.

    It is compared with `baseline`: the original or, if that is another release's, the same made again.
    """

    def __init__(self, original: Run, change: Change) -> None:
        self.original, self.change = original, change
        self.baseline = original
        if is_outdated(original.record.setup):
            self.run, outcome = self._from_baseline(baseline(original.record, change))
        else:
            self.run, outcome = remake(partial(rerun, original.record, change, original.path))
        self.fidelity, self.reason, self.notes = outcome
        self.until_s = self.run.duration_s if self.run else 0.0

    def _from_baseline(self, base: Baseline) -> tuple[Run | None, Rerun]:
        if base.run is None:
            return None, base.outcome
        if base.is_unchanged:
            self.baseline = base.run
        run, outcome = remake(partial(rerun, base.run.record, base.change, self.original.path))
        notes = list(dict.fromkeys(base.outcome.notes + outcome.notes))
        return run, (base.outcome if outcome.fidelity == "replay" else outcome)._replace(notes=notes)

    @cached_property
    def scene(self) -> Scene:
        return self.run.scene() if self.run else Scene()

    @cached_property
    def changes(self) -> list[Difference]:
        """How the scene differs from the baseline's, as far as the what-if goes."""
        if self.run is None:
            return []
        record = self.baseline.record
        return scene_differences(record.scene(record.ticks[: len(self.run.record.ticks)][-1]), self.scene)

    @cached_property
    def parting(self) -> list[Line]:
        return parting(self.baseline.record, self.run.record) if self.run else []

    @property
    def fidelity_text(self) -> str:
        if self.fidelity == "replay":
            return "replay: every measurement could be reused"
        until = f" {say('time_s', self.until_s)}" if self.fidelity == "until" else ""
        return f"{self.fidelity}{until}: {self.reason}"

    def explanation(self, with_reasons: bool = True) -> Explanation:
        changes = [Line("fact" if one.slight else "rule", one.text) for one in self.changes]
        lines = [Line("note", f"What if: {self.change}"), Line("note", f"Fidelity: {self.fidelity_text}.")]
        if self.parting:
            lines.append(Line("note", f"The runs part at {say('time_s', self.parting[0].time_s)}."))
            lines += self.parting if with_reasons else []
        if self.run:
            outcome = "The scene changes:" if changes else "The scene stays the same."
            lines.append(
                Line("note", outcome if self.parting or changes else "Nothing changes.", because=changes)
            )
        return Explanation(bool(self.changes), lines, self.notes)

    def save(self, path: Path | str, overwrite: bool = False) -> None:
        """Keep it as a run of its own."""
        check_savable(Path(path), self.original, overwrite)
        if self.run is None:
            raise TwoEarsError(f"There is nothing to save, since {self.reason}.")
        with replacing(Path(path), overwrite) as scratch:
            shutil.copyfile(self.run.path, scratch)

    def to_dict(self) -> dict[str, Any]:
        return {
            "fidelity": self.fidelity,
            "reason": self.reason,
            "until_s": self.until_s,
            "notes": self.notes,
            "parting": [asdict(line) for line in self.parting],
            "changes": [asdict(change) for change in self.changes],
            "scene": self.scene.to_dict(),
        }

    def __str__(self) -> str:
        return str(self.explanation())


def check_savable(path: Path, original: Run, overwrite: bool) -> None:
    if path.exists() and path.samefile(original.path):
        raise TwoEarsError(f"{path} is the original run, which is never altered. Choose another name.")
    check_writable(path, overwrite)
