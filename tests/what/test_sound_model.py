import subprocess
import sys

import numpy as np
import pytest

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.model_file import model_kind
from twoears_expert.hearing.events import SAMPLE_RATE
from twoears_expert.hearing.what import DEFAULT_SOUND_MODEL, Namer, SoundModel
from twoears_expert.training.event_scenes import EventScenes
from twoears_expert.world.sounds import generate, read_clip, voice_file


@pytest.fixture(scope="module")
def scores_of():
    namer, scenes = Namer([SoundModel.load(DEFAULT_SOUND_MODEL)]), EventScenes(seed=5)

    def scores(dry):
        rng = np.random.default_rng(0)
        events = [max(scenes.hear(dry, rng, namer.requests)[0], key=lambda e: e.duration_s) for _ in range(5)]
        return {label: np.median([namer.scores(event)[label] for event in events]) for label in namer.labels}

    return scores


@pytest.mark.parametrize("voice", ["female_1", "female_2", "male_1", "male_2"])
def test_synthetic_voices_that_were_never_trained_on_are_speech(scores_of, voice):
    assert scores_of(read_clip(voice_file(voice), SAMPLE_RATE))[f"{voice[:-2]}_speech"] > 0.8


def test_the_simulators_ringer_is_a_phone(scores_of):
    assert scores_of(generate("phone", 0, SAMPLE_RATE, np.random.default_rng(0)))["phone"] > 0.5


def test_a_sound_of_no_class_scores_low(scores_of):
    time_s = np.arange(2 * SAMPLE_RATE) / SAMPLE_RATE
    assert max(scores_of(np.sin(2 * np.pi * 333 * time_s)).values()) < 0.3


def test_a_model_survives_saving_and_is_not_replaced_by_accident(tmp_path):
    path, model = tmp_path / "mine.npz", SoundModel.load(DEFAULT_SOUND_MODEL)
    model.save(path)
    assert model_kind(path) == "sounds"
    assert path.stat().st_size < 8e6
    with np.load(path) as saved, np.load(DEFAULT_SOUND_MODEL) as shipped:
        np.testing.assert_equal(dict(saved), dict(shipped))
    with pytest.raises(TwoEarsError, match="already exists"):
        model.save(path)


@pytest.mark.parametrize(
    ("name", "spoil", "complaint"),
    [
        ("labels", lambda labels: [*labels, "cat"], "weights has the wrong shape"),
        ("labels", lambda _: 3, "no list of labels"),
        ("families", lambda _: ["timbre"], "features that this release lacks"),
        ("classifier", lambda _: "Oracle", "classifier that this release lacks"),
        ("block_s", lambda _: 0, "block length"),
        ("supports", lambda values: values[:, 1:], "supports has the wrong shape"),
        ("gains", lambda values: values * np.nan, "gains is not finite"),
        ("classes", lambda values: values + 1, "specimen"),
    ],
)
def test_a_spoilt_file_is_refused(tmp_path, name, spoil, complaint):
    with np.load(DEFAULT_SOUND_MODEL) as shipped:
        np.savez(tmp_path / "bad.npz", **{**shipped, name: spoil(shipped[name])})
    with pytest.raises(TwoEarsError, match=complaint):
        SoundModel.load(tmp_path / "bad.npz")


def test_naming_needs_none_of_the_training_libraries():
    code = "import sys; from twoears_expert.hearing.what import *; SoundModel.load(DEFAULT_SOUND_MODEL)"
    code += "; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "twoears_expert.hearing.what" in modules.split()
    assert not {"sklearn", "scipy.stats"} & set(modules.split())
