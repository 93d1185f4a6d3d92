% Angles.

:- wording(apart(first_deg, second_deg, gap_deg), "{first_deg} and {second_deg} are {gap_deg:size} apart").
:- wording(same_place(first_deg, second_deg), "{first_deg} and {second_deg} are the same place").

%!  apart(+First, +Second, -Gap) is det.
%   Gap is the smaller angle between two directions.
apart(First, Second, Gap) :-
    Gap is min(abs(First - Second), 360 - abs(First - Second)).

%!  same_place(+First, +Second) is semidet.
same_place(First, Second) :-
    apart(First, Second, Gap),
    setting(same_place_deg, Widest),
    Gap =< Widest.
