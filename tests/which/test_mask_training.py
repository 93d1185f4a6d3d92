"""The mask trainers against independent sums, and `twoears train masks` as a user meets it."""

import re
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import typer
from scipy.special import log_expit
from typer.testing import CliRunner

from twoears_expert.commands.train_masks import masks
from twoears_expert.errors import TwoEarsError
from twoears_expert.hearing.events import SAMPLE_RATE
from twoears_expert.hearing.which.modulation_cues import LEVEL_CUES
from twoears_expert.hearing.which.speech_mask import SpeechMaskModel
from twoears_expert.training.masks import bands, network, pipeline
from twoears_expert.training.masks.corpus import read_material
from twoears_expert.training.masks.lessons import Lesson
from twoears_expert.training.masks.mixing import Material
from twoears_expert.training.masks.pipeline import MaskRecipe
from twoears_expert.world.sounds import read_clip, voice_file


def lesson(seed, frames=300):
    """Speech holds a quarter of the frames, five at a time, and raises the first cue by one deviation."""
    rng = np.random.default_rng(seed)
    ideal = np.tile((rng.random(frames // 5) < 0.25).repeat(5), (32, 1))
    cues = rng.normal(size=(9 + LEVEL_CUES, 32, frames)).astype(np.float32)
    cues[0] += ideal
    return Lesson(cues, ideal)


def accuracy(classifier):
    cues, ideal = lesson(99)
    return np.mean((classifier.log_odds(cues) > 0) == ideal)


def test_mixtures_find_bayes_odds_and_integration_beats_them(monkeypatch, tmp_path):
    monkeypatch.setattr(bands, "COMPONENTS", 1)
    monkeypatch.setattr(bands, "MACHINE_CELLS", 200)
    lessons, cues = [lesson(0, 5000)], lesson(1).cues
    mixtures = bands.fit_mixtures(lessons, lambda share: None)
    assert np.median(abs(mixtures.log_odds(cues) - (cues[0] - 0.5 + np.log(1 / 3)))) < 0.2

    SpeechMaskModel("log", bands.fit_machines(lessons, lambda share: None)).save(tmp_path / "model.npz")
    assert accuracy(SpeechMaskModel.load(tmp_path / "model.npz").classifier) > accuracy(mixtures) + 0.1


def test_the_network_learns_from_nothing_and_keeps_what_it_knew():
    taught = network.fit_network([lesson(seed, 30) for seed in range(25)], lambda share: None)
    assert accuracy(taught) > 0.95
    shifted = lesson(0, 30)._replace(cues=3 * lesson(0, 30).cues + 2)
    assert accuracy(network.fit_network([shifted], lambda share: None, taught)) > 0.95


def test_gradients_equal_finite_differences():
    rng, (cues, ideal) = np.random.default_rng(0), lesson(0, 20)
    net = network.random_network(len(cues), rng, channels=3)
    net = replace(net, **{name: getattr(net, name).astype(float) for name in net.AXES})
    for name, slope in network.gradients(net, cues, ideal).items():
        step = 1e-7 * rng.normal(size=slope.shape)
        low, high = (
            -log_expit(
                replace(net, **{name: getattr(net, name) + way}).log_odds(cues) * (2 * ideal - 1)
            ).mean()
            for way in (-step, step)
        )
        assert (high - low) / 2 == pytest.approx((slope * step).sum(), rel=1e-3, abs=0), name


def test_nothing_is_both_trained_on_and_held_out():
    numbers = np.arange(1.0, 1101)
    seen, unseen = Material(np.split(numbers[:1000], 10), {"fan": [numbers[1000:]]}).split(0.2)
    assert (len(seen.speech), len(unseen.speech), len(unseen.noises["fan"][0])) == (8, 2, 20)
    assert np.array_equal(
        np.hstack([*seen.speech, *unseen.speech, *seen.noises["fan"], *unseen.noises["fan"]]), numbers
    )


def write_folder(folder):
    time_s = np.arange(6 * 22050) / 22050
    for name in "Speech", "motor":
        (folder / name).mkdir()
    soundfile.write(folder / "motor" / "1.flac", 0.2 * (150 * time_s + np.sin(9 * time_s)) % 0.2 - 0.1, 22050)
    for voice in "male_1", "male_2", "female_1", "female_2", "male_1b", "male_2b", "female_1b", "male_1c":
        soundfile.write(
            folder / "Speech" / f"{voice}.wav", read_clip(voice_file(voice), SAMPLE_RATE), SAMPLE_RATE
        )


def test_the_command_improves_on_the_shipped_model_for_a_users_own_noise(monkeypatch, tmp_path):
    monkeypatch.setattr(pipeline, "HELD_OUT_SCENES", 6)
    write_folder(tmp_path)
    app = typer.Typer()
    app.command()(masks)
    arguments = [str(tmp_path), "-o", str(tmp_path / "mine.npz"), "--scenes", "20", "--workers", "2"]
    printed = CliRunner().invoke(app, arguments, catch_exceptions=False).stdout
    mine, shipped = map(float, re.findall(r"HIT-FA +([\d.]+)%", printed))
    assert mine > shipped
    assert SpeechMaskModel.load(tmp_path / "mine.npz").scale == "log"


def test_mistakes_name_their_cause(tmp_path):
    with pytest.raises(TwoEarsError, match="no folder"):
        read_material(tmp_path / "absent")
    with pytest.raises(TwoEarsError, match=r"0\.0 s of speech"):
        read_material(tmp_path)
    write_folder(tmp_path)
    (tmp_path / "motor" / "1.flac").unlink()
    with pytest.raises(TwoEarsError, match=r"0\.0 s of noise"):
        read_material(tmp_path)
    with pytest.raises(TwoEarsError, match="Did you mean linear"):
        MaskRecipe(ams="lineal")
