% When a turn would help, and how the last one is going. rules/head.py decides what to do about it.

:- wording(first_claim(source), "{source} has the first claim on the head").
:- wording(head_can_turn, "the head can turn").
:- wording(unsettled(source), "{source} is sounding, and a turn could settle where it is").
:- wording(in_doubt(source), "where {source} is, or whether it is alone there, is in doubt").
:- wording(surveying, "the head may turn just to hear more clearly").
:- wording(stronger_and_unsettled(source), "a stronger source than {source} needs a turn too").

%!  worth_a_turn(?Source, ?Azimuth) is nondet.
%   The strongest source that a turn could settle.
worth_a_turn(Source, Azimuth) :-
    unsettled(Source),
    head_can_turn,
    \+ attending(_, _),
    \+ stronger_and_unsettled(Source),
    likeliest(Source, Azimuth, _).

head_can_turn :-
    head_range(Low, High),
    Low < High,
    setting(max_turn_deg, Most),
    Most >= 1.

unsettled(Source) :-
    in_doubt(Source),
    believed(Source),
    sounding(Source),
    \+ tuned_out(Source),
    \+ awaiting_sight(Source),
    \+ out_of_turns(Source),
    \+ given_up(Source, _).

%!  in_doubt(?Source) is nondet.
%   Front and back are confused, it has been heard only from the side, or it may hide another.
in_doubt(Source) :-
    confused(Source).
in_doubt(Source) :-
    head_can_turn,
    surveying,
    blur(Source, Error),
    setting(sharp_deg, Sharp),
    Error > Sharp,
    \+ moving(Source).
in_doubt(Source) :-
    crowded,
    aggregate_all(count, tried(_, _, _, _), Turns),
    setting(crowd_turns, Most),
    Turns < Most,
    believed(Source).

%!  crowded is semidet.
%   Several sources sound at once, or more should be there, so a turn must serve them all.
crowded :-
    head_can_turn,
    surveying,
    believed(Source),
    sounding(Source),
    believed(Other),
    Other @> Source,
    sounding(Other).
crowded :-
    count_is_given,
    surveying,
    setting(source_count, Count),
    aggregate_all(count, believed(_), Found),
    Found < Count.

surveying :-
    setting(survey, yes),
    setting(turn_strategy, likeliest).

stronger_and_unsettled(Source) :-
    unsettled(Other),
    stronger(Other, Source).

%!  worth_facing(?Source, ?Target) is nondet.
%   Target is the nearest to the source that the head can point.
worth_facing(Source, Target) :-
    first_claim(Source),
    head_can_turn,
    located(Source, Azimuth),
    head_range(Low, High),
    Target is max(Low, min(High, round(Azimuth))),
    head_still(Head, _),
    setting(facing_deg, Near),
    abs(Target - Head) > Near.

%!  first_claim(?Source) is semidet.
%   The newest alarm comes first, then a confusion that a turn could settle, and then an unseen speaker.
first_claim(Source) :-
    attending(Source, Since),
    \+ ( attending(Other, Later), Later-Other @> Since-Source ).
first_claim(Source) :-
    seeking(Source, _),
    \+ attending(_, _),
    \+ worth_a_turn(_, _).

%!  attention_lapsed(?Source) is nondet.
attention_lapsed(Source) :-
    ( attending(Source, Since) ; seeking(Source, Since) ),
    now(Now),
    setting(attention_s, Long),
    Now - Since > Long.

%!  ready_to_turn(?Azimuth) is semidet.
%   A turn in several steps shares the time to listen among them. A crowd needs more stops, so they are shorter.
ready_to_turn(Azimuth) :-
    head_still(Azimuth, Since),
    now(Now),
    setting(listen_s, Listen),
    setting(turn_steps, Steps),
    Rested is round(10 * (Now - Since)) / 10,
    Rested >= Listen / sqrt(Steps).
ready_to_turn(Azimuth) :-
    crowded,
    head_still(Azimuth, Since),
    now(Now),
    setting(listen_s, Listen),
    setting(crowd_listen_share, Share),
    round(10 * (Now - Since)) >= round(10 * Share * Listen).

%!  turn_met(?Target) is semidet.
%   The head has moved since it was asked, and has stopped near enough.
turn_met(Target) :-
    turn_requested(Target, Asked),
    head_still(Azimuth, Since),
    Since >= Asked,
    apart(Azimuth, Target, Gap),
    setting(arrival_deg, Near),
    Gap =< Near.

%!  turn_overdue(?Target) is semidet.
%   The head has refused or stopped short, or it has been moving for too long.
turn_overdue(Target) :-
    turn_requested(Target, Asked),
    head_still(_, Since),
    now(Now),
    setting(patience_s, Patience),
    Now - max(Asked, Since) > Patience.
turn_overdue(Target) :-
    turn_requested(Target, Asked),
    now(Now),
    setting(longest_turn_s, Longest),
    Now - Asked > Longest.

%!  out_of_turns(?Source) is nondet.
out_of_turns(Source) :-
    in_doubt(Source),
    aggregate_all(count, tried(Source, _, _, _), Turns),
    setting(max_turns, Most),
    Turns >= Most.

%!  worth_another_try(?Source) is nondet.
worth_another_try(Source) :-
    given_up(Source, When),
    now(Now),
    setting(retry_s, Wait),
    Now - When >= Wait.

%!  turned(?Azimuth) is semidet.
%   The head has really moved, whether or not it was asked to.
turned(Azimuth) :-
    turn_requested(_, _),
    head_moved(_, Azimuth, _).
turned(Azimuth) :-
    head_moved(_, Azimuth, _),
    \+ turn_requested(_, _).
