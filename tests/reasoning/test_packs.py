import numpy as np
import pytest
from stage import RATE, RULE_IMPORTS, perform, talker

from twoears_expert import Listener, TwoEarsError, check_pack, init_pack, open_run, run_tests

LEVEL_SOURCE = """
from twoears_expert.blackboard import Fact, KnowledgeSource
from twoears_expert.frontend import Request

class Level(KnowledgeSource):
    name = "level"
    requests = {"rates": Request("ratemap")}
    starts_running = False

    def execute(self, trigger):
        is_loud = self.features()["rates"].sum() > self.setting("loud")
        self.state([Fact.of("loud_sound")] if is_loud else [])
"""
LEVEL_KNOWLEDGE = (
    ':- new_fact(measurement, loud_sound, "it is loud"). :- new_setting(loud, 0, number(0, 1000), "Loud.").'
)
LEVEL_RULE = RULE_IMPORTS + "@rule(fact.believed())\ndef wake(do):\n    do.start('level')\n"


def rule_with(conditions, body="pass", arguments="do"):
    return f"{RULE_IMPORTS}@rule({conditions})\ndef mine({arguments}):\n    {body}\n"


def test_the_shipped_knowledge_is_clean_and_wholly_covered_by_its_tests():
    results = run_tests()
    assert not check_pack()
    assert results.passed and not results.never_fired, str(results.explanation(coverage=True))
    assert len(results.verdicts) > 30


def test_the_starter_pack_passes_check_and_test(tmp_path):
    init_pack(folder := tmp_path / "ward")
    results = run_tests(folder)
    assert not check_pack(folder)
    assert results.verdicts and results.passed and not results.never_fired
    with pytest.raises(TwoEarsError, match="not an empty folder"):
        init_pack(folder)


@pytest.mark.parametrize(
    ("files", "target_deg"),
    [
        ({"a_pl": "setting(max_turn_deg, 25)."}, 25),
        ({"a_pl": ":- replaces(worth_a_turn/2).\nworth_a_turn(S, -90) :- confused(S), believed(S)."}, -60),
        ({"a_pl": ":- disables(take_a_step)."}, None),
        ({"a_pl": ":- disables(confused/1)."}, None),
        ({"a_py": rule_with("fact.turn_planned(), replaces='take_a_step'", "do.turn_to(-77)")}, -77),
    ],
)
def test_a_pack_can_change_replace_and_disable(pack, files, target_deg):
    _, requests = perform(Listener(RATE, (-90, 90), knowledge=pack(**files)), 140)
    assert next((request for request in requests if request is not None), None) == target_deg


