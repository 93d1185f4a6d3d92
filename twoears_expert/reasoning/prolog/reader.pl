% Reads knowledge as data. Nothing in a file runs: Python checks what was read before any of it is installed.

:- module(twoears_reader, [read_source/4, read_goal/2, goal_term/3, written_clause/4]).

:- use_module(library(apply)).
:- use_module(library(lists)).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module(purity).
:- use_module(terms).

%!  written_clause(?Kb, ?Id, ?Head, ?Conditions) is nondet.
:- dynamic written_clause/4.

%!  read_source(+Kb, +FirstId, +Text, -Items) is det.
%   Items describe the clauses, directives and syntax errors in Text. Places are character offsets.
read_source(Kb, FirstId, Text, Items) :-
    setup_call_cleanup(open_string(Text, In), read_items(In, Kb, FirstId, Items), close(In)).

read_items(In, Kb, Id, Items) :-
    catch(read_data(In, Term, [subterm_positions(Layout), singletons(Lone)]), Error, true),
    (   nonvar(Error)
    ->  syntax_item(Error, Item), Items = [Item|Rest]
    ;   Term == end_of_file
    ->  Items = []
    ;   item(Term, Layout, Lone, Kb, Id, Item), Items = [Item|Rest]
    ),
    ( Items == [] -> true ; Next is Id + 1, read_items(In, Kb, Next, Rest) ).

% A quasi quotation would run its parser while it is read.
read_data(In, Term, Options) :-
    read_term(In, Term, [double_quotes(atom), module(system), quasi_quotations(Quoted)|Options]),
    (   Quoted == []
    ->  true
    ;   line_count(In, Line), throw(error(syntax_error(cannot_start_term), stream(In, Line, 0, 0)))
    ).

syntax_item(Error, _{kind: syntax, line: Line, message: Message}) :-
    (   Error = error(syntax_error(_), stream(_, Line, _, _))
    ->  error_text(Error, Message)
    ;   throw(Error)
    ).

item(Term, Layout, _, _, _, _{kind: directive, span: Span, term: Data}) :-
    nonvar(Term), ( Term = (:- Directive) ; Term = (?- Directive) ), !,
    span(Layout, Span),
    term_data(Directive, Data).
item(Term, Layout, Lone, Kb, Id, Item) :-
    head_and_body(Term, Layout, Head, Body),
    pairs_keys(Body, Conditions),
    assertz(written_clause(Kb, Id, Head, Conditions)),
    span(Layout, Span),
    call_item(Head, HeadItem),
    maplist(condition_item, Body, ConditionItems),
    findall(Name, member(Name = _, Lone), Singletons),
    term_variables(Conditions, Given), term_variables(Given-Head, All),
    length(Given, GivenCount), length(All, AllCount), Unbound is AllCount - GivenCount,
    Item = _{kind: clause, id: Id, span: Span, head: HeadItem, conditions: ConditionItems,
             singletons: Singletons, unbound: Unbound}.

head_and_body(Term, Layout, Head, Body) :-
    nonvar(Term), Term = (Head :- Conjunction), !,
    bare(Layout, term_position(_, _, _, _, [_, BodyLayout])),
    phrase(conjuncts(Conjunction, BodyLayout), Body).
head_and_body(Head, _, Head, []).

conjuncts(Goal, Layout) -->
    { nonvar(Goal), Goal = (First, Rest), bare(Layout, term_position(_, _, _, _, [Left, Right])) }, !,
    conjuncts(First, Left),
    conjuncts(Rest, Right).
conjuncts(Goal, Layout) --> [Goal-Layout].

bare(parentheses_term_position(_, _, Inner), Layout) :- !, bare(Inner, Layout).
bare(Layout, Layout).

span(Layout, [From, To]) :- arg(1, Layout, From), arg(2, Layout, To).

condition_item(Goal-Layout, _{span: Span, calls: Calls}) :-
    span(Layout, Span),
    call_items(Goal, Calls).

call_items(Goal, Items) :- findall(Item, ( called(Goal, Called), call_item(Called, Item) ), Items).

call_item(Goal, _{standing: Standing, term: Data}) :- standing(Goal, Standing), term_data(Goal, Data).

%!  read_goal(+Text, -Description) is det.
read_goal(Text, _{calls: Calls, variables: Names, places: Places}) :-
    goal_term(Text, Goal, Bindings),
    call_items(Goal, Calls),
    findall(Name, member(Name = _, Bindings), Names),
    findall([Name, Place], ( member(Name = Var, Bindings), compound(Goal), arg(Place, Goal, Arg), Arg == Var ), Places).

%!  goal_term(+Text, -Goal, -Bindings) is det.
goal_term(Text, Goal, Bindings) :-
    string_concat(Text, "\n.", Ended),
    setup_call_cleanup(
        open_string(Ended, In),
        ( read_data(In, Goal, [variable_names(Bindings)]), read_data(In, Extra, []) ),
        close(In)),
    ( Extra == end_of_file -> true ; throw(error(syntax_error(end_of_clause_expected), _)) ).
