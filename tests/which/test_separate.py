import json

import numpy as np
import pytest
import soundfile
from matplotlib.image import imread
from scipy.signal import resample_poly
from stage import RATE, talker
from typer.testing import CliRunner

from twoears_expert import TwoEarsError
from twoears_expert.commands.app import app
from twoears_expert.geometry import lateral_deg
from twoears_expert.separation import separate

VOICES = {40: "male_1", -20: "female_1"}


def saved(folder, ears, rate=RATE):
    soundfile.write(folder / "talk.wav", ears, rate, subtype="FLOAT")
    return folder / "talk.wav"


def duet(folder):
    return saved(folder, sum(talker(*voice) for voice in VOICES.items()))


def assert_separated(made, images, least_db):
    assert len(made.files) == len(images)
    for source in made.scene.sources:
        truth = images[
            min(images, key=lambda azimuth_deg: abs(azimuth_deg - lateral_deg(source.azimuth_deg)))
        ]
        error = soundfile.read(made.files[source.id])[0] - truth
        assert np.square(error).sum() < np.square(truth).sum() * 10 ** (-least_db / 10)


@pytest.mark.parametrize(("rate", "seconds"), [(16000, 7), (44100, 3)])
def test_each_file_is_one_talker_and_they_add_up_to_the_input(tmp_path, rate, seconds):
    images = {
        where: resample_poly(talker(where, voice, seconds), rate, RATE)[:-7]
        for where, voice in VOICES.items()
    }
    made = separate(saved(tmp_path, sum(images.values()), rate), tmp_path / "out")
    assert_separated(made, images, 10)
    together = sum(soundfile.read(file)[0] for file in made.files.values())
    np.testing.assert_allclose(together, sum(images.values()), atol=2e-3)
    assert imread(made.picture).std() > 0.1
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == ["masks.png", "s1.wav", "s2.wav"]


def test_a_long_stretch_with_one_talker_is_all_that_talker_s(tmp_path):
    first, second = (talker(*voice) for voice in VOICES.items())
    images = {40: np.pad(first, [(RATE, 12 * RATE), (0, 0)]), -20: np.pad(second, [(13 * RATE, 0), (0, 0)])}
    assert_separated(separate(saved(tmp_path, sum(images.values())), tmp_path / "out"), images, 10)


def test_the_masks_follow_a_turn_of_the_head(tmp_path):
    images = {
        where: np.r_[talker(where, voice, 5)[: 2 * RATE], talker(where - 50, voice, 5)[2 * RATE :]]
        for where, voice in VOICES.items()
    }
    (tmp_path / "yaw.csv").write_text("time_s,yaw_deg\n0,0\n1.999,0\n2,50\n5,50\n")
    made = separate(saved(tmp_path, sum(images.values())), tmp_path / "out", yaw=tmp_path / "yaw.csv")
    assert_separated(made, images, 8)


def test_a_lone_talker_is_freed_from_noise(tmp_path):
    speech = np.pad(talker(40), ((RATE, 0), (0, 0)))
    noise = np.random.default_rng(0).normal(0, 0.008, speech.shape)
    made = separate(saved(tmp_path, speech + noise), tmp_path / "out")
    assert list(made.files) == ["s1", "rest"]
    assert (soundfile.read(made.files["s1"])[0] - speech).std() < 0.7 * noise.std()


def test_an_earlier_result_is_replaced_only_by_force(tmp_path):
    (out := tmp_path / "out").mkdir()
    for name in ("s9.wav", "notes.txt"):
        (out / name).write_text("mine")
    with pytest.raises(TwoEarsError, match=r"s9\.wav already exists"):
        separate(duet(tmp_path), out)
    result = CliRunner().invoke(app, ["separate", str(duet(tmp_path)), "-o", str(out), "--force", "--json"])
    assert json.loads(result.stdout)["files"] == {name: str(out / f"{name}.wav") for name in ("s1", "s2")}
    assert sorted(file.name for file in out.iterdir()) == ["masks.png", "notes.txt", "s1.wav", "s2.wav"]
    with pytest.raises(TwoEarsError, match="part of the input"):
        separate(out / "s1.wav", out, overwrite=True)


def test_a_mistake_leaves_nothing_behind(tmp_path):
    silence = saved(tmp_path, np.zeros((RATE, 2)))
    for output, problem in [("out", "No source"), ("talk.wav", "is a file"), ("no/out", "no folder")]:
        with pytest.raises(TwoEarsError, match=problem):
            separate(silence, tmp_path / output)
    assert list(tmp_path.iterdir()) == [silence]
