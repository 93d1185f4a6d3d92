import json
import sqlite3
from pathlib import Path

import pytest
from stage import RATE, perform

from twoears_expert import (
    Listener,
    TwoEarsError,
    compare_with_runs,
    evaluate,
    export_run,
    listen_to,
    open_run,
    write_report,
)
from twoears_expert.inquiry.change import Change
from twoears_expert.inquiry.session import Session
from twoears_expert.reasoning.packs import SHIPPED

STEERING = {"turn_strategy": "likeliest", "max_turn_deg": 40, "front_bias": 0}


def edit_setup(path, edit):
    with sqlite3.connect(path) as database:
        setup = json.loads(database.execute("SELECT json FROM about WHERE key = 'setup'").fetchone()[0])
        edit(setup)
        database.execute("UPDATE about SET json = ? WHERE key = 'setup'", [json.dumps(setup)])


def glimpses(run):
    return [(posting.time_s, posting.fact) for posting in run.record.file.of_types(["glimpse"])]


def test_questions_are_answered_by_the_stored_knowledge_and_alter_nothing():
    stored, run = Path("wall.run").read_bytes(), open_run("wall.run")
    assert "1.89 = 1.76 × (1 + 0.3 ×" in str(run.why("located(s1, _)"))  # as its tutorial shows
    assert "kb/confusion.pl:16" in str(run.why_not("phantom(s1, _)", at=3))
    assert run.ask("confused(s1)") and "took s1 for a real source" in str(run.trace())
    export_run(run, "wall.txt", format="audacity")
    write_report("wall.run", "wall.html")
    assert Path("wall.txt").read_text("utf-8") == "0.250000\t2.990000\tmale_speech | by p1 | at +175.1°\n"
    assert "wall.run" in Path("wall.html").read_text("utf-8")
    assert "front_back" in json.dumps(evaluate("wall.run").to_dict())
    assert run.what_if().run
    assert Path("wall.run").read_bytes() == stored


@pytest.mark.parametrize("settings", [{}, {"rival_ratio": 1}, {"localiser": "mixtures"}])
def test_with_its_input_a_what_if_equals_a_fresh_run(settings):
    what_if = open_run("wall.run").what_if(settings=settings)
    assert what_if.fidelity == "resimulation" and "another release" in what_if.notes[0]
    assert what_if.scene == listen_to("wall.toml", settings=STEERING | settings)
    assert what_if.baseline.scene() == listen_to("wall.toml", settings=STEERING)


@pytest.mark.parametrize("name", ["wall.run", "map.run", "live.run"])
def test_without_its_input_the_stored_measurements_serve_and_the_release_is_not_blamed(name):
    Path("wall.toml").unlink()
    run = open_run(name)
    same = run.what_if()
    assert (same.fidelity, same.until_s, same.changes, same.parting) == ("replay", run.duration_s, [], [])
    assert glimpses(same.run) == glimpses(run) and same.scene.turns == run.scene().turns
    ((then,), (now,)) = run.scene().sources, same.scene.sources
    assert now.azimuth_deg == pytest.approx(then.azimuth_deg, abs=2)


def test_the_tutorial_goes_on_from_a_stored_run():
    Path("wall.toml").unlink()
    run = open_run("wall.run")
    fixed = run.what_if(knowledge="ward")
    assert "ward/wall.pl:3" in str(fixed.parting[0].where)
    fixed.save("fixed.run")
    (source,) = open_run("fixed.run").what_if(knowledge="ward").scene.sources
    assert source.azimuth_deg == pytest.approx(5, abs=2) and not source.other_azimuths_deg
    ((last, _),) = run.sweep("wall_deg", 90, 180, goal="phantom(_, _)", knowledge="ward").flips
    assert last == pytest.approx(175, abs=3)
    comparison = str(compare_with_runs("wall.run", "ward"))
    assert "changes in 1 of 1" in comparison and "another release" in comparison


def test_stored_measurements_go_no_further_than_they_hold():
    run = open_run("live.run")
    turned = run.what_if(settings={"max_turn_deg": 25})
    assert turned.fidelity == "until" and turned.until_s < 1 and "move differently" in turned.reason
    measured = run.what_if(settings={"localiser": "mixtures"})  # which that release did not have
    assert (measured.fidelity, measured.run) == ("until", None)


