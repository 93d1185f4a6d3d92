"""What to do about a sound: remember it, tune its source out, or attend to it."""

from twoears_expert.rulebook import MATCH, NOT, Actions, fact, rule


@rule(
    fact.taken_over(event=MATCH.event, time_s=MATCH.time_s),
    NOT(fact.cut(event=MATCH.event)),
    NOT(fact.mixture(event=MATCH.event)),
)
def cut_event(do: Actions, event: str, time_s: float) -> None:
    """ended {event} at {time_s}, where another source took over"""
    do.withdraw(fact.cut())
    do.commit(fact.cut(event=event, time_s=time_s))


@rule(
    fact.over(event=MATCH.event),
    fact.named(event=MATCH.event, label=MATCH.label),
    fact.heard_from(event=MATCH.event, source=MATCH.source),
    NOT(fact.mixture(event=MATCH.event)),
)
def remember_sound(do: Actions, event: str, label: str, source: str) -> None:
    """noted that {source} made {event}, which is {label}"""
    do.withdraw(fact.made(source=source))
    do.commit(fact.made(source=source, label=label, event=event))


@rule(
    fact.ignored(event=MATCH.event),
    fact.heard_from(event=MATCH.event, source=MATCH.source),
    NOT(fact.mixture(event=MATCH.event)),
)
def tune_out(do: Actions, source: str) -> None:
    """tuned {source} out, since {event} is ignored"""
    do.commit(fact.tuned_out(source=source))
    do.withdraw(fact.turn_planned(source=source))


@rule(
    fact.noteworthy(event=MATCH.event),
    fact.heard_from(event=MATCH.event, source=MATCH.source),
    fact.tuned_out(source=MATCH.source),
)
def tune_in(do: Actions, source: str) -> None:
    """took notice of {source} again, because of {event}"""
    do.withdraw(fact.tuned_out(source=source))


@rule(
    fact.alarming(event=MATCH.event),
    fact.heard_from(event=MATCH.event, source=MATCH.source),
    fact.sound(event=MATCH.event),
    salience=15,
)
def attend_to_alarm(do: Actions, source: str) -> None:
    """attended to {source}, since {event} is alarming"""
    do.withdraw(fact.attending(source=source))
    do.commit(fact.attending(source=source, since_s=do.time_s))
    do.focus("namer")


@rule(fact.attention_lapsed(source=MATCH.source), salience=15)
def stop_attending(do: Actions, source: str) -> None:
    """stopped attending to {source}"""
    do.withdraw(fact.attending(source=source))
    do.withdraw(fact.seeking(source=source))
    if not do.recall(fact.attending()):
        do.withdraw(fact.focused(knowledge_source="namer"))
