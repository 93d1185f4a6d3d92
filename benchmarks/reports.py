"""What it costs to export, score and report a short run and a long one.

Run as: python benchmarks/reports.py [MINUTES]
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import soundfile

from twoears_expert.world import DEMO_SCENE

# Each command, and the file that it writes.
COMMANDS = {
    "export a.run -o a.csv": "a.csv",
    "evaluate a.run a.csv": "",
    "report a.run -o a.png": "a.png",
    "report a.run": "a.html",
    "report a.run --no-audio": "a.html",
}


def twoears(arguments: list[str], folder: Path) -> str:
    """Runs it from a cold start, and tells its processor time and peak memory."""
    program = Path(sys.executable).with_name("twoears")
    process = subprocess.Popen([program, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1000:.0f} MB"


def costs(folder: Path, rounds: int) -> list[str]:
    """With the demo's sound played so many times over."""
    audio, rate = soundfile.read(folder / "demo.wav")
    with soundfile.SoundFile(folder / "a.wav", "w", rate, 2) as file:
        for _ in range(rounds):
            file.write(audio)
    twoears(["run", "a.wav", "-o", "a.run", "--force"], folder)
    cells = []
    for command, output in COMMANDS.items():
        cost = twoears([*command.split(), *["--force"] * bool(output)], folder)
        size = f"{(folder / output).stat().st_size / 1e6:.2f} MB" if output else ""
        cells.append(f"{cost} | {size}")
    return cells


if __name__ == "__main__":
    minutes = float(sys.argv[1]) if sys.argv[1:] else 60
    with TemporaryDirectory() as scratch:
        twoears(["simulate", str(DEMO_SCENE), "-o", "demo.wav"], Path(scratch))
        round_s = soundfile.info(Path(scratch, "demo.wav")).duration
        short, long = (costs(Path(scratch), rounds) for rounds in (1, round(60 * minutes / round_s)))
    print(f"| `twoears` | {round_s:.0f} s | file | {minutes:g} minutes | file |\n|---|--:|--:|--:|--:|")
    for row in zip(COMMANDS, short, long, strict=True):
        print("| `{}` | {} | {} |".format(*row))
