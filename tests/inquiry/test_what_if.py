import json
import shutil
import sqlite3
from math import inf
from tempfile import TemporaryDirectory

import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from stage import BEHIND_THE_HEAD, RATE, RULE_IMPORTS, perform, talker

from twoears_expert import Assumption, Listener, TwoEarsError, listen_to, open_run
from twoears_expert.inquiry.change import Change

changes = st.builds(
    Change,
    st.fixed_dictionaries(
        {},
        optional={
            "rival_ratio": st.sampled_from([0.1, 0.7, 0.95]),
            "max_turn_deg": st.integers(0, 60),
            "half_sure_s": st.floats(0.01, 1),
            "scatter_deg": st.floats(1, 4),
            "tremor_deg": st.sampled_from([1, 3]),
            "turn_strategy": st.sampled_from(["random", "none"]),
        },
    ),
    st.lists(
        st.builds(
            Assumption,
            st.sampled_from(["believed(s1)", "confused(s1)", "given_up(s1, 0)"]),
            st.booleans(),
            st.sampled_from([0, 1.5]),
            st.sampled_from([2, inf]),
        )
        | st.builds(
            Assumption,
            st.sampled_from(["glimpse(_, _, _, _)", "phantom(_, _)"]),
            st.just(False),
            st.just(1.0),
            st.just(1.8),
        ),
        max_size=2,
    ).map(tuple),
    st.lists(st.sampled_from(["confused/1", "rule_out_phantom", "finish_turn"]), max_size=1).map(tuple),
)


def facts(path, until_s=inf):
    query = "SELECT id, time_s, producer, parents, name, arg1, arg2, arg3, arg4 FROM facts WHERE time_s <= ?"
    return sqlite3.connect(path).execute(query, [until_s]).fetchall()


def options(change):
    return {"settings": change.settings, "assumptions": change.assumptions, "disable": change.disabled}


@pytest.fixture(scope="module")
def makers(tmp_path_factory):
    """Each kind of input, as a function that makes a run of it."""
    folder = tmp_path_factory.mktemp("inputs")
    soundfile.write(folder / "talk.wav", talker(140), RATE)
    (folder / "talk.toml").write_text('duration_s = 3\n[[source]]\nsound = "male_1"\nazimuth_deg = 140\n')
    return {
        "recording": lambda **options: listen_to(folder / "talk.wav", **options),
        "scene": lambda **options: listen_to(folder / "talk.toml", **options),
        "live": lambda **options: perform(Listener(RATE, (-90, 90), **options), 140)[0],
        "kept": lambda **options: perform(Listener(RATE, (-90, 90), keep_input=True, **options), 140)[0],
    }


@pytest.mark.parametrize("kind", ["recording", "scene", "live", "kept"])
@settings(max_examples=12)
@given(changes, changes)
def test_a_what_if_equals_a_fresh_run_as_far_as_it_goes(makers, kind, before, change):
    with TemporaryDirectory() as folder:
        old, fresh = f"{folder}/old.run", f"{folder}/fresh.run"
        old_scene = makers[kind](run=old, **options(before))
        fresh_scene = makers[kind](run=fresh, **options(before + change))
        same, other = open_run(old).what_if(), open_run(old).what_if(change)
        assert (same.fidelity, same.scene, same.changes, same.parting) == ("replay", old_scene, [], [])
        assert facts(same.run.path) == facts(old)
        assert str(other) and json.dumps(other.to_dict())
        if other.fidelity != "until":
            assert (other.scene, facts(other.run.path)) == (fresh_scene, facts(fresh))
        else:
            assert kind in ("live", "kept")
            assert (
                not other.run
                or facts(other.run.path) == facts(fresh, other.until_s)[: len(facts(other.run.path))]
            )


def test_a_changed_turn_changes_what_is_heard_afterwards(demo):
    what_if = demo.what_if(settings={"max_turn_deg": 25})
    assert what_if.fidelity == "resimulation"
    assert what_if.scene.turns[0].to_deg == 25
    heard = [run.ask("glimpse(Front, _, _, _)", 2.0) for run in (demo, what_if.run)]
    assert heard[0] != heard[1]
    assert what_if.parting[0].time_s == demo.scene().turns[0].time_s


