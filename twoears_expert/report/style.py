"""How every plot looks."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style

INK, MUTED, RULE, WASH = "#1c2430", "#5d6775", "#d9dde3", "#eef1f5"
SMALL_PT = 7
STYLE: dict[str, Any] = {
    "font.size": 8,
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "text.color": INK,
    "text.parse_math": False,  # a $ in a name is a $
    "axes.titlelocation": "left",
    "axes.titlesize": 8,
    "axes.titleweight": "bold",
    "axes.titlepad": 4.5,
    "axes.titley": 1,
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "grid.linewidth": 0.4,
    **{f"{axis}tick.color": RULE for axis in "xy"},
    **{f"{axis}tick.labelcolor": MUTED for axis in "xy"},
    **{f"{axis}tick.labelsize": SMALL_PT for axis in "xy"},
    **{f"{axis}tick.major.size": 2.5 for axis in "xy"},
    "legend.fontsize": SMALL_PT,
    "legend.labelcolor": MUTED,
    "legend.frameon": False,
    "legend.handlelength": 1.3,
    "legend.handletextpad": 0.45,
    "legend.columnspacing": 1.1,
    "legend.labelspacing": 0.25,
    "legend.borderaxespad": 0,
    "legend.borderpad": 0.35,
    "svg.fonttype": "none",  # text stays text, which can be searched and edited
    "svg.hashsalt": "twoears",
    "pdf.fonttype": 42,
}


@contextmanager
def styled(draws_text: bool = True) -> Iterator[None]:
    """For drawing and for saving. Unless matplotlib `draws_text`, it does not matter what its font lacks."""
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        if not draws_text:
            warnings.filterwarnings("ignore", "Glyph .* missing")
        yield
