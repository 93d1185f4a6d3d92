import zipfile

import pytest

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats import arrays
from twoears_expert.formats.model_file import model_kind
from twoears_expert.formats.scenario_file import read_scenarios
from twoears_expert.formats.scene_file import read_scene
from twoears_expert.formats.sofa import read_head
from twoears_expert.formats.system_xml import read_system
from twoears_expert.formats.yaw import read_yaw
from twoears_expert.reasoning.packs import read_pack

DEEP = "f(" * 101 + "x" + ")" * 101
CASES = {
    "keys.toml": (read_scene, "a." * 200_000 + "a = 1", "key of over 100 parts"),
    "lists.toml": (read_scene, "a = " + "[" * 200_000, "nests lists too deeply"),
    "crowd.toml": (read_scene, "[[source]]\nsound = 'pink'\nazimuth_deg = 0\n" * 257, "at most 256"),
    "pasted.toml": (read_scene, "seed = 1\nduration_s =\xa03", "line 2.*no-break space"),
    "large.xml": (read_system, " " * 1_000_001, "too large.*1 MB"),
    "long.csv": (read_yaw, "\n" * 5_000_001, "over 5,000,000 lines"),
    "deep.pl": (lambda path: read_pack(path.parent), f"a.\n{DEEP}.", "deep.pl:2: Over 100 brackets"),
    "deep.scenario": (read_scenarios, f"test a\nexpect {DEEP}", "deep.scenario:2: Over 100 brackets"),
}


@pytest.mark.parametrize("name", CASES)
def test_text_beyond_a_limit_is_refused(tmp_path, name):
    read, text, message = CASES[name]
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(TwoEarsError, match=message):
        read(tmp_path / name)


def test_many_shallow_brackets_are_fine(tmp_path):
    (tmp_path / "wide.pl").write_text(text := "a([1]).\n" * 5000)
    assert read_pack(tmp_path).texts() == {"wide.pl": text}


@pytest.mark.parametrize("read", [model_kind, read_head])
def test_an_archive_is_refused_before_it_is_unpacked(tmp_path, monkeypatch, read):
    monkeypatch.setattr(arrays, "MAX_BYTES", 10**6)
    with zipfile.ZipFile(tmp_path / "a.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ir.npy", bytes(10**6 + 1))
    with pytest.raises(TwoEarsError, match="unpacks to over"):
        read(tmp_path / "a.npz")
