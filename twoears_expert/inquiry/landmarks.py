"""The moments of a long run at which a goal is likeliest to have come near."""

from twoears_expert.blackboard import Pattern
from twoears_expert.inquiry.answers import matching
from twoears_expert.inquiry.record import Record
from twoears_expert.reasoning.english import MOMENTS
from twoears_expert.reasoning.knowledge import Goal
from twoears_expert.rulebook import FIRING

MOST = 32


def landmarks(record: Record, goal: Goal) -> list[int]:
    """Ticks at which the facts nearest behind the goal first came, last came or peaked."""
    types, ticks = record.knowledge.types, {0: None, len(record.ticks) - 1: None}
    wordings = record.knowledge.vocabulary.wordings
    about = {
        field: value
        for call in goal.calls
        if call.name in wordings
        for field, value in zip(wordings[call.name].fields, call.args, strict=False)
        if isinstance(value, str)
    }
    for name in _types_behind(record, goal):
        fields = types[name].fields
        where, values = matching(record, Pattern(name, tuple(map(about.get, fields))))
        example = next(record.file.postings(where, values), None)
        amounts = [
            number
            for number, (field, value) in enumerate(
                zip(fields, example.fact.args if example else (), strict=False), 1
            )
            if not (isinstance(value, str) or field.endswith("_deg") or field.removesuffix("_s") in MOMENTS)
        ]
        for id_ in record.file.extremes(where, values, amounts):
            tick = record.tick_of(id_)
            # What a rule commits reaches Prolog a tick later.
            ticks[min(tick.tick + (id_ > tick.proved_id), len(record.ticks) - 1)] = None
        if len(ticks) >= MOST:
            break
    return list(ticks)


def _types_behind(record: Record, goal: Goal) -> list[str]:
    """Breadth first, through clauses and rules."""
    knowledge, names = record.knowledge, list(dict.fromkeys(call.name for call in goal.calls))
    for name in names:
        behind = knowledge.inputs([name])
        for rule in record.rules.values():
            named = any(call == (FIRING, (rule.name,)) for call in goal.calls)
            if (name == FIRING and named) or any(commit.name == name for commit in rule.commits):
                behind |= {part.description.name for part in rule.conditions}
        names += sorted(behind.difference(names))
    return [name for name in names if name in knowledge.types and name != "now"]
