% Installs a knowledge base and keeps its conclusions up to date.
%
% Each knowledge base is a module. Facts and conclusions of every declared type are stored there, so a
% conclusion is derived once however many clauses use it, and again only when something it reads changes.

:- module(twoears_derive,
          [install/6, sandbox/3, reset/2, exchange/4, update/4, answers/4, take_held/2, running_clause/4]).

:- use_module(library(apply)).
:- use_module(library(lists)).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- autoload(library(sandbox), [safe_goal/1]).
:- use_module(quick).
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
    Own = [setting/2, '$withheld'/1, '$concluded'/1, '$derived'/2, '$derive'/2, '$type'/2, '$running'/1,
           '$helper'/2, '$sweep'/2, '$covering'/0],
    forall(( member(Predicates, [Own, Types, Helpers]), member(Predicate, Predicates) ), dynamic(Kb:Predicate)),
    forall(member(Name/Arity, Types), assertz(Kb:'$type'(Name, Arity))),
    maplist(install_clause(Kb), ClauseIds),
    install_quick(Kb, ClauseIds),
    forall(member(Type, [setting/2, '$withheld'/1|Types]), install_readers(Kb, Type, Stages)),
    assertz(Kb:'$stages'(Stages)),
    install_sweep(Kb, quick).

% Stale has an argument for each stage, which is bound once something that the stage reads has changed.
% So one unification marks all the readers of a type.
install_readers(Kb, Name/Arity, Stages) :-
    findall(Mark, ( member(stage(_, Inputs), Stages), ( memberchk(Name, Inputs) -> Mark = stale ; true ) ), Marks),
    Stale =.. [stages|Marks],
    functor(Fact, Name, Arity),
    assertz(Kb:'$readers'(Fact, Stale)).

% One clause visits every stage in turn, and runs either the quick clauses or those as written.
install_sweep(Kb, Version) :-
    Kb:'$stages'(Stages),
    same_length(Stages, Marks),
    Stale =.. [stages|Marks],
    visits(Stages, Marks, Kb-Version, Shared, Changes, Body),
    retractall(Kb:'$sweep'(_, _)),
    assertz(Kb:('$sweep'(Shared, Changes) :- Shared = Stale, Body)).

visits([], [], _, _, Changes, Changes = []).
visits([stage(Names, Inputs)|Stages], [Mark|Marks], Kb-Version, Stale, Changes, (Visit, Rest)) :-
    maplist(conclusion(Kb, Version), Names, Conclusions),
    (   Conclusions = [Name-Fact-Goal], \+ memberchk(Name, Inputs)
    ->  Renew = ( nb_linkval(twoears_conclusion, Name), '$derived'(Name, Before),
                  (   Before == [], \+ Goal
                  ->  Changes = Later
                  ;   findall(Fact, Goal, Found), sort(Found, Sorted),
                      (   Sorted == Before
                      ->  Changes = Later
                      ;   twoears_derive:renew(Kb, Name-Fact-_, Before, Sorted, Stale, Changes, Later)
                      )
                  ) )
    ;   Renew = twoears_derive:renew_circle(Kb, Conclusions, Stale, Changes, Later)
    ),
    Visit = ( var(Mark) -> Changes = Later ; Renew ),
    visits(Stages, Marks, Kb-Version, Stale, Later, Rest).

conclusion(Kb, Version, Name, Name-Fact-Goal) :-
    Kb:'$type'(Name, Arity), functor(Fact, Name, Arity),
    ( Version == quick -> quick_goal(Fact, Goal) ; Goal = '$derive'(Name, Fact) ).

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
%   The clauses whose conditions have all been met since the last call. Only those as written keep count.
take_held(Kb, Ids) :-
    ( Kb:'$covering' -> true ; assertz(Kb:'$covering'), install_sweep(Kb, as_written) ),
    findall(Id, retract(held(Id, Kb)), Ids).

concluded(Id, Head, Fact) :-
    ( tidy(Head, Fact) -> true ; Mark is Id * 1000, nb_setval(twoears_condition, Mark), throw(unfit(Head)) ).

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
%   A row that was there before is given by its place then, counted from 0.
update(Kb, Removed, Added, Changes) :-
    change(Kb, Removed, Added, Stale),
    (   Kb:'$derived'(_, _)
    ->  true
    ;   forall(( Kb:'$stages'(Stages), member(stage(Names, _), Stages), member(Name, Names) ),
               assertz(Kb:'$derived'(Name, []))),
        term_variables(Stale, Marks), maplist(=(stale), Marks)
    ),
    catch(Kb:'$sweep'(Stale, Changes), Error, locate(Kb, Error)), !.

