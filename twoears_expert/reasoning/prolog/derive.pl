% Installs a knowledge base and keeps its conclusions up to date.
%
% Each knowledge base is a module. Facts and conclusions of every declared type are stored there, so a
% conclusion is derived once however many clauses use it, and again only when something it reads changes.

:- module(twoears_derive,
          [install/6, sandbox/3, reset/2, exchange/4, update/4, answers/4, take_held/2, running_clause/4, tidy/2]).

:- use_module(library(apply)).
:- use_module(library(lists)).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- autoload(library(sandbox), [safe_goal/1]).
:- use_module(reader).
:- use_module(terms).

:- dynamic held/2.

:- multifile sandbox:safe_primitive/1, sandbox:safe_global_variable/1.
sandbox:safe_primitive(twoears_derive:note_held(_, _)).
sandbox:safe_global_variable(twoears_condition).

%!  install(+Kb, +Types, +Helpers, +ClauseIds, +Stages, -Done) is det.
%   Stages are stage(Conclusions, Inputs) in the order in which they can be derived.
install(Kb, Types, Helpers, ClauseIds, Stages, true) :-
    set_module(Kb:base(system)),
    Own = [setting/2, '$withheld'/1, '$concluded'/1, '$derived'/2, '$derive'/2, '$type'/2, '$running'/1],
    forall(( member(Predicates, [Own, Types, Helpers]), member(Predicate, Predicates) ), dynamic(Kb:Predicate)),
    forall(member(Name/Arity, Types), assertz(Kb:'$type'(Name, Arity))),
    forall(nth1(Place, [setting/2|Types], Name/_), ( Bit is 1 << Place, assertz(Kb:'$bit'(Name, Bit)) )),
    maplist(planned(Kb), Stages, Plan),
    assertz(Kb:'$stages'(Plan)),
    maplist(install_clause(Kb), ClauseIds).

% The lowest bit is no type's, so that a stage which reads nothing is still derived at the start.
planned(Kb, stage(Names, Inputs), stage(Names, Reads, Circular)) :-
    foldl(with_bit(Kb), Inputs, 1, Reads),
    ( Names = [Name], \+ memberchk(Name, Inputs) -> Circular = false ; Circular = true ).

install_clause(Kb, Id) :-
    written_clause(Kb, Id, Head, Conditions),
    Mark is Id * 1000 + 1,
    marked(Conditions, Mark, twoears_derive:note_held(Kb, Id), Body),
    functor(Head, Name, Arity),
    (   Kb:'$type'(Name, Arity)
    ->  assertz(Kb:('$derive'(Name, Fact) :- Body, twoears_derive:concluded(Id, Head, Fact)))
    ;   assertz(Kb:(Head :- Body))
    ),
    assertz(Kb:'$running'(Id)).

% Each condition first leaves its number, so that an error or an endless loop can be placed.
marked([], _, Last, Last).
marked([Condition|Rest], Mark, Last, (nb_linkval(twoears_condition, Mark), Condition, Goal)) :-
    Next is Mark + 1,
    marked(Rest, Next, Last, Goal).

note_held(Kb, Id) :- ( held(Id, Kb) -> true ; assertz(held(Id, Kb)) ).

%!  take_held(+Kb, -Ids) is det.
%   The clauses whose conditions have all been met since the last call.
take_held(Kb, Ids) :- findall(Id, retract(held(Id, Kb)), Ids).

concluded(Id, Head, Fact) :-
    ( tidy(Head, Fact) -> true ; Mark is Id * 1000, nb_setval(twoears_condition, Mark), throw(unfit(Head)) ).

%!  tidy(+Term, -Fact) is semidet.
%   Spell the arguments as facts.tidy does in Python. Fails unless all are numbers or names.
tidy(Term, Fact) :- Term =.. [Name|Args], tidy_args(Args, Tidy), Fact =.. [Name|Tidy].

