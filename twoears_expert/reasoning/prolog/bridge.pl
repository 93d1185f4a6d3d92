% The one door between Python and Prolog: a request comes in as text and its reply goes out as JSON.

:- module(twoears_bridge, [serve/3, interrupt/2]).

:- use_module(derive).
:- use_module(miss).
:- use_module(proof).
:- use_module(purity).
:- use_module(reader).
:- use_module(terms).

%!  serve(+Serial, +Request, -Json) is det.
%   Call Request with one more argument, its reply, which goes out in a list. An error says where it arose.
serve(Serial, Request, Json) :-
    nb_setval(twoears_condition, 0),
    nb_setval(twoears_conclusion, ''),
    catch(attempt(Serial, Request, Reply), Error, failure(Error, Reply)),
    json_text(Reply, Json).

attempt(Serial, Request, [Value]) :-
    nb_setval(twoears_serial, Serial),
    term_string(Goal, Request),
    (   call(Goal, Value)
    ->  nb_setval(twoears_serial, none)
    ;   throw(failed(Goal))
    ).

failure(Error, _{error: Message, condition: Condition, conclusion: Conclusion}) :-
    nb_setval(twoears_serial, none),
    nb_getval(twoears_condition, Condition),
    nb_getval(twoears_conclusion, Conclusion),
    error_text(Error, Message).

%!  interrupt(+Thread, +Serial) is det.
%   Stop request number Serial, if Thread is still working on it.
interrupt(Thread, Serial) :-
    thread_signal(Thread, ( nb_getval(twoears_serial, Serial) -> throw(endless) ; true )).

% The default stack takes seconds and a gigabyte to overflow.
prepare_thread(Thread) :-
    set_prolog_flag(stack_limit, 64_000_000),
    thread_self(Self),
    thread_property(Self, id(Thread)).