def test_it_says_where_the_runs_part_and_why(demo):
    text = str(demo.what_if(settings={"rival_ratio": 0.95}))
    assert "no longer: s1 is confused" in text and "≥ 0.95 ×" in text and "gone: a turn from 0°" in text


def test_a_changed_or_moved_input_is_noticed(tmp_path):
    (folder := tmp_path / "a").mkdir()
    soundfile.write(folder / "talk.wav", talker(140), RATE)
    listen_to(folder / "talk.wav", run=folder / "talk.run")
    run = open_run(folder.rename(tmp_path / "b") / "talk.run")
    assert run.what_if(settings={"tremor_deg": 2}).fidelity == "resimulation"
    soundfile.write(tmp_path / "b" / "talk.wav", talker(20), RATE)
    lost = run.what_if(settings={"tremor_deg": 2})
    assert (lost.fidelity, lost.until_s, lost.run) == ("until", 0, None)
    assert "has changed or is gone" in lost.reason


def test_a_sweep_finds_the_value_at_which_the_outcome_flips(demo):
    ((last, first),) = demo.sweep("rival_ratio", 0.2, 1, goal="turned(60)").flips
    assert first - last == pytest.approx(0.01)
    turns = [listen_to(BEHIND_THE_HEAD, settings={"rival_ratio": value}).turns for value in (last, first)]
    assert [60 in [turn.to_deg for turn in made] for made in turns] == [True, False]


def test_it_can_be_saved_but_never_over_the_original(demo, tmp_path):
    before, what_if = demo.path.read_bytes(), demo.what_if(disable="confused/1")
    what_if.save(tmp_path / "new.run")
    with pytest.raises(TwoEarsError, match="never altered"):
        what_if.save(demo.path, overwrite=True)
    assert open_run(tmp_path / "new.run").what_if().scene == what_if.scene
    assert demo.path.read_bytes() == before


def test_python_stored_in_a_run_is_never_executed(pack, tmp_path):
    marker = tmp_path / "executed"
    code = f"{RULE_IMPORTS}open({str(marker)!r}, 'w').close()\n"
    code += "@rule(fact.believed())\ndef greet(do):\n    'said hello'\n"
    perform(Listener(RATE, knowledge=(folder := pack(a_py=code)), run=tmp_path / "a.run"), 30)
    marker.unlink()
    run = open_run(tmp_path / "a.run")
    assert "said hello" in str(run.why("fired(greet)")) + str(run.trace())
    assert run.why_not("turned(_)").lines
    with pytest.raises(TwoEarsError, match=f"pass --knowledge {folder}"):
        run.what_if()
    assert not marker.exists()


@pytest.mark.parametrize("where", ["directive", "clause", "rule test", "shipped python"])
def test_a_doctored_run_executes_nothing(demo_path, tmp_path, where):
    marker, path = tmp_path / "executed", shutil.copy(demo_path, tmp_path / "doctored.run")
    goal = f"open('{marker}', write, _)"
    with sqlite3.connect(path) as database:
        about = {key: json.loads(text) for key, text in database.execute("SELECT * FROM about")}
        kb, rules = (files for _, _, files in about["setup"]["packs"])
        if where == "rule test":
            next(c for rule in about["rules"] for c in rule["conditions"] if c["kind"] == "test")["goal"] = (
                goal
            )
        elif where == "shipped python":
            rules[0][1] += f"\nopen('{marker}', 'w')\n"
        else:
            kb[-1][1] += f"\n{'' if where == 'directive' else 'turned(1)'} :- {goal}.\n"
        database.executemany(
            "UPDATE about SET json = ? WHERE key = ?", [(json.dumps(v), k) for k, v in about.items()]
        )
    if where == "shipped python":
        assert "differ from the recorded" in str(open_run(path).what_if())
    else:
        with pytest.raises(TwoEarsError, match=r"side effects|cannot run"):
            open_run(path).why_not("given_up(_, _)")
    assert not marker.exists()


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: b"RIFF" * 999, lambda data: data[: len(data) // 2]]
)
def test_a_damaged_run_gets_one_clear_error(demo_path, tmp_path, damage):
    (path := tmp_path / "bad.run").write_bytes(damage(demo_path.read_bytes()))
    with pytest.raises(TwoEarsError, match="not a run, or is damaged"):
        open_run(path).trace()
