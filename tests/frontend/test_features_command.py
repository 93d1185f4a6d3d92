import numpy as np
import pytest
import soundfile
import typer
from numpy.testing import assert_array_equal
from typer.testing import CliRunner

from twoears_expert.commands import features as command
from twoears_expert.errors import TwoEarsError
from twoears_expert.frontend import FEATURES, HAIR_CELLS, features


@pytest.fixture
def twoears_features(tmp_path, monkeypatch, noise):
    monkeypatch.chdir(tmp_path)
    soundfile.write("in.wav", noise, 22050, subtype="FLOAT")
    app = typer.Typer(rich_markup_mode=None)
    app.command()(command.features)
    return lambda words: CliRunner().invoke(app, words, catch_exceptions=False).output


def test_it_saves_what_the_function_returns(twoears_features, noise):
    said = twoears_features("in.wav -o out.npz -r itd,gfcc -r onset --channels 20 --set hop_s=0.02")
    expected = features(noise, 22050, ["itd", "gfcc", "onset"], 20, hop_s=0.02)
    with np.load("out.npz") as saved:
        assert set(saved) == {*expected, "sample_rate", "centres_hz"}
        for name, values in expected.items():
            assert_array_equal(saved[name], values)
    assert "itd (18, 20)" in said


def test_a_pair_of_channels_picks_the_ears(twoears_features, noise):
    soundfile.write("three.wav", noise[:, [1, 1, 0]], 22050, subtype="FLOAT")
    twoears_features("three.wav -o out.npz -r ild --channels 2,0 --channels 8")
    with np.load("out.npz") as saved:
        assert_array_equal(saved["ild"], features(noise, 22050, ["ild"], 8)["ild"])


def test_it_replaces_a_file_only_when_forced(twoears_features):
    twoears_features("in.wav -o out.npz")
    with pytest.raises(TwoEarsError, match="--force"):
        twoears_features("in.wav -o out.npz -r ild")
    twoears_features("in.wav -o out.npz -r ild --force")
    with np.load("out.npz") as saved:
        assert "ild" in saved and "itd" not in saved


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-o out.csv", "out.npz"),
        ("-o out.npz --set hop_s", "NAME=VALUE"),
        ("-o out.npz --set name=ild", "no front-end parameter"),
        ("-o out.npz --set hop_s=soon", "must be a number"),
        ("-o out.npz -r gfcc --channels 4", "Lower coefficients"),
    ],
)
def test_a_mistake_leaves_no_file(twoears_features, tmp_path, words, message):
    with pytest.raises(TwoEarsError, match=message):
        twoears_features(f"in.wav {words}")
    assert [path.name for path in tmp_path.iterdir()] == ["in.wav"]


def test_the_help_names_every_choice(twoears_features):
    said = twoears_features("--help")
    assert [name for name in (*FEATURES, *HAIR_CELLS) if name not in said] == []
