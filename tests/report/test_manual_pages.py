"""The commands and the Python of docs/report.md and docs/scoring.md run, on a shorter run than the demo."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from twoears_expert.commands.app import app

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize(("page", "made"), [("report.md", "turns.pdf"), ("scoring.md", "demo.rttm")])
def test_the_examples_run(page, made, demo_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(demo_path, "demo.run")
    text = (DOCS / page).read_text(encoding="utf-8")
    for command in re.findall(r"^twoears (?!demo)(.*)", text, re.M):
        assert (
            CliRunner().invoke(app, shlex.split(command, comments=True), catch_exceptions=False).exit_code
            == 0
        )
    exec(re.search(r"^```python\n(.*?)^```", text, re.M | re.S)[1], {})
    assert Path(made).stat().st_size
