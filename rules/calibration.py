"""Teaching the audio-motor map from sight."""

from twoears_expert.rulebook import MATCH, NOT, Actions, fact, rule

SAME_GAZE_DEG = 2  # only the latest of such close gazes is remembered, which bounds their number


@rule(
    fact.teacher(event=MATCH.event, face=MATCH.face, lateral_deg=MATCH.lateral_deg, share=MATCH.share),
    fact.lesson_reach(),
)
def teach_map(do: Actions, event: str, face: str, lateral_deg: float, share: float) -> None:
    """let {face} teach the map where {event} came from"""
    (reach,) = do.recall(fact.lesson_reach())
    do.commit(fact.lesson(event=event, face=face, lateral_deg=lateral_deg, share=share, **reach))


@rule(fact.seen_last(event=MATCH.event), fact.lesson_reach(), NOT(fact.lesson(event=MATCH.event)))
def guess_teacher(do: Actions, event: str) -> None:
    """picked one of the faces seen last, at random, to teach the map where {event} came from"""
    (reach,) = do.recall(fact.lesson_reach())
    do.commit(fact.lesson(**do.random.choice(do.recall(fact.seen_last(event=event))), share=1, **reach))


@rule(fact.next_map_error(event=MATCH.event, error_deg=MATCH.error_deg))
def rate_map(do: Actions, error_deg: float) -> None:
    """took the map's error to be {error_deg:size} after {event}"""
    do.withdraw(fact.map_erred())
    do.commit(fact.map_erred(error_deg=error_deg))


@rule(fact.teachable(event=MATCH.event))
def review(do: Actions, event: str) -> None:
    """considered {event} as a lesson"""
    do.commit(fact.reviewed(event=event))


@rule(fact.reviewed(event=MATCH.event), NOT(fact.mapped(event=MATCH.event)))
def close_lesson(do: Actions, event: str) -> None:
    """was done with {event} as a lesson"""
    do.withdraw(fact.lesson(event=event))
    do.withdraw(fact.reviewed(event=event))


@rule(fact.map_loaded(), fact.camera(), fact.head_moved(from_deg=MATCH.from_deg, start_s=MATCH.start_s))
def remember_gaze(do: Actions, from_deg: float, start_s: float) -> None:
    """noted that the camera looked to {from_deg} until {start_s}"""
    for gaze in do.recall(fact.looked_away()):
        if abs(gaze["head_deg"] - from_deg) <= SAME_GAZE_DEG:
            do.withdraw(fact.looked_away(head_deg=gaze["head_deg"]))
    do.commit(fact.looked_away(head_deg=from_deg, time_s=start_s))
