"""What a knowledge source is (report 3.3.1)."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from enum import Enum, auto
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from twoears_expert.blackboard.facts import Fact, Posting, Value
from twoears_expert.blackboard.history import History
from twoears_expert.errors import TwoEarsError

if TYPE_CHECKING:
    from twoears_expert.blackboard.system import BlackboardSystem

FIRED = "KsFiredEvent"


class Readiness(Enum):
    RUN = auto()
    WAIT = auto()
    DROP = auto()


class Trigger(NamedTuple):
    """The event that put a knowledge source on the agenda."""

    source: str
    event: str
    time_s: float
    data: Any = None


class KnowledgeSource(ABC):
    """An expert that runs when an event to which it is bound occurs. It raises FIRED after each run."""

    name: str
    events: tuple[str, ...] = ()  # besides FIRED
    requests: Mapping[str, Hashable] = {}  # front-end features, under names of its own choice
    priority = 0
    max_rate_hz = inf
    fingerprint = ""  # changes whenever the same input would give other facts
    system: "BlackboardSystem"

    # How a pack's source is wired in: what it follows, and whether it waits for a rule to start it.
    after = "ears"
    starts_running = True

    _asked_s = -inf

    def hears_input(self) -> bool:
        """A what-if must replay such a source's facts, or have the input."""
        return bool(self.requests)

    def precondition(self, trigger: Trigger) -> Readiness:
        return Readiness.RUN

    @abstractmethod
    def execute(self, trigger: Trigger) -> None: ...

    @property
    def time_s(self) -> float:
        return self.system.board.time_s

    @property
    def history(self) -> History:
        self.system.footprints[self.name].uses_history = True
        return self.system.board.history

    def features(self) -> dict[str, np.ndarray]:
        """For each request, the frames that have come since this source last asked, as one array."""
        board = self.system.board
        since_s, self._asked_s = self._asked_s, board.time_s
        return {key: _joined(board.history.since(request, since_s)) for key, request in self.requests.items()}

    def setting(self, name: str) -> Any:
        self.system.footprints[self.name].settings.add(name)
        return self.system.board.setting(name)

    def read(self, name: str) -> list[Posting]:
        """The facts of one type that hold now."""
        self.system.footprints[self.name].facts.add(name)
        return self.system.board.postings(name)

    def values(self, name: str) -> list[tuple[Any, ...]]:
        """The arguments of those facts."""
        return [posting.fact.args for posting in self.read(name)]

    def state(self, facts: Iterable[Fact], parents: Iterable[Posting] = ()) -> None:
        """Replace all that this source has said by `facts`, which rest on `parents`."""
        self.system.board.state(self.name, dict.fromkeys(facts, tuple([parent.id for parent in parents])))

    def notify(self, event: str, data: Value | None = None) -> None:
        if event not in self.events:
            raise TwoEarsError(f"{self.name} raised {event}, which its `events` does not declare.")
        self.system.notify(self.name, event, data)


def _joined(chunks: list[np.ndarray]) -> np.ndarray:
    return chunks[0] if len(chunks) == 1 else np.concatenate(chunks or [np.empty(0)])
