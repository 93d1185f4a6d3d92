"""`twoears run FOLDER`."""

import signal
import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from twoears_expert.errors import harmless

if TYPE_CHECKING:
    from twoears_expert.batch import Batch, Outcome

LABELS_SHOWN = 3


def run_folder(folder: Path, runs: Path | None, as_json: bool, **options: Any) -> None:
    """Exits with status 1 if any input failed."""
    from twoears_expert.batch import listen_to_folder
    from twoears_expert.commands.display import show_json, staged_progress

    with staged_progress("Listening") as report, ExitStack() as afterwards:
        # TERM ends a batch as tidily as Ctrl-C does.
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        afterwards.callback(signal.signal, signal.SIGTERM, before)

        def progress(outcome: "Outcome", finished: int, total: int) -> None:
            report(f"Listened to {finished} of {total}", finished / total)
            if not sys.stderr.isatty():  # a log, where there is no bar
                typer.echo(harmless(f"{finished}/{total} {outcome.status} {outcome.input}"), err=True)

        batch = listen_to_folder(folder, runs, progress=progress, **options)
    if as_json:
        show_json(batch.to_dict())
    else:
        _show_summary(batch, runs)
    if batch.counts["failed"]:
        raise typer.Exit(1)


def _show_summary(batch: "Batch", runs: Path | None) -> None:
    from twoears_expert.commands.display import show, show_table

    named = [(outcome.input.relative_to(batch.folder), outcome) for outcome in batch.outcomes]
    rows = [(name, outcome.status, *_findings(outcome)) for name, outcome in named]
    show_table(("input", "status", "sources", "events", "people", "commonest labels"), rows)
    show()
    for name, outcome in named:
        for warning in outcome.warnings:
            show(f"{name}: {warning}", "yellow")
        if outcome.error:
            show(f"{name} failed: {outcome.error}", "red")
    counts = ", ".join(f"{count} {status}" for status, count in batch.counts.items() if count)
    show(
        f"{counts}. "
        + (f"The runs are in {runs}." if runs else "To keep the runs and resume, add -o FOLDER.")
    )


def _findings(outcome: "Outcome") -> tuple[object, ...]:
    if (scene := outcome.scene) is None:
        return ()
    labels = Counter(event.label for event in scene.events).most_common(LABELS_SHOWN)
    commonest = ", ".join(f"{label} ×{count}" for label, count in labels)
    return len(scene.sources), len(scene.events), len(scene.people), commonest
