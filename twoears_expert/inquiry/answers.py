"""When a goal held during a run, and with which values."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from twoears_expert.blackboard import Pattern, Posting
from twoears_expert.formats.run_file import Tick
from twoears_expert.geometry import apart_deg
from twoears_expert.inquiry.record import Record
from twoears_expert.reasoning.english import say, span
from twoears_expert.reasoning.knowledge import Goal
from twoears_expert.reasoning.terms import from_data, written

MOST_ANSWERS = 1000  # at one moment
DRIFT = 10  # numbers that change by no more than this from tick to tick are one answer being refined


class Stay(NamedTuple):
    """An answer and the ticks over which it held. For a single fact, the values are its arguments."""

    values: tuple[Any, ...]
    first: Tick
    last: Tick
    posting: Posting | None = None


@dataclass(frozen=True)
class Answer:
    values: dict[str, Any]  # by variable
    from_s: float
    to_s: float
    refined_since_s: float | None = None  # since when it held with slightly other numbers

    @property
    def span(self) -> str:
        since = f", refined since {say('time_s', self.refined_since_s)}" if self.refined_since_s else ""
        return span(self.from_s, self.to_s) + since

    def __str__(self) -> str:
        return ", ".join(f"{name} = {written(value)}" for name, value in self.values.items()) or "true"


def ask(record: Record, text: str, at: Tick | None, every_value: bool) -> list[Answer]:
    goal = record.goal(text)
    found = stays(record, goal, at)
    answers = []
    for episode in [[stay] for stay in found] if every_value else episodes(found):
        values, first, last, posting = episode[-1]
        if posting:
            values = tuple(values[place - 1] for _, place in goal.places)
        since_s = episode[0].first.time_s if len(episode) > 1 else None
        answers.append(
            Answer(dict(zip(goal.variables, values, strict=True)), first.time_s, last.time_s, since_s)
        )
    return answers


def stays(record: Record, goal: Goal, at: Tick | None = None) -> list[Stay]:
    """Every answer over the run or at one moment, in order of time."""
    if (pattern := record.knowledge.as_pattern(goal)) is None:
        return _proved_stays(record, goal, at)
    where, values = matching(record, pattern)
    if at is not None:
        where += " AND id <= ? AND (ended IS NULL OR ended > ? OR id > ?)"  # as in Record.moment
        values += [at.last_id, at.last_id, at.proved_id]
    return list(posted_stays(record, record.file.postings(where, values)))


def posted_stays(record: Record, postings: Iterable[Posting]) -> Iterator[Stay]:
    for posting in postings:
        first = record.tick_of(posting.id)
        last = record.tick_of(posting.ended).tick - 1 if posting.ended else len(record.ticks) - 1
        yield Stay(posting.fact.args, first, record.ticks[max(first.tick, last)], posting)


def matching(record: Record, pattern: Pattern) -> tuple[str, list[Any]]:
    """SQL for the facts that fit. A whole angle fits those that round to it, as explanations print them."""
    tests, values = ["name = ?"], list[Any]([pattern.name])
    fields = record.knowledge.types[pattern.name].fields
    for number, (field, value) in enumerate(zip(fields, pattern.args, strict=True), 1):
        if value is not None:
            rounded = field.endswith("_deg") and isinstance(value, int)
            tests.append(f"arg{number} BETWEEN ? - 0.5 AND ? + 0.5" if rounded else f"arg{number} = ?")
            values += [value] * (1 + rounded)
    return " AND ".join(tests), values


def episodes(found: Iterable[Stay]) -> list[list[Stay]]:
    """Group stays that follow on from one another and differ only by a drift in their numbers."""
    grouped: list[list[Stay]] = []
    recent: defaultdict[tuple[str, ...], list[list[Stay]]] = defaultdict(list)
    for stay in found:
        key = tuple("" if isinstance(value, int | float) else str(value) for value in stay.values)
        going = recent[key] = [one for one in recent[key] if one[-1].last.tick >= stay.first.tick - 1]
        drifts = [
            (_drift(one[-1], stay), n) for n, one in enumerate(going) if one[-1].last.tick < stay.first.tick
        ]
        if drifts and min(drifts)[0] <= DRIFT:
            going[min(drifts)[1]].append(stay)
        else:
            grouped.append([stay])
            going.append(grouped[-1])
    return grouped


def _drift(before: Stay, after: Stay) -> float:
    pairs = zip(before.values, after.values, strict=True)
    return max((apart_deg(old, new) for old, new in pairs if isinstance(old, int | float)), default=0)


def _proved_stays(record: Record, goal: Goal, at: Tick | None) -> list[Stay]:
    knowledge, called = record.knowledge, {call.name for call in goal.calls}
    read = called & knowledge.types.keys() | knowledge.inputs(called - knowledge.types.keys())
    found: list[Stay] = []
    standing: dict[str, int] = {}  # each present answer's place in `found`
    rows, before = [], None
    for tick, postings in [(at, record.moment(at))] if at else record.moments(record.file.of_types(read)):
        if postings != before:
            rows, before = (
                from_data(record.consult(postings).call("answers", goal.text, MOST_ANSWERS)),
                postings,
            )
        earlier, standing = standing, {}
        for row in rows:
            key = written(row)
            standing[key] = place = earlier.get(key, len(found))
            found[place : place + 1] = [
                Stay(tuple(row), found[place].first if key in earlier else tick, tick)
            ]
    return found
