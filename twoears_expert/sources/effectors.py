"""Carrying out what the rules have decided."""

from twoears_expert.blackboard import KnowledgeSource, Trigger
from twoears_expert.blackboard.system import Binding
from twoears_expert.errors import TwoEarsError, suggestion

ATTENTION_FACTS = ("focused", "started", "stopped")


class Neck(KnowledgeSource):
    """Passes a requested turn on to whoever moves the head, never beyond its range."""

    name = "neck"
    priority = -102

    def __init__(self, range_deg: tuple[float, float]) -> None:
        self.turn_to_deg: float | None = None
        self._low_deg, self._high_deg = range_deg

    def execute(self, trigger: Trigger) -> None:
        requests = self.values("turn_requested")
        if requests and self._low_deg < self._high_deg:
            self.turn_to_deg = float(min(max(requests[-1][0], self._low_deg), self._high_deg))
        else:
            self.turn_to_deg = None


class Attention(KnowledgeSource):
    """Focuses, starts and stops knowledge sources: the top-down path."""

    name = "attention"
    priority = -102

    def __init__(self) -> None:
        self._shelf: dict[str, tuple[KnowledgeSource, list[Binding]]] = {}
        self._applied: list[list[str]] = [[] for _ in ATTENTION_FACTS]

    def execute(self, trigger: Trigger) -> None:
        wanted = [[name for (name,) in self.values(kind)] for kind in ATTENTION_FACTS]
        if wanted != self._applied:
            self._applied = wanted
            self.arrange(*wanted)

    def arrange(self, focused: list[str], started: list[str], stopped: list[str]) -> None:
        system = self.system
        known = system.sources | {name: source for name, (source, _) in self._shelf.items()}
        for name in (*focused, *started, *stopped):
            if name not in known:
                raise TwoEarsError(
                    f"A rule names {name}, which is no knowledge source. {suggestion(name, known)}"
                )
        for name, source in known.items():
            runs = name not in stopped and (source.starts_running or name in started)
            if runs and name in self._shelf:
                self._take_off_shelf(name)
            elif not runs and name not in self._shelf:
                self._shelf[name] = source, [b for b in system.bindings if name in (b.source, b.sink)]
                system.remove(name)
        system.reset_focus()
        for name in focused:
            if name in system.sources:
                system.focus(name)

    def _take_off_shelf(self, name: str) -> None:
        source, bindings = self._shelf.pop(name)
        self.system.add(source)
        for binding in bindings:
            if absent := next(
                (other for other in (binding.source, binding.sink) if other in self._shelf), None
            ):
                self._shelf[absent][1].append(binding)
            else:
                self.system.restore(binding)
