"""`twoears report`."""

from math import inf
from pathlib import Path
from typing import Annotated

import typer

from twoears_expert.commands import options as opt
from twoears_expert.errors import TwoEarsError


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN [OTHER]", help="A run, or two to compare.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="A page (default RUN.html), .png, .svg or .pdf."),
    ] = None,
    plot: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="summary, timeline, cochleagram, azimuth, speakers or above."),
    ] = None,
    from_s: opt.From = 0,
    to_s: opt.To = inf,
    width_in: Annotated[float | None, typer.Option("--width", metavar="INCHES", help="Of a plot.")] = None,
    no_audio: Annotated[bool, typer.Option("--no-audio", help="Leave the audio out of the page.")] = False,
    force: opt.Force = False,
) -> None:
    """Make a page on which to see, hear and question a run, or save a plot of it."""
    from twoears_expert.commands.display import show, staged_progress

    output = output or runs[0].parent / f"{'-vs-'.join(run.stem for run in runs)}.html"
    if output.suffix.lower() in (".html", ".htm"):
        from twoears_expert.report.page import write_report

        if (plot, from_s, to_s, width_in) != (None, 0, inf, None):
            raise TwoEarsError(
                "--plot, --from, --to and --width are for a plot. Add -o FILE.png, .svg or .pdf."
            )
        with staged_progress("Reading") as progress:
            notes = write_report(runs, output, not no_audio, force, progress)
    else:
        from twoears_expert.report.plots import save_plot

        notes = save_plot(runs, output, plot or "summary", from_s, to_s, width_in, force)
    show(f"Wrote {output}.")
    for note in notes:
        show(note, "yellow")
