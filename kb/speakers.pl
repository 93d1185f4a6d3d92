% Who spoke: the voice weighed against the place. All evidence is in nats, so it adds up.

:- wording(place_evidence(event, person, evidence), "where {event} was said counts {evidence} for {person}").
:- wording(place_counts(event, person, evidence), "{evidence} for {person}, from where {event} was said").
:- wording(same_seat(event, other), "{event} and {other} were said from the same place").
:- wording(other_seat(event, other), "{event} and {other} were said from different places").
:- wording(gap(event, other, gap_s), "{event} and {other} are {gap_s} apart").
:- wording(seat_neighbour(event, other), "{other} is next to {event} among what was said from there").
:- wording(leap(event, person), "{person} was speaking elsewhere just before or after {event}").
:- wording(own_evidence(event, person, evidence), "the case for {person} as the speaker of {event} is {evidence}").
:- wording(decidable(event), "{event} has no speaker yet, and can be given one").
:- wording(likelier_speaker(event, evidence), "someone else is likelier to have spoken {event}").

%!  whole_speech(?Event, ?Start, ?End) is nondet.
whole_speech(Event, Start, End) :-
    speech(Event),
    over(Event),
    sound(Event, Start, End, _),
    \+ ignored(Event).

%!  might_have_spoken(?Event, ?Person, ?Evidence) is nondet.
might_have_spoken(Event, Person, Evidence) :-
    voice_match(Event, Person, Likeness),
    place_evidence(Event, Person, Place),
    Evidence is round(10 * (Likeness + Place)) / 10.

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
    leap(Event, Person),
    setting(leap_evidence, Evidence).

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
    said_from(Event, Front, Back),
    said_from(Other, OtherFront, OtherBack),
    setting(seat_deg, Widest),
    once(( member(Here, [Front, Back]), member(There, [OtherFront, OtherBack]), apart(Here, There, Gap), Gap =< Widest )).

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
    \+ likelier_speaker(Event, Evidence-Person).

likelier_speaker(Event, Evidence-Person) :-
    might_have_spoken(Event, Other, More),
    More-Other @> Evidence-Person.

%!  stranger(?Event) is nondet.
%   A mere scrap of voice makes no new person. It waits with no speaker.
stranger(Event) :-
    voice_heard(Event, Voice),
    setting(least_voice_s, Enough),
    Voice >= Enough,
    \+ might_have_spoken(Event, _, _).
stranger(Event) :-
    voice_heard(Event, Voice),
    aggregate_all(max(Evidence), might_have_spoken(Event, _, Evidence), Best),
    setting(stranger_evidence, Least),
    Best =< Least,
    setting(least_voice_s, Enough),
    Voice >= Enough.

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
same_person(Person, Other) :-
    voices_alike(Person, Other, Likeness),
    setting(merge_evidence, Enough),
    Likeness >= Enough,
    \+ ( attributed(Event, Person), leap(Event, Other) ).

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

%!  long_past(?Event) is nondet.
long_past(Event) :-
    aggregate_all(count, utterance(_, _, _), Remembered),
    setting(remembered_utterances, Most),
    Remembered > Most,
    aggregate_all(min(Start, One), utterance(One, Start, _), min(_, Event)).
