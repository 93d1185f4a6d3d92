import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from twoears_expert import TwoEarsError, check_pack, compare_with_runs, run_tests
from twoears_expert.formats.scenario_file import EXAMPLES, read_scenarios
from twoears_expert.inquiry.change import Change
from twoears_expert.inquiry.session import Session

BEHIND = """:- new_fact(scene, behind(source), "{source} is behind").
behind(S) :- located(S, A), A > 100.
behind(S) :- located(S, A), A < -100."""


def test_a_failure_is_explained_and_an_idle_clause_is_listed(pack):
    tests = "".join(f"test at {deg}\n given located(s1, {deg})\n expect behind(s1)\n" for deg in (95, 140))
    results = run_tests(folder := pack(a_pl=BEHIND, a_scenario=tests))
    assert [bool(verdict.failures) for verdict in results.verdicts] == [True, False]
    assert "✗ 95 > 100" in str(results.explanation())
    assert [line.where for line in results.never_fired] == [f"{folder}/a.pl:3"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("given beleived(s1)", "Did you mean believed"),
        ("given located(s1, _)", "needs a value"),
        ("set rival_ratio = 9", "from 0 to 1"),
        ("expect not confused(s1, 2)", "wrong number"),
        ("disable giveup", "Did you mean give_up"),
    ],
)
def test_check_reads_the_tests_too(pack, line, message):
    (problem,) = check_pack(folder := pack(a_scenario=f"test one\n{line}\nexpect now(_)"))
    assert str(problem).startswith(f"{folder}/a.scenario:2: ") and message in problem.message


@given(st.lists(st.sampled_from(list(EXAMPLES.values())) | st.text(max_size=8)))
def test_any_text_is_read_or_refused_by_line(tmp_path, lines):
    (path := tmp_path / "a.scenario").write_text("\n".join(lines), encoding="utf-8")
    try:
        scenarios = read_scenarios(path)
    except TwoEarsError as error:
        assert str(error).startswith(f"{path}:")
    else:
        assert sum(len(one.saying("expect")) for one in scenarios) == lines.count(EXAMPLES["expect"])


def test_a_file_as_people_type_it_means_the_same(pack):
    typed = "\ufeffTest: a\r\n\tGiven located(s1, 140). % so\r\nAT 1.5 s\r\n\r\n# so\r\nexpect: behind(s1)."
    assert [bool(one.failures) for one in run_tests(pack(a_pl=BEHIND, a_scenario=typed)).verdicts] == [False]


@settings(max_examples=15)
@given(st.data())
def test_any_moment_saved_as_a_test_passes(demo, tmp_path, data):
    session = Session(demo, Change())
    session.go_to(data.draw(st.sampled_from([line.time_s for line in demo.trace().lines])))
    path = session.save_test(tmp_path / "moments")
    results = run_tests(tmp_path)
    path.unlink()
    assert results.verdicts and results.passed, str(results.explanation())


def test_an_edit_is_compared_with_past_runs(pack, demo_path, tmp_path):
    shutil.copy(demo_path, tmp_path)
    assert "changes in 0 of 1 run" in str(compare_with_runs(tmp_path, pack(a_pl=BEHIND)))
    assert "gone: a turn from 0°" in str(
        compare_with_runs(tmp_path, pack(a_pl="setting(turn_strategy, none)."))
    )
