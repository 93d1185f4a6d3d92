% Why a goal does not hold: how far each clause got, and what stopped it.
%
% A rule takes part as a clause that concludes what the rule commits, so one search crosses both engines.
% Nearness runs from 0 to 1: that of the first condition to fail, much less for each later one that would
% fail too, and a little more the further down the clause it stands.

:- module(twoears_miss, [nearness/3, miss/3, reaches/5, set_outlines/3]).

:- use_module(library(apply)).
:- use_module(library(lists)).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(library(prolog_code), [comma_list/2, semicolon_list/2]).
:- use_module(derive).
:- use_module(proof).
:- use_module(reader).
:- use_module(terms).

:- dynamic outline/2.
:- thread_local remembered/2.

%!  set_outlines(+Kb, +Ids, -Done) is det.
%   Say which of the clauses that were read stand for rules.
set_outlines(Kb, Ids, true) :- retractall(outline(Kb, _)), forall(member(Id, Ids), assertz(outline(Kb, Id))).

%!  nearness(+Kb, +Text, -Nearness) is det.
nearness(Kb, Text, Nearness) :- search(Kb, Text, Nearness-_).

%!  miss(+Kb, +Text, -Description) is det.
miss(Kb, Text, Description) :- search(Kb, Text, Attempt), describe_attempt(Kb, Attempt, Description).

search(Kb, Text, Attempt) :-
    retractall(remembered(_, _)),
    goal_term(Text, Goal, _),
    comma_list(Goal, Conditions),
    attempt(Kb, [], 0, Goal, Conditions, Attempt).

%!  reaches(+Kb, +Text, +Clause, +Count, -Verdict) is det.
%   Whether the first Count conditions of Clause now hold for the goal. Clause 0 is the goal itself.
reaches(Kb, Text, Clause, Count, Verdict) :-
    goal_term(Text, Goal, _),
    ( Clause == 0 -> comma_list(Goal, Conditions) ; written_clause(Kb, Clause, Goal, Conditions) ),
    length(Front, Count), append(Front, _, Conditions),
    ( \+ \+ all_hold(Kb, Front) -> Verdict = 1 ; Verdict = 0 ).

all_hold(_, []).
all_hold(Kb, [Goal|Goals]) :- call(Kb:Goal), all_hold(Kb, Goals).

attempt(Kb, Path, Clause, Goal, Conditions, Nearness-attempt(Clause, Asked, Written, Met, Failure)) :-
    copy_term(Goal-Conditions, Asked-Written),
    length(Conditions, Total),
    longest_start(Conditions, Kb, [], Front, Rest),
    length(Front, Count),
    findall(Near-(Front-Failure),
            ( limit(6, ( all_hold(Kb, Front), later_obstacles(Rest, Kb, Obstacles) )),
              first_failure(Rest, Clause, Kb, Path, Close, Failure),
              Near is Close * 0.25 ** Obstacles * (0.9 + 0.1 * (Count + 1) / (Total + 1)) ),
            Outcomes),
    sort(1, @>=, Outcomes, [Nearness-(Met-Failure)|_]).

% The later conditions also say whom the failed one should be about: a confused source must be a believed one.
later_obstacles([], _, 0).
later_obstacles([_|Later], Kb, Count) :-
    partition(bound_to_fail(Kb), Later, Obstacles, Open),
    length(Obstacles, Alone),
    include(stored(Kb), Open, Facts),
    ( limit(3, all_hold(Kb, Facts)) *-> Count = Alone ; Count is Alone + 1 ).

% Some variables have no value yet, so a condition may raise an error, or search without end.
bound_to_fail(Kb, \+ Fact) :- !, stored(Kb, Fact), ground(Fact), call(Kb:Fact).
bound_to_fail(Kb, Goal) :-
    ( stored(Kb, Goal) -> true ; \+ \+ running_clause(Kb, _, Goal, _) ),
    \+ catch(call_with_inference_limit(Kb:Goal, 5000, _), error(_, _), true).

stored(_, setting(_, _)) :- !.
stored(Kb, Fact) :- functor(Fact, Name, Arity), Kb:'$type'(Name, Arity).

longest_start([Next|Later], Kb, Front0, Front, Rest) :-
    append(Front0, [Next], Front1),
    \+ \+ all_hold(Kb, Front1), !,
    longest_start(Later, Kb, Front1, Front, Rest).
longest_start(Rest, _, Front, Front, Rest).

