import subprocess
import sys

import numpy as np
import pytest
import soundfile
from stage import RATE, talker

from twoears_expert import listen_to, open_run
from twoears_expert.errors import TwoEarsError
from twoears_expert.geometry import lateral_deg
from twoears_expert.world import open_world

EARS = np.random.default_rng(0).uniform(-1, 1, (20000, 2)).astype(np.float32)


@pytest.fixture
def recording(tmp_path):
    soundfile.write(tmp_path / "ears.wav", EARS, 8000, subtype="FLOAT")
    return tmp_path / "ears.wav"


def test_a_recording_plays_as_it_is_and_cannot_turn(recording):
    with open_world(recording) as world:
        world.turn_to(30)
        blocks = list(iter(world.read, None))
    assert (world.sample_rate, world.duration_s, world.head_range_deg) == (8000, 2.5, (0, 0))
    assert {block.head_deg for block in blocks} == {0}
    np.testing.assert_array_equal(np.concatenate([block.audio for block in blocks]), EARS)


def test_yaw_is_interpolated_the_short_way_and_held_at_the_ends(recording):
    yaw = recording.with_name("yaw.csv")
    yaw.write_text("time_s,yaw_deg\n1,170\n2,-170\n")
    with open_world(recording, yaw) as world:
        before, during, after = (block.head_deg for block in iter(world.read, None))
    assert (before, after, world.files) == (170, -170, [recording, yaw])
    np.testing.assert_allclose(during[[0, 2000, 4000, 6000]], [170, 175, 180, -175])


def test_yaw_on_another_clock_does_not_pass_in_silence(recording, caplog):
    yaw = recording.with_name("yaw.csv")
    yaw.write_text("time,yaw\n1700000000,5\n")
    with pytest.raises(TwoEarsError, match="from the start of the audio"):
        open_world(recording, yaw)
    yaw.write_text("time,yaw\n0,5\n2500,9\n")
    open_world(recording, yaw).close()
    assert "milliseconds" in caplog.text


def test_a_recording_needs_no_slow_imports(recording):
    script = (
        "import sys; from twoears_expert.world import open_world; open_world(sys.argv[1]).read();"
        "print({'scipy.signal', 'h5py'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, recording], text=True).strip() == "set()"


def test_a_what_if_hears_the_same_channels_again(tmp_path):
    soundfile.write(tmp_path / "four.wav", np.hstack([talker(-50), talker(40)]), RATE, subtype="FLOAT")
    scene = listen_to(tmp_path / "four.wav", channels="2,3", run=tmp_path / "a.run")
    assert lateral_deg(scene.sources[0].azimuth_deg) == pytest.approx(40, abs=6)
    with open_run(tmp_path / "a.run") as run:
        again = run.what_if(settings={"event_start_db": 10.01})
    assert (again.fidelity, again.scene.sources) == ("resimulation", scene.sources)
