% Who spoke: the voice, the place and what was seen. All evidence is in nats, so it adds up.

:- wording(voice_evidence(event, person, evidence), "the voice of {event} counts {evidence} for {person}").
:- wording(sight_evidence(event, person, evidence), "what was seen of {event} counts {evidence} for {person}").
:- wording(seen_cause(event, person, probability), "{person} was in view, and caused {event} with probability {probability}").
:- wording(weighed(probability, evidence), "a probability of {probability} by sight counts {evidence}").
:- wording(said_near(event, azimuth_deg), "{event} was said from near {azimuth_deg}").
:- wording(too_close_to_call(event, person), "another is nearly as likely as {person} to have spoken {event}").
:- wording(maybe_seen(event), "a face in view may have spoken {event}").
:- wording(place_evidence(event, person, evidence), "where {event} was said counts {evidence} for {person}").
:- wording(place_counts(event, person, evidence), "{evidence} for {person}, from where {event} was said").
:- wording(same_seat(event, other), "{event} and {other} were said from the same place").
:- wording(other_seat(event, other), "{event} and {other} were said from different places").
:- wording(gap(event, other, gap_s), "{event} and {other} are {gap_s} apart").
:- wording(seat_neighbour(event, other), "{other} is next to {event} among what was said from there").
:- wording(leap(event, person), "{person} was speaking elsewhere just before or after {event}").
:- wording(away_and_back(event, person), "{person} spoke from one other place both before and after {event}").
:- wording(likelier_speaker(event, evidence), "someone else is likelier to have spoken {event}").

%!  whole_speech(?Event, ?Start, ?End) is nondet.
whole_speech(Event, Start, End) :-
    speech(Event),
    over(Event),
    sound(Event, Start, End, _),
    \+ ignored(Event),
    \+ residue(Event).

%!  might_have_spoken(?Event, ?Person, ?Evidence) is nondet.
might_have_spoken(Event, Person, Evidence) :-
    voice_evidence(Event, Person, Voice),
    place_evidence(Event, Person, Place),
    sight_evidence(Event, Person, Sight),
    Evidence is round(10 * (Voice + Place + Sight)) / 10.

%   Someone whose voice is not known yet comes into question by having been seen.
voice_evidence(Event, Person, Likeness) :-
    voice_match(Event, Person, Likeness).
voice_evidence(Event, Person, 0) :-
    voice_heard(Event, _),
    person(Person),
    \+ voice_match(Event, Person, _),
    once(( seen_cause(Event, Person, _) ; last_seen(Person, There), said_near(Event, There) )).

%!  sight_evidence(+Event, +Person, -Evidence) is det.
%   The log odds of their face. Someone out of view gains only a little when the speaker is unseen.
sight_evidence(Event, Person, Evidence) :-
    seen_cause(Event, Person, Probability),
    weighed(Probability, Evidence).
sight_evidence(Event, Person, Evidence) :-
    cause_was(Event, unseen, Probability),
    \+ seen_cause(Event, Person, _),
    weighed(Probability, Odds),
    ( has_face(Person) -> setting(seat_evidence, Most) ; Most = 0 ),
    Evidence is min(Odds, Most).
sight_evidence(Event, _, 0) :-
    \+ cause_was(Event, _, _).

seen_cause(Event, Person, Probability) :-
    aggregate_all(max(Each), ( cause_was(Event, Face, Each), shows(Face, Person) ), Probability).

weighed(Probability, Evidence) :-
    setting(sight_weight, Weight),
    Evidence is Weight * log((Probability + 0.02) / (1.02 - Probability)).

place_evidence(Event, Person, Total) :-
    aggregate_all(sum(Evidence), place_counts(Event, Person, Evidence), Total).

%!  place_counts(+Event, +Person, -Evidence) is nondet.
%   People keep their seats, go on after a breath, and do not cross the room between two sentences.
place_counts(Event, Person, Evidence) :-
    seat_neighbour(Event, Other),
    attributed(Other, Person),
    setting(seat_evidence, Evidence).
place_counts(Event, Person, Evidence) :-
    seat_neighbour(Event, Other),
    attributed(Other, Person),
    gap(Event, Other, Gap),
    setting(breath_s, Breath),
    Gap =< Breath,
    setting(breath_evidence, Evidence).
place_counts(Event, Person, Evidence) :-
    last_seen(Person, There),
    said_near(Event, There),
    setting(seat_evidence, Evidence).
