"""How quickly a ten-minute run answers questions.

Run as: python benchmarks/inquiries.py [MINUTES]
"""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from twoears_expert import listen_to, open_run
from twoears_expert.world.render import render_scene

TURN_S = 5
VOICES = [("male_1", 40), ("female_1", -25), ("male_2", 115), ("female_2", -25)]
QUESTIONS = [
    ("why", "located(s1, _)"),
    ("why", "confused(_)"),
    ("why-not", "turned(_)"),
    ("why-not", "phantom(s1, _)"),
    ("why-not", "located(s1, -90)"),
]


def record_conversation(folder: Path, minutes: float) -> Path:
    """Talkers take turns in a room, at 48 kHz, as they might in a user's recording."""
    import soundfile

    scene = f"duration_s = {len(VOICES) * TURN_S}\nsample_rate = 48000\n[room]\n[noise]\n"
    for turn, (voice, azimuth_deg) in enumerate(VOICES):
        scene += (
            f'[[source]]\nsound = "{voice}"\nazimuth_deg = {azimuth_deg}\nstart_s = {turn * TURN_S + 0.5}\n'
        )
    (folder / "round.toml").write_text(scene)
    render_scene(folder / "round.toml", folder / "round.wav", None, overwrite=False)
    audio, rate = soundfile.read(folder / "round.wav")
    with soundfile.SoundFile(folder / "talk.wav", "w", rate, 2) as file:
        for _ in range(round(60 * minutes * rate / len(audio))):
            file.write(audio)
    return folder / "talk.wav"


def seconds(job: Callable[[], object], repeats: int = 3) -> float:
    spans = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        spans.append(time.perf_counter() - start)
    return median(spans)


def twoears(*arguments: object) -> None:
    subprocess.run(
        [Path(sys.executable).with_name("twoears"), *map(str, arguments)], check=True, capture_output=True
    )


if __name__ == "__main__":
    minutes = float(sys.argv[1]) if sys.argv[1:] else 10
    with TemporaryDirectory() as scratch:
        recording, path = record_conversation(Path(scratch), minutes), Path(scratch, "talk.run")
        run_s = seconds(partial(listen_to, recording, run=path, overwrite=True))
        run = open_run(path)
        print("| question | in the shell | from a cold start |\n|---|---|---|")
        for verb, goal in QUESTIONS:
            warm_s = seconds(partial(getattr(run, verb.replace("-", "_")), goal))
            cold_s = seconds(partial(twoears, verb, path, goal))
            print(f"| `{verb} '{goal}'` | {1000 * warm_s:.0f} ms | {cold_s:.2f} s |")
        print(f"| `--help` | | {seconds(partial(twoears, '--help')):.2f} s |")
        assert run.what_if(settings={"rival_ratio": 0.5}).fidelity == "replay"
        replay_s = seconds(lambda: str(run.what_if(settings={"rival_ratio": 0.5})))
        print(f"\nThe run: {60 * minutes / run_s:.0f} times real time, {path.stat().st_size / 1e6:.1f} MB.")
        print(f"A replay what-if: {run_s / replay_s:.1f} times as fast as the run.")
