"""`twoears train head`."""

from pathlib import Path
from typing import Annotated

import typer

from twoears_expert.commands import options as opt


def head(
    heads: Annotated[
        list[Path],
        typer.Argument(metavar="SOFA...", help="Impulse responses of a head. Several give a general model."),
    ],
    output: opt.ModelOutput,
    speech: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Dry speech to use in place of generated talkers.")
    ] = None,
    ambience: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Background recordings that should get no direction.")
    ] = None,
    effort: Annotated[int, typer.Option(min=1, max=20, help="Multiplies the audio, and the time taken.")] = 1,
    seed: opt.Seed = 0,
    workers: opt.WorkerCount = None,
    scheduler: opt.Scheduler = None,
    force: opt.Force = False,
) -> None:
    """Train a localiser for your own head."""
    from twoears_expert.commands.display import staged_progress
    from twoears_expert.formats.output import check_writable
    from twoears_expert.training.head import train_head
    from twoears_expert.workers import Workers

    check_writable(output, force)
    with staged_progress("Reading") as report:
        model = train_head(heads, speech, ambience, effort, seed, report, workers=Workers(workers, scheduler))
    model.save(output, force)
    typer.echo(f"Wrote {output}. Use it with: twoears run RECORDING --model {output}")
