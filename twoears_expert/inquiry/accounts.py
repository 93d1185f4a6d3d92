"""The reasons for every event and turn of a scene, found in one pass over the run."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from twoears_expert.formats.run_file import Tick
from twoears_expert.geometry import apart_deg
from twoears_expert.inquiry.answers import Stay, posted_stays
from twoears_expert.inquiry.explanation import Line
from twoears_expert.inquiry.record import Record
from twoears_expert.inquiry.why import Explainer
from twoears_expert.scene import Event, Turn

ABOUT_EVENTS = ("sound", "named", "ignored", "spoke", "heard_from", "seen_speaking")
SAME_PLACE_DEG = 15
LATER_PLACES = 100  # among which to look for the moment when an event's direction was settled


class Account(NamedTuple):
    question: str
    reasons: Line
    at_s: float  # at which `twoears why` gives them


class Accounts:
    """`depth` is the number of firings through which each explanation goes back."""

    def __init__(self, record: Record, depth: int) -> None:
        self._record, self._depth = record, depth
        self._last: dict[tuple[str, object], Stay] = {}
        self._places: defaultdict[object, list[Stay]] = defaultdict(list)
        self._turns: dict[float, Stay] = {}  # by when the head set off
        moved_s = None
        with record.file.checking():
            names = [*ABOUT_EVENTS, "located", "head_moved", "turned"]
            for stay in posted_stays(record, record.file.of_types(names)):
                assert stay.posting
                name, args = stay.posting.fact
                if name == "located":
                    self._places[args[0]].append(stay)
                elif name == "head_moved":
                    self._turns[moved_s := float(args[2])] = stay
                elif name != "turned":
                    self._last[name, args[0]] = stay
                elif moved_s is not None:
                    self._turns[moved_s], moved_s = stay, None

    def of_event(self, event: Event) -> Iterator[Account]:
        said = {name: stay for name in ABOUT_EVENTS if (stay := self._last.get((name, event.id)))}
        if event.ignored and "ignored" in said:
            yield self._account("Why it is ignored", said["ignored"])
        elif named := said.get("named") or said.get("sound"):
            yield self._account("What it is", named, named.last)  # by then, all of it had been heard
        if event.speaker and "spoke" in said:
            yield self._account("Who spoke", said["spoke"])
        if place := said.get("seen_speaking") or self._place(event, said.get("heard_from")):
            yield self._account("Where it came from", place)

    def of_turn(self, turn: Turn) -> Iterator[Account]:
        if stay := self._turns.get(turn.time_s):
            yield self._account("Why the head turned", stay, more_depth=1)  # a step was asked, of a plan

    def _place(self, event: Event, heard_from: Stay | None) -> Stay | None:
        """Where its source was located as it ended, or else when front and back were told apart."""
        if event.azimuth_deg is None:
            return None
        places = self._places[event.source]
        then = max(bisect_right(places, event.end_s, key=lambda stay: stay.first.time_s) - 1, 0)
        later = [*places[then : then + LATER_PLACES], *places[-1:]]
        fitting = (one for one in later if apart_deg(one.values[1], event.azimuth_deg) <= SAME_PLACE_DEG)
        return next(fitting, heard_from)

    def _account(self, question: str, stay: Stay, tick: Tick | None = None, more_depth: int = 0) -> Account:
        assert stay.posting
        tick = tick or stay.first
        return Account(
            question,
            Explainer(self._record, False, self._depth + more_depth).root(stay.posting, tick),
            tick.time_s,
        )
