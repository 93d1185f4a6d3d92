"""`twoears train voices`: enrol named people."""

from pathlib import Path
from typing import Annotated

import typer

from twoears_expert.commands import options as opt
from twoears_expert.errors import TwoEarsError


def voices(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A subfolder of clips for each person, named after them.")
    ],
    output: opt.ModelOutput,
    add_to: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Start from this model, and keep the people in it.")
    ] = None,
    method: Annotated[
        str | None, typer.Option(metavar="NAME", help="Train a new model first: i-vector or gmm-ubm.")
    ] = None,
    features: Annotated[
        str | None,
        typer.Option(
            metavar="A,B,...",
            help="Train a new model first, on average-ratemap, binaural-ratemap, gfcc, "
            "fine-ratemap or fine-gfcc.",
        ),
    ] = None,
    background: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Train a new model first, on these people instead of those in DIR."),
    ] = None,
    effort: Annotated[
        float, typer.Option(help="Multiplies a new model's simulated audio, and the time taken: 0.1 to 20.")
    ] = 1,
    seed: opt.Seed = 0,
    workers: opt.WorkerCount = None,
    scheduler: opt.Scheduler = None,
    force: opt.Force = False,
) -> None:
    """Enrol people by name, from about 20 s of speech each."""
    from twoears_expert.commands.display import progress_bar
    from twoears_expert.formats.output import check_writable
    from twoears_expert.hearing.who import DEFAULT_VOICE_MODEL, VoiceModel
    from twoears_expert.training.voices.enrolment import enrol
    from twoears_expert.training.voices.people import read_people
    from twoears_expert.training.voices.trainer import Recipe, train_voice_model
    from twoears_expert.workers import Workers

    check_writable(output, force)
    recipe = Recipe.parse(method, features, effort, seed)
    is_new = bool(method or features or background)
    if is_new and add_to:
        raise TwoEarsError(
            "--add-to keeps a model, but --method, --features and --background train a new one. Choose one."
        )
    if (workers is not None or scheduler) and not is_new:
        raise TwoEarsError(
            "--workers and --scheduler speed up a new model. Enrolling takes seconds: remove them."
        )
    crew = Workers(workers, scheduler)
    people = read_people(folder)
    if is_new:
        teachers = read_people(background) if background else people
        with progress_bar("Learning how voices differ") as report:
            model = train_voice_model(teachers, recipe, report=report, workers=crew)
    else:
        model = VoiceModel.load(add_to or DEFAULT_VOICE_MODEL)
    with progress_bar("Enrolling") as report:
        model = enrol(model, people, seed, report)
    model.save(output, force)
    for name, voice in model.enrolled.items():
        typer.echo(f"{voice.speech_s:6.1f} s of speech  {name}")
    typer.echo(f"Wrote {output}. Use it with: twoears run RECORDING --model {output}")
