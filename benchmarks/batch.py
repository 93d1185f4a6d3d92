"""Two workers against one, on a batch with its runs kept. It needs two idle cores.

Run as: python benchmarks/batch.py DATA [MINUTES]
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
from distributed import LocalCluster
from speed_bench import Bench, Condition

RECORDINGS, MINUTES, RATE = 12, 3, 48000


def record(bench: Bench, folder: Path, minutes: float) -> None:
    audio = np.concatenate(bench.steps(Condition(RATE), 60 * minutes))
    soundfile.write(folder / "0.wav", audio, RATE, "FLOAT")
    for number in range(1, RECORDINGS):
        os.link(folder / "0.wav", folder / f"{number}.wav")


def batch_s(folder: Path, *options: str) -> float:
    with TemporaryDirectory() as runs:
        command = [Path(sys.executable).with_name("twoears"), "run", folder, "-o", runs, *options]
        start_s = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - start_s


def on_cores(folder: Path, workers: int) -> float:
    return batch_s(folder, f"--workers={workers}")


def on_cluster(folder: Path, workers: int) -> float:
    """The cluster is new, so its workers load the models in this time, as local ones do."""
    with LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as cluster:
        return batch_s(folder, f"--scheduler={cluster.scheduler_address}")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with TemporaryDirectory() as name:
        record(Bench(Path(sys.argv[1]), False), Path(name), float(sys.argv[2]) if sys.argv[2:] else MINUTES)
        print("| workers | one | two | gain |\n|---|--:|--:|--:|")
        for kind, timed in {"local": on_cores, "Dask, on loopback": on_cluster}.items():
            one_s, two_s = (timed(Path(name), workers) for workers in (1, 2))
            print(f"| {kind} | {one_s:.1f} s | {two_s:.1f} s | {one_s / two_s:.2f} |", flush=True)
