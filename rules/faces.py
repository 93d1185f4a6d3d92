"""Giving faces to people, and thinking again."""

from twoears_expert.rulebook import MATCH, NOT, Actions, fact, rule


@rule(fact.recognised_face(face=MATCH.face, person=MATCH.person), fact.next_face(face=MATCH.face))
def recognise_face(do: Actions, face: str, person: str) -> None:
    """recognised {face} as {person}"""
    do.commit(fact.shows(face=face, person=person))
    do.commit(fact.has_face(person=person))


@rule(fact.new_face(face=MATCH.face), fact.next_face(face=MATCH.face))
def meet_face(do: Actions, face: str) -> None:
    """took {face} to be someone new"""
    do.commit(fact.person(person=(person := do.new_id("p"))))
    do.commit(fact.shows(face=face, person=person))
    do.commit(fact.has_face(person=person))


@rule(fact.mistaken_face(face=MATCH.face, person=MATCH.person), NOT(fact.face_revised(face=MATCH.face)))
def reconsider_face(do: Actions, face: str) -> None:
    """stopped taking {face} for {person}"""
    do.withdraw(fact.shows(face=face))
    do.commit(fact.face_revised(face=face))


@rule(fact.out_of_mind(face=MATCH.face), salience=-1)
def file_face(do: Actions, face: str) -> None:
    """filed {face} for good"""
    do.withdraw(fact.shows(face=face))
    do.withdraw(fact.face_revised(face=face))
