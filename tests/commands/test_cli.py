import json
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from stage import BEHIND_THE_HEAD, RATE, talker
from typer.testing import CliRunner

from twoears_expert import TwoEarsError
from twoears_expert.commands.app import app
from twoears_expert.commands.display import show_scene
from twoears_expert.commands.prompt import Words
from twoears_expert.commands.shell_commands import command_table
from twoears_expert.hearing.audio_motor import AudioMotorMap
from twoears_expert.inquiry.change import Change
from twoears_expert.inquiry.session import Session
from twoears_expert.scene import Scene, Source


def twoears(*arguments, typed=None):
    return CliRunner().invoke(app, list(map(str, arguments)), input=typed, catch_exceptions=False)


def test_a_recording_with_its_head_yaw_is_resolved(tmp_path):
    soundfile.write(tmp_path / "talk.wav", np.concatenate([talker(140)[:RATE], talker(170)[RATE:]]), RATE)
    (tmp_path / "yaw.csv").write_text("time_s,yaw_deg\n0,0\n1,0\n1.001,-30\n3,-30\n")
    result = twoears(
        "run", tmp_path / "talk.wav", "--yaw", tmp_path / "yaw.csv", "-o", tmp_path / "r.run", "--json"
    )
    (source,) = json.loads(result.stdout)["sources"]
    assert (source["azimuth_deg"], source["other_azimuths_deg"]) == (pytest.approx(140, abs=5), [])
    assert "is a phantom" in twoears("why", tmp_path / "r.run", "located(s1, _)").stdout


def test_a_mono_recording_is_told_why_it_has_no_direction(tmp_path):
    soundfile.write(tmp_path / "mono.wav", talker(30)[:, 0], RATE)
    printed = twoears("run", tmp_path / "mono.wav").stdout
    assert printed.startswith("No direction was found. Mono") and "male_speech" in printed


@pytest.mark.parametrize("distance_m", [None, 1.23])
def test_a_distance_is_shown_only_where_there_is_one(distance_m, capsys):
    show_scene(Scene([Source("s1", 30, [], 0.9, [], distance_m), Source("s2", 0, [], 0.9, [])]))
    printed = capsys.readouterr().out
    assert ("distance" in printed, printed.count("1.2 m")) == (bool(distance_m), bool(distance_m))


def test_the_input_is_never_overwritten_by_its_run(tmp_path):
    soundfile.write(path := tmp_path / "talk.wav", talker(30), RATE)
    with pytest.raises(TwoEarsError, match="part of the input"):
        twoears("run", path, "-o", path, "--force")


def test_a_map_that_has_learnt_from_sight_can_be_saved(tmp_path):
    scene, first, learnt = (
        BEHIND_THE_HEAD.with_name("thesis_4_other_sounds.toml"),
        tmp_path / "a.npz",
        tmp_path / "b.npz",
    )
    with pytest.raises(TwoEarsError, match="No audio-motor map"):
        twoears("run", scene, "--save-map", learnt)
    twoears("train", "map", "--random", "-o", first)
    twoears("run", scene, "--model", first, "--save-map", learnt)
    assert AudioMotorMap.load(learnt).error_deg < AudioMotorMap.load(first).error_deg


def test_run_and_what_if_take_the_same_options(demo_path):
    change = ["--set", "max_turn_deg=30", "--without", "confused(s1)", "--from", 0, "--to", 1.5, "--json"]
    what_if = json.loads(twoears("what-if", demo_path, *change).stdout)
    assert what_if["scene"] == json.loads(twoears("run", BEHIND_THE_HEAD, *change).stdout)
    assert what_if["fidelity"] == "resimulation" and what_if["changes"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["trace"],
        ["ask", "located(S, A)"],
        ["why", "turned(_)"],
        ["why-not", "given_up(_, _)"],
        ["what-if", "--sweep", "half_sure_s=0.1:1"],
    ],
)
def test_every_question_has_json(demo_path, arguments):
    assert json.loads(twoears(arguments[0], demo_path, *arguments[1:], "--json").stdout)


def test_settings_and_rules_give_meaning_value_and_place(pack):
    folder = pack(a_pl="\nsetting(rival_ratio, 0.7).")
    (setting,) = json.loads(twoears("settings", "rival_ratio", "--knowledge", folder, "--json").stdout)
    assert (setting["value"], setting["places"]) == (0.7, [f"{folder}/a.pl:2"])
    assert "RivalSupport >= Ratio * BestSupport." in twoears("rules", "confused").stdout
    assert "gave up turning" in twoears("rules").stdout


def test_a_user_s_words_are_not_markup(pack):
    result = twoears("demo", "--knowledge", pack(a_pl="located('[/bold]\\e[2J', 10)."))
    assert "[/bold]\ufffd[2J" in result.stdout


def test_a_mistake_is_one_line_on_stderr_and_help_loads_nothing_heavy():
    code = (
        "import sys, atexit; atexit.register(lambda: print('numpy' in sys.modules));"
        "from twoears_expert.commands.app import main; main()"
    )
    failed, helped = (
        subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
        for arguments in (["demo", "--set", "rival_ratio=7"], ["--help"])
    )
    assert (failed.returncode, failed.stderr) == (
        1,
        "Error: rival_ratio must be a number from 0 to 1, not 7.\n",
    )
    assert helped.stdout.endswith("False\n")


def test_the_shell_steps_through_time(demo_path, demo):
    turn_s = demo.scene().turns[0].time_s
    output = twoears(
        "shell", demo_path, typed=f"at {turn_s}\nagenda\nfacts confused\nstep -1\nnow(T)\nnext\nnow(T).\n"
    ).stdout
    assert "take_a_step" in output and "confused(s1)" in output
    assert output.index(f"T = {turn_s - 0.1:.1f}") < output.index(f"T = {turn_s}")


def test_the_shell_stacks_changes_and_undoes_them(demo_path):
    typed = "set max_turn_deg = 25\nwithout worth_a_turn(_, _)\nturned(A)\n"
    typed += "undo\nturned(A)\ndiff\nundo\nturned(A)\n"
    result = twoears("shell", demo_path, typed=typed)
    assert result.exit_code == 0
    assert result.stdout.index("false") < result.stdout.index("A = 25") < result.stdout.index("A = 60")


def test_the_shell_goes_on_after_a_mistake_but_a_pipe_hears_of_it(demo_path):
    result = twoears("shell", demo_path, typed="wy x\nwhy\nundo\nat soon\nhelp\nhelp why\nbelieved(s1)\n")
    assert result.exit_code == 1
    assert result.stderr.count("Error:") == 4 and "true" in result.stdout


def test_reload_takes_up_an_edit(demo, pack):
    session = Session(demo, Change.of(knowledge=pack(a_pl="setting(max_turn_deg, 30).")))
    assert session.reload().scene.turns[0].to_deg == 30
    pack(a_pl="setting(max_turn_deg, 20).")
    assert session.reload().scene.turns[0].to_deg == 20


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("why-n", "why-not"),
        ("why conf", "confused"),
        ("why located(s", "s1"),
        ("set riv", "rival_ratio"),
        ("why x --f", "--full"),
        ("disable give", "give_up"),
    ],
)
def test_completion(demo, typed, offered):
    words = Words(Session(demo, Change()), command_table())
    assert offered in [one.text for one in words.get_completions(Document(typed), CompleteEvent())]
