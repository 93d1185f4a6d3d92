"""The whole system's tables for speed.py."""

import gc
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from speed_bench import CONDITIONS, RATE, TALK_S, Bench, Condition, Rows, cpu_s, feed, whole
from speed_front_end import CUES, SHORT_S, check_same_cues, scipy_cues, scipy_filters

from twoears_expert import Listener, features
from twoears_expert.blackboard import Trigger
from twoears_expert.frontend import _kernels

INSTRUCTION_SETS = {"avx512": "AVX-512", "avx2": "AVX2", "baseline": "no AVX"}
MINUTES_BETWEEN = 6


def listen(rate: int, steps: list[np.ndarray], run: Path | None = None) -> None:
    listener = Listener(rate, run=run, overwrite=True)
    feed(listener.step, steps)
    listener.finish()


def against_scipy(bench: Bench) -> Rows:
    yield "kernels", "SciPy, × real time", "front end, × SciPy", "whole system, × SciPy"
    check_same_cues(bench.talk[:RATE])
    jobs = [
        partial(scipy_cues, bench.talk, scipy_filters()),
        partial(features, bench.talk, RATE, **CUES),
        partial(listen, RATE, bench.steps(Condition())),
    ]
    jobs[-1]()  # loads the models and the knowledge
    for name in _kernels.instruction_sets():
        _kernels.use(name)
        scipy_s, *ours_s = bench.best_s(jobs, trials=5)
        yield INSTRUCTION_SETS[name], f"{TALK_S / scipy_s:.0f}", *(f"{scipy_s / one:.2f}" for one in ours_s)
    _kernels.use(_kernels.instruction_sets()[0])


def steps(bench: Bench) -> Rows:
    yield "× real time", *CONDITIONS
    listen(RATE, bench.steps(Condition(), SHORT_S))
    with TemporaryDirectory() as folder:
        for duration_s, run in (SHORT_S, None), (TALK_S, None), (TALK_S, Path(folder, "talk.run")):
            jobs = [
                partial(listen, one.rate, bench.steps(one, duration_s), run) for one in CONDITIONS.values()
            ]
            yield f"{duration_s} s{', kept in a run' if run else ''}", *whole(duration_s / bench.best_s(jobs))


def sources(bench: Bench) -> Rows:
    yield "µs per tick", *CONDITIONS
    columns = []
    for condition in CONDITIONS.values():
        trials = [_by_source(condition.rate, bench.steps(condition)) for _ in range(2 if bench.quick else 4)]
        columns.append({name: min(trial[name] for trial in trials) for name in trials[0]})
    for name in columns[0]:
        yield name, *whole(1e6 * column[name] / (10 * TALK_S) for column in columns)


def _by_source(rate: int, steps: list[np.ndarray]) -> dict[str, float]:
    listener, spent_s = Listener(rate), defaultdict[str, float](float)

    def timed(name: str, execute: Callable[[Trigger], None], trigger: Trigger) -> None:
        start_s = time.thread_time()
        execute(trigger)
        spent_s[f"`{name}`"] += time.thread_time() - start_s

    for name, source in listener.system.sources.items():
        vars(source)["execute"] = partial(timed, name, source.execute)
    start_s = time.thread_time()
    feed(listener.step, steps)
    total_s = time.thread_time() - start_s
    return spent_s | {"scheduler and scene": total_s - sum(spent_s.values()), "all": total_s}


def hour(bench: Bench) -> Rows:
    yield "at 48 kHz, kept in a run", "a minute", bench.long_name
    talk = bench.steps(Condition(rate=48000))
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # whose memory is the listener's alone
        columns = fresh.submit(_minute_and_long_run, talk, bench.long_s // 60).result()
    for title in columns[0]:
        yield title, *(column[title] for column in columns)


def _minute_and_long_run(talk: list[np.ndarray], minutes: int) -> list[dict[str, str]]:
    """Fresh minutes are spread through the long run, so that a busy spell slows both alike."""
    listen(48000, talk[:20])
    with TemporaryDirectory() as folder:
        short_run, long_run = Path(folder, "short.run"), Path(folder, "long.run")
        listener, short_ms, long_ms, short_mb = Listener(48000, run=long_run), [], [], 0.0
        for minute in range(minutes):
            long_ms += _minute_ms(listener, talk)
            if minute % MINUTES_BETWEEN == 0:
                fresh = Listener(48000, run=short_run, overwrite=True)
                short_ms += _minute_ms(fresh, talk)
                fresh.finish()
                del fresh
                gc.collect()  # or its memory would count as the long run's
                short_mb = short_mb or _peak_memory_mb()
        listener.finish()
        return [
            _vital_signs(short_ms, short_mb, short_run),
            _vital_signs(long_ms, _peak_memory_mb(), long_run),
        ]


def _minute_ms(listener: Listener, talk: list[np.ndarray]) -> list[float]:
    return [1000 * cpu_s(partial(listener.step, step)) for step in talk * (60 // TALK_S)]


def _vital_signs(steps_ms: list[float], memory_mb: float, run: Path) -> dict[str, str]:
    return {
        "ms per second of audio": f"{10 * np.mean(steps_ms):.1f}",
        "median step, ms": f"{np.median(steps_ms):.1f}",
        "99th-percentile step, ms": f"{np.percentile(steps_ms, 99):.1f}",
        "longest step, ms": f"{max(steps_ms):.1f}",
        "peak memory, MB": f"{memory_mb:.0f}",
        "run file, MB": f"{run.stat().st_size / 1e6:.1f}",
    }


def _peak_memory_mb() -> float:
    """Linux's own count, since getrusage's is inherited from the parent process."""
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
