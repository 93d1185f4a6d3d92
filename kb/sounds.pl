% What made a sound, where it came from, and whether it deserves attention (report 3.3.5, thesis 4.3).

% For packs to state, as in appliance(television, speech, -60). Its sounds are expected, and ignored.
:- new_fact(control, appliance(name, sound_kind, azimuth_deg), "the {name} makes {sound_kind} at {azimuth_deg}").

:- wording(from_appliance(event, name, sound_kind), "{event} came from where the {name} is").
:- wording(speech_score(event, score), "{event} sounds like speech ({score})").
:- wording(recognised(event, label), "{event} is recognised as {label}").
:- wording(sex_is_clear(event, label), "{event} is clearly {label}").
:- wording(likelier_label(event, score), "another label suits {event} better").
:- wording(may_have_walked(source, other), "{other} is near enough to be {source} on the move").
:- wording(expected(event, label), "{label} is to be expected where {event} came from").
:- wording(expected_and_heard(event, label), "{event} may well be the {label} that is expected there").

%!  named(?Event, ?Label) is nondet.
%   The identity decision: by sound alone, or else with the help of context, or else unknown.
named(Event, Label) :-
    recognised(Event, Label).
named(Event, Label) :-
    expected_and_heard(Event, Label),
    \+ recognised(Event, _).
named(Event, unknown) :-
    sound(Event, _, _, _),
    \+ recognised(Event, _),
    \+ expected_and_heard(Event, _).

recognised(Event, Label) :-
    speech(Event),
    sex_is_clear(Event, Label).
recognised(Event, speech) :-
    speech(Event),
    \+ sex_is_clear(Event, _).
recognised(Event, Label) :-
    sounds_like(Event, Label, Score),
    setting(label_score, Enough),
    Score >= Enough,
    \+ speech(Event),
    \+ is_a(Label, speech),
    \+ likelier_label(Event, Score-Label).

likelier_label(Event, Score-Label) :-
    sounds_like(Event, Other, OtherScore),
    OtherScore-Other @> Score-Label,
    \+ is_a(Other, speech).

%!  speech(?Event) is nondet.
speech(Event) :-
    speech_score(Event, Score),
    setting(speech_score, Enough),
    Score >= Enough.

speech_score(Event, Total) :-
    sound(Event, _, _, _),
    aggregate_all(sum(Score), ( sounds_like(Event, Label, Score), is_a(Label, speech) ), Total).

sex_is_clear(Event, Label) :-
    sounds_like(Event, Label, Score),
    kind_of(Label, speech),
    speech_score(Event, Total),
    setting(sex_share, Share),
    Score >= Share * Total.

expected_and_heard(Event, Label) :-
    sound(Event, _, _, _),
    aggregate_all(max(Score, Likely), ( expected(Event, Likely), sounds_like(Event, Likely, Score) ), max(Best, Label)),
    setting(expected_score, Enough),
    Best >= Enough.

%!  expected(?Event, ?Label) is nondet.
%   A phone rings again where it rang before, and an appliance makes its own kind of sound.
expected(Event, Label) :-
    heard_from(Event, Source),
    made(Source, Label, Earlier),
    Earlier \== Event.
expected(Event, Label) :-
    from_appliance(Event, _, Kind),
    sounds_like(Event, Label, _),
    is_a(Label, Kind).

from_appliance(Event, Name, Kind) :-
    appliance(Name, Kind, Place),
    came_from(Event, Azimuth, Mirror, _),
    member(Side, [Azimuth, Mirror]),
    same_place(Side, Place),
    \+ ( heard_from(Event, Source), ruled_out(Source, Phantom), same_place(Side, Phantom) ).

%!  heard_from(?Event, ?Source) is nondet.
heard_from(Event, Source) :-
    fits_source(Event, Source),
    believed(Source),
    \+ residue(Event).

%!  taken_over(?Event, ?Time) is nondet.
%   With no pause between them, its source has stopped and another has gone on.
taken_over(Event, Stopped) :-
    heard_from(Event, Source),
    \+ over(Event),
    \+ part_of(Event, _, _),
    heard(Source, _, _, Stopped),
    believed(Other),
    heard(Other, _, _, Later),
    setting(handover_s, Long),
    Later - Stopped >= Long,
    \+ ( may_have_walked(Source, Other), Later - Stopped < 3 * Long ).

%   It takes a while to notice that one source is moving.
may_have_walked(Source, Other) :-
    located(Source, Here),
    direction(Other, There, _, _),
    apart(Here, There, Gap),
    setting(drift_deg, Step),
    Gap =< 2 * Step.

%!  ignored(?Event) is nondet.
%   Only a whole sound is judged, so that a cough does not cost the sentence after it.
ignored(Event) :-
    named(Event, Label),
    over(Event),
    is_a(Label, environmental),
    \+ alarming(Event).
ignored(Event) :-
    from_appliance(Event, _, Kind),
    over(Event),
    named(Event, Label),
    is_a(Label, Kind).
ignored(Event) :-
    sound(Event, Start, End, _),
    over(Event),
    setting(brief_s, Brief),
    End - Start < Brief,
    \+ alarming(Event).
ignored(Event) :-
    sound(Event, _, _, Level),
    over(Event),
    setting(faint_db, Faint),
    Level < Faint,
    \+ alarming(Event).

%!  alarming(?Event) is nondet.
alarming(Event) :-
    named(Event, Label),
    is_a(Label, alarm),
    sounds_like(Event, Label, Score),
    setting(alarm_score, Enough),
    Score >= Enough,
    sound(Event, Start, End, _),
    setting(alarm_s, Long),
    ( over(Event) ; End - Start >= Long ),
    \+ ( from_appliance(Event, _, Kind), is_a(Label, Kind) ).

%!  noteworthy(?Event) is nondet.
%   It makes a source that was tuned out worth listening to again.
noteworthy(Event) :-
    named(Event, Label),
    Label \== unknown,
    \+ is_a(Label, environmental),
    \+ ( from_appliance(Event, _, Kind), is_a(Label, Kind) ),
    \+ ignored(Event).
