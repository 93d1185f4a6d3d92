"""Whether a long live session stays level: 0.1 s steps of conversation, with news and a run being written.

Run as: python benchmarks/live.py [MINUTES]
"""

import resource
import sys
import time
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

from twoears_expert import Listener
from twoears_expert.live import News

ROWS = 6


def record(folder: Path) -> None:
    from inquiries import record_conversation

    record_conversation(folder, minutes=1 / 3)


if __name__ == "__main__":
    minutes = float(sys.argv[1]) if sys.argv[1:] else 60
    with TemporaryDirectory() as scratch:
        # In a process of its own, so that the simulator's memory is not counted.
        (recorder := get_context("spawn").Process(target=record, args=[Path(scratch)])).start()
        recorder.join()
        audio, rate = soundfile.read(Path(scratch, "talk.wav"), dtype="float32")
        blocks, path = cycle(audio.reshape(-1, rate // 10, 2)), Path(scratch, "talk.run")
        print("| up to minute | mean step | 99th percentile | slowest | peak memory | run |")
        print("|--:|--:|--:|--:|--:|--:|")
        with Listener(rate, run=path) as listener:
            news = News(listener)
            for row in range(1, ROWS + 1):
                steps_ms = []
                for block in islice(blocks, round(600 * minutes / ROWS)):
                    start_s = time.thread_time()
                    listener.step(block)
                    news.update()
                    steps_ms.append(1000 * (time.thread_time() - start_s))
                print(
                    f"| {minutes * row / ROWS:.3g} | {np.mean(steps_ms):.1f} ms "
                    f"| {np.percentile(steps_ms, 99):.1f} ms | {max(steps_ms):.0f} ms "
                    f"| {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB "
                    f"| {path.stat().st_size / 1e6:.1f} MB |",
                    flush=True,
                )
