"""Writes an assembly's ticks to a run file, with all that explanations and what-ifs will need."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from twoears_expert.blackboard import FIRED, Posting
from twoears_expert.formats.run_file import RunWriter, Tick
from twoears_expert.sources.assembly import Assembly


class Recorder:
    def __init__(self, assembly: Assembly, path: Path, overwrite: bool, about: Mapping[str, Any]) -> None:
        self.writer = RunWriter(path, overwrite)
        self.ticks = 0
        self._assembly = assembly
        self._revision = assembly.system.revision
        self._rewired = False
        self._outline: object = None
        knowledge = assembly.knowledge
        self.writer.describe(
            {
                "setup": assembly.setup.to_data(knowledge),
                "settings": dict(assembly.board.settings),
                "rules": [live.outline.to_data() for live in knowledge.rules],
                **about,
            }
        )
        self._describe_sensors()

    def before_tick(self) -> None:
        """Note the first change that the calling program makes to the system: no what-if can repeat it."""
        if self._assembly.system.revision != self._revision and not self._rewired:
            self._rewired = True
            self.writer.describe({"rewired_at_tick": self.ticks})

    def after_tick(self, postings: list[Posting], events: list[tuple[str, str]]) -> None:
        assembly, board = self._assembly, self._assembly.board
        heard = " ".join(
            f"{name}:{event}".removesuffix(f":{FIRED}") for name, event in events if name in assembly.sensors
        )
        proved_id = (
            assembly.prolog.proved_id if (assembly.prolog.name, FIRED) in events else board.next_id - 1
        )
        self._describe_sensors()
        tick = Tick(self.ticks, board.time_s, proved_id, board.next_id - 1, heard)
        self._revision = assembly.system.revision
        self.ticks += 1
        self.writer.add_tick(tick, postings)

    def _describe_sensors(self) -> None:
        footprints = self._assembly.system.footprints
        sensors = [(name, one.fingerprint, footprints[name]) for name, one in self._assembly.sensors.items()]
        # Footprints only grow, so their sizes tell whether they have changed.
        outline = [
            (mark, len(read.settings), len(read.facts), read.uses_history) for _, mark, read in sensors
        ]
        if outline != self._outline:
            self._outline = outline
            described = {
                name: {
                    "fingerprint": fingerprint,
                    "settings": sorted(read.settings),
                    "facts": sorted(read.facts),
                    "uses_history": read.uses_history,
                }
                for name, fingerprint, read in sensors
            }
            self.writer.describe({"sensors": described})
