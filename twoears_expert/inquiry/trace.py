"""What happened, in order; and what stood on the blackboard and the agenda at one moment."""

from collections.abc import Iterator
from math import inf

from twoears_expert.blackboard import Posting
from twoears_expert.blackboard.facts import LEVELS
from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.formats.run_file import Tick
from twoears_expert.inquiry.answers import episodes, posted_stays
from twoears_expert.inquiry.explanation import Line
from twoears_expert.inquiry.record import Record
from twoears_expert.reasoning.terms import written
from twoears_expert.rulebook import FIRING, PROLOG, RULES


def trace(
    record: Record,
    from_s: float = 0,
    to_s: float = inf,
    source: str | None = None,
    rule: str | None = None,
    everything: bool = False,
) -> list[Line]:
    """Rules' firings and the turning points of the scene or, with `everything`, each fact that was posted."""
    if from_s > to_s:
        raise TwoEarsError(f"The trace would end, at {to_s:g} s, before it starts, at {from_s:g} s.")
    if rule is not None and rule not in record.rules:
        raise TwoEarsError(f"The run has no rule {rule}. {suggestion(rule, record.rules)}")
    if source is not None and source not in (known := record.words):
        raise TwoEarsError(
            f"Nothing in the run is called {source}. {suggestion(source, known, 'Ids look like s1.')}"
        )
    if rule is not None:
        happenings = _posted(record.file.postings("name = ? AND arg1 = ?", [FIRING, rule]))
    elif everything:
        happenings = _posted(record.file.postings("time_s BETWEEN ? AND ? AND name != 'now'", [from_s, to_s]))
    else:
        happenings = iter(sorted(_turning_points(record), key=lambda happening: happening[0]))
    lines = []
    for id_, posting in happenings:
        time_s = record.tick_of(id_).time_s
        if from_s <= time_s <= to_s and (source is None or source in _names_in(record, posting)):
            lines.append(line := fact_line(record, posting))
            line.time_s, line.text = time_s, line.text if id_ == posting.id else f"no longer: {line.text}"
    return lines


def facts(record: Record, tick: Tick) -> list[Line]:
    """The blackboard, from the measurements up."""
    types = record.knowledge.types
    postings = [posting for posting in record.moment(tick) if posting.fact.name != FIRING]
    with record.file.checking():
        postings.sort(key=lambda posting: (LEVELS.index(types[posting.fact.name].level), posting.fact.name))
    return [fact_line(record, posting) for posting in postings]


def agenda(record: Record, tick: Tick) -> list[Line]:
    """The rules that fired, in order, and then those whose conditions held but that did not fire."""
    firings = [posting for posting in record.moment(tick) if posting.fact.name == FIRING]
    lines = [fact_line(record, fired) for fired in firings]
    clauses = record.rule_clauses
    prover = record.consult(record.file.holding_at(tick.proved_id))
    for rule in sorted(record.rules.values(), key=lambda rule: -rule.salience):
        goal, clause = written((FIRING, (rule.name,))), min(id_ for id_ in clauses if clauses[id_] is rule)
        if all(line.goal != goal for line in lines) and prover.call(
            "reaches", goal, clause, len(rule.conditions)
        ):
            lines.append(Line("note", f"{rule.name} matched, but did not fire", str(rule.place), goal=goal))
    return lines


def fact_line(record: Record, posting: Posting) -> Line:
    goal = written(posting.fact)
    if posting.fact.name == FIRING and posting.producer == RULES and posting.fact.args[0] in record.rules:
        rule = record.rules[str(posting.fact.args[0])]
        return Line("rule", record.say_firing(posting), f"{rule.name}, {rule.place}", goal=goal)
    return Line("clause" if posting.producer == PROLOG else "fact", record.say(posting.fact), goal, goal=goal)


def _posted(postings: Iterator[Posting]) -> Iterator[tuple[int, Posting]]:
    return ((posting.id, posting) for posting in postings)


def _turning_points(record: Record) -> Iterator[tuple[int, Posting]]:
    """Each with the id of its beginning or, for a state such as confusion, of its end too."""
    yield from _posted(record.file.of_types([FIRING]))
    for name, declared in record.knowledge.types.items():
        if declared.level != "scene":
            continue
        postings = record.file.postings("name = ? AND producer != ?", [name, RULES])
        for first, *_ in episodes(posted_stays(record, postings)):
            assert first.posting
            yield first.posting.id, first.posting
            is_state = "event" not in declared.fields and all(
                isinstance(value, str) for value in first.values
            )
            if first.posting.ended and is_state:
                yield first.posting.ended, first.posting


def _names_in(record: Record, posting: Posting) -> set[object]:
    """Who posted it, what it is about and, for a firing, what its facts were about."""
    related = []
    if posting.fact.name == FIRING:
        nearby = record.file.postings(
            "id BETWEEN ?1 AND ?1 + 50 AND parents = ?2", [posting.id, str(posting.id)]
        )
        related = [*record.parents(posting), *nearby]
    return {posting.producer, *(value for one in (posting, *related) for value in one.fact.args)}
