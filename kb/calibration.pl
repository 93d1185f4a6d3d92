% Which face may teach the audio-motor map where an utterance came from (thesis 3.2.4 and 3.3).
% A lateral angle is measured from the nose, and is the same for a direction and its mirror behind the ears.

:- new_setting(calibration_association, improved, [improved, basic, heuristic, none],
               "How the face that teaches an audio-motor map is chosen. With none, the map stays as it is.").
:- new_setting(lesson_onsets, 100, number(1, 100000),
               "How many onsets, counted in every band, an utterance needs to be a lesson.").
:- new_setting(lesson_entropy, 0.8, number(0, 1),
               "With more uncertainty than this about the speaker, there is no lesson.").
:- new_setting(lesson_tolerance, 2, number(0, 100),
               "Unless that uncertainty times the angle between the two likeliest faces is within this many map errors.").
:- new_setting(lesson_teachers, all, [all, likeliest],
               "Whether all faces teach, each by its probability, or the likeliest alone.").
:- new_setting(least_lesson_share, 0.05, number(0.01, 1),
               "Where all faces teach, the probability that one needs.").
:- new_setting(lesson_spread, 0.6, number(0, 2),
               "How far to each side a lesson reaches, in map errors: a poor map learns coarsely.").
:- new_setting(least_spread_deg, 4, number(1, 90),
               "How far a lesson reaches at least.").
:- new_setting(map_rate, 0.25, number(0, 0.5),
               "The share of what an audio-motor map knows of a direction that a whole lesson replaces.").
:- new_setting(map_symmetry, 1, number(0, 1),
               "How far a lesson holds, with opposite ITDs, for the other side. Use 0 for microphones set askew.").
:- new_setting(symmetry_error_deg, 20, number(1, 180),
               "Below this error a map can tell faces apart, and relies less and less on symmetry.").
:- new_setting(map_error_rate, 0.03, number(0, 1),
               "How fast the map's expected error follows its misses.").
:- new_setting(least_map_error_deg, 5, number(5, 90),
               "No map is trusted to be more exact than this.").
:- new_setting(watched_share, 0.35, number(0, 1),
               "A voice with no face counts against the map only where the view memory has faded less than this.").

:- new_fact(measurement, map_loaded(error_deg), "the audio-motor map came with an error of {error_deg:size}").
:- new_fact(measurement, mapped(event, lateral_deg, head_deg, onsets),
            "with the head at {head_deg}, the map puts {onsets} onsets of {event} at {lateral_deg} from the nose").
:- new_fact(measurement, mapped_in_mirror(event, lateral_deg),
            "with the ears exchanged, the map would put {event} at {lateral_deg} from the nose").
:- new_fact(event, heard_at(event, lateral_deg), "{event} is taken to be heard at {lateral_deg} from the nose").
:- new_fact(control, map_erred(error_deg), "the map has lately missed by {error_deg:size}").
:- new_fact(control, looked_away(head_deg, time_s), "the head last pointed to {head_deg} at {time_s}").
:- new_fact(event, teachable(event), "{event} is speech that the map could learn from").
:- new_fact(event, onlooker(event, face, lateral_deg, off_nose_deg),
            "during {event}, {face} was at {off_nose_deg} from the nose").
:- new_fact(event, map_cause(event, cause, probability),
            "by the map, {cause} spoke {event} with probability {probability}").
:- new_fact(event, seen_last(event, face, lateral_deg), "{face} was seen last before {event} ended").
:- new_fact(event, teacher(event, face, lateral_deg, share),
            "{face} may teach that {event} came from {lateral_deg} (share {share})").
:- new_fact(event, lesson_reach(spread_deg, mirror_share),
            "a lesson reaches {spread_deg:size} around its direction, and counts {mirror_share} for the other side").
:- new_fact(event, next_map_error(event, error_deg), "after {event}, the map's error is {error_deg:size}").
:- new_fact(scene, lesson(event, face, lateral_deg, spread_deg, share, mirror_share),
            "{face} teaches the map that {event} came from {lateral_deg} from the nose (share {share})").
:- new_fact(control, reviewed(event), "{event} has been considered as a lesson").

:- wording(map_error(error_deg), "the map is expected to miss by {error_deg:size}").
:- wording(present(event, face, azimuth_deg), "{face} was at {azimuth_deg} during {event}").
:- wording(last_watched(event, azimuth_deg, time_s), "{azimuth_deg} was in view at {time_s}").
:- wording(in_field(head_deg, azimuth_deg), "from {head_deg}, the camera sees {azimuth_deg}").
:- wording(map_weight(event, cause, weight), "{cause} has weight {weight} as the speaker of {event}").
:- wording(face_weight(event, face, weight), "{face} has weight {weight} as the speaker of {event}").
:- wording(mouth_factor(event, face, factor), "the mouth of {face} counts {factor} times").
:- wording(closeness(event, lateral_deg, weight), "{lateral_deg} fits where the map puts {event} ({weight})").
:- wording(unknown_share(event, share), "a share of {share} around {event} is unknown to the camera").
:- wording(staleness(event, lateral_deg, share), "{lateral_deg} from the nose is unknown to the camera ({share})").
:- wording(likeliest_face(event, face), "by the map, {face} is likeliest to have spoken {event}").
:- wording(safe_lesson(event), "it is safe to learn from {event}").
:- wording(doubt(event, entropy), "the uncertainty about who spoke {event} is {entropy}").
:- wording(lesson_share(event, face, share), "{face} has a share of {share} in teaching {event}").
:- wording(map_miss(event, miss_deg), "the map missed the faces by {miss_deg:size} in {event}").
:- wording(out_of_sight(event), "{event} came from where the camera has not looked lately").

