"""`twoears export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from twoears_expert.commands import options as opt
from twoears_expert.errors import TwoEarsError, harmless

Runs = Annotated[Path, typer.Argument(metavar="RUN", help="A run file, or a folder of them.")]
Format = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help="rttm, dcase, audacity, textgrid, csv or json. By default, the file's ending says.",
    ),
]
Classes = Annotated[
    str | None,
    typer.Option(metavar="A,B,...|FILE", help="The labels of DCASE's classes 0, 1, ... Default: 2024's."),
]


def export(
    runs: Runs,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="A file, or a folder for a folder of runs."),
    ] = None,
    format: Format = None,
    classes: Classes = None,
    force: opt.Force = False,
) -> None:
    """Write a run's events as RTTM, DCASE SELD, Audacity labels, a Praat TextGrid, CSV or JSON."""
    from twoears_expert.formats.labels.files import read_classes
    from twoears_expert.inquiry.export import export_folder, export_run

    if not runs.is_dir():
        text, notes = export_run(runs, output, format, read_classes(classes), force)
        if output is None:
            sys.stdout.buffer.write((harmless(text) if sys.stdout.isatty() else text).encode())
        said = [f"Wrote {output}.", *notes] if output else notes
    elif output and format:
        written = export_folder(runs, output, format, read_classes(classes), force)
        said = [" ".join([f"Wrote {path}.", *notes]) for path, notes in written.items()]
    else:
        raise TwoEarsError("For a folder of runs, give a folder with -o and a format with --format.")
    for line in said:
        typer.echo(harmless(line), err=output is None)
