"""Run the commands in the manual's console blocks, and write what they print back into the pages.

Run as: python tools/refresh_doc_outputs.py
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", "docs/tutorial.md"]

_BLOCK = re.compile(r"(?<=^```console\n).*?(?=^```)", re.MULTILINE | re.DOTALL)
_COMMAND = re.compile(r"^\$ (.*<<'EOF'\n(?:.*\n)*?EOF|.*)$", re.MULTILINE)


def refreshed(text: str) -> str:
    """A page with real output. Its commands run in order, in a folder that holds only the examples."""
    with TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "examples", Path(folder, "examples"))

        def transcript(block: re.Match[str]) -> str:
            return "".join(f"$ {line}\n{_output_of(line, folder)}" for line in _COMMAND.findall(block[0]))

        return _BLOCK.sub(transcript, text)


def _output_of(command: str, folder: str) -> str:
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


if __name__ == "__main__":
    for page in PAGES:
        before = (ROOT / page).read_text(encoding="utf-8")
        (ROOT / page).write_text(after := refreshed(before), encoding="utf-8")
        print(page, "is unchanged." if after == before else "has changed. Check that its prose still fits.")