tidy_args([], []).
tidy_args([Arg|Args], [Tidy|Rest]) :-
    (   atom(Arg)
    ->  Tidy = Arg
    ;   number(Arg), abs(Arg) < 1.0e15,
        Millionths is round(Arg * 1000000),
        ( Millionths mod 1000000 =:= 0 -> Tidy is Millionths // 1000000 ; Tidy is Millionths / 1.0e6 )
    ),
    tidy_args(Args, Rest).

%!  running_clause(+Kb, -Id, ?Head, -Conditions) is nondet.
running_clause(Kb, Id, Head, Conditions) :- written_clause(Kb, Id, Head, Conditions), Kb:'$running'(Id).

%!  sandbox(+Kb, +Ids, -Done) is det.
%   Have library(sandbox) vouch for these clauses too.
sandbox(Kb, Ids, true) :-
    forall(( member(Id, Ids), written_clause(Kb, Id, _, Conditions), member(Condition, Conditions) ),
           ( Mark is Id * 1000, nb_setval(twoears_condition, Mark), safe_goal(Kb:Condition) )).

%!  reset(+Kb, -Done) is det.
reset(Kb, true) :-
    forall(( Kb:'$type'(Name, Arity) ; member(Name/Arity, [setting/2, '$withheld'/1, '$concluded'/1, '$derived'/2]) ),
           ( functor(Head, Name, Arity), retractall(Kb:Head) )).

%!  update(+Kb, +Removed, +Added, -Changes) is det.
%   Changes holds [Name|Rows] for each conclusion that is no longer what it was.
update(Kb, Removed, Added, Changes) :-
    exchange(Kb, Removed, Added, Names),
    ( Kb:'$derived'(_, _) -> foldl(with_bit(Kb), Names, 0, Touched) ; Touched = -1 ),
    Kb:'$stages'(Stages),
    stages(Stages, Kb, Touched, Changes).

%!  exchange(+Kb, +Removed, +Added, -Touched) is det.
%   Change the facts, and draw no conclusions.
exchange(Kb, Removed, Added, Touched) :-
    foldl(remove(Kb), Removed, [], Touched0),
    foldl(add(Kb), Added, Touched0, Touched1),
    sort(Touched1, Touched).

remove(Kb, Fact, Names, [Name|Names]) :- functor(Fact, Name, _), once(retract(Kb:Fact)).
add(Kb, Fact, Names, [Name|Names]) :- functor(Fact, Name, _), assertz(Kb:Fact).

% A set of fact types is an integer with a bit for each, since most stages are only asked whether they are stale.
with_bit(Kb, Name, Bits0, Bits) :- ( Kb:'$bit'(Name, Bit) -> Bits is Bits0 \/ Bit ; Bits = Bits0 ).

stages([], _, _, []).
stages([stage(Names, Reads, Circular)|Stages], Kb, Touched0, Changes) :-
    (   Reads /\ Touched0 =\= 0
    ->  maplist(derived(Kb), Names, Before),
        derive_stage(Circular, Kb, Names),
        changes(Names, Before, Kb, Touched0, Touched, Changes, Later)
    ;   Touched = Touched0, Changes = Later
    ),
    stages(Stages, Kb, Touched, Later).

changes([], [], _, Touched, Touched, Changes, Changes).
changes([Name|Names], [Before|Befores], Kb, Touched0, Touched, Changes, Later) :-
    derived(Kb, Name, Now),
    (   Now == Before
    ->  changes(Names, Befores, Kb, Touched0, Touched, Changes, Later)
    ;   maplist(row, Now, Rows),
        Changes = [[Name|Rows]|More],
        with_bit(Kb, Name, Touched0, Touched1),
        changes(Names, Befores, Kb, Touched1, Touched, More, Later)
    ).

row(Fact, Args) :- Fact =.. [_|Args].

derived(Kb, Name, Facts) :- ( Kb:'$derived'(Name, Found) -> Facts = Found ; Facts = [] ).

% Conclusions that use one another start from nothing and grow until they stay the same.
derive_stage(false, Kb, [Name]) :- derive(Kb, Name).
derive_stage(true, Kb, Names) :-
    forall(member(Name, Names), store(Kb, Name, [])),
    repeat,
    maplist(derived(Kb), Names, Before),
    maplist(derive(Kb), Names),
    maplist(derived(Kb), Names, Before), !.

derive(Kb, Name) :-
    nb_linkval(twoears_conclusion, Name),
    findall(Fact, ( Kb:'$derive'(Name, Fact), \+ Kb:'$withheld'(Fact) ), Found),
    sort(Found, Facts),
    store(Kb, Name, Facts).

store(Kb, Name, Facts) :- Kb:'$derived'(Name, Old), Old == Facts, !.
store(Kb, Name, Facts) :-
    forall(( retract(Kb:'$derived'(Name, Old)), member(Fact, Old) ), once(retract(Kb:Fact))),
    forall(member(Fact, Facts), assertz(Kb:Fact)),
    assertz(Kb:'$derived'(Name, Facts)).

%!  answers(+Kb, +Text, +Most, -Rows) is det.
%   A row holds one answer's values for the goal's named variables.
answers(Kb, Text, Most, Rows) :-
    goal_term(Text, Goal, Bindings),
    maplist(arg(2), Bindings, Values),
    findall(Row, ( limit(Most, distinct(Values, Kb:Goal)), term_data(Values, Row) ), Rows).
