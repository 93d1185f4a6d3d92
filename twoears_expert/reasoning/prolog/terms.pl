% Terms as JSON, and errors as English.

:- module(twoears_terms, [write_json/1, term_data/2, term_text/2, error_text/2]).

:- use_module(library(apply)).

%!  write_json(+Data) is det.
%   Data is made of numbers, text, lists and dicts. Several times quicker than library(http/json).
write_json(Number) :- number(Number), !, write(Number).
write_json([]) :- !, write('[]').
write_json([First|Rest]) :- !, put_char('['), write_json(First), write_items(Rest).
write_json(Dict) :-
    is_dict(Dict), !,
    dict_pairs(Dict, _, Pairs),
    put_char('{'), foldl(write_member, Pairs, '', _), put_char('}').
write_json(Text) :- put_char('"'), write_escaped(Text), put_char('"').

write_items([]) :- put_char(']').
write_items([Item|Rest]) :- put_char(','), write_json(Item), write_items(Rest).

write_member(Key-Value, Separator, ',') :- format('~w"~w":', [Separator, Key]), write_json(Value).

write_escaped(Text) :- split_string(Text, "\"\\", "", [_]), \+ sub_atom(Text, _, _, _, '\0\'), !, write(Text).
write_escaped(Text) :- atom_codes(Text, Codes), maplist(write_code, Codes).

write_code(Code) :- memberchk(Code, [0, 0'", 0'\\]), !, format('\\u~|~`0t~16r~4+', [Code]).
write_code(Code) :- put_code(Code).

%!  term_data(@Term, -Data) is det.
%   Any term as data for write_json/1. An unbound variable becomes an empty dict.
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
