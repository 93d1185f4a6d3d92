import json

import numpy as np
import pytest
import soundfile
import typer
from typer.testing import CliRunner

from twoears_expert.commands.simulate import simulate
from twoears_expert.errors import TwoEarsError
from twoears_expert.world import open_world
from twoears_expert.world.render import render_scene


@pytest.fixture
def scene(tmp_path):
    path = tmp_path / "scene.toml"
    path.write_text(
        'duration_s = 1\n[[source]]\nsound = "phone"\nlabel = "ring"\nstart_s = 0.5\npath = [[0, 0], [2, 80]]'
    )
    return path


def test_the_command_writes_audio_and_truth(scene):
    yaw, output = scene.with_name("yaw.csv"), scene.with_name("[red]out.wav")
    yaw.write_text("time_s,yaw_deg\n0,0\n0.5,-20\n")
    app = typer.Typer()
    app.command()(simulate)
    result = CliRunner().invoke(app, [str(scene), "-o", str(output), "--yaw", str(yaw)])
    assert "[red]out.wav" in result.output
    truth = json.loads(output.with_suffix(".json").read_text())
    assert truth["head_track"] == [[0, 0], [0.5, -20], [1, -20]]
    assert [(source["label"], source["track"]) for source in truth["sources"]] == [
        ("ring", [[0.5, 20], [1, 40]])
    ]
    blocks = [block.audio for block in iter(open_world(scene, yaw).read, None)]
    np.testing.assert_array_equal(soundfile.read(output)[0], np.concatenate(blocks))


def test_an_existing_file_is_replaced_only_when_asked(scene):
    output, truth = scene.with_name("out.wav"), scene.with_name("out.json")
    truth.write_text("mine")
    with pytest.raises(TwoEarsError, match="already exists"):
        render_scene(scene, output)
    assert (truth.read_text(), sorted(scene.parent.iterdir())) == ("mine", [truth, scene])
    render_scene(scene, output, overwrite=True)
    assert json.loads(truth.read_text())["duration_s"] == 1


def test_a_scene_never_overwrites_its_own_sound(scene):
    output = scene.with_name("out.wav")
    render_scene(scene, output)
    scene.write_text('[[source]]\nfile = "out.wav"\nazimuth_deg = 0')
    with pytest.raises(TwoEarsError, match="own sounds"):
        render_scene(scene, output, overwrite=True)
