"""Giving utterances to people, and thinking again."""

from twoears_expert.rulebook import MATCH, NOT, Actions, apart_deg, fact, rule


@rule(
    fact.whole_speech(event=MATCH.event, start_s=MATCH.start_s, end_s=MATCH.end_s),
    NOT(fact.mixture(event=MATCH.event)),
)
def take_utterance(do: Actions, event: str, start_s: float, end_s: float) -> None:
    """asked whose voice {event} is"""
    do.commit(fact.utterance(event=event, start_s=start_s, end_s=end_s))
    for place in do.recall(fact.came_from(event=event)):
        if sides_deg := possible_seats(do, event, [place["azimuth_deg"], place["mirror_deg"]]):
            do.commit(fact.said_from(event=event, azimuth_deg=sides_deg[0], mirror_deg=sides_deg[-1]))
    do.withdraw(fact.revised())


@rule(
    fact.sight_says(event=MATCH.event, verdict=MATCH.verdict),
    fact.utterance(event=MATCH.event),
    NOT(fact.sight_said(event=MATCH.event)),
)
def remember_sight(do: Actions, event: str, verdict: str) -> None:
    """noted what sight says of the speaker of {event}: {verdict}"""
    do.commit(fact.sight_said(event=event, verdict=verdict))
    for cause in do.recall(fact.cause(event=event)):
        do.commit(fact.cause_was(event=event, cause=cause["cause"], probability=cause["probability"]))


@rule(fact.likely_speaker(event=MATCH.event, person=MATCH.person), fact.open_question(event=MATCH.event))
def attribute(do: Actions, event: str, person: str) -> None:
    """gave {event} to {person}"""
    do.commit(fact.attributed(event=event, person=person))


@rule(fact.stranger(event=MATCH.event), fact.open_question(event=MATCH.event))
def meet_stranger(do: Actions, event: str) -> None:
    """took {event} to be spoken by someone new"""
    do.commit(fact.person(person=(person := do.new_id("p"))))
    do.commit(fact.attributed(event=event, person=person))


@rule(fact.worth_revising(event=MATCH.event, person=MATCH.person))
def reconsider(do: Actions, event: str) -> None:
    """took {event} back from {person}"""
    do.withdraw(fact.attributed(event=event))
    do.commit(fact.revised(event=event))


@rule(
    fact.same_person(person=MATCH.person, other=MATCH.other),
    NOT(fact.open_question()),
    NOT(fact.worth_revising()),
    NOT(fact.next_face()),
    NOT(fact.merged(person=MATCH.person)),
    NOT(fact.merged(person=MATCH.other)),
)
def merge_people(do: Actions, person: str, other: str) -> None:
    """found that {person} is {other}"""
    do.commit(fact.merged(person=person, other=other))
    for said in do.recall(fact.attributed(person=person)):
        do.commit(fact.attributed(event=said["event"], person=other))
    for seen in do.recall(fact.shows(person=person)):
        do.commit(fact.shows(face=seen["face"], person=other))
    if do.recall(fact.has_face(person=person)):
        do.commit(fact.has_face(person=other))
    for belief in (fact.person, fact.attributed, fact.shows, fact.has_face):
        do.withdraw(belief(person=person))


@rule(fact.long_past(event=MATCH.event), salience=-1)
def file_utterance(do: Actions, event: str) -> None:
    """filed {event} for good"""
    for belief in (fact.utterance, fact.said_from, fact.cause_was, fact.sight_said, fact.attributed):
        do.withdraw(belief(event=event))


def possible_seats(do: Actions, event: str, sides_deg: list[float]) -> list[float]:
    """A walker has none, and a mirror that a turn has ruled out is none."""
    for origin in do.recall(fact.heard_from(event=event)):
        if do.recall(fact.moving(source=origin["source"])):
            return []
        if do.recall(fact.ruled_out(source=origin["source"])):
            for place in do.recall(fact.located(source=origin["source"])):
                return [min(sides_deg, key=lambda side_deg: apart_deg(side_deg, place["azimuth_deg"]))]
    return sides_deg