def test_what_the_user_changed_is_kept():
    what_if = open_run("tuned.run").what_if(knowledge="starter")
    record = what_if.run.record
    assert {name: record.settings[name] for name in (*STEERING, "door_deg")} == STEERING | {"door_deg": 140}
    assert what_if.run.ask("given_up(s9, 0)") and what_if.run.ask("fired(face_the_door)")
    # It disabled these by lines that have moved since.
    assert "turn_at_random" not in record.rules and "turn_towards_likeliest" in record.rules
    assert "out_of_turns/1" not in {clause.indicator for clause in record.knowledge.clauses.values()}


def test_a_line_to_disable_is_the_one_that_the_run_cites():
    run = open_run("live.run")
    assert "kb/head.pl:67" in str(run.why("turned(_)"))
    assert "the head has listened" in run.what_if(disable="kb/head.pl:67").parting[0].text
    with pytest.raises(TwoEarsError, match="no counterpart"):
        run.what_if(disable="rules/head.py:1")


def test_an_edit_to_a_pack_is_the_change():
    run, prolog = open_run("tuned.run"), Path("starter/knowledge.pl")
    prolog.write_text(prolog.read_text().replace("% setting(max_turn_deg, 30)", "setting(max_turn_deg, 30)"))
    what_if = run.what_if(knowledge="starter")
    assert [one.record.settings["max_turn_deg"] for one in (what_if.baseline, what_if.run)] == [40, 30]
    assert what_if.parting


def test_a_change_that_cannot_be_left_out_is_compared_with_the_recorded_run():
    run, python = open_run("tuned.run"), Path("starter/rules.py")
    python.write_text(python.read_text().replace('do.setting("door_deg")', "10"))
    plain = open_run("wall.run")
    for what_if in (run.what_if(knowledge="starter"), plain.what_if(knowledge=SHIPPED["kb"])):
        assert what_if.baseline is what_if.original and "all that this release changes" in what_if.notes[0]
    assert what_if.scene == listen_to("wall.toml")


def test_the_input_is_heard_again_only_with_the_model_that_heard_it():
    run, settings = open_run("map.run"), {"tremor_deg": 2}
    assert "needs --model map.npz" in run.what_if(settings=settings).reason
    what_if = run.what_if(settings=settings, models="map.npz")
    assert what_if.scene == listen_to("wall.toml", models="map.npz", settings=STEERING | settings)


def test_kept_input_is_heard_again():
    scene, _ = perform(Listener(RATE, (-90, 90), run="kept.run", keep_input=True), 140)
    edit_setup("kept.run", lambda setup: setup.pop("edition"))
    what_if = open_run("kept.run").what_if(settings={"tremor_deg": 2})
    assert (what_if.fidelity, what_if.baseline.scene(), what_if.changes) == ("resimulation", scene, [])


def test_the_shell_stacks_changes_on_one_baseline():
    session = Session(open_run("live.run"), Change())
    assert not session.reload().parting
    assert session.push(Change({"half_sure_s": 1})).parting
    assert session.stack[0].baseline is session.stack[1].baseline


def test_its_python_is_never_executed():
    def doctor(setup):
        for _, _, files in setup["packs"]:
            files[-1][1] += "\nopen('executed', 'w')\n" * files[-1][0].endswith(".py")

    edit_setup("tuned.run", doctor)
    run = open_run("tuned.run")
    with pytest.raises(TwoEarsError, match="pass --knowledge starter"):
        run.what_if()
    assert run.what_if(knowledge="starter").run and not Path("executed").exists()


def test_a_pack_whose_name_has_been_taken_can_be_mended():
    declaration = ':- new_fact(scene, moving(source), "{source} moves").'
    edit_setup("tuned.run", lambda setup: setup["packs"][-1][2].append(["starter/more.pl", declaration]))
    Path("starter/more.pl").write_text(declaration.replace("moving", "walking"))
    assert "walking" in open_run("tuned.run").what_if(knowledge="starter").run.record.knowledge.types


def test_an_interrupted_run_is_compared_as_far_as_it_went():
    with sqlite3.connect("wall.run") as database:
        database.execute("DELETE FROM ticks WHERE time_s > 1")
    assert open_run("wall.run").what_if(knowledge=SHIPPED["kb"]).scene == listen_to("wall.toml")
    assert str(open_run("wall.run").what_if(knowledge=SHIPPED["kb"]))
