import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest
import soundfile
from stage import RATE, RULE_IMPORTS

from twoears_expert import TwoEarsError, listen_to, open_run
from twoears_expert import workers as workers_module
from twoears_expert.batch import listen_to_folder
from twoears_expert.hearing.what.feature_set import FeatureSet
from twoears_expert.reasoning.problems import KnowledgeError, Place, Problem
from twoears_expert.training.event_scenes import EventScenes
from twoears_expert.training.sounds.audition import Audition
from twoears_expert.training.sounds.clips import Clip
from twoears_expert.training.voices.meetings import Meetings, Voice
from twoears_expert.training.voices.venues import RandomVenues
from twoears_expert.workers import Workers
from twoears_expert.world.sounds import voice_file


def soon(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def test_results_come_in_order_from_several_processes_though_one_dies(tmp_path):
    def job(offset, number):
        if number == 3 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return offset + number, os.getpid()

    shares = []
    sums, processes = zip(*Workers(2).map(partial(job, 100), range(8), shares.append), strict=True)
    assert sums == tuple(range(100, 108)) and shares[-1] == 1
    assert (tmp_path / "died").exists() and len({*processes} - {os.getpid()}) > 1
    assert not any(map(psutil.pid_exists, processes))


def test_a_mistake_found_by_a_worker_keeps_its_message():
    def job(line):
        raise KnowledgeError([Problem(Place("a.pl", line), "Mend it.")])

    with pytest.raises(TwoEarsError, match=r"^a\.pl:7: Mend it\.$"):
        Workers(2).map(job, [7, 7])


def stalling_rule(marker):
    """The first worker to meet a source on the right leaves its process id in `marker`, and stops dead."""
    return (
        f"{RULE_IMPORTS}import os, pathlib, signal\n@rule(fact.located(azimuth_deg=MATCH.angle))\n"
        f"def stall(do, angle):\n    'stalled'\n    marker = pathlib.Path({str(marker)!r})\n"
        "    if angle < 0 and not marker.is_symlink():\n"
        "        marker.symlink_to(str(os.getpid()))\n        os.kill(os.getpid(), signal.SIGSTOP)\n"
    )


def test_ctrl_c_ends_the_workers_and_the_batch_resumes(folder, tmp_path, pack):
    ward, runs = pack(a_py=stalling_rule(marker := tmp_path / "stalled")), tmp_path / "runs"
    command = [
        Path(sys.executable).with_name("twoears"),
        "run",
        folder,
        "-o",
        runs,
        "-k",
        ward,
        "--workers=1",
    ]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        soon(marker.is_symlink)
        os.killpg(process.pid, signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
    assert not psutil.pid_exists(int(marker.readlink().name))
    assert sorted(path.name for path in runs.rglob("*.*")) == ["10.run", "30.run"]
    assert listen_to_folder(folder, runs, knowledge=ward).counts == {"done": 1, "kept": 2, "failed": 0}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler and two workers, each a process of its own, on loopback alone."""
    distributed = pytest.importorskip("distributed")
    home = tmp_path_factory.mktemp("cluster")
    options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    options += ["--scheduler-file", home / "scheduler.json"]
    with ExitStack() as started:

        def start(role, *more):
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *options, *more]
            process = started.enter_context(subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL))
            started.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        workers = [
            start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", home) for _ in range(2)
        ]
        soon((home / "scheduler.json").exists)
        with distributed.Client(scheduler_file=str(home / "scheduler.json"), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, scheduler, {worker.pid: worker for worker in workers}


def test_voices_are_heard_alike_here_and_on_a_cluster(cluster):
    people = [[soundfile.read(voice_file(name), 3 * RATE)[0]] for name in ("male_1", "female_1")]

    def heard(workers):
        meetings = Meetings(["gfcc"], RandomVenues(), np.random.default_rng(1))
        return meetings.hold(people, [[Voice(0), Voice(1, 90)]] * 3, 1, workers=workers)

    for here, there in zip(heard(Workers(1)), said := heard(Workers(scheduler=cluster[0])), strict=True):
        assert (here.voice, here.meeting) == (there.voice, there.meeting)
        np.testing.assert_allclose(here.speech.frames["gfcc"], there.speech.frames["gfcc"], atol=1e-4)
    assert len(said) == 6


def test_sounds_are_heard_alike_here_and_on_a_cluster(cluster):
    clips = [
        Clip(name, name, soundfile.read(voice_file(name), RATE, dtype="float32")[0])
        for name in ("male_1", "female_1", "male_2")
    ]
    scenes, features = EventScenes(), FeatureSet.parse("ratemap", 4.0)
    here, there = (
        Audition(scenes, 3, workers=workers).examples(clips, features)
        for workers in (Workers(1), Workers(scheduler=cluster[0]))
    )
    assert here.labels.tolist() == there.labels.tolist() and len(here.labels) > 6
    np.testing.assert_allclose(here.vectors, there.vectors, atol=1e-3)


def test_a_batch_on_a_cluster_outlives_a_worker_that_is_killed_midway(
    cluster, folder, tmp_path, pack, monkeypatch
):
    address, _, workers = cluster
    ward = pack(a_py=stalling_rule(marker := tmp_path / "stalled"))
    (folder / "bad.wav").write_text("not sound")
    monkeypatch.chdir(tmp_path)  # the workers are elsewhere
    with ThreadPoolExecutor(1) as pool:
        batch = pool.submit(listen_to_folder, "in", "runs", scheduler=address, knowledge=ward.name)
        soon(lambda: marker.is_symlink() or batch.done())
        workers[int(marker.readlink().name)].kill()
    assert batch.result().counts == {"done": 3, "kept": 0, "failed": 1}
    for outcome in batch.result().outcomes:
        if outcome.run:
            assert outcome.scene == open_run(outcome.run).scene() == listen_to(outcome.input)
    assert not list(Path("runs").rglob(".*"))


def test_a_scheduler_that_goes_or_is_not_there_is_named(cluster, monkeypatch):
    address, scheduler, _ = cluster
    monkeypatch.setattr(workers_module, "CONNECT_WITHIN_S", 1)
    with pytest.raises(TwoEarsError, match="has gone"):
        Workers(scheduler=address).map(time.sleep, [0, 60], lambda share: scheduler.kill())
    for malformed in ("bogus://127.0.0.1:1", "127.0.0.1", "127.0.0.1:port"):
        with pytest.raises(TwoEarsError, match="No Dask scheduler answers"):
            Workers(scheduler=malformed).map(abs, [1])
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(TwoEarsError, match="No Dask scheduler answers"):
            Workers(scheduler=f"127.0.0.1:{deaf.getsockname()[1]}").map(abs, [1])
