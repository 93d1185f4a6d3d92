"""`twoears train map`: an audio-motor map for any two microphones."""

from pathlib import Path
from typing import Annotated

import typer

from twoears_expert.commands import options as opt
from twoears_expert.errors import TwoEarsError


def map_(
    output: opt.ModelOutput,
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="Two-channel recordings, named like -30/a.wav or az-30.wav."),
    ] = None,
    random: Annotated[
        bool, typer.Option("--random", help="Start from random numbers, to be taught by the camera.")
    ] = False,
    spacing_m: Annotated[
        float | None,
        typer.Option(help="Metres between the microphones. By default estimated from DIR, or else a head's."),
    ] = None,
    seed: opt.Seed = 0,
    force: opt.Force = False,
) -> None:
    """Make an audio-motor map: a localiser for any two microphones, which learns from sight."""
    from twoears_expert.commands.display import progress_bar
    from twoears_expert.formats.output import check_writable
    from twoears_expert.hearing.audio_motor import AudioMotorMap
    from twoears_expert.training.audio_motor import HEAD_SPACING_M, train_map

    if random == (folder is not None):
        raise TwoEarsError("A map starts either from recordings or from nothing. Give DIR or --random.")
    check_writable(output, force)
    if folder is None:
        model = AudioMotorMap.random(HEAD_SPACING_M if spacing_m is None else spacing_m, seed)
    else:
        with progress_bar("Calibrating") as report:
            model = train_map(folder, spacing_m, report)
        typer.echo(f"It places these recordings with a mean error of {model.error_deg}°.")
    model.save(output, force)
    typer.echo(f"Wrote {output}. Use it with: twoears run RECORDING --model {output}")
