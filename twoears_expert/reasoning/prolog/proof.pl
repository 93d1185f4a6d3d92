% Proof trees, built on demand from recorded facts. Those marked '$concluded' are derived again.

:- module(twoears_proof, [prove/4, prove_conditions/4, free_numbers/2, settings_of/2]).

:- use_module(library(apply)).
:- use_module(library(lists)).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(derive).
:- use_module(purity).
:- use_module(reader).
:- use_module(terms).

%!  prove(+Kb, +Text, +Values, -Steps) is det.
%   The steps behind the answer in which the goal's variables have these values, or [] if there is none.
prove(Kb, Text, Values, Steps) :-
    goal_term(Text, Goal, Bindings),
    maplist(arg(2), Bindings, Variables),
    ( prove_conditions(Kb, [Goal], [Goal], Found), Variables = Values -> Steps = Found ; Steps = [] ).

%!  prove_conditions(+Kb, +Written, +Conditions, -Steps) is nondet.
%   Written is the same as Conditions, or a copy from before its variables had values.
prove_conditions(Kb, Written, Conditions, Steps) :- body(Kb, [], Written, Conditions, Steps).

body(Kb, Path, Written, Conditions, Steps) :-
    settings_of(Written, Settings),
    phrase(conditions(Conditions, Settings, Kb, Path), Steps).

%!  settings_of(@Conditions, -Settings) is det.
%   For each condition, the names of the settings whose values it uses.
settings_of(Conditions, Settings) :- maplist(settings_in(Conditions), Conditions, Settings).

settings_in(Conditions, Condition, Names) :-
    term_variables(Condition, Variables),
    findall(Name,
            ( member(Setting, Conditions), Setting = setting(Name, Value), atom(Name), Setting \== Condition,
              member(Variable, Variables), Variable == Value ),
            Names).

conditions([], _, _, _) --> [].
conditions([Goal|Goals], [Uses|Settings], Kb, Path) -->
    steps(Goal, Uses, Kb, Path),
    conditions(Goals, Settings, Kb, Path).

steps(true, _, _, _) --> !.
steps((First, Second), Uses, Kb, Path) --> !, steps(First, Uses, Kb, Path), steps(Second, Uses, Kb, Path).
steps((If -> Then ; Else), Uses, Kb, Path) --> !,
    (   steps(If, Uses, Kb, Path)
    ->  steps(Then, Uses, Kb, Path)
    ;   steps(\+ If, Uses, Kb, Path), steps(Else, Uses, Kb, Path)
    ).
steps((Either ; Or), Uses, Kb, Path) --> !, ( steps(Either, Uses, Kb, Path) ; steps(Or, Uses, Kb, Path) ).
steps((If -> Then), Uses, Kb, Path) --> !, ( steps(If, Uses, Kb, Path) -> steps(Then, Uses, Kb, Path) ).
steps(once(Goal), Uses, Kb, Path) --> !, ( steps(Goal, Uses, Kb, Path) -> [] ).
steps(Goal, Uses, Kb, Path) -->
    { step(Goal, Kb, Path, Kind, Clause, Steps), term_data(Goal, Data) },
    [_{kind: Kind, goal: Data, settings: Uses, clause: Clause, steps: Steps}].

step(Goal, Kb, _, absent, 0, []) :- ( Goal = (\+ _) ; Goal = not(_) ), !, call(Kb:Goal).
step(setting(Name, Value), Kb, _, setting, 0, []) :- !, Kb:setting(Name, Value).
step(Goal, Kb, Path, fact, Clause, Steps) :-
    functor(Goal, Name, Arity), Kb:'$type'(Name, Arity), !,
    call(Kb:Goal),
    \+ memberchk(Goal, Path),
    (   Kb:'$concluded'(Goal)
    ->  once(derivation(Goal, Kb, Path, Clause, Steps))
    ;   Clause = 0, Steps = []
    ).
step(Goal, Kb, Path, helper, Clause, Steps) :-
    functor(Goal, Name, Arity), functor(Any, Name, Arity), \+ \+ running_clause(Kb, _, Any, _), !,
    running_clause(Kb, Clause, Any, Conditions),
    copy_term(Conditions, Written),
    Any = Goal,
    body(Kb, Path, Written, Conditions, Steps).
step(Goal, Kb, Path, builtin, 0, Steps) :-
    findall(Step, evidence(Goal, Kb, Path, Step), Steps),
    call(Kb:Goal).

% Stored numbers are rounded, so the clause finds its own and they are compared afterwards.
derivation(Fact, Kb, Path, Clause, Steps) :-
    free_numbers(Fact, Head),
    running_clause(Kb, Clause, Head, Conditions),
    copy_term(Conditions, Written),
    body(Kb, [Fact|Path], Written, Conditions, Steps),
    tidy(Head, Fact).

%!  free_numbers(+Goal, -Freed) is det.
free_numbers(Goal, Freed) :- Goal =.. [Name|Args], maplist(free_number, Args, Free), Freed =.. [Name|Free].

free_number(Arg, Free) :- ( number(Arg) -> true ; Free = Arg ).

% What a count, a sum or a "for all" ranged over.
evidence(Goal, Kb, Path, Step) :-
    functor(Goal, Name, _), memberchk(Name, [aggregate_all, findall, forall, bagof, setof]),
    once(inner_goal(Goal, Quantified)), unquantified(Quantified, Inner),
    limit(8, phrase(steps(Inner, [], Kb, Path), Steps)),
    member(Step, Steps).

unquantified(_^Goal, Inner) :- !, unquantified(Goal, Inner).
unquantified(Goal, Goal).
