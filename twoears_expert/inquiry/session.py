"""A sitting at the shell: a run, the changes stacked on it, and a moment in time."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.output import replacing
from twoears_expert.formats.run_file import Tick
from twoears_expert.formats.scenario_file import MAX_BYTES, SUFFIX
from twoears_expert.formats.text import read_text
from twoears_expert.inquiry.change import Change
from twoears_expert.inquiry.migration import is_outdated
from twoears_expert.inquiry.run import Run
from twoears_expert.inquiry.scenarios import moment_as_scenario
from twoears_expert.reasoning.packs import SHIPPED

if TYPE_CHECKING:
    from twoears_expert.inquiry.what_if import WhatIf


class Session:
    """`needed` names the packs and models that any what-if on this run needs."""

    def __init__(self, original: Run, needed: Change) -> None:
        self.original, self.needed = original, needed
        self.at: float | None = None  # None is the whole run
        self.stack: list[WhatIf] = []  # each holds all the changes up to it

    @property
    def change(self) -> Change:
        return self.stack[-1].change if self.stack else self.needed

    @property
    def run(self) -> Run:
        """The run with every stacked change, which is what questions are put to."""
        return (self.stack and self.stack[-1].run) or self.original

    @property
    def tick(self) -> Tick:
        """The present moment: the end, unless one has been chosen."""
        record = self.run.record
        return record.ticks[-1] if self.at is None else record.tick_at(self.at)

    def go_to(self, time_s: float | None) -> None:
        self.at = None if time_s is None else self.run.record.tick_at(time_s).time_s

    def step(self, ticks: int) -> None:
        """From the whole run, a step forward starts at its beginning and a step back at its end."""
        every = self.run.record.ticks
        start = self.tick.tick if self.at is not None else -1 if ticks > 0 else len(every)
        self.at = every[min(max(start + ticks, 0), len(every) - 1)].time_s

    def skip(self, forward: bool) -> None:
        """Go to the next or the previous moment at which something happened."""
        now_s = self.at if self.at is not None else 0 if forward else float("inf")
        times_s = [line.time_s or 0 for line in self.run.trace().lines]
        beyond_s = [time_s for time_s in times_s if (time_s > now_s if forward else time_s < now_s)]
        if not beyond_s:
            raise TwoEarsError(f"Nothing happens {'after' if forward else 'before'} this.")
        self.at = beyond_s[0 if forward else -1]

    def push(self, change: Change) -> "WhatIf":
        what_if = self.original.what_if(self.change + change)
        if what_if.run is None:
            raise TwoEarsError(f"Nothing can be known with that change, since {what_if.reason}.")
        self.stack.append(what_if)
        self._stay_inside()
        return what_if

    def undo(self) -> None:
        if not self.stack:
            raise TwoEarsError("There is no change to undo.")
        self.stack.pop()
        self._stay_inside()

    def reload(self) -> "WhatIf":
        """Take the shipped packs, the named ones, and the run's Prolog-only ones as they are now."""
        named = {folder.resolve().name for folder in self.change.knowledge}
        recorded = [pack for pack in self.original.record.setup.packs if not pack.shipped]
        # A folder that only the run names may be a stranger's, so Python in it must be asked for.
        on_disk = [Path(pack.label) for pack in recorded if Path(pack.label).is_dir()]
        harmless = [folder for folder in on_disk if not any(folder.rglob("*.[pP][yY]"))]
        # Another release's run gets the installed ones anyway. To name them would show all that they change.
        shipped = () if is_outdated(self.original.record.setup) else SHIPPED.values()
        folders = [folder for folder in (*shipped, *harmless) if folder.name not in named]
        return self.push(Change(knowledge=tuple(folders)))

    def save_test(self, path: Path, expectations: Sequence[str] = ()) -> Path:
        """Add the present moment to a scenario file."""
        path = path if path.suffix == SUFFIX else path.with_name(path.name + SUFFIX)
        title = f"{self.original.path.stem} at {self.tick.time_s:g} s"
        text = moment_as_scenario(self.run.record, self.tick, title, expectations)
        earlier = read_text(path, "scenario file", MAX_BYTES).rstrip() + "\n\n" if path.exists() else ""
        with replacing(path, overwrite=True) as scratch:
            scratch.write_text(earlier + text, encoding="utf-8")
        return path

    def _stay_inside(self) -> None:
        if self.at is not None:
            self.at = min(self.at, self.run.duration_s)
