"""Separating sources while they overlap, and only then."""

from twoears_expert.rulebook import MATCH, NOT, Actions, fact, rule


@rule(
    fact.overlap_in(event=MATCH.event, source=MATCH.source, other=MATCH.other),
    fact.sound(event=MATCH.event, start_s=MATCH.start_s),
    NOT(fact.mixture(event=MATCH.event)),
    salience=20,  # before anything is made of the mixture as a whole
)
def separate_mixture(do: Actions, event: str, source: str, other: str, start_s: float) -> None:
    """set out to hear {source} and {other} apart in {event}"""
    do.commit(fact.mixture(event=event, start_s=start_s))
    do.commit(fact.masked(event=event, source=other))
    do.commit(fact.masked(event=event, source=source))
    do.start("segregation")


@rule(fact.sounds_in(event=MATCH.event, source=MATCH.source), fact.mixture(event=MATCH.event))
def mask_further_source(do: Actions, event: str, source: str) -> None:
    """gave {source} a mask in {event} too"""
    do.commit(fact.masked(event=event, source=source))


@rule(fact.separated(event=MATCH.event))
def finish_mixture(do: Actions, event: str) -> None:
    """finished with the mixture {event}"""
    do.withdraw(fact.mixture(event=event))
    do.withdraw(fact.masked(event=event))


@rule(fact.no_mixture_left(), NOT(fact.mixture()))
def stop_separating(do: Actions) -> None:
    """stopped separating"""
    do.stop("segregation")
