import numpy as np
import pytest
import soundfile
from audio_motor.microphones import RATE, picked_up, record, speech
from typer.testing import CliRunner

from twoears_expert import Listener
from twoears_expert.commands.train import train
from twoears_expert.errors import TwoEarsError
from twoears_expert.hearing.audio_motor import AudioMotorMap, OnsetCoder, code_of, onset_count
from twoears_expert.hearing.audio_motor.cues import NODES
from twoears_expert.hearing.where import DEFAULT_HEAD_MODEL
from twoears_expert.training.audio_motor import train_map


def test_cues_are_coded_from_onsets_and_not_from_what_follows():
    power = np.array([1e-3, 1, 1, 1, 1, 0.5, 0.3, 0.1], np.float32)
    itd_s = np.where(np.arange(8) < 4, 0.0004, -0.0008)
    cues = {"itd": itd_s[:, None].repeat(32, 1), "ild": np.full((8, 32), 20 * np.log10(3))}
    iid, itd = OnsetCoder(0.001).encode({**cues, "ratemap": power[:, None, None] * np.ones((32, 2))})[:, 0]
    assert np.average(NODES, weights=itd) == pytest.approx(0.4, abs=0.01)
    assert np.average(NODES, weights=iid) == pytest.approx((3 - 1) / (3 + 1), abs=0.01)


def test_silence_has_no_onsets():
    assert onset_count(code_of(np.zeros((RATE, 2), np.float32), 0.001)) == 0


@pytest.mark.parametrize(
    ("spacing_m", "name"), [(0.05, "{}/1.wav"), (0.18, "1/take2_az{}.wav"), (0.6, "mic_{}deg.flac")]
)
def test_a_calibrated_map_places_a_new_voice_between_its_directions(tmp_path, spacing_m, name):
    learnt = train_map(record(tmp_path / "takes", spacing_m, name, range(-90, 91, 10)))
    assert learnt.spacing_m == pytest.approx(spacing_m, abs=0.015)
    learnt.save(tmp_path / "map.npz")
    listener = Listener(RATE, models=[tmp_path / "map.npz"])
    listener.step(picked_up(speech("female_1", 2), -34, spacing_m))
    (source,) = listener.finish().to_dict()["sources"]
    assert source["azimuth_deg"] == pytest.approx(-34, abs=4)
    assert source["other_azimuths_deg"] == [pytest.approx(-146, abs=4)]


def test_noise_from_nowhere_is_no_source(tmp_path):
    train_map(record(tmp_path / "takes")).save(tmp_path / "map.npz")
    listener = Listener(RATE, models=[tmp_path / "map.npz"])
    listener.step(0.01 * np.random.default_rng(0).standard_normal((5 * RATE, 2)))
    assert listener.finish().to_dict()["sources"] == []


def test_the_command_makes_a_random_map_for_a_spacing(tmp_path):
    arguments = ["map", "--spacing-m", "0.1", "-o", str(tmp_path / "map.npz")]
    assert "DIR or --random" in str(CliRunner().invoke(train, arguments).exception)
    assert CliRunner().invoke(train, [*arguments, "--random"]).exit_code == 0
    assert AudioMotorMap.load(tmp_path / "map.npz").spacing_m == 0.1


def test_mistakes_in_recordings_are_named(tmp_path):
    with pytest.raises(TwoEarsError, match="no folder"):
        train_map(tmp_path / "gone")
    with pytest.raises(TwoEarsError, match="at least 3 directions"):
        train_map(record(tmp_path, azimuths_deg=[0, 30, 150]))
    soundfile.write(tmp_path / "60.wav", np.zeros((RATE, 2)), RATE)
    with pytest.raises(TwoEarsError, match=r"60\.wav is too short or steady, or one channel is silent"):
        train_map(tmp_path)
    with pytest.raises(TwoEarsError, match="in metres"):
        train_map(tmp_path, spacing_m=18)
    soundfile.write(tmp_path / "take1.wav", np.zeros((RATE, 2)), RATE)
    with pytest.raises(TwoEarsError, match=r"take1\.wav gives no azimuth"):
        train_map(tmp_path)


def test_mistakes_in_models_are_named(tmp_path):
    AudioMotorMap.random(0.18).save(path := tmp_path / "map.npz")
    np.savez(tmp_path / "head.npz", **np.load(DEFAULT_HEAD_MODEL))
    with pytest.raises(TwoEarsError, match="both localisers"):
        Listener(RATE, models=[path, tmp_path / "head.npz"])
    arrays = dict(np.load(path))
    np.savez(path, **{**arrays, "experience": 0 * arrays["experience"]})
    with pytest.raises(TwoEarsError, match="experience is out of range"):
        AudioMotorMap.load(path)
