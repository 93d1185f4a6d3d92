"""An expert system that listens with two ears, turns its head, and can say why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from twoears_expert.batch import listen_to_folder
    from twoears_expert.errors import TwoEarsError
    from twoears_expert.frontend import features
    from twoears_expert.inquiry.export import export_folder, export_run
    from twoears_expert.inquiry.run import open_run
    from twoears_expert.inquiry.workbench import check_pack, compare_with_runs, init_pack, run_tests
    from twoears_expert.listener import Listener
    from twoears_expert.live import News, listen_live
    from twoears_expert.playback import listen_to
    from twoears_expert.report.page import write_report
    from twoears_expert.report.plots import save_plot
    from twoears_expert.seeing.sighting import Sighting
    from twoears_expert.separation import separate
    from twoears_expert.sources.setup import Assumption
    from twoears_expert.training.evaluation import evaluate, tune
    from twoears_expert.workers import Workers
    from twoears_expert.world.live import open_live

__all__ = [
    "Assumption",
    "Listener",
    "News",
    "Sighting",
    "TwoEarsError",
    "Workers",
    "check_pack",
    "compare_with_runs",
    "evaluate",
    "export_folder",
    "export_run",
    "features",
    "init_pack",
    "listen_live",
    "listen_to",
    "listen_to_folder",
    "open_live",
    "open_run",
    "run_tests",
    "save_plot",
    "separate",
    "tune",
    "write_report",
]

# Each name is imported when first used, so that `twoears --help` loads no NumPy and no Prolog.
_NAMES_BY_MODULE = {
    "batch": ["listen_to_folder"],
    "errors": ["TwoEarsError"],
    "frontend": ["features"],
    "inquiry.export": ["export_folder", "export_run"],
    "inquiry.run": ["open_run"],
    "inquiry.workbench": ["check_pack", "compare_with_runs", "init_pack", "run_tests"],
    "listener": ["Listener"],
    "live": ["News", "listen_live"],
    "playback": ["listen_to"],
    "report.page": ["write_report"],
    "report.plots": ["save_plot"],
    "seeing.sighting": ["Sighting"],
    "separation": ["separate"],
    "sources.setup": ["Assumption"],
    "training.evaluation": ["evaluate", "tune"],
    "workers": ["Workers"],
    "world.live": ["open_live"],
}


def __getattr__(name: str) -> Any:
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
