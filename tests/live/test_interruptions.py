"""Whatever ends `twoears listen`, its run opens."""

import json
import resource
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from stage import RATE, talker

from twoears_expert import open_run

SAMPLES = (talker(30) * 32767).astype("<i2").tobytes()


def command(run):
    return [Path(sys.executable).with_name("twoears"), "listen", "--rate", str(RATE), "--json", "-o", run]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal(tmp_path, number):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        command(tmp_path / "a.run"), **pipes, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        process.stdin.write(SAMPLES + bytes(4 * RATE))
        process.stdin.flush()
        # News comes while the pipe is still open.
        told = next(item for item in map(json.loads, process.stdout) if item.get("over"))
        process.send_signal(number)
        rest, errors = process.stdout.read(), process.stderr.read()
    is_gentle = number != signal.SIGKILL
    with open_run(tmp_path / "a.run") as run:
        assert (run.finished, process.returncode == 0, b'"scene"' in rest) == (is_gentle,) * 3
        assert run.duration_s >= told["time_s"] - 1
        assert "s1 is located" in str(run.why("located(s1, _)"))
    assert errors == b""


def test_a_full_disk(tmp_path):
    room = 1_000_000
    ended = subprocess.run(
        [*command(tmp_path / "a.run"), "--keep-input"],
        input=np.tile(np.frombuffer(SAMPLES, "<i2"), 5).tobytes(),
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert ended.returncode == 1
    assert ended.stderr.startswith(b"Error: Cannot write") and ended.stderr.count(b"\n") == 1
    with open_run(tmp_path / "a.run") as run:
        assert not run.finished and 3 < run.duration_s < 15
        assert run.scene().sources and not run.what_if().changes
