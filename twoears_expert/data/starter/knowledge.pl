% What is true, in Prolog. Every .pl and .py file in this folder is laid over the shipped knowledge.
% After an edit, run `twoears check` and `twoears test` on the folder.

% To change a shipped setting (`twoears settings` lists them), take the % off the next line.
% setting(max_turn_deg, 30).

% A setting of your own: its name, value, range and meaning.
:- new_setting(door_deg, 60, number(-180, 180), "Where the door is.").

% Kinds of fact of your own, each with its level, its fields, and its sentence for explanations.
:- new_fact(scene, at_the_door(source), "{source} is at the door").
:- new_fact(control, noticed(source), "{source} has been noticed at the door").

% A clause. Read ":-" as "if" and "," as "and". A word with a capital is a variable.
% `twoears rules` lists the facts that a clause can use.
at_the_door(Source) :-
    located(Source, Azimuth),
    \+ confused(Source),
    setting(door_deg, Door),
    same_place(Azimuth, Door).

% A clause for a shipped predicate adds to it. To replace one, or to switch off a rule, say so:
% :- replaces(confused/1).
% :- disables(give_up).
