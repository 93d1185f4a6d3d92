% Which sounds are sources, and which are echoes, background, or one source heard twice.

:- new_fact(measurement, ambience(source, share), "the background comes from where {source} is for {share} of the time").
:- new_setting(ambient_share, 0.05, number(0, 1),
               "Where the background comes from for this share of the time, only an event shows a source.").

:- wording(ambient(source), "{source} is only the background").
:- wording(holds_its_own(source), "{source} is heard beside another source, above the background").
:- wording(clear_event(event), "{event} came from one place").
:- wording(count_is_given, "the number of sources is given").
:- wording(echo(source, original), "{source} is an echo of {original}").
:- wording(smeared(source, original, reach_deg, share), "{source} could be up to {share} of {original}, smeared by {reach_deg:size}").
:- wording(echo_share(source, share), "{source} may be an echo if it is under {share} of another").
:- wording(beside_an_ear(source), "{source} has been heard only beside an ear").
:- wording(tonal(label), "{label} holds steady tones").
:- wording(stronger(source, other), "{source} is stronger than {other}").

%!  new_sound(?Azimuth, ?Mirror) is nondet.
%   Enough sound has come from a direction that no source accounts for.
new_sound(Azimuth, Mirror) :-
    stray_sound(Azimuth, Mirror, Heard),
    setting(notice_s, Enough),
    Heard >= Enough.
new_sound(Azimuth, Mirror) :-
    count_is_given,
    stray_sound(Azimuth, Mirror, Heard),
    setting(notice_s, Enough),
    setting(expected_share, Share),
    Heard >= Share * Enough.
new_sound(Azimuth, Mirror) :-
    clear_event(Event),
    came_from(Event, Azimuth, Mirror, _),
    \+ fits_source(Event, _).

%!  clear_event(?Event) is nondet.
%   However brief it was, it came from one place.
clear_event(Event) :-
    over(Event),
    came_from(Event, _, _, Heard),
    sound(Event, Start, End, _),
    setting(event_share, Share),
    Heard >= Share * (End - Start + 1).

count_is_given :-
    setting(source_count, Count),
    Count \== estimated.

%!  sounding(?Source) is nondet.
sounding(Source) :-
    heard(Source, _, _, Last),
    now(Now),
    setting(pause_s, Pause),
    Now - Last =< Pause.

%!  stands_out(?Source) is nondet.
stands_out(Source) :-
    heard_lately(Source, Heard),
    setting(audible_s, Enough),
    Heard >= Enough,
    \+ outshone(Source).
stands_out(Source) :-
    count_is_given,
    heard_lately(Source, Heard),
    setting(audible_s, Enough),
    setting(expected_share, Share),
    Heard >= Share * Enough,
    \+ outshone(Source).
stands_out(Source) :-
    clear_event(Event),
    fits_source(Event, Source),
    \+ doubtful(Source),
    \+ ( sounding(Source), outshone(Source) ).

%!  outshone(?Source) is nondet.
%   It is far weaker than the strongest sound, or as many sounds as there are sources are stronger.
outshone(Source) :-
    setting(source_count, estimated),
    aggregate_all(max(Other), heard_lately(_, Other), Strongest),
    heard_lately(Source, Heard),
    setting(echo_share, Share),
    Heard < Share * Strongest.
outshone(Source) :-
    count_is_given,
    setting(source_count, Count),
    heard_lately(Source, _),
    aggregate_all(count, stronger(_, Source), Stronger),
    Stronger >= Count.
outshone(Source) :-
    echo(Source, _).
outshone(Source) :-
    ambient(Source).

%!  ambient(?Source) is nondet.
%   The background comes from there, and nothing from there has stood out from it. Or the recording has proved
%   to be mono, and what seemed a direction was a codec's noise.
ambient(Source) :-
    same_in_both_ears,
    \+ head_can_turn,
    heard_lately(Source, _).
ambient(Source) :-
    setting(source_count, estimated),
    ambience(Source, Share),
    setting(ambient_share, Least),
    Share >= Least,
    \+ made(Source, _, _),
    \+ fits_source(_, Source),
    \+ masked(_, Source),
    \+ holds_its_own(Source).

