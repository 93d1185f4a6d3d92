"""A belief that rests on hundreds of earlier ones, as a speaker's does late in a long meeting."""

import numpy as np
from stage import RULE_IMPORTS

from twoears_expert import Listener, open_run

CHAIN = """
:- new_fact(control, count(number), "the count is {number}").
:- new_fact(event, due(number), "{number} is due").
:- wording(after(number, steps), "{number} comes next").
due(Next) :- after(Next, 12), now(Now), Next =< Now * 10.
after(Next, 0) :- count(Last), Next is Last + 1.
after(Next, Steps) :- Steps > 0, Fewer is Steps - 1, after(Next, Fewer).
"""
RULES = """
@rule(NOT(fact.count()))
def begin(do):
    do.commit(fact.count(number=0))

@rule(fact.due(number=MATCH.number))
def count_on(do, number):
    do.withdraw(fact.count())
    do.commit(fact.count(number=number))
"""


def test_an_explanation_stops_going_back_and_says_so(pack, tmp_path):
    knowledge = pack(chain_pl=CHAIN, chain_py=RULE_IMPORTS + RULES)
    with Listener(16000, knowledge=knowledge, run=tmp_path / "a.run") as listener:
        listener.step(np.zeros((8 * 16000, 2)))
        listener.finish()
    with open_run(tmp_path / "a.run") as run:
        assert "--full opens" in str(run.why("count(70)"))
        full = run.why("count(70)", full=True)
        assert "to go further back" in str(full) and full.to_dict()["holds"]