%!  teachable(?Event) is nondet.
teachable(Event) :-
    mapped(Event, _, _, Onsets),
    whole_speech(Event, _, _),
    \+ reviewed(Event),
    \+ setting(calibration_association, none),
    setting(lesson_onsets, Enough),
    Onsets >= Enough.

%!  teacher(?Event, ?Face, ?Lateral, ?Share) is nondet.
%   A face behind the ears competes for an utterance, but the map is of the front.
teacher(Event, Face, Lateral, Share) :-
    lesson_share(Event, Face, Share),
    safe_lesson(Event),
    onlooker(Event, Face, Lateral, OffNose),
    abs(OffNose) =< 90.

%   A poor map that commits to its best guess confirms its own mistakes. Shared lessons let the true
%   direction, which is among the faces every time, outweigh the others, which are not.
lesson_share(Event, Face, Share) :-
    map_cause(Event, Face, Share),
    setting(lesson_teachers, all),
    setting(least_lesson_share, Least),
    Share >= Least.
lesson_share(Event, Face, 1) :-
    likeliest_face(Event, Face),
    setting(lesson_teachers, likeliest).

%!  safe_lesson(?Event) is nondet.
%   The speaker is clear, or the rivals are so close that even the wrong one teaches well (equation 3.9).
safe_lesson(Event) :-
    likeliest_face(Event, _),
    doubt(Event, Entropy),
    setting(lesson_entropy, Most),
    Entropy =< Most.
safe_lesson(Event) :-
    likeliest_face(Event, Face),
    aggregate_all(max(Share, One), ( map_cause(Event, One, Share), One \== Face ), max(_, Rival)),
    onlooker(Event, Face, Here, _),
    onlooker(Event, Rival, There, _),
    doubt(Event, Entropy),
    map_error(Error),
    setting(lesson_tolerance, Tolerance),
    Entropy * abs(Here - There) =< Tolerance * Error.

likeliest_face(Event, Face) :-
    map_cause(Event, Face, Share),
    Face \== unseen,
    \+ ( map_cause(Event, Other, More), More-Other @> Share-Face ).

%   Entropy as a share of the most that there could be (equation 3.6).
doubt(Event, Entropy) :-
    aggregate_all(count, map_cause(Event, _, _), Causes),
    aggregate_all(sum(Nats), ( map_cause(Event, _, Share), Share > 0, Nats is -Share * log(Share) ), Total),
    Entropy is Total / log(max(Causes, 2)).

%!  map_cause(?Event, ?Cause, ?Probability) is nondet.
%   Cause is a face or, in the improved association, unseen (equation 3.5).
map_cause(Event, Cause, Probability) :-
    teachable(Event),
    \+ setting(calibration_association, heuristic),
    aggregate_all(sum(Each), map_weight(Event, _, Each), Total),
    map_weight(Event, Cause, Weight),
    Probability is round(100 * Weight / Total) / 100.

map_weight(Event, Face, Weight) :-
    face_weight(Event, Face, Weight).
map_weight(Event, unseen, Weight) :-
    setting(calibration_association, improved),
    unknown_share(Event, Share),
    setting(missed_weight, Missed),
    Weight is max(Share, Missed).

face_weight(Event, Face, Weight) :-
    onlooker(Event, Face, Lateral, _),
    closeness(Event, Lateral, Closeness),
    mouth_factor(Event, Face, Factor),
    Weight is Closeness * Factor.

mouth_factor(Event, Face, Factor) :-
    (   setting(calibration_association, improved), mouth_evidence(Event, Face, Evidence)
    ->  Factor is exp(Evidence)
    ;   Factor = 1
    ).

%!  heard_at(?Event, ?Lateral) is nondet.
%   A poor map is also asked about the mirror image of the sound, which cancels any lean to one side.
heard_at(Event, Lateral) :-
    mapped(Event, Direct, _, _),
    lesson_reach(_, Mirror),
    ( mapped_in_mirror(Event, Opposite) -> true ; Opposite is -Direct ),
    Lateral is round(10 * (Direct - Mirror * (Direct + Opposite) / 2)) / 10.

