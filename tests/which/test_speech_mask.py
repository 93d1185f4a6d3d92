"""The shipped mask model and its cues, on synthetic voices that it has never heard."""

import numpy as np
import pytest

from twoears_expert import features
from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.model_file import read_model, write_model
from twoears_expert.hearing.events import SAMPLE_RATE
from twoears_expert.hearing.what import DEFAULT_SOUND_MODEL
from twoears_expert.hearing.which.band_classifiers import neighbourhoods
from twoears_expert.hearing.which.modulation_cues import LEVEL_CUES, RATEMAP, cell_cues
from twoears_expert.hearing.which.speech_mask import DEFAULT_MASK_MODEL, SpeechMaskModel
from twoears_expert.training.masks.mixing import Mixture
from twoears_expert.training.masks.pipeline import score
from twoears_expert.world.sounds import generate, read_clip, voice_file

MODEL = SpeechMaskModel.load(DEFAULT_MASK_MODEL)


def mixture(noise, duration_s=3):
    samples = duration_s * SAMPLE_RATE
    speech = np.resize(read_clip(voice_file("male_1"), SAMPLE_RATE), samples)
    rng = np.random.default_rng(0)
    return Mixture(speech, np.resize(generate(noise, 0, SAMPLE_RATE, rng), samples)).at(0)


@pytest.mark.parametrize("duration_s", [3, 13])
def test_speech_is_found_in_noise_however_long_it_lasts(duration_s):
    assert score(MODEL, [mixture("pink", duration_s)]).hit_fa > 0.6


def test_noise_alone_is_not_speech_and_silence_is_certainly_not():
    assert np.mean(MODEL.probabilities(mixture("pink").noise) > 0.5) < 0.02
    assert not MODEL.probabilities(np.zeros(SAMPLE_RATE)).any()


def test_the_mask_does_not_depend_on_the_level():
    audio = mixture("pink").audio
    np.testing.assert_allclose(MODEL.probabilities(audio * 1e-7), MODEL.probabilities(audio), atol=0.01)


@pytest.mark.parametrize("samples", [0, 319, 320, 479, 480, 64319, 64320, 130001])
def test_the_mask_lies_on_the_ratemaps_grid(samples):
    audio = np.random.default_rng(0).normal(size=samples)
    audio[1:100000] = 0
    mask = MODEL.probabilities(audio)
    assert (
        mask.shape == features(np.column_stack([audio, audio]), SAMPLE_RATE, "ratemap")["ratemap"].shape[:2]
    )
    assert ((mask >= 0) & (mask <= 1)).all()


@pytest.mark.parametrize(
    "scale, rates_hz", [("log", np.geomspace(4, 1024, 9)), ("linear", np.linspace(15.625, 400, 15))]
)
def test_a_modulation_raises_its_own_filter_most(scale, rates_hz):
    time_s, band = np.arange(SAMPLE_RATE) / SAMPLE_RATE, 27
    carrier = np.sin(2 * np.pi * RATEMAP.centres_hz(SAMPLE_RATE)[band] * time_s)
    steady, beating = (
        cell_cues(carrier * (1 + depth * np.sin(2 * np.pi * rates_hz[5] * time_s)), scale)
        for depth in (0, 0.5)
    )
    assert np.exp(beating - steady)[:-LEVEL_CUES, band, 30:70].mean(axis=1).argmax() == 5


def test_a_lone_cell_is_seen_from_a_causal_plus():
    log_odds = np.full((32, 20), -50.0)
    log_odds[10, 5] = 50
    seen_from = np.argwhere(neighbourhoods(log_odds).any(axis=2)).tolist()
    assert seen_from == sorted([[band, 5] for band in range(6, 15)] + [[10, 6], [10, 7]])


@pytest.mark.parametrize(
    "audio, complaint",
    [(np.ones((800, 2)), "mono"), (np.full(800, np.nan), "NaN"), (np.ones(800, np.int16), "floating point")],
)
def test_wrong_audio_is_refused(audio, complaint):
    with pytest.raises(TwoEarsError, match=complaint):
        MODEL.probabilities(audio)


def test_wrong_files_are_refused(tmp_path):
    arrays = read_model(DEFAULT_MASK_MODEL, "masks", 1).arrays
    kept = {name: arrays[name] for name in (*MODEL.classifier.AXES, "classifier")}
    write_model(tmp_path / "odd.npz", "masks", 1, kept | {"scale": "linear"})
    for path, complaint in (
        (tmp_path / "odd.npz", "wrong shape"),
        (DEFAULT_SOUND_MODEL, "masks model is needed"),
    ):
        with pytest.raises(TwoEarsError, match=complaint):
            SpeechMaskModel.load(path)