% The clauses as written meet the same error, and leave a mark where they do.
locate(Kb, Error) :- nb_getval(twoears_conclusion, Name), forall(Kb:'$derive'(Name, _), true), throw(Error).

%!  exchange(+Kb, +Removed, +Added, -Changes) is det.
%   Change the facts, and draw no conclusions.
exchange(Kb, Removed, Added, []) :- change(Kb, Removed, Added, _).

change(Kb, Removed, Added, Stale) :-
    Kb:'$readers'('$withheld'(_), Stale),  % which no stage reads
    remove(Removed, Kb, Stale),
    add(Added, Kb, Stale).

remove([], _, _).
remove([Fact|Facts], Kb, Stale) :- retract(Kb:Fact), !, touch(Kb, Fact, Stale), remove(Facts, Kb, Stale).

add([], _, _).
add([Fact|Facts], Kb, Stale) :- assertz(Kb:Fact), touch(Kb, Fact, Stale), add(Facts, Kb, Stale).

touch(Kb, Fact, Stale) :- ( Kb:'$readers'(Fact, Stale) -> true ; true ).

renew(Kb, Conclusion, Before, Sorted, Stale, Changes, Later) :-
    store(Kb, Conclusion, Before, Sorted, Now),
    report(Kb, Stale, Conclusion, Before, Now, Changes, Later).

% Conclusions that use one another start from nothing and grow until they stay the same.
renew_circle(Kb, Conclusions, Stale, Changes, Later) :-
    maplist(derived(Kb), Conclusions, Before),
    findall([], member(_, Conclusions), Nothing),
    maplist(store(Kb), Conclusions, Before, Nothing, _),
    grow(Kb, Conclusions, Nothing, Now),
    foldl(report(Kb, Stale), Conclusions, Before, Now, Changes, Later).

grow(Kb, Conclusions, Before, Grown) :-
    maplist(derive(Kb), Conclusions, Before, Now),
    ( Now == Before -> Grown = Now ; grow(Kb, Conclusions, Now, Grown) ).

derived(Kb, Name-_-_, Facts) :- Kb:'$derived'(Name, Facts), !.

derive(Kb, Name-Fact-Goal, Before, Now) :-
    nb_linkval(twoears_conclusion, Name),
    findall(Fact, Kb:Goal, Found),
    sort(Found, Sorted),
    store(Kb, Name-Fact-Goal, Before, Sorted, Now).

% They are stored in order, so that no answer depends on which was concluded first.
store(Kb, Name-_-_, Before, Sorted, Now) :-
    ( Kb:'$withheld'(_) -> exclude(Kb:'$withheld', Sorted, Now) ; Now = Sorted ),
    replace(Before, Now, Kb),
    retractall(Kb:'$derived'(Name, _)),
    assertz(Kb:'$derived'(Name, Now)).

replace([Fact|Before], [Same|Now], Kb) :- Fact == Same, !, replace(Before, Now, Kb).
replace(Before, Now, Kb) :- retract_each(Before, Kb), assert_each(Now, Kb).

retract_each([], _).
retract_each([Fact|Facts], Kb) :- retract(Kb:Fact), !, retract_each(Facts, Kb).

assert_each([], _).
assert_each([Fact|Facts], Kb) :- assertz(Kb:Fact), assert_each(Facts, Kb).

report(_, _, _, Before, Now, Changes, Changes) :- Before == Now, !.
report(Kb, Stale, Name-Fact-_, Before, Now, [[Name|Rows]|Later], Later) :-
    touch(Kb, Fact, Stale),
    rows(Now, Before, 0, Rows).

rows([], _, _, []) :- !.
rows([Fact|Now], [Old|Before], Place, Rows) :-
    Old @=< Fact, !,
    Next is Place + 1,
    ( Old == Fact -> Rows = [Place|More], rows(Now, Before, Next, More) ; rows([Fact|Now], Before, Next, Rows) ).
rows([Fact|Now], Before, Place, [Args|Rows]) :- Fact =.. [_|Args], rows(Now, Before, Place, Rows).

%!  answers(+Kb, +Text, +Most, -Rows) is det.
%   A row holds one answer's values for the goal's named variables.
answers(Kb, Text, Most, Rows) :-
    goal_term(Text, Goal, Bindings),
    maplist(arg(2), Bindings, Values),
    findall(Row, ( limit(Most, distinct(Values, Kb:Goal)), term_data(Values, Row) ), Rows).
