% Which face made the sound, if any did? (Thesis 2.4, 3.2.4 and 4.4.3; report 4.2.4.)

:- wording(common_cause(event, cause, weight), "{cause} has weight {weight} as the cause of {event}").
:- wording(nearness(event, face, weight), "the places of {event} and {face} agree by {weight}").
:- wording(mouth_evidence(event, face, evidence), "the mouth of {face} counts {evidence} for {event}").
:- wording(sound_error(event, error_deg), "the direction of {event} is good to {error_deg:size}").
:- wording(sight_error(face, error_deg), "the direction of {face} is good to {error_deg:size}").
:- wording(side(event, azimuth_deg), "{event} may have come from {azimuth_deg}").
:- wording(nearest_side(event, face_deg, azimuth_deg, gap_deg), "{event}, from {azimuth_deg}, is {gap_deg:size} off {face_deg}").
:- wording(unwatched_side(event, unwatched_s), "{event} may come from where nobody has looked for {unwatched_s}").
:- wording(entropy(event, value), "the uncertainty about the cause of {event} is {value}").
:- wording(likeliest_cause(event, cause), "{cause} is the likeliest cause of {event}").

%!  cause(?Event, ?Cause, ?Probability) is nondet.
%   Cause is a face, or unseen (equation 3.5).
cause(Event, Cause, Probability) :-
    camera(_),
    speech(Event),
    common_cause(Event, Cause, Weight),
    aggregate_all(sum(Each), common_cause(Event, _, Each), Total),
    Probability is round(1000 * Weight / Total) / 1000.

common_cause(Event, Face, Weight) :-
    in_view_during(Event, Face, _, _),
    found(Face),
    nearness(Event, Face, Nearness),
    mouth_evidence(Event, Face, Mouth),
    Weight is Nearness * exp(Mouth).
% Someone unseen is likelier the longer that direction has not been looked at (equations 3.3 and 3.4).
common_cause(Event, unseen, Weight) :-
    aggregate_all(max(Since), unwatched_side(Event, Since), Longest),
    setting(view_memory_s, Memory),
    setting(unseen_weight, Unseen),
    setting(missed_weight, Missed),
    Weight is Missed + Unseen * (1 - exp(-min(Longest / Memory, 50))).

unwatched_side(Event, Since) :-
    side(Event, Side),
    unwatched(Event, Side, Since).
unwatched_side(Event, 0) :-
    side(Event, _).
unwatched_side(Event, 1000000) :-
    \+ side(Event, _).

%!  nearness(+Event, +Face, -Weight) is det.
%   Equation 3.1, with each sense as sharp as it is at present.
nearness(Event, Face, Weight) :-
    in_view_during(Event, Face, Seen, _),
    nearest_side(Event, Seen, _, Gap),
    sound_error(Event, Hearing),
    sight_error(Face, Sight),
    Weight is exp(-min(Gap ** 2 / (2 * (Hearing ** 2 + Sight ** 2)), 50)).
nearness(Event, _, Weight) :-
    \+ side(Event, _),
    setting(unseen_weight, Weight).

side(Event, Side) :-
    came_from(Event, Azimuth, Mirror, _),
    member(Side, [Azimuth, Mirror]),
    \+ ( heard_from(Event, Source), ruled_out(Source, _), direction(Source, Left, _, _),
         member(Other, [Azimuth, Mirror]), apart(Other, Left, Near), apart(Side, Left, Far), Far > Near ).

nearest_side(Event, Seen, Side, Gap) :-
    aggregate_all(min(Off, One), ( side(Event, One), apart(One, Seen, Off) ), min(Gap, Side)).

%   Hearing is worse with little direct sound, and towards the side, where the mirror comes close.
sound_error(Event, Error) :-
    came_from(Event, Azimuth, Mirror, Heard),
    apart(Azimuth, Mirror, Spread),
    setting(sound_error_deg, Best),
    Error is Best * sqrt(1 + 0.1 / max(Heard, 0.001)) / max(sin(Spread * pi / 360), 0.4).

