"""Which sources to follow, believe in and forget."""

from twoears_expert.rulebook import MATCH, NOT, Actions, fact, rule


@rule(fact.new_sound(azimuth_deg=MATCH.azimuth_deg, mirror_deg=MATCH.mirror_deg))
def follow_new_sound(do: Actions, azimuth_deg: float, mirror_deg: float) -> None:
    """started to follow a sound from {azimuth_deg} or {mirror_deg}"""
    do.commit(fact.followed(source=do.new_id("s"), azimuth_deg=azimuth_deg, mirror_deg=mirror_deg))


@rule(fact.duplicate(source=MATCH.source, original=MATCH.original), fact.followed(source=MATCH.source))
def merge_duplicate(do: Actions, source: str) -> None:
    """merged {source} into {original}"""
    forget(do, source)


@rule(fact.faded(source=MATCH.source), fact.followed(source=MATCH.source))
def forget_faded_sound(do: Actions, source: str) -> None:
    """forgot {source}, which faded"""
    forget(do, source)


@rule(
    fact.stands_out(source=MATCH.source),
    fact.followed(source=MATCH.source),
    NOT(fact.believed(source=MATCH.source)),
)
def believe_in_source(do: Actions, source: str) -> None:
    """took {source} for a real source"""
    do.commit(fact.believed(source=source))


@rule(fact.doubtful(source=MATCH.source), fact.believed(source=MATCH.source))
def dismiss_doubtful_source(do: Actions, source: str) -> None:
    """stopped taking {source} for a real source"""
    do.withdraw(fact.believed(source=source))


@rule(
    fact.phantom(source=MATCH.source, azimuth_deg=MATCH.azimuth_deg),
    fact.followed(source=MATCH.source),
    NOT(fact.ruled_out(source=MATCH.source)),
)
def rule_out_phantom(do: Actions, source: str, azimuth_deg: float) -> None:
    """ruled out {azimuth_deg} for {source}"""
    do.commit(fact.ruled_out(source=source, azimuth_deg=azimuth_deg))


def forget(do: Actions, source: str) -> None:
    beliefs = fact.followed, fact.believed, fact.ruled_out, fact.made, fact.tuned_out
    for belief in (*beliefs, fact.tried, fact.given_up, fact.turn_planned, fact.moving, fact.distance):
        do.withdraw(belief(source=source))
