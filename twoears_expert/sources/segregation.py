"""Posts an event for each source in a mixture. It runs only while rules have found one."""

from collections import Counter, deque
from functools import partial

import numpy as np

from twoears_expert.blackboard import Fact, KnowledgeSource, Posting, Trigger
from twoears_expert.geometry import wrap_deg
from twoears_expert.hearing.where import HeadModel
from twoears_expert.hearing.which.periodicity import CORRELOGRAM
from twoears_expert.hearing.which.unmixer import Part, Unmixer
from twoears_expert.sources.events import EventSource, new_segmenter

REST_TICKS = 3  # after a part has ended, for its label and its speaker to be worked out


class SegregationSource(KnowledgeSource):
    """Works through each mixture from its start, up to a second of it per tick."""

    name = "segregation"
    priority = 10  # ahead of the sources that judge its events
    starts_running = False

    def __init__(self, events: EventSource, model: HeadModel, fingerprint: str) -> None:
        self.requests = {"correlogram": CORRELOGRAM}
        self.fingerprint = fingerprint
        self._events, self._model, self._reports = events, model, events.parts
        self._unmixers: dict[str, Unmixer] = {}
        self._ended: deque[tuple[str, Part]] = deque()  # by mixture, and not yet reported
        self._rest_ticks = 0
        self._counts: Counter[str] = Counter()  # of each mixture's parts
        self._open: dict[tuple[str, str], str] = {}  # the id of what goes on, by mixture and source
        self._parts: dict[str, tuple[str, list[Fact]]] = {}  # those on the board: their mixture and facts

    def execute(self, trigger: Trigger) -> None:
        self._reports.age()
        self._rest_ticks = 0 if self.read("input_ended") else max(self._rest_ticks - 1, 0)
        correlogram, mixtures = self.features()["correlogram"], self.read("mixture")
        names = [str(mixture.fact.args[0]) for mixture in mixtures]
        self._unmixers = {name: unmixer for name, unmixer in self._unmixers.items() if name in names}
        self._ended = deque(waiting for waiting in self._ended if waiting[0] in names)
        busy = {name for name in names if self._advance(name, correlogram)}
        if not self._rest_ticks:
            self._report()
        self._parts = {
            event: known
            for event, known in self._parts.items()
            if event in self._reports and known[0] in names
        }
        busy |= {name for name, _ in (*self._parts.values(), *self._ended)}
        self.system.board.state(self.name, self._facts(dict(zip(names, mixtures, strict=True)), busy))

    def _advance(self, name: str, correlogram: np.ndarray) -> bool:
        """Returns whether more of the mixture is to come."""
        if not (found := self._events.mixture(name)):
            return False
        sound, is_over = found
        if name not in self._unmixers:
            self._unmixers[name] = Unmixer(self._model, sound, partial(new_segmenter, self))
            return True  # Prolog aims the masks later in this tick
        unmixer = self._unmixers[name]
        unmixer.mixture = sound
        if len(correlogram) and not is_over:
            unmixer.group(correlogram, self._events.heard_s)
        if self._rest_ticks:
            return True
        azimuths_deg = {source: where for event, source, where in self.values("masked_at") if event == name}
        while True:
            self._ended += ((name, part) for part in unmixer.step(azimuths_deg, is_over))
            if not (is_over and unmixer.waiting_frames > 0 and self.read("input_ended")):
                return not is_over or unmixer.waiting_frames > 0

    def _report(self) -> None:
        """One report in a tick, as each has to be named, unless there are no more ticks to come."""
        if self._ended:
            for _ in range(len(self._ended) if self.read("input_ended") else 1):
                self._tell(*self._ended.popleft(), is_over=True)
            self._rest_ticks = 1 + REST_TICKS
            return
        for name, unmixer in self._unmixers.items():
            for part in unmixer.open_parts():
                if self._reports.is_due(self._open.get((name, part.source), ""), part.end_s - part.start_s):
                    return self._tell(name, part, is_over=False)

    def _tell(self, mixture: str, part: Part, is_over: bool) -> None:
        if not (event := self._open.pop((mixture, part.source), None)):
            self._counts[mixture] += 1
            event = f"{mixture}_{self._counts[mixture]}"
        if not is_over:
            self._open[mixture, part.source] = event
        unmixer = self._unmixers[mixture]
        sound = unmixer.heard_alone(part, self._events.judged_by)
        self._reports.add(event, sound, is_over)
        sides_deg = (wrap_deg(round(side_deg, 1)) for side_deg in (part.azimuth_deg, part.mirror_deg))
        self._parts[event] = (
            mixture,
            [
                Fact.of("part_of", event, mixture, round(unmixer.mixture.level_db - sound.level_db, 1)),
                *self._reports[event].facts,
                Fact.of("came_from", event, *sides_deg, round(part.heard_s, 3)),
                Fact.of("fits_source", event, part.source),
            ],
        )

    def _facts(self, mixtures: dict[str, Posting], busy: set[str]) -> dict[Fact, tuple[int, ...]]:
        said = [(name, [Fact.of("separated", name)]) for name in mixtures if name not in busy]
        return {
            fact: (mixtures[name].id,) for name, facts in (*said, *self._parts.values()) for fact in facts
        }
