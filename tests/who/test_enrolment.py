import numpy as np
import pytest
import soundfile
import typer
from scipy.signal import resample_poly
from typer.testing import CliRunner
from who.talkers import RATE, event_of, in_a_room, sentence

from twoears_expert.commands.train_voices import voices
from twoears_expert.errors import TwoEarsError
from twoears_expert.hearing.who import VoiceModel
from twoears_expert.training.voices import enrolment, trainer


def write(path, audio, rate=RATE):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, audio, rate)


def train(folder, *options):
    app = typer.Typer()
    app.command()(voices)
    arguments = [folder, "-o", folder.parent / "team.npz", *options]
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def likenesses(folder, name):
    model = VoiceModel.load(folder.parent / "team.npz")
    heard = model.voiceprint(event_of(model, sentence(name), -30))
    return {person: model.likeness(voice, heard) for person, voice in model.enrolled.items()}


@pytest.fixture
def team(tmp_path, monkeypatch):
    monkeypatch.setattr(enrolment, "VENUES", enrolment.REPLAYS)  # for speed
    write(tmp_path / "team" / "Zoë [b]" / "one.wav", resample_poly(sentence("female_1"), 3, 1), 3 * RATE)
    write(tmp_path / "team" / "Bo" / "monday" / "one.flac", sentence("male_1"))
    return tmp_path / "team"


@pytest.mark.parametrize("is_binaural", [False, True])
def test_an_enrolled_person_is_known_by_other_words(team, is_binaural):
    if is_binaural:
        write(team / "Zoë [b]" / "one.wav", in_a_room(sentence("female_1"), 50))
    assert "Zoë [b]" in train(team)
    found = likenesses(team, "female_2")
    assert found["Zoë [b]"] > max(found["Bo"], 0) + 3


def test_one_microphone_on_two_channels_is_mono_and_replays_add_no_speech(team):
    train(team)
    mono = VoiceModel.load(team.parent / "team.npz").enrolled["Bo"]
    write(team / "Bo" / "monday" / "one.flac", np.tile(sentence("male_1")[:, None], 2))
    train(team, "--force")
    doubled = VoiceModel.load(team.parent / "team.npz").enrolled["Bo"]
    assert np.allclose(doubled.statistics[0], mono.statistics[0])
    assert mono.speech_s == pytest.approx(len(sentence("male_1")) / RATE, rel=0.25)


def test_people_can_be_added_later(team):
    train(team)
    write(team.parent / "new" / "Cy" / "one.wav", sentence("male_2"))
    train(team.parent / "new", "--add-to", team.parent / "team.npz", "--force")
    assert list(likenesses(team, "male_2")) == ["Bo", "Zoë [b]", "Cy"]


@pytest.mark.parametrize(("method", "features"), [("gmm-ubm", "gfcc"), ("i-vector", "average-ratemap")])
def test_a_new_model_learns_from_the_people_themselves(team, method, features, monkeypatch):
    monkeypatch.setitem(trainer.COMPONENTS, method, 8)  # for speed
    monkeypatch.setattr(trainer, "SPEEDS_PERCENT", (90, 100, 110))
    train(team, "--method", method, "--features", features, "--effort", 0.1)
    hers, his = likenesses(team, "female_2"), likenesses(team, "male_1")
    assert hers["Zoë [b]"] > his["Zoë [b]"]
    assert his["Bo"] > hers["Bo"]
    assert list(VoiceModel.load(team.parent / "team.npz").requests) == ["ratemap"]


@pytest.mark.parametrize(
    ("audio", "complaint"),
    [
        (np.zeros(3 * RATE), "is silent"),
        (np.full((3 * RATE, 4), 0.1), "has 4 channels"),
        (sentence("male_2")[:RATE], "needs at least 2 s"),
        (np.random.default_rng(0).normal(0, 0.1, (3 * RATE, 2)), "stands out"),
    ],
)
def test_useless_clips_are_named(team, audio, complaint):
    write(team / "Cy" / "one.wav", audio)
    with pytest.raises(TwoEarsError, match=complaint) as error:
        train(team)
    assert "Cy" in str(error.value)
    assert not (team.parent / "team.npz").exists()


@pytest.mark.parametrize(
    ("folder", "options", "complaint"),
    [
        ("nowhere", [], "no folder"),
        ("Zoë [b]", [], "no subfolders"),
        ("Bo", ["--method", "gmm-ubm"], "at least two people"),
        ("", ["--method", "ivector"], "Did you mean i-vector"),
        ("", ["--features", "gfc"], "Did you mean gfcc"),
        ("", ["--effort", "nan"], "from 0.1 to 20"),
        ("", ["--features", "gfcc", "--add-to", "old.npz"], "Choose one"),
    ],
)
def test_mistakes_are_explained(team, folder, options, complaint):
    with pytest.raises(TwoEarsError, match=complaint):
        train(team / folder, *options)
