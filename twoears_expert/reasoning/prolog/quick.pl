% A second copy of each clause, rewritten for speed. It has the same answers in the same order.
%
% It cannot say where an error arose, so derive.pl then runs the clause as written.

:- module(twoears_quick, [install_quick/2, quick_goal/2]).

:- use_module(library(apply)).
:- use_module(library(lists)).
:- use_module(reader).
:- use_module(terms).

%!  install_quick(+Kb, +Ids) is det.
install_quick(Kb, Ids) :-
    findall(Head-Conditions, ( member(Id, Ids), written_clause(Kb, Id, Head, Conditions) ), Clauses),
    forall(( member(Head-Conditions, Clauses), \+ stored(Kb, Head) ), assertz(Kb:'$helper'(Head, Conditions))),
    forall(member(Head-Conditions, Clauses), install_clause(Kb, Head, Conditions)).

%!  quick_goal(+Goal, -Quick) is det.
quick_goal(Goal, Quick) :- Goal =.. [Name|Args], atom_concat('$quick ', Name, Other), Quick =.. [Other|Args].

install_clause(Kb, Head, Conditions) :-
    (   stored(Kb, Head)
    ->  Head =.. [Name|Args],
        maplist(tidying, Args, Tidy, Last),
        Fact =.. [Name|Tidy],
        guards(Conditions, Kb, Guards),
        maplist(rewritten(Kb, []), Conditions, Goals),
        append([Guards, Goals, Last], All)
    ;   Fact = Head,
        maplist(rewritten(Kb, []), Conditions, All)
    ),
    quick_goal(Fact, Quick),
    conjunction(All, Body),
    assert_compiled(Kb:(Quick :- Body)).

tidying(Arg, Tidy, ( atom(Arg) -> Tidy = Arg ; twoears_terms:tidy_number(Arg, Tidy) -> true ; throw(unfit) )).

% Arithmetic that cannot be compiled is left to raise its error when it runs.
assert_compiled(Clause) :-
    setup_call_cleanup(set_prolog_flag(optimise, true), catch(assertz(Clause), error(_, _), fail),
                       set_prolog_flag(optimise, false)), !.
assert_compiled(Clause) :- assertz(Clause).

conjunction([], true).
conjunction([Goal|Goals], (Goal, Rest)) :- conjunction(Goals, Rest).

stored(Kb, Goal) :- functor(Goal, Name, Arity), Kb:'$type'(Name, Arity).

ways(Kb, Goal, Ways) :-
    functor(Goal, Name, Arity), functor(Head, Name, Arity),
    findall(Head-Conditions, Kb:'$helper'(Head, Conditions), Ways).

% A short helper with one clause can take the place of its call. Path holds those that already have.
unfolded(Kb, Path, Goal, [Name|Path], Conditions) :-
    functor(Goal, Name, _), \+ memberchk(Name, Path), length(Path, Depth), Depth < 3,
    ways(Kb, Goal, [Head-Conditions]), length(Conditions, Length), Length =< 8,
    Head =.. [_|Args], term_variables(Head, Variables), Args == Variables,
    Head = Goal.

% Most clauses wait for a kind of fact that is absent, so look for each kind before doing any work.
guards(Conditions, Kb, Guards) :-
    findall(Kind, needs(Kb, [], Conditions, Kind), Needs),
    list_to_set(Needs, Kinds),
    (   Kinds = [_], Conditions = [First|_], stored(Kb, First)
    ->  Guards = []
    ;   findall(\+ \+ Any, ( member(Name/Arity, Kinds), functor(Any, Name, Arity) ), Guards)
    ).

needs(Kb, Path, Conditions, Name/Arity) :-
    member(Goal, Conditions),
    (   stored(Kb, Goal)
    ->  functor(Goal, Name, Arity)
    ;   unfolded(Kb, Path, Goal, Longer, Inner), needs(Kb, Longer, Inner, Name/Arity)
    ).

%!  rewritten(+Kb, +Path, +Goal, -Quick) is det.
rewritten(Kb, Path, Goal, Quick) :-
    control(Goal, Parts, Quick, QuickParts), !,
    maplist(rewritten(Kb, Path), Parts, QuickParts).
rewritten(Kb, Path, Goal, Quick) :-
    gathering(Goal, Inner, Quick, Call), Inner \= _^_, !,
    rewritten(Kb, Path, Inner, Body),
    term_variables(Inner, Variables),
    flag(twoears_inner_goals, Number, Number + 1),
    atom_concat('$inner ', Number, Name),
    Call =.. [Name|Variables],
    assert_compiled(Kb:(Call :- Body)).
rewritten(Kb, Path, Goal, Quick) :-
    unfolded(Kb, Path, Goal, Longer, Conditions), !,
    maplist(rewritten(Kb, Longer), Conditions, Goals),
    conjunction(Goals, Quick).
rewritten(Kb, _, Goal, Quick) :- ( ways(Kb, Goal, []) -> Quick = Goal ; quick_goal(Goal, Quick) ).

control((A, B), [A, B], (C, D), [C, D]).
control((A ; B), [A, B], (C ; D), [C, D]).
control((A -> B), [A, B], (C -> D), [C, D]).
control(\+ A, [A], \+ B, [B]).
control(not(A), [A], \+ B, [B]).
control(once(A), [A], ((B -> true), true), [B]).
control(forall(A, B), [A, B], \+ (C, \+ D), [C, D]).

% These would compile a conjunction anew at each call, so it becomes a predicate.
gathering(findall(Each, Goal, All), Goal, findall(Each, Call, All), Call).
gathering(aggregate_all(How, Goal, Result), Goal, aggregate_all(How, Call, Result), Call).