%   Equation 3.1.
closeness(Event, Lateral, Weight) :-
    heard_at(Event, Heard),
    map_error(Error),
    Weight is exp(-(((Heard - Lateral) / Error) ** 2) / 2).

%!  unknown_share(+Event, -Share) is det.
%   The view memory, averaged over where the sound may be (equations 3.3 and 3.4).
unknown_share(Event, Share) :-
    findall(Weight-Stale,
            ( between(-9, 9, Step), Lateral is 10 * Step,
              closeness(Event, Lateral, Weight), staleness(Event, Lateral, Stale) ),
            Sectors),
    aggregate_all(sum(Weight * Stale), member(Weight-Stale, Sectors), Unknown),
    aggregate_all(sum(Weight), member(Weight-_, Sectors), All),
    Share is Unknown / All.

staleness(Event, Lateral, Share) :-
    mapped(Event, _, Head, _),
    Azimuth is Head + Lateral - 360 * round((Head + Lateral) / 360),
    sound(Event, _, End, _),
    setting(view_memory_s, Memory),
    (   aggregate_all(max(Time), last_watched(Event, Azimuth, Time), Last)
    ->  Share is 1 - exp(min(Last - End, 0) / Memory)
    ;   Share = 1
    ).

last_watched(Event, Azimuth, End) :-
    mapped(Event, _, Head, _),
    in_field(Head, Azimuth),
    sound(Event, _, End, _).
last_watched(_, Azimuth, Time) :-
    looked_away(Head, Time),
    in_field(Head, Azimuth).

in_field(Head, Azimuth) :-
    camera(View),
    apart(Head, Azimuth, Gap),
    Gap =< View / 2.

%!  onlooker(?Event, ?Face, ?Lateral, ?OffNose) is nondet.
onlooker(Event, Face, Lateral, OffNose) :-
    teachable(Event),
    present(Event, Face, Azimuth),
    found(Face),
    mapped(Event, _, Head, _),
    OffNose is Azimuth - Head - 360 * round((Azimuth - Head) / 360),
    Lateral is sign(OffNose) * min(abs(OffNose), 180 - abs(OffNose)).

%   In view, or left behind by a turn of the head and not missed since.
present(Event, Face, Azimuth) :-
    in_view_during(Event, Face, Azimuth, _).
present(Event, Face, Azimuth) :-
    face_left(Face, Azimuth, Left),
    \+ in_view_during(Event, Face, _, _),
    setting(face_gap_s, Gap),
    \+ ( last_watched(Event, Azimuth, Time), Time > Left + Gap ).

%!  seen_last(?Event, ?Face, ?Lateral) is nondet.
%   The heuristic association does not listen: any face in view will do, or else the last to have been.
seen_last(Event, Face, Lateral) :-
    onlooker(Event, Face, Lateral, _),
    setting(calibration_association, heuristic),
    in_view_during(Event, Face, _, _).
seen_last(Event, Face, Lateral) :-
    onlooker(Event, Face, Lateral, _),
    setting(calibration_association, heuristic),
    \+ in_view_during(Event, _, _, _),
    face_left(Face, _, Left),
    \+ ( face_left(_, _, Later), Later > Left ).

%!  map_error(-Error) is semidet.
%   The thesis's delta.
map_error(Error) :-
    ( map_erred(Lately) -> true ; map_loaded(Lately) ),
    setting(least_map_error_deg, Least),
    Error is max(Lately, Least).

%!  lesson_reach(-Spread, -Mirror) is semidet.
%   Without symmetry, a map that always took the speaker's neighbour for the speaker would be consistent.
lesson_reach(Spread, Mirror) :-
    map_error(Error),
    setting(lesson_spread, Share),
    setting(least_spread_deg, Least),
    Spread is round(10 * max(Share * Error, Least)) / 10,
    setting(map_symmetry, Symmetry),
    setting(symmetry_error_deg, Poor),
    Mirror is round(100 * Symmetry * min(Error / Poor, 1) ** 2) / 100.

%!  next_map_error(?Event, ?Error) is nondet.
%   Equation 3.7, for any number of faces. It counts refused lessons too, or a map gone wrong would refuse all.
next_map_error(Event, Error) :-
    teachable(Event),
    map_miss(Event, Miss),
    \+ out_of_sight(Event),
    map_error(Before),
    setting(map_error_rate, Rate),
    Error is round(100 * (Before + Rate * (Miss - Before))) / 100.

map_miss(Event, Miss) :-
    heard_at(Event, Heard),
    aggregate_all(sum(Weight), face_weight(Event, _, Weight), Total),
    Total > 0,
    aggregate_all(sum(Weight * abs(Heard - Lateral)),
                  ( onlooker(Event, Face, Lateral, _), face_weight(Event, Face, Weight) ), Sum),
    Miss is Sum / Total.

out_of_sight(Event) :-
    setting(calibration_association, improved),
    \+ likeliest_face(Event, _),
    heard_at(Event, Heard),
    staleness(Event, Heard, Share),
    setting(watched_share, Most),
    Share > Most.
