"""Whether a long live session stays level: 0.1 s steps of talk, with the news read and a run being written.

Run as: python benchmarks/live.py DATA [MINUTES]
"""

import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from speed_bench import Bench, Condition

from twoears_expert import Listener
from twoears_expert.live import News

ROWS, RATE = 6, 48000

if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    minutes = float(sys.argv[2]) if sys.argv[2:] else 60
    blocks = cycle(Bench(Path(sys.argv[1]), False).steps(Condition(RATE)))
    print("| up to minute | mean step | 99th percentile | slowest | memory | run |")
    print("|--:|--:|--:|--:|--:|--:|")
    with TemporaryDirectory() as scratch, Listener(RATE, run=(path := Path(scratch, "talk.run"))) as listener:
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
                f"| {psutil.Process().memory_info().rss / 1e6:.0f} MB | {path.stat().st_size / 1e6:.1f} MB |",
                flush=True,
            )
