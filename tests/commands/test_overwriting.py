"""No command replaces a file unless it is asked to."""

import os

import pytest
import soundfile
import typer
from stage import BEHIND_THE_HEAD, RATE, talker
from typer.testing import CliRunner

from twoears_expert import TwoEarsError
from twoears_expert.commands.app import app
from twoears_expert.formats.output import check_writable, replacing

WRITERS = [
    "demo -o mine.run",
    "run talk.wav -o mine.run",
    "run talk.wav --save-map mine.npz",
    "run . -o mine.run",
    "listen talk.raw --rate 16000 -o mine.run",
    "what-if {run} --set max_turn_deg=20 -o mine.run",
    "simulate {scene} -o mine.wav",
    "simulate {scene} -o truth.wav",
    "features talk.wav -o mine.npz",
    "train head absent.sofa -o mine.npz",
    "train sounds . -o mine.npz",
    "train voices . -o mine.npz",
    "train map --random -o mine.npz",
    "train masks . -o mine.npz",
    "export {run} --format csv -o mine.csv",
    "report {run} -o mine.html",
    "report {run} -o mine.png",
    "init .",
    "init mine.run",
]


@pytest.mark.parametrize("line", WRITERS)
def test_a_file_in_the_way_is_left_alone(line, tmp_path, demo_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("talk.wav", "talk.raw"):
        soundfile.write(name, talker(30), RATE, "PCM_16")
    for name in ("mine.run", "mine.npz", "mine.wav", "mine.csv", "mine.html", "mine.png", "truth.json"):
        (tmp_path / name).write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    words = [word.format(run=demo_path, scene=BEHIND_THE_HEAD) for word in line.split()]
    with pytest.raises(TwoEarsError, match=r"exists|is a file"):
        CliRunner().invoke(app, words, catch_exceptions=False)
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


def test_every_command_with_an_output_has_force():
    commands = [typer.main.get_command(app)]
    for command in commands:
        commands += getattr(command, "commands", {}).values()
        flags = {flag for parameter in command.params for flag in parameter.opts}
        assert "--force" in flags or "--output" not in flags, command.name
    assert len(commands) > 20


def test_a_file_that_appears_during_the_work_is_left_alone(tmp_path):
    with pytest.raises(TwoEarsError, match="exists"), replacing(path := tmp_path / "a.txt", False) as scratch:
        scratch.write_text("new")
        path.write_text("mine")
    assert [found.read_text() for found in tmp_path.iterdir()] == ["mine"]


def test_a_pipe_or_a_broken_link_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "link").symlink_to("unmounted")
    with pytest.raises(TwoEarsError, match="device or a pipe"):
        check_writable(tmp_path / "pipe", overwrite=True)
    with pytest.raises(TwoEarsError, match="exists"):
        check_writable(tmp_path / "link", overwrite=False)
