% Thinking again about who spoke, and about who is who.

:- wording(needed_to_merge(person, other, evidence), "it takes {evidence} to merge {person} and {other}").
:- wording(sat_apart(person, other), "{person} and {other} have spoken from different seats at one time").
:- wording(seen_silent(person, speaker), "{person} was in view while {speaker} spoke unseen").
:- wording(own_evidence(event, person, evidence), "the case for {person} as the speaker of {event} is {evidence}").
:- wording(decidable(event), "{event} has no speaker yet, and can be given one").

%!  misattributed(?Event, ?Person) is nondet.
%   Now that more has been heard, someone else fits it clearly better, or its speaker clearly does not.
misattributed(Event, Person) :-
    likely_speaker(Event, Other),
    attributed(Event, Person),
    Other \== Person,
    might_have_spoken(Event, Other, Better),
    own_evidence(Event, Person, Own),
    setting(revision_evidence, Margin),
    Better >= Own + Margin.
misattributed(Event, Person) :-
    stranger(Event),
    attributed(Event, Person),
    might_have_spoken(Event, Person, Own),
    setting(stranger_evidence, Least),
    setting(revision_evidence, Margin),
    Own =< Least - Margin.
misattributed(Event, Person) :-
    sight_said(Event, Face),
    shows(Face, Other),
    attributed(Event, Person),
    Other \== Person,
    \+ voice_heard(Event, _).

own_evidence(Event, Person, Evidence) :-
    might_have_spoken(Event, Person, Evidence).
own_evidence(Event, Person, Evidence) :-
    \+ might_have_spoken(Event, Person, _),
    setting(stranger_evidence, Evidence).

%!  open_question(?Event) is nondet.
%!  worth_revising(?Event, ?Person) is nondet.
%   Each decision changes the voices that the next is judged by, so they come one at a time, the oldest first.
open_question(Event) :-
    aggregate_all(min(Start, One), ( decidable(One), utterance(One, Start, _) ), min(_, Event)).

worth_revising(Event, Person) :-
    misattributed(Event, Person),
    \+ open_question(_),
    aggregate_all(min(Start, One), ( misattributed(One, _), \+ revised(One), utterance(One, Start, _) ), min(_, Event)).

decidable(Event) :-
    ( likely_speaker(Event, _) ; stranger(Event) ),
    \+ attributed(Event, _).

%!  same_person(?Person, ?Other) is nondet.
%   A merge cannot be undone, and long stretches of two voices seem more alike than they are.
same_person(Person, Other) :-
    voices_alike(Person, Other, Likeness, Heard),
    setting(established_s, Established),
    Heard < Established,
    needed_to_merge(Person, Other, Enough),
    Likeness >= Enough,
    \+ ( has_face(Person), has_face(Other) ),
    \+ sat_apart(Person, Other),
    \+ sat_apart(Other, Person),
    \+ seen_silent(Person, Other),
    \+ seen_silent(Other, Person).
same_person(Person, Other) :-
    faces_alike(Person, Other, Likeness),
    setting(merge_evidence, Enough),
    Likeness >= Enough,
    \+ ( shows(Face, Person), \+ could_be(Face, Other) ).

needed_to_merge(Person, Other, Enough) :-
    setting(merge_evidence, Enough),
    (   has_face(Person) ; has_face(Other)
    ;   attributed(Event, Person), seat_neighbour(Event, Next), attributed(Next, Other)
    ).
needed_to_merge(_, _, Enough) :-
    setting(moved_merge_evidence, Enough).

%!  sat_apart(+Person, +Other) is semidet.
%   The other spoke from elsewhere, just before or after the person did, or while the person kept their seat.
sat_apart(Person, Other) :-
    attributed(Event, Person),
    leap(Event, Other).
sat_apart(Person, Other) :-
    attributed(Before, Person),
    seat_neighbour(Before, After),
    attributed(After, Person),
    attributed(Between, Other),
    utterance(Before, First, _),
    utterance(Between, Second, _),
    utterance(After, Third, _),
    First < Second,
    Second < Third,
    other_seat(Before, Between).

seen_silent(Person, Speaker) :-
    attributed(Event, Speaker),
    sight_said(Event, unseen),
    seen_cause(Event, Person, _).

%!  long_past(?Event) is nondet.
long_past(Event) :-
    aggregate_all(count, utterance(_, _, _), Remembered),
    setting(remembered_utterances, Most),
    Remembered > Most,
    aggregate_all(min(Start, One), utterance(One, Start, _), min(_, Event)).
