"""`twoears train sounds`, as a user meets it."""

import numpy as np
import pytest
import soundfile
import typer
from typer.testing import CliRunner

from twoears_expert.commands.train_sounds import sounds
from twoears_expert.errors import TwoEarsError
from twoears_expert.hearing.events import SAMPLE_RATE
from twoears_expert.hearing.what import DEFAULT_SOUND_MODEL, Namer, SoundModel
from twoears_expert.hearing.what.feature_set import FeatureSet
from twoears_expert.training.event_scenes import EventScenes
from twoears_expert.training.sounds.audition import Audition
from twoears_expert.training.sounds.clips import Clip, read_folder
from twoears_expert.world.sounds import generate, read_clip, voice_file

LABEL = "[red]Sirène d'été"


def siren(seed, rate=SAMPLE_RATE):
    rng, time_s = np.random.default_rng(seed), np.arange(rate) / rate
    pitch_hz = rng.uniform(600, 800) * (1 + time_s * rng.uniform(2.5, 3.5) % 1)
    return 0.3 * np.sin(2 * np.pi * np.cumsum(pitch_hz) / rate)


def write_sirens(folder, count):
    folder.mkdir(parents=True)
    for number in range(count):
        soundfile.write(folder / f"{number}.wav", siren(number, 22050), 22050)


def run(*arguments):
    app = typer.Typer()
    app.command()(sounds)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def scenes():
    return EventScenes(seed=7)


def test_one_class_is_learnt_from_ten_clips_and_leaves_the_shipped_ones_alone(tmp_path, scenes):
    write_sirens(tmp_path / "clips" / LABEL, 10)
    printed = run(tmp_path / "clips", "-o", tmp_path / "mine.npz", "--scenes", 60)
    assert LABEL in printed and "BAC2" in printed

    shipped, mine = SoundModel.load(DEFAULT_SOUND_MODEL), SoundModel.load(tmp_path / "mine.npz")
    namer, rng = Namer([shipped, mine]), np.random.default_rng(0)
    assert namer.labels == (*shipped.labels, LABEL)
    for label, dry in {
        LABEL: siren(100),
        "male_speech": read_clip(voice_file("male_1"), SAMPLE_RATE),
        "phone": generate("phone", 0, SAMPLE_RATE, rng),
    }.items():
        scores = namer.scores(scenes.hear(dry, rng, namer.requests)[0][0])
        assert max(scores, key=scores.get) == label
        assert sum(scores.values()) <= 1 + 1e-6


def test_the_cache_changes_nothing_and_spares_the_scenes(tmp_path, scenes, monkeypatch):
    clips, both = [Clip("siren", "one", siren(0))], FeatureSet(("gfcc", "texture"))
    fresh, cached = Audition(scenes, 4).examples(clips, both), Audition(scenes, 4, tmp_path / "cache")
    for name in both.families:
        cached.examples(clips, FeatureSet((name,)))
    other_scenes = Audition(EventScenes(seed=8), 4, tmp_path / "cache").examples(clips, both)
    assert not np.array_equal(other_scenes.vectors, fresh.vectors)

    with monkeypatch.context() as patch:
        patch.delattr(EventScenes, "hear")
        np.testing.assert_array_equal(cached.examples(clips, both).vectors, fresh.vectors)
    for path in (tmp_path / "cache").iterdir():
        path.write_text("damaged")
    np.testing.assert_array_equal(cached.examples(clips, both).vectors, fresh.vectors)


def test_a_folder_within_a_class_is_one_recording(tmp_path):
    write_sirens(tmp_path / "siren", 2)
    write_sirens(tmp_path / "siren" / "monday", 3)
    (tmp_path / "siren" / "._0.wav").write_text("what macOS leaves behind")
    clips = read_folder(tmp_path)
    assert (len(clips), len({clip.recording for clip in clips})) == (5, 3)


@pytest.mark.parametrize(
    ("folder", "options", "complaint"),
    [
        ("nowhere", [], "There is no folder"),
        ("few/siren", [], "has no subfolder"),
        ("few", [], "at least 3 recordings"),
        ("few", ["--trainer", "svn"], "Did you mean svm"),
        ("few", ["--select", "laso"], "Did you mean lasso"),
        ("few", ["--features", "gfcc,gabour"], "Did you mean gabor"),
        ("few", ["--block-s", "nan"], "Blocks cannot last"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(tmp_path, folder, options, complaint):
    write_sirens(tmp_path / "few" / "siren", 2)
    with pytest.raises(TwoEarsError, match=complaint):
        run(tmp_path / folder, "-o", tmp_path / "mine.npz", *options)
    assert not (tmp_path / "mine.npz").exists()


def test_an_existing_file_is_kept(tmp_path):
    (tmp_path / "mine.npz").write_text("precious")
    with pytest.raises(TwoEarsError, match="already exists"):
        run(tmp_path, "-o", tmp_path / "mine.npz")
    assert (tmp_path / "mine.npz").read_text() == "precious"