% A rule whose conditions held has given something else, so it was not so near.
first_failure([], Clause, Kb, _, Close, none) :- ( outline(Kb, Clause) -> Close = 0.2 ; Close = 1 ).
first_failure([Goal|_], _, Kb, Path, Close, Failure) :- once(failure(Goal, Kb, Path, Close, Failure)).

failure(Goal, _, _, Close, false(Goal)) :-
    Goal =.. [Comparison, Left, Right], memberchk(Comparison, [<, >, =<, >=, =:=]),
    Close is 0.99 - 0.8 * abs(Left - Right) / max(abs(Left) + abs(Right), 1.0e-9).
failure(\+ Blocker, _, _, 0.3, blocked(Blocker)).
failure(not(Blocker), _, _, 0.3, blocked(Blocker)).
failure(Goal, Kb, Path, Close, unproved(Goal, Attempts)) :-
    (   Goal = (_ ; _)
    ;   functor(Goal, Name, Arity), functor(Any, Name, Arity),
        ( Kb:'$type'(Name, Arity) ; way(Kb, _, Any, _) )
    ),
    attempts(Goal, Kb, Path, Attempts),
    ( Attempts = [Nearest-_|_] -> true ; Nearest = 0.05 ),
    ( \+ \+ instead(Kb, Goal, _) -> Close is max(0.99 * Nearest, 0.07) ; Close is 0.99 * Nearest ).
failure(Goal, _, _, Close, false(Goal)) :- ( Goal = setting(_, _) -> Close = 0.3 ; Close = 0.05 ).

attempts(Goal, _, Path, []) :- ( length(Path, 12) ; member(Above, Path), Above =@= Goal ), !.
attempts(Goal, Kb, Path, Attempts) :-
    variant_sha1(Goal, Key),
    (   remembered(Key, Attempts)
    ->  true
    ;   copy_term(Goal, Asked),
        findall(Attempt,
                ( limit(50, way(Kb, Clause, Goal, Conditions)),
                  ( Clause == 0 -> comma_list(Head, Conditions) ; Head = Goal ),
                  attempt(Kb, [Asked|Path], Clause, Head, Conditions, Attempt) ),
                Found),
        sort(1, @>=, Found, Attempts),
        assertz(remembered(Key, Attempts))
    ).

way(_, 0, Goal, Conditions) :-
    Goal = (_ ; _), !,
    semicolon_list(Goal, Branches), member(Branch, Branches),
    ( Branch = (If -> Then) -> comma_list((If, Then), Conditions) ; comma_list(Branch, Conditions) ).
way(Kb, Id, Goal, Conditions) :-
    written_clause(Kb, Id, Goal, Conditions),
    ( Kb:'$running'(Id) -> true ; outline(Kb, Id) ).

describe_attempt(Kb, Nearness-attempt(Clause, Asked, Written, Met, Failure), Description) :-
    term_text(Asked, Text),
    length(Met, Count), length(Written, Total),
    once(prove_conditions(Kb, Written, Met, Steps)),
    settings_of(Written, Settings),
    ( nth0(Count, Settings, Uses) -> true ; Uses = [] ),
    describe_failure(Failure, Kb, Failed),
    Description = _{clause: Clause, asked: Text, nearness: Nearness, met: Count, total: Total,
                    steps: Steps, settings: Uses, failure: Failed}.

describe_failure(none, _, _{kind: none}).
describe_failure(false(Goal), Kb, _{kind: false, goal: Data, instead: Instead}) :-
    term_data(Goal, Data),
    findall(Row, ( Goal = setting(Name, _), Kb:setting(Name, Value), term_data(setting(Name, Value), Row) ), Instead).
describe_failure(blocked(Blocker), Kb, _{kind: blocked, goal: Data, steps: Steps}) :-
    once(prove_conditions(Kb, [Blocker], [Blocker], Steps)),
    term_data(Blocker, Data).
describe_failure(unproved(Goal, Attempts), Kb, _{kind: unproved, goal: Data, instead: Instead, attempts: Described}) :-
    term_data(Goal, Data),
    findall(Row, limit(3, instead(Kb, Goal, Row)), Instead),
    maplist(describe_attempt(Kb), Attempts, Described).

% Facts that differ from the goal in their numbers alone.
instead(Kb, Goal, Row) :-
    functor(Goal, Name, Arity), Kb:'$type'(Name, Arity),
    free_numbers(Goal, Freed), call(Kb:Freed),
    term_data(Freed, Row).
