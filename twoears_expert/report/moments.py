"""What the page lists and explains: every event and turn, with its reasons and what they cite."""

from collections.abc import Iterable
from typing import Any

from twoears_expert.geometry import wrap_deg
from twoears_expert.inquiry.accounts import Account, Accounts
from twoears_expert.inquiry.explanation import Line
from twoears_expert.inquiry.record import Record
from twoears_expert.progress import Progress
from twoears_expert.reasoning.english import say, span
from twoears_expert.reasoning.problems import Place
from twoears_expert.report.sketch import Sketch, spoken
from twoears_expert.report.style import INK
from twoears_expert.scene import Event

FEW = 100  # with no more events than this, explanations go further back
TURN_S = 0.5


class Moments:
    def __init__(self, record: Record, sketch: Sketch) -> None:
        self._record, self._sketch = record, sketch
        self._files = {
            file.label: file.text.split("\n") for pack in record.setup.packs for file in pack.files
        }
        written: list[Any] = [*record.knowledge.clauses.values(), *record.rules.values()]
        self._written = {str(one.place): one for one in written}
        self.quotes: dict[str, list[tuple[str, str]]] = {}  # by a line's `where`: (place, text) of each

    def all(self, progress: Progress) -> list[dict[str, Any]]:
        scene, moments = self._sketch.scene, []
        accounts = Accounts(self._record, depth=3 if len(scene.events) <= FEW else 1)
        for number, event in enumerate(scene.events):
            moments.append(
                {
                    "kind": "event",
                    "number": number,
                    "id": event.id,
                    "start": event.start_s,
                    "end": event.end_s,
                    "when": span(event.start_s, event.end_s),
                    "title": spoken(event.label),
                    "who": "ignored" if event.ignored else event.speaker or "",
                    "where": self._direction(event),
                    "colour": self._sketch.colours[number],
                    "accounts": self._told(accounts.of_event(event)),
                }
            )
            progress(len(moments) / len(scene.events))
        for number, turn in enumerate(scene.turns):
            moments.append(
                {
                    "kind": "turn",
                    "number": number,
                    "id": "",
                    "start": turn.time_s,
                    "end": turn.time_s + TURN_S,
                    "when": say("time_s", turn.time_s),
                    "title": "head turn",
                    "who": "",
                    "where": f"{say('azimuth_deg', turn.from_deg)} → {say('azimuth_deg', turn.to_deg)}",
                    "colour": INK,
                    "accounts": self._told(accounts.of_turn(turn)),
                }
            )
        return sorted(moments, key=lambda moment: moment["start"])

    def _direction(self, event: Event) -> str:
        if event.azimuth_deg is None:
            return "no direction"
        rivals_deg = [wrap_deg(one.beside(event.azimuth_deg)) for one in self._sketch.rivals(event.source)]
        return " or ".join(say("azimuth_deg", one) for one in (event.azimuth_deg, *rivals_deg[:1]))

    def _told(self, accounts: Iterable[Account]) -> list[Any]:
        return [(one.question, self._tree(one.reasons), one.at_s) for one in accounts]

    def _tree(self, line: Line) -> list[Any]:
        if line.where not in self.quotes:
            self.quotes[line.where] = self._quoted(line.where)
        reasons = list(map(self._tree, line.because))
        is_recorded = line.goal.partition("(")[0] in self._record.knowledge.types
        goal = line.goal if is_recorded else ""  # any other may not hold once the tick's rules have fired
        return [line.kind, line.text, line.where, line.time_s, goal, int(line.folded), reasons]

    def _quoted(self, where: str) -> list[tuple[str, str]]:
        """A clause or a rule as the run stored it, or else what each cited setting means."""
        if written := self._written.get(where):
            return [(where, self._with_comment(written.place, written.last_line))]
        settings = self._record.knowledge.settings
        cited = (settings.get(part.partition(",")[0]) for part in where.split("; "))
        return [
            (str(one.place), f"% {one.meaning}\nsetting({one.name}, {self._record.settings.get(one.name)}).")
            for one in cited
            if one
        ]

    def _with_comment(self, place: Place, last_line: int) -> str:
        lines = self._files.get(place.file, [])
        first = min(place.line - 1, len(lines))
        while first > 0 and lines[first - 1].startswith(("%", "#")):
            first -= 1
        return "\n".join(lines[first:last_line])
