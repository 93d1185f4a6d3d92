"""`twoears train masks`: learn where speech dominates a user's own noises."""

from pathlib import Path
from typing import Annotated

import typer

from twoears_expert.commands import options as opt


def masks(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="DIR", help="Clean speech in DIR/speech, and a subfolder for each kind of noise."
        ),
    ],
    output: opt.ModelOutput,
    ams: Annotated[str, typer.Option(metavar="NAME", help="The modulation filters: log or linear.")] = "log",
    trainer: Annotated[str, typer.Option(metavar="NAME", help="network, svm or gmm.")] = "network",
    head: opt.Heads = None,
    scenes: Annotated[int, typer.Option(min=20, max=10000, help="Simulated mixtures to learn from.")] = 600,
    seed: opt.Seed = 0,
    workers: opt.WorkerCount = None,
    scheduler: opt.Scheduler = None,
    force: opt.Force = False,
) -> None:
    """Learn to tell speech from your own noises, cell by cell."""
    from twoears_expert.commands.display import staged_progress
    from twoears_expert.formats.output import check_writable
    from twoears_expert.formats.sofa import read_head
    from twoears_expert.hearing.events import SAMPLE_RATE
    from twoears_expert.hearing.which.speech_mask import SpeechMaskModel
    from twoears_expert.training.masks.corpus import read_material
    from twoears_expert.training.masks.pipeline import MaskRecipe, teach_masks
    from twoears_expert.workers import Workers

    check_writable(output, force)
    recipe, crew = MaskRecipe(ams, trainer, scenes, seed), Workers(workers, scheduler)
    with staged_progress("Reading") as report:
        heads = [read_head(path, SAMPLE_RATE) for path in head or []]
        outcome = teach_masks(read_material(folder), recipe, SpeechMaskModel.load(), heads, report, crew)
    outcome.model.save(output, force)
    typer.echo("On held-out audio at 0 dB:")
    for name, score in ("this model", outcome.score), ("the shipped one", outcome.base_score):
        typer.echo(
            f"  {name:15}  HIT {score.hits:5.1%}  FA {score.false_alarms:5.1%}  HIT-FA {score.hit_fa:5.1%}"
        )
    typer.echo(f"Wrote {output}.")
