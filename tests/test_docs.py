"""The README and the tutorial say what really happens, and the Python examples run."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
_COMMAND = re.compile(r"^\$ (.*<<'EOF'\n(?:.*\n)*?EOF|.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)


def output_of(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env={**os.environ, "PATH": path, "PYTHONUTF8": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ).stdout


def gist(text):
    """Measured numbers, which another processor may round the other way, are left out. So is padding."""
    return re.sub(r"\d+\.\d+|(?<![:\w])\d+", "#", text).split()


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    return tmp_path


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_commands_print_what_the_page_shows(page, folder):
    session = [pair for block in blocks(page, "console") for pair in _COMMAND.findall(block)]
    assert len(session) > 2
    for command, shown in session:
        assert gist(output_of(command, folder)) == gist(shown), command


def test_the_python_examples_run(folder, monkeypatch):
    monkeypatch.chdir(folder)
    names = {}
    exec("\n".join(blocks("docs/python.md", "python")), names)
    assert names["scene"].turns and names["results"].passed


def test_the_example_pack_in_the_manual_is_clean(folder):
    (folder / "pack").mkdir()
    for suffix, language in [("pl", "prolog"), ("py", "python")]:
        (folder / "pack" / f"manual.{suffix}").write_text("\n".join(blocks("docs/knowledge.md", language)))
    assert output_of("twoears check pack", folder) == "No problems found.\n"
