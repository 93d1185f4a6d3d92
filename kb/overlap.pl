% Sources that sound at once, and the events into which their mixture is separated (report 4.1).

:- new_setting(overlap_s, 0.06, number(0.01, 1),
               "How much of a source must be heard in the midst of another for the two to overlap.").
:- new_setting(overlap_share, 0.25, number(0, 1),
               "A source that is heard for less than this share of the other may be only its echo.").
:- new_setting(overlap_deg, 15, number(0, 90),
               "Sources ahead that are closer than this are not separated. To the side it takes more.").
:- new_setting(residue_s, 0.012, number(0, 5),
               "A part of a mixture with less of its source's direct sound is left over from the others.").
:- new_setting(residue_db, 12, number(0, 100), "A part this far below its mixture is left over, too.").

:- new_fact(measurement, foreground(loud_share), "there is more than background, and {loud_share} of it is loud").
:- new_fact(measurement, heard_amid(source, other, heard_s, around_s, from_s, to_s),
            "{source} was heard for {heard_s} from {from_s} to {to_s}, and {other} for {around_s} both before and after").
:- new_fact(event, overlap(source, other), "{source} and {other} overlap").
:- new_fact(event, overlap_in(event, source, other), "{source} and {other} overlap in {event}").
:- new_fact(scene, mixture(event, start_s), "{event} is taken for a mixture").
:- new_fact(event, sounds_in(event, source), "{source} sounds in the mixture {event}").
:- new_fact(control, masked(event, source), "{source} has a mask in {event}").
:- new_fact(control, masked_at(event, source, azimuth_deg), "the mask of {source} in {event} is aimed at {azimuth_deg}").
:- new_fact(measurement, part_of(event, mixture, below_db), "{event} is one source's part of {mixture}, {below_db} below the whole").
:- new_fact(event, residue(event), "{event} is only what the other sources left over").
:- new_fact(measurement, separated(event), "{event} has been separated").
:- new_fact(control, no_mixture_left, "no mixture is left to separate").

:- wording(turned_since(time_s), "the head has turned since {time_s}").
:- wording(apart_before_turn(source, other, time_s), "{source} and {other} were apart before the turn that came after {time_s}").
:- wording(alike_from(head_deg, source, other), "with the head at {head_deg}, {source} and {other} sound alike").
:- wording(too_close(source, other), "{source} and {other} are too close to tell apart").

%!  overlap(?Source, ?Other) is nondet.
%   The other was heard just before it and just after it, which does not happen when two take turns.
overlap(Source, Other) :-
    heard_amid(Source, Other, Heard, Around, _, _),
    setting(overlap_s, Enough),
    min(Heard, Around) >= Enough,
    setting(overlap_share, Share),
    min(Heard, Around) >= Share * max(Heard, Around),
    believed(Source),
    believed(Other),
    \+ too_close(Source, Other).

%!  too_close(+Source, +Other) is semidet.
%   The ears' cues follow the sine of the angle from the nose, so mirror images are as close as can be.
too_close(Source, Other) :-
    ( head_still(Head, _) ; head_turning(Head) ),
    alike_from(Head, Source, Other).

alike_from(Head, Source, Other) :-
    likeliest(Source, Here, _),
    likeliest(Other, There, _),
    setting(overlap_deg, Least),
    abs(sin((Here - Head) * pi / 180) - sin((There - Head) * pi / 180)) < sin(Least * pi / 180).

%!  overlap_in(?Event, ?Source, ?Other) is nondet.
%   Masks come from the head model, which says nothing of the microphones of an audio-motor map.
overlap_in(Event, Source, Other) :-
    overlap(Source, Other),
    heard_amid(Source, Other, _, _, From, To),
    \+ ( turned_since(From), \+ apart_before_turn(Source, Other, From) ),
    sound(Event, Start, End, _),
    Start < To,
    \+ ( over(Event), End < From ),
    \+ part_of(Event, _, _),
    \+ utterance(Event, _, _),
    \+ map_loaded(_).

%!  turned_since(+Time) is semidet.
%   Sources that are apart now may have been too close to tell apart before the turn.
turned_since(_) :-
    turn_requested(_, _).
turned_since(Time) :-
    head_still(_, Since),
    Since > Time.

%!  apart_before_turn(+Source, +Other, +Time) is semidet.
apart_before_turn(Source, Other, Time) :-
    aggregate_all(max(When, Pose), tried(_, Pose, _, When), max(Asked, Head)),
    Asked > Time,
    \+ alike_from(Head, Source, Other).

%!  sounds_in(?Event, ?Source) is nondet.
%   Any further source gets a mask too, or its sound would be given to the others.
sounds_in(Event, Source) :-
    mixture(Event, Start),
    believed(Source),
    \+ masked(Event, Source),
    stands_out(Source),
    heard(Source, _, _, Last),
    Last > Start,
    \+ ( masked_at(Event, Other, _), too_close(Source, Other) ).

%!  masked_at(?Event, ?Source, ?Azimuth) is nondet.
masked_at(Event, Source, Azimuth) :-
    masked(Event, Source),
    followed(Source, _, _),
    likeliest(Source, Azimuth, _).

%!  residue(?Event) is nondet.
residue(Event) :-
    part_of(Event, _, _),
    over(Event),
    came_from(Event, _, _, Heard),
    setting(residue_s, Least),
    Heard < Least.
residue(Event) :-
    part_of(Event, _, Below),
    over(Event),
    setting(residue_db, Most),
    Below > Most.
%   A mask lets something through even while its source is silent.
residue(Event) :-
    part_of(Event, _, _),
    over(Event),
    fits_source(Event, Source),
    sound(Event, Start, End, _),
    heard(Source, _, First, Last),
    min(End, Last) < max(Start, First).

%!  no_mixture_left is semidet.
no_mixture_left :-
    started(segregation),
    \+ mixture(_, _).
