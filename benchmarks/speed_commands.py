"""The tables of commands and trainers for speed.py, in seconds."""

import os
import resource
import shlex
import shutil
import subprocess
import sys
from collections import defaultdict
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
from speed_bench import RATE, SEATS_DEG, TURN_S, Bench, Condition, Rows, feed

from twoears_expert.commands.app import app

SHORT_S = 5
# In order, since later ones read what earlier ones write. {} is the name of a recording.
ON_A_RECORDING = (
    "run {}.wav -o {}.run --force",
    "features {}.wav -o {}.npz --force",
    "trace {}.run",
    "ask {}.run 'located(Source, Azimuth)'",
    "why {}.run 'located(_, _)'",
    "why-not {}.run 'turned(_)'",
    "why-not {}.run 'located(s1, -90)'",
    "export {}.run -o {}.rttm --force",
    "evaluate {}.run {}.rttm",
)
NOT_ON_THE_LONGEST = (  # to keep the benchmark short
    "what-if {}.run --set rival_ratio=0.5",
    "report {}.run -o {}.html --force",
    "separate {}.wav -o {}_sources --force",
)
ALONE = (
    "--help",
    "demo",
    "listen short.raw --rate 48000",
    "shell short.run",
    "simulate scene.toml -o scene.wav --force",
    "settings",
    "rules",
    "init pack",
    "check",
    "test",
)
SCENE = f'duration_s = {SHORT_S}\n[room]\n[noise]\n[[source]]\nsound = "male_1"\nazimuth_deg = 40\n'


def cold_s(command: str) -> float:
    """In a new process, with any that it starts."""
    shutil.rmtree("pack", ignore_errors=True)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    arguments = [Path(sys.executable).with_name("twoears"), *shlex.split(command)]
    subprocess.run(arguments, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run_here(command: str) -> None:
    """Commands hold no logic, so once all is loaded this is the time of their Python API."""
    shutil.rmtree("pack", ignore_errors=True)
    with Path(os.devnull).open("r+") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        sys.stdin = nowhere
        app(shlex.split(command), standalone_mode=False)


def _short_timings(bench: Bench, command: str) -> list[str]:
    cold = min(cold_s(command) for _ in range(1 if bench.quick else 2))
    warm = bench.best_s([partial(run_here, command)] * 3, trials=1).min()
    return [f"{cold:.2f}", f"{warm:.3f}"]


def commands(bench: Bench) -> Rows:
    lengths_s = {"medium": bench.long_s // 12, "long": bench.long_s}
    yield "`twoears`", "5 s, cold", "5 s, warm", f"{lengths_s['medium']} s, cold", f"{bench.long_name}, cold"
    with TemporaryDirectory() as folder, chdir(folder):
        short = np.concatenate(bench.steps(Condition(48000), SHORT_S))
        soundfile.write("short.wav", short, 48000)
        soundfile.write("short.raw", short, 48000, "PCM_16")
        for name, length_s in lengths_s.items():
            with soundfile.SoundFile(f"{name}.wav", "w", RATE, 2) as file:
                feed(file.write, bench.steps(Condition(step_s=1), length_s))
        Path("scene.toml").write_text(SCENE)
        for names, listed in (
            (["medium", "long"], ON_A_RECORDING),
            (["medium"], NOT_ON_THE_LONGEST),
            ([], ALONE),
        ):
            for command in listed:
                cells = _short_timings(bench, command.replace("{}", "short"))
                cells += [f"{cold_s(command.replace('{}', name)):.1f}" for name in names]
                yield _title(command), *cells, *[""] * (len(lengths_s) - len(names))


def _title(command: str) -> str:
    words = command.removesuffix(" --force").replace("{}", "a").replace("short", "a")
    return f"`{words}`"


def trainers(bench: Bench) -> Rows:
    yield "`twoears train`", "given", "seconds, cold"
    with TemporaryDirectory() as folder, chdir(folder):
        _gather(bench, "sounds", "label", classes=3, clips=10)
        _gather(bench, "speech", "speaker", classes=3, clips=1)
        shutil.copytree("speech", "masks/speech")
        shutil.copytree("sounds/class_0", "masks/noise")
        for turn, seat_deg in enumerate(SEATS_DEG):
            Path("seats").mkdir(exist_ok=True)
            soundfile.write(
                f"seats/az{seat_deg}.wav", bench.talk[turn * TURN_S * RATE :][: TURN_S * RATE], RATE
            )
        jobs = {
            "head": (
                "a SOFA file of 360 directions",
                shlex.quote(str(bench.data / "heads" / "qu_kemar.sofa")),
            ),
            "sounds": ("3 classes of 10 clips", "sounds"),
            "voices": ("3 people, a passage each", "speech"),
            "masks": ("those passages and a noise, in 150 mixtures", "masks --scenes 150"),
            "map": ("3 recordings of 3 s", "seats"),
        }
        for kind, (given, arguments) in jobs.items():
            if not (bench.quick and kind in ("head", "sounds", "masks")):
                yield f"`{kind}`", given, f"{cold_s(f'train {kind} {arguments} -o {kind}.npz'):.1f}"


def _gather(bench: Bench, name: str, column: str, classes: int, clips: int) -> None:
    """A folder of that name, with a subfolder of training clips for each of the first few classes."""
    paths = defaultdict(list)
    for row in bench.listing(name, "train"):
        paths[row[column]].append(bench.data / row["path"])
    for number, found in enumerate(list(paths.values())[:classes]):
        (subfolder := Path(name, f"class_{number}")).mkdir(parents=True)
        for path in found[:clips]:
            shutil.copy(path, subfolder)
