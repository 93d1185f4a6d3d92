"""Laying plots out as figures, and saving them for a paper. See docs/report.md."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from math import inf
from pathlib import Path
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.formats.output import replacing
from twoears_expert.inquiry.rehearing import NoAudioError
from twoears_expert.inquiry.run import Run, RunLike, opened
from twoears_expert.report.above import draw_above
from twoears_expert.report.sketch import Sketch, short
from twoears_expert.report.sound import listen_again
from twoears_expert.report.style import styled
from twoears_expert.report.timeline import draw_azimuth, draw_cochleagram, draw_speakers


class Panel(NamedTuple):
    title: str
    draw: Callable[[Axes, Sketch], None]
    height_in: Callable[[Sketch], float]


PANELS = {
    "cochleagram": Panel("Cochleagram", draw_cochleagram, lambda sketch: 1.0),
    "azimuth": Panel("Azimuth", draw_azimuth, lambda sketch: 1.6),
    "speakers": Panel("Who spoke when", draw_speakers, lambda s: 0.2 * max(sum(n for _, n in s.rows), 1)),
}
PLOTS = ("summary", "timeline", *PANELS, "above")
PICTURE_SUFFIXES = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}  # with their metadata
LEFT_IN, RIGHT_IN, TITLE_IN, BOTTOM_IN = 0.9, 0.14, 0.28, 0.38
ABOVE_IN = 2.7
WIDTHS_IN = (3, 30)
DPI = 300


def save_plot(
    runs: RunLike | Sequence[RunLike],
    output: Path | str,
    plot: str = "summary",
    from_s: float = 0,
    to_s: float = inf,
    width_in: float | None = None,
    overwrite: bool = False,
) -> list[str]:
    """Save one of PLOTS as PNG, SVG or PDF. Two runs stand side by side. Returns notes on what is missing."""
    output, notes = Path(output), []
    if output.suffix.lower() not in PICTURE_SUFFIXES:
        raise TwoEarsError(f"Give {output} the ending .html for a page, or .png, .svg or .pdf for a plot.")
    if plot not in PLOTS:
        raise TwoEarsError(f"There is no plot {plot}. {suggestion(plot, PLOTS)}")
    if width_in is not None and not WIDTHS_IN[0] <= width_in <= WIDTHS_IN[1]:
        raise TwoEarsError(f"A plot's width is in inches, from {WIDTHS_IN[0]} to {WIDTHS_IN[1]}.")
    with ExitStack() as stack:
        both = open_for(output, runs, overwrite, stack)
        end_s = max(run.duration_s for run in both)
        if not 0 <= from_s < (to_s := min(to_s, end_s)):
            raise TwoEarsError(f"--from and --to should mark a stretch between 0 and {end_s:.1f} s.")
        sketches = []
        for run in both:
            cochleagram = None
            try:
                if plot in ("summary", "timeline", "cochleagram"):
                    cochleagram, _ = listen_again(run, to_s - from_s, from_s, to_s)
            except NoAudioError as error:
                notes.append(f"{run.path.name} has no cochleagram. {error}")
            sketches.append(Sketch(run, cochleagram))
    if plot == "cochleagram" and not any(sketch.cochleagram for sketch in sketches):
        raise TwoEarsError(notes[0] if notes else "That stretch is too short for a cochleagram.")
    usual_in = len(both) * ABOVE_IN if plot == "above" else 10 if plot == "summary" or len(both) > 1 else 7
    with styled(output.suffix.lower() != ".svg"), replacing(output, overwrite) as scratch:
        drawn = figure(sketches, plot, from_s, to_s, width_in or usual_in)
        drawn.savefig(scratch, dpi=DPI, metadata=PICTURE_SUFFIXES[output.suffix.lower()])
    return notes


def open_for(output: Path, runs: RunLike | Sequence[RunLike], overwrite: bool, stack: ExitStack) -> list[Run]:
    given = [runs] if isinstance(runs, Run | Path | str) else runs
    if not 1 <= len(given) <= 2:
        raise TwoEarsError(f"A report is of one run, or of two side by side, not of {len(given)}.")
    for folder in (run for run in given if not isinstance(run, Run) and Path(run).is_dir()):
        raise TwoEarsError(f"{folder} is a folder. Name one of its runs, or two.")
    both = [stack.enter_context(opened(run)) for run in given]
    for run in both:
        run.check_output(output, overwrite)
    return both


def figure(sketches: Sequence[Sketch], plot: str, from_s: float, to_s: float, width_in: float) -> Figure:
    """Laid out in inches, which is quick and puts time in the same place on every page. Call it `styled`."""
    names = [name for name in PANELS if plot in ("summary", "timeline", name)]
    names = [name for name in names if name != "cochleagram" or any(one.cochleagram for one in sketches)]
    heights_in = [max(map(PANELS[name].height_in, sketches)) for name in names]
    column_in, is_pair = width_in / len(sketches), len(sketches) > 1
    above_in = {"above": column_in, "summary": min(ABOVE_IN, column_in)}.get(plot, 0)
    is_beside = plot == "summary" and column_in >= 2.5 * ABOVE_IN
    top_in = TITLE_IN * is_pair
    bottom_in = top_in + sum(heights_in) + TITLE_IN * len(names) + BOTTOM_IN * bool(names)
    height_in = max(bottom_in, above_in) if is_beside else bottom_in + above_in
    drawn = Figure((width_in, height_in))

    def place(x_in: float, y_in: float, wide_in: float, high_in: float) -> Axes:
        corner = x_in / width_in, 1 - (y_in + high_in) / height_in
        return drawn.add_axes((*corner, wide_in / width_in, high_in / height_in))

    for column, sketch in enumerate(sketches):
        x_in, y_in = column * column_in, top_in
        if is_pair:
            middle = (column + 0.5) / len(sketches), 1 - 0.2 / height_in
            drawn.text(*middle, short(sketch.name, 40), ha="center", size=9, weight="bold")
        for name, high_in in zip(names, heights_in, strict=True):
            y_in += TITLE_IN + high_in
            if name != "cochleagram" or sketch.cochleagram:
                wide_in = column_in - above_in * is_beside - LEFT_IN - RIGHT_IN
                axes = place(x_in + LEFT_IN, y_in - high_in, wide_in, high_in)
                axes.set_xlim(from_s, to_s)
                axes.set_title(PANELS[name].title)
                axes.locator_params("x", steps=[1, 2, 5, 10], nbins=max(round(2.2 * wide_in), 3))
                axes.tick_params(labelbottom=name == names[-1])
                axes.ticklabel_format(axis="x", useOffset=False, style="plain")
                axes.set_xlabel("time (s)" * (name == names[-1]), labelpad=2, size=7)
                PANELS[name].draw(axes, sketch)
        if is_beside:
            draw_above(
                place(column_in - above_in, (height_in - above_in) / 2, above_in, above_in), sketch, to_s
            )
        elif above_in:
            draw_above(place(x_in + (column_in - above_in) / 2, bottom_in, above_in, above_in), sketch, to_s)
    return drawn
