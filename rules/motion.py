"""Which sources to follow as they move."""

from twoears_expert.rulebook import MATCH, Actions, fact, rule


@rule(fact.on_the_move(source=MATCH.source), fact.followed(source=MATCH.source), salience=10)
def follow_movement(do: Actions, source: str) -> None:
    """began to follow {source} as it moves"""
    do.commit(fact.moving(source=source))


@rule(fact.halted(source=MATCH.source), fact.moving(source=MATCH.source))
def stop_following_movement(do: Actions, source: str) -> None:
    """took {source} to be standing still again"""
    do.withdraw(fact.moving(source=source))


@rule(
    fact.seen_at_distance(source=MATCH.source, distance_m=MATCH.distance_m),
    fact.followed(source=MATCH.source),
)
def note_distance(do: Actions, source: str, distance_m: float) -> None:
    """noted that {source} is {distance_m} m away"""
    do.withdraw(fact.distance(source=source))
    do.commit(fact.distance(source=source, distance_m=distance_m))
