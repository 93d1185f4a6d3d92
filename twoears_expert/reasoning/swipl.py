"""The only module that imports pyswip.

pyswip's own conversion of terms loses information and its open queries outlive exceptions. So each
request is one locked call that takes escaped text and returns JSON.
"""

import atexit
import json
import sys
import threading
from ctypes import byref, c_char_p
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from twoears_expert.errors import TwoEarsError
from twoears_expert.reasoning.terms import written
from twoears_expert.reasoning.watchdog import Watch

BRIDGE = Path(__file__).parent / "prolog" / "bridge.pl"
MISSING = (
    "SWI-Prolog was not found. Install it with `sudo apt-get install swi-prolog-nox` (Debian, Ubuntu) or "
    "`brew install swi-prolog` (macOS), and check that `swipl` is on the PATH."
)

lock = threading.RLock()
_serials = count(1)
_this_thread = threading.local()
_read_json = json.JSONDecoder(strict=False).raw_decode


class PrologError(TwoEarsError):
    """`clause` and `condition` number the place that was running, or are 0."""

    def __init__(self, error: str, condition: int, conclusion: str) -> None:
        super().__init__(error)
        self.clause, self.condition = divmod(condition, 1000)
        self.conclusion = conclusion


def call(predicate: str, *args: Any, patient: bool = False) -> Any:
    """The reply of one of the bridge's predicates.

    It is stopped after a second, unless `patient`, which is for work that runs no user's clause.
    """
    request = written((predicate, args))
    with lock:
        thread, serial = _prolog_thread(), next(_serials)
        if patient:
            return _serve(serial, request)
        with Watch(lambda: _run(f"twoears_bridge:interrupt({thread}, {serial})")):
            return _serve(serial, request)


def _serve(serial: int, request: str) -> Any:
    pyswip = _started()
    frame = pyswip.PL_open_foreign_frame()
    try:
        terms, reply = pyswip.PL_new_term_refs(3), c_char_p()
        pyswip.PL_put_integer(terms, serial)
        pyswip.PL_put_chars(
            terms + 1, pyswip.PL_STRING | pyswip.REP_UTF8, -1, request.encode(errors="replace")
        )
        with pyswip.PL_STRINGS_MARK():
            pyswip.PL_call_predicate(None, pyswip.PL_Q_NODEBUG, _serve_predicate(), terms)
            pyswip.PL_get_chars(terms + 2, byref(reply), pyswip.CVT_STRING | pyswip.REP_UTF8)
            answer = _read_json((reply.value or b"").decode())[0]
    finally:
        pyswip.PL_discard_foreign_frame(frame)
    if isinstance(answer, dict):
        raise PrologError(**answer)
    return answer[0]


def _run(goal: str) -> None:
    """Run one of this package's own goals, outside the bridge."""
    pyswip = _imported()
    pyswip.Prolog._init_prolog_thread()
    frame = pyswip.PL_open_foreign_frame()
    try:
        terms = pyswip.PL_new_term_refs(2)
        pyswip.PL_put_chars(terms, pyswip.PL_STRING | pyswip.REP_UTF8, -1, goal.encode())
        pyswip.PL_call_predicate(None, pyswip.PL_Q_NODEBUG, pyswip.PL_predicate("pyrun", 2, None), terms)
    finally:
        pyswip.PL_discard_foreign_frame(frame)


def _prolog_thread() -> int:
    if not hasattr(_this_thread, "id"):
        _started().Prolog._init_prolog_thread()
        _this_thread.id = _serve(0, "prepare_thread")
    return _this_thread.id


@cache
def _imported() -> Any:
    exit_ = sys.exit
    try:
        import pyswip
    except Exception as error:  # pyswip's own error type cannot be imported either
        raise TwoEarsError(MISSING) from error
    finally:
        sys.exit = exit_  # pyswip wraps it, and would then fail on sys.exit("a message")
    atexit.unregister(pyswip.core.cleanupProlog)  # it only frees memory, and waits for every thread first
    return pyswip


@cache
def _started() -> Any:
    _run(f"load_files({written(str(BRIDGE))}, [imports([]), optimise(true)])")
    return _imported()


@cache
def _serve_predicate() -> Any:
    return _started().PL_predicate("serve", 3, "twoears_bridge")
