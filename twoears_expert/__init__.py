"""An expert system that listens with two ears, turns its head, and can say why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from twoears_expert.errors import TwoEarsError
    from twoears_expert.frontend import features
    from twoears_expert.inquiry.run import open_run
    from twoears_expert.inquiry.workbench import check_pack, compare_with_runs, init_pack, run_tests
    from twoears_expert.listener import Listener
    from twoears_expert.playback import listen_to
    from twoears_expert.seeing.sighting import Sighting
    from twoears_expert.sources.setup import Assumption

__all__ = [
    "Assumption",
    "Listener",
    "Sighting",
    "TwoEarsError",
    "check_pack",
    "compare_with_runs",
    "features",
    "init_pack",
    "listen_to",
    "open_run",
    "run_tests",
]

# Each name is imported when first used, so that `twoears --help` loads no NumPy and no Prolog.
_HOMES = {
    "Assumption": "sources.setup",
    "Listener": "listener",
    "Sighting": "seeing.sighting",
    "TwoEarsError": "errors",
    "features": "frontend",
    "listen_to": "playback",
    "open_run": "inquiry.run",
    **dict.fromkeys(["check_pack", "compare_with_runs", "init_pack", "run_tests"], "inquiry.workbench"),
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
