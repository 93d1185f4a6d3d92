import re
import sqlite3

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stage import RATE, perform

from twoears_expert import Listener, TwoEarsError, open_run
from twoears_expert.inquiry import why_not as why_not_module
from twoears_expert.reasoning.packs import SHIPPED
from twoears_expert.reasoning.terms import written


@pytest.fixture(scope="module")
def stays(demo_path):
    """When each fact held, read straight from the file: (goal, producer, from, to)."""
    database = sqlite3.connect(demo_path)
    ends = "SELECT min(time_s) FROM ticks WHERE last_id >= ended"
    rows = database.execute(f"SELECT producer, time_s, coalesce(({ends}), 1e9), * FROM facts").fetchall()
    return [(written((row[8], [arg for arg in row[9:] if arg is not None])), *row[:3]) for row in rows]


def leaves(line, time_s=None):
    time_s = line.time_s or time_s
    if not line.because:
        yield line, time_s
    for reason in line.because:
        yield from leaves(reason, time_s)


@settings(max_examples=60)
@given(st.data())
def test_a_proof_ends_in_facts_that_held_at_that_time(demo, stays, data):
    goal, _, time_s, _ = data.draw(
        st.sampled_from([stay for stay in stays if stay[1] in ("prolog", "rules")])
    )
    time_s = data.draw(st.sampled_from([answer.from_s for answer in demo.ask(goal, every_value=True)]))
    explanation = demo.why(goal, time_s, full=True)
    found = [leaf for root in explanation.lines for leaf in leaves(root)]
    assert any(line.kind == "fact" for line, _ in found)
    for line, at_s in found:
        if line.kind == "fact":
            assert not line.where.startswith(("prolog", "given"))
            assert any(text == line.goal and start <= at_s <= end for text, _, start, end in stays), line


def test_a_turn_is_explained_through_both_engines_down_to_a_measurement(demo):
    explanation = demo.why("turned(_)")
    first = str(explanation).split("\n")[: len(list(explanation.lines[0].walk()))]
    places = [
        r"rules/head\.py:\d+",
        r"kb/confusion\.pl:\d+",
        r"tracker, \d",
        r"≥ 0\.4 × .*rival_ratio, kb/settings\.pl",
    ]
    assert re.search(".*".join(places), "\n".join(first), re.DOTALL)
    assert len(first) <= 24


def test_the_cited_lines_are_the_right_ones(demo):
    for line in demo.why("turned(_)", full=True).lines[0].walk():
        if line.kind in ("clause", "rule"):
            file, number = line.where.split(":")
            cited = (SHIPPED["kb"].parent / file).read_text().split("\n")[int(number) - 1]
            assert cited.startswith("@rule" if line.kind == "rule" else line.goal.partition("(")[0])


def test_an_angle_can_be_asked_about_as_it_is_printed(demo):
    source = demo.scene().sources[0]
    assert demo.why(f"located({source.id}, {round(source.azimuth_deg)})").holds
    assert not demo.why(f"located({source.id}, 77)").holds


def test_a_compound_query_agrees_with_its_parts(demo):
    def ticks(goal):
        return {
            t
            for a in demo.ask(goal, every_value=True)
            for t in range(round(a.from_s * 10), round(a.to_s * 10) + 1)
        }

    both = ticks("located(s1, _), \\+ confused(s1)")
    assert both and both == ticks("located(s1, _)") - ticks("confused(s1)")
    assert "tracker" in str(demo.why("located(s1, A), A > 100"))


def test_trace_is_in_order_and_can_be_filtered(demo):
    times_s = [line.time_s for line in demo.trace().lines]
    assert times_s == sorted(times_s) and len(times_s) > 10
    assert {line.goal for line in demo.trace(rule="take_a_step").lines} == {"fired(take_a_step)"}
    assert all(1 <= line.time_s <= 5 for line in demo.trace(1, 5).lines)
    about_s1 = str(demo.trace(source="s1"))
    assert "started to follow" in about_s1 and not re.search(r"took s[2-9]", about_s1)
    with pytest.raises(TwoEarsError, match="Did you mean give_up"):
        demo.trace(rule="giveup")


def test_explanations_use_the_knowledge_as_it_was(pack, tmp_path):
    folder = pack(
        a_pl=':- new_fact(scene, behind(source), "{source} is behind").\nbehind(S) :- located(S, A), A > 100.'
    )
    perform(Listener(RATE, (-90, 90), knowledge=folder, run=tmp_path / "a.run"), 140)
    pack(a_pl="broken(")
    assert re.search(
        r"s1 is behind .*a\.pl:2.*> 100", str(open_run(tmp_path / "a.run").why("behind(S)")), re.DOTALL
    )


@pytest.fixture(scope="module")
def unturned(tmp_path_factory):
    path = tmp_path_factory.mktemp("runs") / "unturned.run"
    perform(
        Listener(RATE, (-90, 90), settings={"rival_ratio": 0.99, "sharp_deg": 90}, run=path, keep_input=True),
        140,
    )
    return open_run(path)


def test_why_not_follows_a_failure_through_both_engines_to_a_setting(unturned):
    miss = unturned.why_not("turn_requested(_, _)", verify=True)
    places = [r"rules/head\.py:\d+  fact\.worth_a_turn", r"✗ [\d.]+ ≥ 0\.99 × [\d.]+ .*RivalSupport >= Ratio"]
    assert re.search(".*".join(places), str(miss), re.DOTALL)
    assert miss.verified == miss.remedies[0] and miss.verified.setting == "rival_ratio"


def test_the_suggested_value_is_the_nearest_that_works(unturned):
    supports = [
        answer.values
        for answer in unturned.ask("candidate(s1, _, A), candidate(s1, _, B), A < B", every_value=True)
    ]
    best_ratio = max(pair["A"] / pair["B"] for pair in supports)
    (remedy, *_) = unturned.why_not("confused(s1)").remedies
    assert best_ratio - 0.01 <= remedy.value <= best_ratio


def test_why_not_ranks_the_clauses_and_aims_at_the_nearest_angle(demo):
    miss = demo.why_not("located(s1, 30)")
    nearest, *others = [line for line in miss.lines[0].because if " met " in line.text]
    assert len(others) == 2 and all(len([*nearest.walk()]) > len([*other.walk()]) for other in others)
    assert "another direction suits s1 better" in str(miss)


def test_a_long_run_is_searched_at_its_landmarks(demo, monkeypatch):
    monkeypatch.setattr(why_not_module, "FEW_TICKS", 10)
    quick, thorough = (demo.why_not("out_of_turns(s1)", thorough=flag) for flag in (False, True))
    assert "--thorough" in str(quick)
    assert quick.remedies == thorough.remedies != []


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("confusd(S)", "Did you mean confused"),
        ("located(S)", "wrong number of arguments"),
        ("located(S, ", "Cannot read"),
        ("shell(ls)", "side effects"),
        ("X = halt, X", "stands where a condition should"),
        ("repeat, fail", "does not come to an end"),
    ],
)
def test_a_bad_goal_is_named(demo, goal, message):
    with pytest.raises(TwoEarsError, match=message):
        demo.ask(goal)