def test_a_rule_can_start_a_pack_s_own_knowledge_source(pack, tmp_path):
    folder = pack(level_py=LEVEL_SOURCE, level_pl=LEVEL_KNOWLEDGE, wake_py=LEVEL_RULE)
    listener = Listener(RATE, knowledge=folder, run=tmp_path / "a.run", keep_input=True)
    listener.step(talker(30))
    listener.finish()
    run = open_run(tmp_path / "a.run")
    assert run.ask("loud_sound")[0].from_s > run.ask("believed(s1)")[0].from_s
    replayed, reheard = (run.what_if(knowledge=folder, settings=change) for change in ({}, {"loud": 999}))
    assert (replayed.fidelity, replayed.run.ask("loud_sound")) == ("replay", run.ask("loud_sound"))
    assert (reheard.fidelity, reheard.run.ask("loud_sound")) == ("resimulation", [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("confused(S) :- believed(S) sounding(S).", "Syntax error"),
        ("confused(S) :- beleived(S).", "Did you mean believed"),
        ("confused(S) :- located(S).", r"Use located(source, azimuth_deg)"),
        ("confused(S) :- located(S, Azimuth).", "Azimuth occurs only once"),
        ("confused(S) :- believed(S), setting(rival_raito, _).", "Did you mean rival_ratio"),
        ("setting(rival_ratio, 7).", "must be a number from 0 to 1"),
        ("confused(S) :- believed(S), assertz(seen(S)).", "side effects"),
        ("confused(S) :- believed(S), findall(X, shell(X), _).", "side effects"),
        ("confused(S) :- believed(S), halt.", "side effects"),
        ("confused(S) :- believed(S), !.", "A cut"),
        ("confused(S) :- believed(S), named(_, fone).", "no label fone. Did you mean phone"),
        (":- halt.", "cannot run :- halt"),
        (":- replaces(confusd/1).", "Did you mean confused/1"),
        ("glimpse(1, 2, 3, 4).", "measured, not concluded"),
    ],
)
def test_check_places_a_mistake_in_prolog(pack, text, message):
    (problem,) = check_pack(folder := pack(a_pl=f"% a comment\n\n{text}\n"))
    assert str(problem).startswith(f"{folder}/a.pl:3: ")
    assert message in problem.message


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (rule_with("fact.confused(sorce=MATCH.s)"), 2, "Did you mean source"),
        (rule_with("fact.confusd()"), 2, "Did you mean confused"),
        (
            rule_with("fact.located(azimuth_deg=MATCH.angle), TEST(lambda angel: angel > 0)"),
            2,
            "Did you mean angle",
        ),
        (rule_with("fact.confused()", arguments="do, source"), 2, "uses source, which has no value"),
        (rule_with("setting(turn_strategy='randon')"), 2, "must be likeliest, random or none"),
        (rule_with("fact.confused()").replace("mine", "give_up"), 2, "hides give_up"),
        (rule_with("fact.confused()") * 2, 3, "hidden by its namesake"),
        (rule_with("fact.turn_met(azimuth_deg=MATCH.a), fact.turn_requested()"), 2, "hidden by finish_turn"),
        ("\ndef broken(:\n", 2, "Syntax error"),
        ("import sys\nsys.exit(0)\n", 2, "tries to end the program"),
        (LEVEL_SOURCE + "    after = 'eras'\n", 5, "Did you mean ears"),
    ],
)
def test_check_places_a_mistake_in_python(pack, text, line, message):
    problem, *_ = check_pack(folder := pack(a_py=text))
    assert str(problem).startswith(f"{folder}/a.py:{line}: ")
    assert message in problem.message


def test_a_pack_with_an_error_leaves_nothing_behind(pack):
    with pytest.raises(TwoEarsError, match=r"a\.pl:2"):
        Listener(RATE, knowledge=pack(a_pl="located(ghost, 10).\nconfused(S) :- nonsense(S)."))
    assert not Listener(RATE).finish().sources


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"a_pl": "confused(s9) :-\n now(_),\n repeat, fail."},
            r"a\.pl:3: confused/1 stopped.*does not come to an end",
        ),
        ({"a_pl": "confused(s9) :- up(1).\nup(N) :- M is N + 1, up(M), M > 0."}, r"a\.pl:2: up/1 stopped"),
        ({"a_pl": "confused(s9) :- now(T), 1 / (T - T) > 0."}, r"a\.pl:1: confused/1 stopped at `1 / "),
        ({"a_py": rule_with("fact.now()", "1 / 0")}, r"a\.py:4: The rule mine stopped: ZeroDivisionError"),
        (
            {"a_py": rule_with("fact.now()", "while True: pass")},
            "The rule mine stopped: it does not come to an end",
        ),
        ({"a_py": rule_with("fact.now()", "raise SystemExit")}, "The rule mine stopped: it tries to end"),
        (
            {
                "a_py": rule_with("NOT(fact.believed())", "do.commit(fact.believed(source='x'))")
                + rule_with("fact.believed()", "do.withdraw(fact.believed())").replace("mine", "undo")
            },
            "fires without end",
        ),
    ],
)
def test_knowledge_that_runs_wild_is_stopped_and_named(pack, files, message):
    with pytest.raises(TwoEarsError, match=message):
        Listener(RATE, knowledge=pack(**files)).step(np.zeros((RATE, 2)))
    assert perform(Listener(RATE), 30)[0].sources


def test_files_from_windows_load_alike(pack):
    folder = pack()
    (folder / "A.PL").write_bytes("\ufeff% größer\r\nlocated('Tür', 10).\r\n".encode())
    assert [source.id for source in Listener(RATE, knowledge=folder).finish().sources] == ["Tür"]
