"""All that is in the archive was written by commit 3184507, or copied from its manual.

wall.run, map.run   its tutorial's scene, wall.toml, heard with the shipped localiser and with map.npz
live.run            a talker at 140° and a head that turns, with no input kept
tuned.run           the same with the starter pack, a setting, an assumption, and two lines disabled
starter, ward       the pack from `twoears init`, and the same after the tutorial
manual              the examples of docs/knowledge.md and docs/testing.md
head.npz            its shipped head model
map.npz             calibrated on two bare microphones
sounds.npz          taught a kettle's whistle and a horn
voices.npz          a small i-vector model that knows Ada (female_1) and Bo (male_1)
"""

import tarfile
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def among_released_files(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("first_release.tar.xz")) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (path := tmp_path / member.name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.extractfile(member).read())
    monkeypatch.chdir(tmp_path)
