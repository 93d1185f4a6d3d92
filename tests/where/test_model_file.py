import subprocess
import sys

import numpy as np
import pytest

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.model_file import model_kind
from twoears_expert.hearing.where import DEFAULT_HEAD_MODEL, HeadModel


def test_a_model_survives_saving_and_is_not_replaced_by_accident(tmp_path):
    path, model = tmp_path / "mine.model", HeadModel.load(DEFAULT_HEAD_MODEL)
    model.save(path)
    assert model_kind(path) == "head"
    with np.load(path) as saved, np.load(DEFAULT_HEAD_MODEL) as shipped:
        np.testing.assert_equal(dict(saved), dict(shipped))
    with pytest.raises(TwoEarsError, match="already exists"):
        model.save(path)
    model.save(path, overwrite=True)


@pytest.mark.parametrize(
    ("name", "spoil", "complaint"),
    [
        ("kind", lambda _: "voices", "is a voices model, but a head model"),
        ("kind", lambda _: 3, "kind is not text"),
        ("format_version", lambda _: 99, "format version 99"),
        ("mixture_means", lambda values: values[:5], "mixture_means has the wrong shape"),
        ("mixture_deviations", np.zeros_like, "not positive"),
        ("mixture_weights", np.negative, "negative weight"),
        ("hidden_biases", lambda values: values * np.nan, "hidden_biases is not finite"),
        ("trained_on", lambda _: np.array([{}]), "plain arrays"),
    ],
)
def test_a_spoilt_model_is_refused_with_the_cause(tmp_path, name, spoil, complaint):
    with np.load(DEFAULT_HEAD_MODEL) as shipped:
        np.savez(tmp_path / "spoilt.npz", **{**shipped, name: spoil(shipped[name])})
    with pytest.raises(TwoEarsError, match=complaint):
        HeadModel.load(tmp_path / "spoilt.npz")


def test_other_files_are_refused_with_the_cause(tmp_path):
    np.savez(tmp_path / "arrays.npz", ir=np.ones(3))
    (tmp_path / "cut.npz").write_bytes(DEFAULT_HEAD_MODEL.read_bytes()[:5000])
    (tmp_path / "empty.npz").touch()
    complaints = {
        "arrays": "no entry called kind",
        "cut": "damaged",
        "empty": "damaged",
        "gone": "no model file",
    }
    for stem, complaint in complaints.items():
        with pytest.raises(TwoEarsError, match=complaint):
            model_kind(tmp_path / f"{stem}.npz")


def test_loading_needs_no_heavy_import():
    program = (
        "import sys; from twoears_expert.hearing.where import *\n"
        "HeadModel.load(DEFAULT_HEAD_MODEL); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "numpy" in modules
    assert not {"sklearn", "scipy.signal"} & set(modules)
