"""`twoears train sounds`: teach new classes of sound."""

from pathlib import Path
from typing import Annotated

import typer

from twoears_expert.commands import options as opt


def sounds(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A subfolder of clips for each class, named after it.")
    ],
    output: opt.ModelOutput,
    features: Annotated[
        str | None,
        typer.Option(
            metavar="A,B,...",
            help="By default ratemap, gfcc, envelope, modulation, texture and harmonics. "
            "There are also spectral, ams, onset, gabor, spectrum and spikes.",
        ),
    ] = None,
    block_s: Annotated[float, typer.Option(help="Describe events in blocks of this many seconds.")] = 4.0,
    trainer: Annotated[
        str, typer.Option(metavar="NAME", help="svm, gmm, lda, nalda, mfa, templates or spikes.")
    ] = "svm",
    select: Annotated[str, typer.Option(metavar="NAME", help="none, lasso, factors or sffs.")] = "none",
    head: opt.Heads = None,
    ambience: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Background recordings to play the clips over.")
    ] = None,
    scenes: Annotated[int, typer.Option(min=20, max=2000, help="Simulated scenes for each class.")] = 300,
    cache: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep features here, for the next training to reuse.")
    ] = None,
    seed: opt.Seed = 0,
    workers: opt.WorkerCount = None,
    scheduler: opt.Scheduler = None,
    force: opt.Force = False,
) -> None:
    """Teach your own sounds, from about ten clips of each."""
    from rich.console import Console

    from twoears_expert.commands.display import staged_progress
    from twoears_expert.formats.output import check_writable
    from twoears_expert.hearing.what import DEFAULT_SOUND_MODEL, SoundModel
    from twoears_expert.hearing.what.feature_set import FeatureSet
    from twoears_expert.training.sounds.audition import Audition
    from twoears_expert.training.sounds.clips import read_folder
    from twoears_expert.training.sounds.pipeline import Recipe, teach
    from twoears_expert.training.sounds.summary import summary, takings
    from twoears_expert.workers import Workers

    check_writable(output, force)
    recipe = Recipe(FeatureSet.parse(features, block_s), trainer, select)
    with staged_progress("Reading") as report:
        outcome = teach(
            read_folder(folder),
            recipe,
            Audition.from_files(head or [], ambience, scenes, cache, seed, Workers(workers, scheduler)),
            SoundModel.load(DEFAULT_SOUND_MODEL),
            report,
        )
    outcome.model.save(output, force)
    Console().print(summary(outcome), takings(outcome))
    typer.echo(f"Wrote {output}. Use it with: twoears run RECORDING --model {output}")
