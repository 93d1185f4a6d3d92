% Terms as facts and as JSON, and errors as English.

:- module(twoears_terms, [tidy/2, json_text/2, term_data/2, term_text/2, error_text/2]).

:- use_module(library(apply)).

%!  tidy(+Term, -Fact) is semidet.
%   Spell the arguments as facts.tidy does in Python. Fails unless all are numbers or names.
tidy(Term, Fact) :- Term =.. [Name|Args], maplist(tidy_value, Args, Tidy), Fact =.. [Name|Tidy].

tidy_value(Arg, Tidy) :- ( atom(Arg) -> Tidy = Arg ; tidy_number(Arg, Tidy) ).

tidy_number(Arg, Tidy) :-
    number(Arg), abs(Arg) < 1.0e15,
    Millionths is round(Arg * 1000000),
    ( Millionths mod 1000000 =:= 0 -> Tidy is Millionths // 1000000 ; Tidy is Millionths / 1.0e6 ).

%!  json_text(+Data, -Text) is det.
%   Data is made of numbers, text, lists and dicts. Many times quicker than library(http/json).
json_text(Data, Text) :- json(Data, Pieces, []), atomics_to_string(Pieces, Text).

json([First|Rest]) --> !, ['['], json(First), items(Rest).
json(Number) --> { number(Number) }, !, [Number].
json([]) --> !, ['[]'].
json(Dict) --> { is_dict(Dict) }, !, { dict_pairs(Dict, _, Pairs) }, ['{'], members(Pairs, '"').
json(Text) --> { split_string(Text, "\"\\", "", [_]), \+ sub_atom(Text, _, _, _, '\0\') }, !, ['"', Text, '"'].
json(Text) --> { atom_codes(Text, Codes) }, ['"'], foldl(character, Codes), ['"'].

items([]) --> [']'].
items([Item|Rest]) --> [','], json(Item), items(Rest).

members([], _) --> ['}'].
members([Key-Value|Pairs], Opening) --> [Opening, Key, '":'], json(Value), members(Pairs, ',"').

character(0) --> !, ['\\u0000'].
character(Code) --> { char_code(Char, Code) }, ( { memberchk(Char, ['"', \]) } -> [\, Char] ; [Char] ).

%!  term_data(@Term, -Data) is det.
%   Any term as data for json_text/2. An unbound variable becomes an empty dict.
term_data(Term, _{}) :- var(Term), !.
term_data(Term, Term) :- ( integer(Term) ; atom(Term) ), !.
term_data(Term, Term) :- float(Term), abs(Term) < inf, !.
term_data(Term, Items) :- is_list(Term), !, maplist(term_data, Term, Items).
term_data(Term, _{name: Name, args: Items}) :-
    compound(Term), compound_name_arguments(Term, Name, Args), atom(Name), !,
    maplist(term_data, Args, Items).
term_data(Term, Text) :- format(string(Text), '~w', [Term]).

%!  term_text(@Term, -Text) is det.
term_text(Term, Text) :-
    copy_term(Term, Copy),
    numbervars(Copy, 0, _, [singletons(true)]),
    format(string(Text), '~W', [Copy, [quoted(true), numbervars(true), spacing(next_argument)]]).

%!  error_text(+Error, -Text) is det.
error_text(endless, "it does not come to an end. Look for a clause that calls itself, or a search with no limit") :- !.
error_text(error(resource_error(_), _), "it ran out of stack. Look for a clause that calls itself with no way out") :- !.
error_text(error(instantiation_error, _), "a variable has no value yet. Put the condition that gives it one first") :- !.
error_text(error(type_error(evaluable, Name/0), _), Text) :- !,
    format(string(Text), "~q is not a number. A variable starts with a capital letter", [Name]).
error_text(unfit(Fact), Text) :- !,
    term_text(Fact, Written),
    format(string(Text), "it concluded ~w, but every argument must be a number or a name", [Written]).
error_text(Error, Text) :-
    ( Error = error(Formal, _) -> Plain = error(Formal, _) ; Plain = Error ),
    phrase(prolog:translate_message(Plain), Lines),
    with_output_to(string(Printed), print_message_lines(current_output, '', Lines)),
    normalize_space(string(Text), Printed).
