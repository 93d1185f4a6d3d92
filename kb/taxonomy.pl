% What kinds of sound there are. A pack extends this with lines such as kind_of(kettle, machine).
% A label that is missing here is reported, but neither ignored nor attended to.

:- wording(kind_of(label, sound_kind), "{label} is a kind of {sound_kind}").
:- wording(is_a(label, sound_kind), "{label} counts as {sound_kind}").
:- values_of(label, kind_of).
:- values_of(sound_kind, kind_of).

kind_of(sound, sound).
kind_of(unknown, sound).
kind_of(human_sound, sound).
kind_of(environmental, sound).
kind_of(alarm, sound).

kind_of(speech, human_sound).
kind_of(female_speech, speech).
kind_of(male_speech, speech).
kind_of(cough, human_sound).
kind_of(laughter, human_sound).
kind_of(sneeze, human_sound).
kind_of(throat_clearing, human_sound).
kind_of(baby_cry, human_sound).

kind_of(baby_cry, alarm).
kind_of(fire, alarm).

kind_of(office_sound, environmental).
kind_of(door_slam, office_sound).
kind_of(drawer, office_sound).
kind_of(keyboard, office_sound).
kind_of(keys, office_sound).
kind_of(knock, office_sound).
kind_of(page_turn, office_sound).

kind_of(machine, environmental).
kind_of(chainsaw, machine).
kind_of(clock_tick, machine).
kind_of(helicopter, machine).
kind_of(phone, machine).

kind_of(nature, environmental).
kind_of(dog, nature).
kind_of(rain, nature).
kind_of(rooster, nature).
kind_of(sea_waves, nature).

kind_of(music, environmental).

%!  is_a(+Label, ?Kind) is nondet.
is_a(Label, Label).
is_a(Label, Kind) :-
    kind_of(Label, Parent),
    Parent \== Label,
    is_a(Parent, Kind).