sight_error(Face, Error) :-
    face_seen(Face, _, Views, _),
    setting(sight_error_deg, Best),
    Error is Best * sqrt(1 + 5 / Views).

%!  mouth_evidence(+Event, +Face, -Evidence) is det.
%   A glance says less than a second's watching.
mouth_evidence(Event, Face, Evidence) :-
    in_view_during(Event, Face, _, Motion),
    number(Motion),
    in_view_for(Event, Face, Watched),
    setting(talking_motion, Talking),
    setting(mouth_weight, Weight),
    Evidence is Weight * min(Watched, 1) * min(Motion / Talking - 1, 1).
mouth_evidence(Event, Face, 0) :-
    in_view_during(Event, Face, _, unknown).

%!  sight_says(?Event, ?Verdict) is nondet.
%   Verdict is a face or unseen, or unclear where no cause stands out (equation 3.6).
sight_says(Event, Cause) :-
    likeliest_cause(Event, Cause),
    entropy(Event, Entropy),
    setting(max_entropy, Most),
    Entropy =< Most.
sight_says(Event, unclear) :-
    likeliest_cause(Event, _),
    entropy(Event, Entropy),
    setting(max_entropy, Most),
    Entropy > Most.

likeliest_cause(Event, Cause) :-
    cause(Event, Cause, Probability),
    \+ ( cause(Event, Other, More), More-Other @> Probability-Cause ).

%   In bits, and not divided by the number of faces: bystanders do not make a close call any clearer.
entropy(Event, Entropy) :-
    aggregate_all(sum(Bits), ( cause(Event, _, Share), Share > 0, Bits is -Share * log(Share) / log(2) ), Entropy).

%!  seen_speaking(?Event, ?Face, ?Azimuth) is nondet.
%   Azimuth joins what was heard and what was seen, each weighted by its reliability.
seen_speaking(Event, Face, Azimuth) :-
    sight_says(Event, Face),
    in_view_during(Event, Face, Seen, _),
    nearest_side(Event, Seen, Heard, _),
    sound_error(Event, Hearing),
    sight_error(Face, Sight),
    Off is Heard - Seen - 360 * round((Heard - Seen) / 360),
    Joined is Seen + Off * Sight ** 2 / (Sight ** 2 + Hearing ** 2),
    Azimuth is round(10 * (Joined - 360 * round(Joined / 360))) / 10.

%!  phantom(?Source, ?Azimuth) is nondet.
%   The speaker has been seen on the other side.
phantom(Source, Azimuth) :-
    seen_speaking(Event, _, Seen),
    heard_from(Event, Source),
    direction(Source, Azimuth, _, _),
    direction(Source, Other, _, _),
    \+ same_place(Azimuth, Other),
    apart(Other, Seen, Near),
    apart(Azimuth, Seen, Far),
    Near < Far.

%!  awaiting_sight(?Source) is nondet.
%   A face is where it may be, so a moment's watching may spare a turn.
awaiting_sight(Source) :-
    face(Face, Seen, _),
    found(Face),
    candidate(Source, Azimuth, _),
    apart(Azimuth, Seen, Gap),
    setting(seat_deg, Widest),
    Gap =< Widest,
    heard(Source, _, First, Last),
    setting(watch_s, Watch),
    Last - First < Watch.

%!  worth_a_look(?Source) is nondet.
%   Someone is speaking where nobody has been seen, and the head can turn far enough to see them.
worth_a_look(Source) :-
    sight_says(Event, unseen),
    heard_from(Event, Source),
    \+ ignored(Event),
    \+ tuned_out(Source),
    located(Source, Azimuth),
    head_can_turn,
    head_range(Low, High),
    camera(View),
    Azimuth > Low - View / 2,
    Azimuth < High + View / 2,
    setting(seat_deg, Widest),
    \+ ( last_seen(_, There), apart(Azimuth, There, Gap), Gap =< Widest ).
