"""Where two runs part, and how their scenes differ."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product, zip_longest
from typing import Any, TypeVar

from twoears_expert.blackboard import Posting
from twoears_expert.blackboard.board import ASSUMED
from twoears_expert.formats.run_file import Tick
from twoears_expert.geometry import apart_deg
from twoears_expert.inquiry.explanation import Line
from twoears_expert.inquiry.record import Record
from twoears_expert.inquiry.why import Explainer
from twoears_expert.inquiry.why_not import why_not
from twoears_expert.reasoning.terms import written
from twoears_expert.rulebook import FIRING, RULES
from twoears_expert.scene import Event, Person, Scene, Source, Turn

SAME_PLACE_DEG = 10.0
SAME_TIME_S = 0.5

Entry = TypeVar("Entry", Source, Event, Person, Turn)


@dataclass(frozen=True)
class Difference:
    part: str  # the scene's key
    before: Any  # the entry, or None
    after: Any
    text: str
    slight: bool = False  # the same outcome, with slightly other numbers


def scene_differences(old: Scene, new: Scene) -> list[Difference]:
    return [
        *_compare("sources", old.sources, new.sources, _source_gap, _same_source),
        *_compare("events", old.events, new.events, _event_gap, _same_event),
        *_compare("people", old.people, new.people, lambda a, b: float(a.id != b.id), lambda a, b: True),
        *_compare("turns", old.turns, new.turns, _turn_gap, _same_turn),
    ]


def _compare(
    part: str,
    old: Sequence[Entry],
    new: Sequence[Entry],
    gap: Callable[[Entry, Entry], float],
    is_alike: Callable[[Entry, Entry], bool],
) -> Iterator[Difference]:
    """Ids are only stable until two runs part, so entries are paired by a `gap` of under 1."""
    gone, come = [one for one in old if one not in new], [one for one in new if one not in old]
    gaps = sorted((gap(a, b), i, j) for (i, a), (j, b) in product(enumerate(gone), enumerate(come)))
    partner: dict[int, int] = {}
    for size, i, j in gaps:
        if size < 1 and i not in partner and j not in partner.values():
            partner[i] = j
    for i, before in enumerate(gone):
        if i not in partner:
            yield Difference(part, before, None, f"gone: {before}")
        elif str(after := come[partner[i]]) != str(before):
            yield Difference(part, before, after, f"{before}  →  {after}", is_alike(before, after))
    yield from (
        Difference(part, None, b, f"new: {b}") for j, b in enumerate(come) if j not in partner.values()
    )


def _source_gap(old: Source, new: Source) -> float:
    born_together = [point[0] for point in old.track[:1]] == [point[0] for point in new.track[:1]]
    return min(apart_deg(old.azimuth_deg, new.azimuth_deg) / SAME_PLACE_DEG, 0.9 if born_together else 1)


def _same_source(old: Source, new: Source) -> bool:
    in_place = apart_deg(old.azimuth_deg, new.azimuth_deg) < SAME_PLACE_DEG
    return in_place and len(old.other_azimuths_deg) == len(new.other_azimuths_deg)


def _event_gap(old: Event, new: Event) -> float:
    return abs(old.start_s - new.start_s) / SAME_TIME_S


def _same_event(old: Event, new: Event) -> bool:
    return (old.label, old.ignored, old.speaker) == (new.label, new.ignored, new.speaker)


def _same_turn(old: Turn, new: Turn) -> bool:
    return apart_deg(old.to_deg, new.to_deg) < SAME_PLACE_DEG


def _turn_gap(old: Turn, new: Turn) -> float:
    return abs(old.time_s - new.time_s) / SAME_TIME_S


def parting(old: Record, new: Record) -> list[Line]:
    """The first fact that differs and, if no rule made it, the first firing that does, with reasons."""
    lines: list[Line] = []
    for where in (f"producer != '{ASSUMED}'", f"name = '{FIRING}'"):
        if (time_s := _first_difference_s(old, new, where)) is None:
            break
        was, now = (_happenings(record, time_s, only_firings=bool(lines)) for record in (old, new))
        odd = [(now[key], True) for key in now if key not in was] + [
            (was[key], False) for key in was if key not in now
        ]
        if not odd:
            return [*lines, Line("note", "the same things happen in another order", time_s=time_s)]
        posting, is_gained = min(odd, key=lambda pair: pair[0].id)
        tick = new.tick_at(time_s)
        lines.append(_gained(new, posting, tick) if is_gained else _lost(old, new, posting, tick))
        if posting.producer == RULES:
            break
    return lines


def _first_difference_s(old: Record, new: Record, where: str) -> float | None:
    end_s = min(old.ticks[-1].time_s, new.ticks[-1].time_s)
    for before, after in zip_longest(old.file.contents(where), new.file.contents(where)):
        if before != after:
            time_s = min(row[0] for row in (before, after) if row)
            return time_s if time_s <= end_s else None
    return None


def _happenings(record: Record, time_s: float, only_firings: bool) -> dict[object, Posting]:
    postings = record.moment(record.tick_at(time_s))
    return {
        record.say_firing(posting) if posting.fact.name == FIRING else posting.fact: posting
        for posting in postings
        if posting.producer != ASSUMED and (posting.fact.name == FIRING or not only_firings)
    }


def _gained(new: Record, posting: Posting, tick: Tick) -> Line:
    line = Explainer(new, full=False).root(posting, tick)
    line.text = f"now: {line.text}"
    return line


def _lost(old: Record, new: Record, posting: Posting, tick: Tick) -> Line:
    is_firing = posting.fact.name == FIRING
    text = old.say_firing(posting) if is_firing else old.say(posting.fact)
    line = Line("failure", f"no longer: {text}", time_s=tick.time_s, goal=written(posting.fact))
    if posting.fact.name in new.knowledge.types:
        for root in why_not(new, line.goal, tick, full=False, seeks_remedies=False).lines:
            line.because = root.because
    return line
