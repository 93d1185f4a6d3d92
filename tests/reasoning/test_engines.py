"""The traps of pyswip and experta."""

import os
import signal
import subprocess
import sys
import time
from itertools import pairwise, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from twoears_expert.blackboard import Fact, FactType
from twoears_expert.reasoning.agenda import Agenda
from twoears_expert.reasoning.knowledge import load_knowledge
from twoears_expert.reasoning.packs import Pack, SourceFile
from twoears_expert.reasoning.prover import Prover
from twoears_expert.rulebook import NOT, Description, Variable, rule

NAMES = ("p", "q", "r")
TYPES = {name: FactType(name, ("x", "y"), "event", "") for name in NAMES}
facts = st.builds(
    lambda name, x, y: Fact(name, (x, y)), st.sampled_from(NAMES), st.integers(0, 2), st.integers(0, 2)
)
fields = st.dictionaries(
    st.sampled_from("xy"), st.integers(0, 2) | st.sampled_from([Variable("a"), Variable("b")])
)
descriptions = st.builds(Description, st.sampled_from(NAMES), fields)


def knowledge_of(text):
    return load_knowledge((Pack("pack", (SourceFile("pack/a.pl", text),)),))


def fits(description, fact, values):
    pairs = [(wanted, fact.args["xy".index(field)]) for field, wanted in description.fields.items()]
    return description.name == fact.name and all(
        (values.setdefault(wanted, value) if isinstance(wanted, Variable) else wanted) == value
        for wanted, value in pairs
    )


def brute_force(programs, memory):
    for position, (present, absent) in enumerate(programs):
        for chosen in product(memory, repeat=len(present)):
            values = {}
            if all(
                fits(description, fact, values) for description, fact in zip(present, chosen, strict=True)
            ) and not any(fits(description, fact, dict(values)) for description in absent for fact in memory):
                yield position, chosen


@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(st.lists(descriptions, min_size=1, max_size=2), st.lists(descriptions, max_size=1)),
        min_size=1,
        max_size=5,
    ),
    st.lists(st.lists(facts, unique=True, max_size=9), min_size=1, max_size=4),
)
def test_the_agenda_holds_what_a_brute_force_matcher_finds(programs, memories):
    agenda = Agenda([rule(*present, *map(NOT, absent))(print) for present, absent in programs], TYPES)
    for before, memory in pairwise([[], *memories]):
        agenda.change(dict.fromkeys(before, False) | dict.fromkeys(memory, True))
    found = [activation[:2] for activation in iter(agenda.pop, None)]
    assert sorted(found) == sorted(brute_force(programs, memories[-1]))
    assert [position for position, _ in found] == sorted(position for position, _ in found)


@given(st.lists(st.sets(st.tuples(st.integers(0, 4), st.integers(0, 4))), max_size=4))
def test_conclusions_follow_changes_even_round_circles(graphs):
    prover = Prover(
        knowledge_of(
            ':- new_fact(measurement, edge(a, b), ""). :- new_fact(event, path(a, b), "").'
            ' :- new_fact(event, stuck(a), ""). stuck(A) :- edge(A, _), \\+ path(A, A).'
            " path(A, B) :- edge(A, B). path(A, C) :- path(A, B), edge(B, C)."
        ),
        {},
    )
    for edges in graphs:
        prover.hold([Fact("edge", edge) for edge in sorted(edges)])
        paths = set(edges)
        for _ in range(5):
            paths |= {(a, d) for a, b in paths for c, d in edges if b == c}
        assert {fact.args for fact in prover.conclusions["path"]} == paths
        assert {fact.args[0] for fact in prover.conclusions["stuck"]} == {
            a for a, _ in edges if (a, a) not in paths
        }


KNOTTY = r"""
:- new_fact(measurement, p(x, y), ""). :- new_fact(measurement, q(x, y), "").
:- new_fact(measurement, r(x, y), "").
:- new_fact(event, a(x), ""). :- new_fact(event, b(x, y), ""). :- new_fact(event, c(x, y), "").
gap(X, Y, Gap) :- Gap is abs(X - Y) / 3.
same(X, X).
chosen(X, Y) :- ( p(X, Y) -> true ).
linked(X, Y) :- p(X, Y).
linked(X, Z) :- q(X, Y), Y > X, linked(Y, Z).
small(X) :- X < 2, \+ r(X, _).
a(X) :- ( chosen(X, _) ; q(_, X) ), not(r(X, X)).
a(X) :- p(X, Y), same(X, Y), forall(q(X, Z), small(Z)).
b(X, Gap) :- once(linked(X, Y)), gap(X, Y, Gap), gap(1, 1, 0).
b(X, Count) :- a(X), aggregate_all(count, ( linked(X, Y), \+ a(Y) ), Count).
c(X, Sum) :- r(X, _), findall(Y, ( b(_, Y) ; chosen(_, Y) ), Ys), include(small, Ys, Few), sum_list(Few, Sum).
c(X, Y) :- setof(One, Other^linked(One, Other), [X|_]), ( once(q(X, Y)) ; Y = none ).
"""


@settings(max_examples=60)
@given(st.lists(st.lists(facts, unique=True, max_size=9), min_size=1, max_size=4))
def test_the_quick_copies_of_clauses_conclude_what_they_do_as_written(memories):
    quick, as_written = (Prover(knowledge_of(KNOTTY + ending), {}) for ending in ("", "% another module"))
    as_written.knowledge.call("take_held")
    for memory in memories:
        quick.hold(memory)
        as_written.hold(memory)
        assert quick.conclusions == as_written.conclusions


@given(
    st.text()
    | st.sampled_from(["[]", "{}", "X", "a'), halt, ('", "-", ":-", "\\", "dynamic"])
    | st.floats(-1e9, 1e9)
)
def test_any_value_comes_back_from_prolog_unchanged(value):
    text = ':- new_fact(measurement, said(a), ""). :- new_fact(event, echoed(a), ""). echoed(A) :- said(A).'
    prover = Prover(knowledge_of(text), {})
    prover.hold([fact := Fact.of("said", value)])
    assert prover.conclusions["echoed"] == [Fact("echoed", fact.args)]


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60, **options)


def test_the_engines_leave_the_host_program_alone():
    result = python(
        "import collections, logging, sys, twoears_expert; twoears_expert.Listener(16000);"
        "assert not logging.root.handlers and not hasattr(collections, 'Mapping'); sys.exit('my own message')"
    )
    assert (result.returncode, result.stderr) == (1, "my own message\n")


def test_without_swi_prolog_the_error_says_how_to_get_it():
    code = (
        "import sys; sys.modules['pyswip'] = None; sys.argv[1:] = ['check'];"
        "from twoears_expert.commands.app import main; main()"
    )
    result = python(code)
    assert result.returncode == 1
    assert "swi-prolog-nox" in result.stderr and "Traceback" not in result.stderr


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_ends_a_program_that_is_inside_prolog(pack):
    folder = pack(a_pl="confused(s9) :- now(T), T > 0.15, repeat, fail.")
    code = (
        f"import numpy, twoears_expert; listener = twoears_expert.Listener(16000, knowledge={str(folder)!r});"
        "listener.step(numpy.zeros((1600, 2))); print(flush=True); listener.step(numpy.zeros((1600, 2)))"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as child:
        child.stdout.readline()
        time.sleep(0.2)
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=20)[1].rstrip().endswith("KeyboardInterrupt")
