"""Stops a clause or rule that does not come to an end."""

import ctypes
import sys
import threading
import time
import traceback
from collections.abc import Callable
from functools import cache

POLL_S = 0.1
PATIENCE_POLLS = 10  # counted, not timed, so that a suspended process is not taken for a stuck one


class Overrun(BaseException):
    """Raised inside Python code that has run too long. `except Exception` does not catch it."""


class Watch:
    """If this block runs for too long, another thread calls `stop`. By default that raises Overrun."""

    __slots__ = ("polls", "stop", "thread")

    def __init__(self, stop: Callable[[], object] | None = None) -> None:
        self.stop = stop or self._raise_overrun
        self.thread = threading.get_ident()
        self.polls = 0

    def __enter__(self) -> None:
        _watches().add(self)

    def __exit__(self, *_: object) -> None:
        _watches().discard(self)

    def _raise_overrun(self) -> None:
        frames = traceback.walk_stack(sys._current_frames()[self.thread])
        files = [frame.f_code.co_filename for frame, _ in frames]
        if "<frozen importlib._bootstrap>" in files:  # a large library may take its time to load
            self.polls = 0
        else:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self.thread), ctypes.py_object(Overrun))


@cache
def _watches() -> set[Watch]:
    watches: set[Watch] = set()
    threading.Thread(target=_patrol, args=(watches,), name="twoears watchdog", daemon=True).start()
    return watches


def _patrol(watches: set[Watch]) -> None:
    while True:
        time.sleep(POLL_S)
        for watch in watches.copy():
            watch.polls += 1
            if watch.polls > PATIENCE_POLLS and watch in watches:
                watch.stop()
