% Which built-in predicates a clause may call: those that change nothing and always answer the same.

:- module(twoears_purity, [called/2, standing/2, inner_goal/2, pure_predicates/1]).

:- use_module(library(lists)).

%!  called(@Goal, -Called) is nondet.
%   Called is Goal, or a goal that Goal hands to findall/3, \+/1 and the like.
called(Goal, Called) :- nonvar(Goal), Goal = _^Inner, !, called(Inner, Called).
called(Goal, Goal).
called(Goal, Called) :- inner_goal(Goal, Inner), called(Inner, Called).

%!  inner_goal(@Goal, -Inner) is nondet.
inner_goal(Goal, Inner) :-
    compound(Goal),
    compound_name_arity(Goal, Name, Arity),
    compound_name_arity(Modes, Name, Arity),
    higher_order(Modes),
    arg(Place, Modes, Extra), integer(Extra),
    arg(Place, Goal, Closure),
    extended(Closure, Extra, Inner).

extended(Closure, Extra, Goal) :-
    callable(Closure), Extra > 0, !,
    Closure =.. Front, length(Back, Extra), append(Front, Back, All), Goal =.. All.
extended(Goal, _, Goal).

%!  standing(@Goal, -Standing) is det.
%   Standing is pure, cut, random, not_a_goal, forbidden (built in, but not pure) or other.
standing(Goal, not_a_goal) :- \+ callable(Goal), !.
standing(!, cut) :- !.
standing(_:_, forbidden) :- !.
standing(Goal, Standing) :-
    functor(Goal, Name, Arity, _),
    (   pure(Name/Arity)
    ->  ( unrepeatable(Goal) -> Standing = random ; Standing = pure )
    ;   ( current_predicate(system:Name/Arity) ; memberchk(Name, [:-, ?-, -->, =>]) )
    ->  Standing = forbidden
    ;   Standing = other
    ).

unrepeatable(Goal) :-
    Goal =.. [Name|Sides],
    memberchk(Name, [is, <, >, =<, >=, =:=, =\=]),
    member(Side, Sides), evaluates(Side, Function),
    memberchk(Function, [random(_), random_float, cputime, realtime]).

evaluates(Term, Term) :- nonvar(Term).
evaluates(Term, Part) :- compound(Term), arg(_, Term, Arg), evaluates(Arg, Part).

pure_predicates(Names) :- findall([Name, Arity], pure(Name/Arity), Names).

pure(Name/Arity) :- higher_order(Modes), functor(Modes, Name, Arity).
pure(Predicate) :- first_order(Predicates), member(Predicate, Predicates).

% A number marks a goal, and says how many arguments are added to it.
higher_order((0, 0)).
higher_order((0 ; 0)).
higher_order((0 -> 0)).
higher_order(\+ 0).
higher_order(not(0)).
higher_order(once(0)).
higher_order(forall(0, 0)).
higher_order(findall(?, 0, ?)).
higher_order(bagof(?, 0, ?)).
higher_order(setof(?, 0, ?)).
higher_order(aggregate_all(?, 0, ?)).
higher_order(limit(?, 0)).
higher_order(distinct(?, 0)).
higher_order(maplist(1, ?)).
higher_order(maplist(2, ?, ?)).
higher_order(maplist(3, ?, ?, ?)).
higher_order(include(1, ?, ?)).
higher_order(exclude(1, ?, ?)).
higher_order(foldl(3, ?, ?, ?)).

first_order([true/0, fail/0, false/0, repeat/0]).
first_order([(=)/2, (\=)/2, (==)/2, (\==)/2, (@<)/2, (@>)/2, (@=<)/2, (@>=)/2, compare/3]).
first_order([(is)/2, (<)/2, (>)/2, (=<)/2, (>=)/2, (=:=)/2, (=\=)/2, between/3, succ/2, plus/3]).
first_order([var/1, nonvar/1, atom/1, number/1, integer/1, float/1, atomic/1, is_list/1, ground/1]).
first_order([atom_concat/3, atom_length/2, atom_number/2, atomic_list_concat/2, atomic_list_concat/3]).
first_order([sub_atom/5, upcase_atom/2, downcase_atom/2]).
first_order([member/2, memberchk/2, append/3, length/2, nth0/3, nth1/3, last/2, reverse/2, select/3]).
first_order([sort/2, sort/4, msort/2, keysort/2, subtract/3, intersection/3, union/3, numlist/3]).
first_order([sum_list/2, max_list/2, min_list/2, max_member/2, min_member/2, pairs_keys/2, pairs_values/2]).
