% Which sources move, and how (report 4.1.5). The tracker runs a Kalman filter for any source that has a gait.

:- new_fact(measurement, drift(source, speed, travel_deg, gap_share, along_s, still_s, fit_ratio),
            "a path of {travel_deg:size} from {source} at {speed}°/s has {along_s} of sound against {still_s} (gap {gap_share}, fit {fit_ratio})").
:- new_fact(measurement, travelled(source, travel_deg), "{source} has travelled {travel_deg:size} lately").
:- new_fact(measurement, in_wake(source, other, gap_deg), "{source} began within {gap_deg:size} of {other}'s path").
:- new_fact(event, on_the_move(source), "{source} is on the move").
:- new_fact(scene, moving(source), "{source} is taken to be moving").
:- new_fact(event, halted(source), "{source} has halted").
:- new_fact(event, gait(source, speed, friction, distance_m),
            "{source} moves at about {speed} m/s with friction {friction}, taken to be {distance_m} m away").
:- new_fact(event, seen_at_distance(source, distance_m), "{source} is seen {distance_m} m away").
:- new_fact(scene, distance(source, distance_m), "{source} was last seen {distance_m} m away").

:- new_setting(drift_deg, 18, number(0, 360),
               "How long a path must be to show that a source moves.").
:- new_setting(drift_ratio, 1.3, number(1, 100),
               "It must have this many times the sound of the place where it starts.").
:- new_setting(drift_fit, 1.03, number(0, 10),
               "One of just that length must explain the sound this well, beside still sources.").
:- new_setting(least_drift_fit, 0.88, number(0, 10),
               "And one of any length this well.").
:- new_setting(drift_gap, 0.3, number(0, 1),
               "And no larger share of it may be silent in one stretch.").
:- new_setting(wake_deg, 12, number(0, 90),
               "A source that began this close to a moving one, and has stopped, was part of it.").
:- new_setting(wake_s, 0.5, number(0, 600),
               "Unless it was heard for longer than this in all.").
:- new_setting(halt_deg, 6, number(0, 180),
               "A moving source that has travelled no further in its last 1.5 s of sound has halted.").
:- new_setting(lost_s, 2, number(0, 600),
               "So has one that is silent for this long.").
:- new_setting(assumed_distance_m, 1.5, number(0.1, 1000),
               "Turns speeds into angles where no distance has been seen. It is never reported.").

:- wording(mobility(sound_kind, speed, friction, proof_s),
           "{sound_kind} moves at about {speed} m/s with friction {friction}, once {proof_s} of sound shows it").
:- wording(source_mobility(source, speed, friction, proof_s),
           "{source} would move at about {speed} m/s with friction {friction}, once {proof_s} of sound shows it").
:- wording(kind_mobility(label, speed, friction, proof_s),
           "{label} would move at about {speed} m/s with friction {friction}, once {proof_s} of sound shows it").
:- wording(telling_path(travel_deg, fit_ratio), "a path of {travel_deg:size} with fit {fit_ratio} tells of movement").
:- wording(source_label(source, label), "{source} is making, or last made, {label}").
:- wording(label_now(source, label), "{source} is making {label}").
:- wording(working_distance(source, distance_m), "{source} is taken to be {distance_m} m away").

%!  mobility(?Kind, ?Speed, ?Friction, ?Proof) is nondet.
%   The Langevin model's speed in m/s and friction per second, and how many seconds of sound must lie along a
%   path before such a source is believed to move. People walk, and phones mostly stay put.
mobility(sound, 0.6, 0.2, 0.3).
mobility(human_sound, 0.6, 0.2, 0.25).
mobility(dog, 1.5, 1, 0.25).
mobility(helicopter, 0.6, 0.05, 0.25).
mobility(machine, 0.3, 0.2, 1.2).
mobility(office_sound, 0.3, 0.2, 1.2).

%!  kind_mobility(+Label, -Speed, -Friction, -Proof) is nondet.
%   Its own, or else that of the kind that it belongs to.
kind_mobility(Label, Speed, Friction, Proof) :-
    mobility(Label, Speed, Friction, Proof).
kind_mobility(Label, Speed, Friction, Proof) :-
    \+ mobility(Label, _, _, _),
    ( kind_of(Label, Kind) ; \+ kind_of(Label, _), Kind = sound ),
    Kind \== Label,
    kind_mobility(Kind, Speed, Friction, Proof).

source_mobility(Source, Speed, Friction, Proof) :-
    source_label(Source, Label),
    kind_mobility(Label, Speed, Friction, Proof).

source_label(Source, Label) :-
    label_now(Source, Label).
source_label(Source, Label) :-
    made(Source, Label, _),
    \+ label_now(Source, _).
source_label(Source, unknown) :-
    \+ label_now(Source, _),
    \+ made(Source, _, _).

label_now(Source, Label) :-
    heard_from(Event, Source),
    named(Event, Label).

%!  on_the_move(?Source) is nondet.
%   One source that moves explains the sound as well as several that stand still, with no leap.
on_the_move(Source) :-
    drift(Source, _, Travel, Gap, Along, Still, Fit),
    telling_path(Travel, Fit),
    setting(drift_ratio, Ratio),
    Along >= Ratio * Still,
    setting(drift_gap, Longest),
    Gap =< Longest,
    source_mobility(Source, _, _, Proof),
    Along >= Proof.

%!  telling_path(+Travel, +Fit) is semidet.
%   Many still tracks along a long path fit even its noise, so less is asked of a long one.
telling_path(Travel, Fit) :-
    setting(drift_deg, Far),
    Travel >= Far,
    setting(drift_fit, Well),
    setting(least_drift_fit, Least),
    Fit >= max(Least, Well - (Travel - Far) / 150).

%!  halted(?Source) is nondet.
halted(Source) :-
    travelled(Source, Travel),
    setting(halt_deg, Little),
    Travel =< Little.
halted(Source) :-
    moving(Source),
    heard(Source, _, _, Last),
    now(Now),
    setting(lost_s, Long),
    Now - Last > Long.

%!  gait(?Source, ?Speed, ?Friction, ?Distance) is nondet.
%   Where it could be of several kinds, the fastest.
gait(Source, Speed, Friction, Distance) :-
    moving(Source),
    aggregate_all(max(Fast, Slowing), source_mobility(Source, Fast, Slowing, _), max(Speed, Friction)),
    working_distance(Source, Distance).

working_distance(Source, Distance) :-
    distance(Source, Distance).
working_distance(Source, Distance) :-
    \+ distance(Source, _),
    setting(assumed_distance_m, Distance).

%!  seen_at_distance(?Source, ?Distance) is nondet.
%   Two ears do not hear distance, so only a face that is seen to speak gives one.
seen_at_distance(Source, Distance) :-
    seen_speaking(Event, Face, _),
    heard_from(Event, Source),
    face(Face, _, Distance).