place_counts(Event, Person, Evidence) :-
    leap(Event, Person),
    setting(leap_evidence, Evidence).
place_counts(Event, Person, Evidence) :-
    away_and_back(Event, Person),
    setting(return_evidence, Evidence).

%!  away_and_back(+Event, +Person) is semidet.
away_and_back(Event, Person) :-
    utterance(Event, Start, _),
    aggregate_all(min(Time, One), ( attributed(One, Person), utterance(One, Time, _), Time > Start ), min(_, After)),
    other_seat(Event, After),
    aggregate_all(max(Time, One), ( attributed(One, Person), utterance(One, Time, _), Time < Start ), max(_, Before)),
    same_seat(Before, After),
    gap(Before, After, Gap),
    setting(return_s, Soon),
    Gap =< Soon.

leap(Event, Person) :-
    setting(leap_s, Quick),
    once(( attributed(Other, Person), Other \== Event, gap(Event, Other, Gap), Gap =< Quick, other_seat(Event, Other) )).

%!  seat_neighbour(+Event, -Other) is nondet.
%   The last utterance from the same place before it, and the first after it.
seat_neighbour(Event, Other) :-
    utterance(Event, Start, _),
    aggregate_all(max(Time, One), ( utterance(One, Time, _), Time < Start, same_seat(Event, One) ), max(_, Other)).
seat_neighbour(Event, Other) :-
    utterance(Event, Start, _),
    aggregate_all(min(Time, One), ( utterance(One, Time, _), Time > Start, same_seat(Event, One) ), min(_, Other)).

same_seat(Event, Other) :-
    said_from(Other, Front, Back),
    once(( member(There, [Front, Back]), said_near(Event, There) )).

said_near(Event, There) :-
    said_from(Event, Front, Back),
    setting(seat_deg, Widest),
    once(( member(Here, [Front, Back]), apart(Here, There, Gap), Gap =< Widest )).

other_seat(Event, Other) :-
    said_from(Event, _, _),
    said_from(Other, _, _),
    \+ same_seat(Event, Other).

gap(Event, Other, Gap) :-
    utterance(Event, Start, End),
    utterance(Other, OtherStart, OtherEnd),
    Gap is max(Start - OtherEnd, OtherStart - End).

%!  likely_speaker(?Event, ?Person) is nondet.
likely_speaker(Event, Person) :-
    might_have_spoken(Event, Person, Evidence),
    setting(stranger_evidence, Least),
    Evidence > Least,
    \+ likelier_speaker(Event, Evidence-Person),
    \+ too_close_to_call(Event, Person).

likelier_speaker(Event, Evidence-Person) :-
    might_have_spoken(Event, Other, More),
    More-Other @> Evidence-Person.

too_close_to_call(Event, Person) :-
    sight_said(Event, unclear),
    might_have_spoken(Event, Person, Evidence),
    might_have_spoken(Event, Other, Nearly),
    Other \== Person,
    setting(lead_evidence, Lead),
    Evidence - Nearly < Lead.

%!  stranger(?Event) is nondet.
%   A mere scrap of voice makes no new person. It waits with no speaker.
stranger(Event) :-
    voice_heard(Event, Voice),
    setting(least_voice_s, Enough),
    Voice >= Enough,
    \+ might_have_spoken(Event, _, _),
    \+ maybe_seen(Event).
stranger(Event) :-
    voice_heard(Event, Voice),
    aggregate_all(max(Evidence), might_have_spoken(Event, _, Evidence), Best),
    setting(stranger_evidence, Least),
    Best =< Least,
    setting(least_voice_s, Enough),
    Voice >= Enough,
    \+ maybe_seen(Event).

maybe_seen(Event) :-
    sight_said(Event, Verdict),
    Verdict \== unseen.

%!  known_as(?Person, ?Name) is nondet.
%   The name suits the person best, and the person suits the name best.
known_as(Person, Name) :-
    sounds_enrolled(Person, Name, Likeness),
    setting(enrolled_evidence, Enough),
    Likeness >= Enough,
    \+ ( sounds_enrolled(Person, Other, More), More-Other @> Likeness-Name ),
    \+ ( sounds_enrolled(Rival, Name, More), More-Rival @> Likeness-Person ).

%!  spoke(?Event, ?Person) is nondet.
spoke(Event, Name) :-
    attributed(Event, Person),
    known_as(Person, Name).
spoke(Event, Person) :-
    attributed(Event, Person),
    \+ known_as(Person, _).
