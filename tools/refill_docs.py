"""Run the benchmarks that the manual quotes, and put what they print in its pages.

Run as: python tools/refill_docs.py DATA [NAME ...]

A block lies between a line `<!-- benchmarks/SCRIPT.py ARGS -->` and a line `<!-- end -->`. Each NAME is a
page or a script, such as `accuracy` or `tracking`, and keeps only its blocks.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.output import replacing

ROOT = Path(__file__).resolve().parents[1]
OPENING = r"^<!-- (benchmarks/\S+\.py\b.*?) *--> *\n"
BLOCK = re.compile(OPENING + r"((?:(?!<!-- benchmarks/).*\n)*?)<!-- end --> *$", re.MULTILINE)
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1"}


def refill(root: Path, data: Path, names: Sequence[str] = ()) -> list[str]:
    """Each block is saved as soon as it is whole. Returns the commands that failed, whose blocks stay."""
    if not data.is_dir():
        raise TwoEarsError(f"There is no folder {data}. Name one laid out as docs/accuracy.md says.")
    failed = []
    for page, command in _chosen(root, {Path(name).stem for name in names}):
        print(f"{page.name}: {command}", file=sys.stderr)
        script, *arguments = shlex.split(command)
        done = subprocess.run(
            [sys.executable, script, data.resolve(), *arguments],
            cwd=root,
            env=os.environ | ONE_THREAD,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        if done.returncode or not done.stdout.strip():
            failed.append(command)
        else:
            _replace(page, command, done.stdout)
    return failed


def _chosen(root: Path, names: set[str]) -> list[tuple[Path, str]]:
    blocks = {}
    for page in sorted(root.glob("docs/*.md")):
        text = page.read_text(encoding="utf-8")
        commands = [command for command, _ in BLOCK.findall(text)]
        if unclosed := [one for one in re.findall(OPENING, text, re.MULTILINE) if one not in commands]:
            raise TwoEarsError(f"In {page}, the block of {unclosed[0]} needs a line <!-- end -->.")
        blocks |= {(page, command): {page.stem, Path(command.split()[0]).stem} for command in commands}
    known = set().union(*blocks.values())
    if unknown := names - known:
        raise TwoEarsError(
            f"No page or script is called {min(unknown)}. Choose from {', '.join(sorted(known))}."
        )
    return [block for block, own in blocks.items() if own & names or not names]


def _replace(page: Path, command: str, printed: str) -> None:
    """The page is read again, as it may have been edited while the benchmark ran."""

    def filled(block: re.Match[str]) -> str:
        return f"<!-- {command} -->\n{printed.strip()}\n<!-- end -->" if block[1] == command else block[0]

    with replacing(page, overwrite=True) as scratch:
        scratch.write_text(BLOCK.sub(filled, page.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("names", nargs="*")
    args = parser.parse_args()
    if not args.data:
        parser.error("name the data folder, as in: make bench DATA=folder")
    try:
        if failures := refill(ROOT, Path(args.data), args.names):
            sys.exit("These failed, and keep their old figures:\n" + "\n".join(failures))
    except TwoEarsError as error:
        sys.exit(str(error))
