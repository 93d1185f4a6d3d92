"""What to do. A rule fires once for each set of facts that meets its conditions."""

from twoears_expert.rulebook import MATCH, NOT, Actions, fact, rule


@rule(fact.at_the_door(source=MATCH.source), NOT(fact.noticed(source=MATCH.source)))
def face_the_door(do: Actions, source: str) -> None:
    """asked to face the door, where {source} is"""  # this sentence is what explanations say
    do.turn_to(do.setting("door_deg"))
    do.commit(fact.noticed(source=source))