%!  holds_its_own(+Source) is semidet.
%   More of it than the background accounts for is heard while another source sounds.
holds_its_own(Source) :-
    ( heard_amid(Source, _, Heard, _, _, _) ; heard_amid(_, Source, _, Heard, _, _) ),
    setting(overlap_s, Enough),
    Heard >= Enough.

%!  echo(?Source, ?Original) is nondet.
%   Little of it has been heard, and all of that while a far stronger source sounded.
echo(Source, Original) :-
    setting(source_count, estimated),
    heard(Source, Less, First, Last),
    setting(echo_s, Little),
    Less < Little,
    heard(Original, More, Earlier, Later),
    echo_share(Source, Share),
    Less < Share * More,
    Earlier =< First,
    Last =< Later,
    \+ made(Source, _, _),
    \+ fits_source(_, Source).
%   A room smears some sounds, so that a part of them seems to come from somewhat beside them.
echo(Source, Original) :-
    smeared(Source, Original, Reach, Share),
    heard_lately(Original, More),
    heard_lately(Source, Less),
    Less < Share * More,
    \+ made(Source, _, _),
    likeliest(Source, Here, _),
    direction(Original, There, _, _),
    apart(Here, There, Gap),
    Gap =< Reach.

%!  smeared(?Source, ?Original, -Reach, -Share) is nondet.
%   A steady tone sets up standing waves, and reverberation draws a sound at the side further towards the ear.
smeared(_, Original, Reach, Share) :-
    made(Original, Label, _),
    tonal(Label),
    setting(tone_smear_deg, Reach),
    setting(tone_smear_share, Share).
smeared(Source, _, Reach, Share) :-
    setting(source_count, estimated),
    beside_an_ear(Source),
    setting(side_smear_deg, Reach),
    setting(side_smear_share, Share).

echo_share(_, Share) :-
    setting(echo_share, Share).
echo_share(Source, Share) :-
    beside_an_ear(Source),
    setting(side_echo_share, Share).

beside_an_ear(Source) :-
    blur(Source, Error),
    setting(beside_ear_deg, Vague),
    Error >= Vague.

tonal(phone).
tonal(music).

stronger(Source, Other) :-
    heard_lately(Other, Less),
    heard_lately(Source, More),
    More > Less.

%!  doubtful(?Source) is nondet.
%   It stood out at first, but is outshone while it still sounds, or its sound has proved to be another's.
doubtful(Source) :-
    believed(Source),
    sounding(Source),
    outshone(Source),
    heard(Source, _, First, Last),
    setting(probation_s, Probation),
    Last - First < Probation.
doubtful(Source) :-
    believed(Source),
    heard(Source, Heard, _, _),
    setting(notice_s, Noticed),
    Heard < Noticed / 4.
doubtful(Source) :-
    believed(Source),
    echo(Source, _).
doubtful(Source) :-
    believed(Source),
    ambient(Source).

%!  faded(?Source) is nondet.
%   It was never taken for a source, and has fallen far below the level at which it was noticed.
faded(Source) :-
    heard_lately(Source, Heard),
    \+ believed(Source),
    setting(notice_s, Noticed),
    Heard < Noticed / 4.

%!  duplicate(?Source, ?Original) is nondet.
%   Two tracks have come to the same place. The one with less sound is the duplicate. Sources that move may
%   cross, but they leave tracks behind before the movement is noticed.
duplicate(Source, Original) :-
    located(Original, There),
    candidate(Source, Here, _),
    Source \== Original,
    same_place(Here, There),
    likeliest(Source, Here, _),
    heard(Source, Less, _, _),
    heard(Original, More, _, _),
    Less-Original @< More-Source,
    \+ moving(Source),
    \+ moving(Original).
duplicate(Source, Original) :-
    in_wake(Source, Original, Gap),
    setting(wake_deg, Near),
    Gap =< Near,
    \+ sounding(Source),
    \+ moving(Source),
    heard(Source, Heard, _, _),
    setting(wake_s, Little),
    Heard =< Little.
