% Whose face is it? A face is one unbroken view. A person who leaves and returns has had two.

:- wording(could_be(face, person), "{person} was not in view elsewhere while {face} was").
:- wording(face_evidence(face, person, evidence), "the evidence that {face} is {person} is {evidence}").
:- wording(looks_count(face, person, likeness), "the looks of {face} count {likeness} for {person}").
:- wording(was_there(face, person), "{person} was last known to be where {face} is").
:- wording(seen_together(face, other), "{face} and {other} were in view together").
:- wording(undecided(face), "{face} is in view and found, and is nobody yet").

%!  found(?Face) is nondet.
%   Until then it is volatile, and may be a false detection (thesis 2.3).
found(Face) :-
    face_seen(Face, _, Views, Seen),
    setting(found_views, Enough),
    Views >= Enough,
    setting(found_s, Long),
    Seen >= Long.

%!  might_show(?Face, ?Person, ?Evidence) is nondet.
might_show(Face, Person, Evidence) :-
    found(Face),
    face(Face, _, _),
    ( undecided(Face) ; face_match(Face, _, _) ),
    person(Person),
    face_evidence(Face, Person, Evidence),
    could_be(Face, Person).

face_evidence(Face, Person, Evidence) :-
    undecided(Face),
    was_there(Face, Person),
    looks_count(Face, Person, Likeness),
    setting(seat_evidence, Place),
    Evidence is Likeness + Place.
face_evidence(Face, Person, Likeness) :-
    face_match(Face, Person, Likeness),
    \+ ( undecided(Face), was_there(Face, Person) ).

looks_count(Face, Person, Likeness) :-
    face_match(Face, Person, Likeness).
looks_count(Face, Person, 0) :-
    \+ face_match(Face, Person, _).

%!  was_there(+Face, +Person) is semidet.
%   Seen there last or, for someone who has only been heard, lately heard from there.
was_there(Face, Person) :-
    face(Face, Here, _),
    last_seen(Person, There),
    apart(Here, There, Gap),
    setting(seat_deg, Widest),
    Gap =< Widest.
was_there(Face, Person) :-
    \+ has_face(Person),
    aggregate_all(max(End, One), ( attributed(One, Person), utterance(One, _, End) ), max(Spoke, Event)),
    face_seen(Face, Appeared, _, _),
    setting(stays_s, Stays),
    Appeared - Spoke =< Stays,
    face(Face, Here, _),
    said_near(Event, Here).

could_be(Face, Person) :-
    \+ ( shows(Other, Person), Other \== Face, seen_together(Face, Other) ).

seen_together(Face, Other) :-
    face_seen(Face, Appeared, _, _),
    face_seen(Other, OtherAppeared, _, _),
    \+ ( face_left(Face, _, Left), Left =< OtherAppeared ),
    \+ ( face_left(Other, _, Left), Left =< Appeared ).

%!  last_seen(?Person, ?Azimuth) is nondet.
%   For someone who is not in view now.
last_seen(Person, Azimuth) :-
    has_face(Person),
    \+ ( shows(Face, Person), face(Face, _, _) ),
    aggregate_all(max(Left, There), ( shows(Face, Person), face_left(Face, There, Left) ), max(_, Azimuth)).

undecided(Face) :-
    found(Face),
    face(Face, _, _),
    \+ shows(Face, _).

%!  next_face(?Face) is semidet.
%   One at a time, so that two faces never become the same person at once.
next_face(Face) :-
    aggregate_all(min(Appeared, One), ( undecided(One), face_seen(One, Appeared, _, _) ), min(_, Face)).

%!  recognised_face(?Face, ?Person) is nondet.
recognised_face(Face, Person) :-
    might_show(Face, Person, Evidence),
    setting(known_face_evidence, Least),
    Evidence > Least,
    \+ ( might_show(Face, Other, More), More-Other @> Evidence-Person ).

%!  new_face(?Face) is nondet.
%   One poor view can look like nobody, so a new person takes longer than recognition does.
new_face(Face) :-
    face_seen(Face, _, _, Seen),
    undecided(Face),
    setting(new_face_s, Long),
    Seen >= Long,
    \+ recognised_face(Face, _).

%!  mistaken_face(?Face, ?Person) is nondet.
%   With more views, it looks unlike the rest of that person's, or has been seen beside one of them.
mistaken_face(Face, Person) :-
    face_match(Face, Person, Likeness),
    shows(Face, Person),
    setting(mistaken_evidence, Most),
    Likeness =< Most,
    \+ ( shows(Later, Person), face(Later, _, _), appeared_before(Face, Later) ).
mistaken_face(Face, Person) :-
    shows(Face, Person),
    shows(Earlier, Person),
    appeared_before(Earlier, Face),
    seen_together(Face, Earlier).

:- wording(appeared_before(face, other), "{face} appeared before {other}").

appeared_before(Face, Other) :-
    face_seen(Face, First, _, _),
    face_seen(Other, Second, _, _),
    First-Face @< Second-Other.

%!  out_of_mind(?Face) is nondet.
out_of_mind(Face) :-
    shows(Face, _),
    camera(_),
    \+ face_seen(Face, _, _, _).
