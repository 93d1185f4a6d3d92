"""Two workers against one, on a batch with its runs kept. It needs two idle cores.

Run as: python benchmarks/batch.py [FOLDER]

Without a folder of recordings, it makes twelve of three minutes each.
"""

import os
import shutil
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from distributed import LocalCluster
from inquiries import record_conversation, seconds, twoears

RECORDINGS, MINUTES = 12, 3


def make_folder(scratch: Path) -> Path:
    recording = record_conversation(scratch, MINUTES)
    (folder := scratch / "recordings").mkdir()
    for number in range(RECORDINGS):
        os.link(recording, folder / f"{number}.wav")
    return folder


def run_batch(folder: Path, scratch: Path, *options: object) -> None:
    twoears("run", folder, "-o", runs := mkdtemp(dir=scratch), *options)
    shutil.rmtree(runs)


def on_cores(folder: Path, scratch: Path, workers: int) -> float:
    return seconds(partial(run_batch, folder, scratch, "--workers", workers), repeats=1)


def on_cluster(folder: Path, scratch: Path, workers: int) -> float:
    """The cluster is new, so its workers load the models in this time, as local ones do."""
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with LocalCluster(n_workers=workers, threads_per_worker=1, **loopback) as cluster:
        return seconds(
            partial(run_batch, folder, scratch, "--scheduler", cluster.scheduler_address), repeats=1
        )


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        folder = Path(sys.argv[1]) if sys.argv[1:] else make_folder(Path(name))
        print("| workers | one | two | gain |\n|---|--:|--:|--:|")
        for kind, timed in {"local": on_cores, "Dask, on loopback": on_cluster}.items():
            one_s, two_s = (timed(folder, Path(name), workers) for workers in (1, 2))
            print(f"| {kind} | {one_s:.1f} s | {two_s:.1f} s | {one_s / two_s:.2f} |", flush=True)
