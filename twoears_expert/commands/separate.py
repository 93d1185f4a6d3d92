"""`twoears separate`."""

from pathlib import Path
from typing import Annotated

import typer

from twoears_expert.commands import options as opt


def separate(
    recording: Annotated[
        Path, typer.Argument(metavar="INPUT", help="A binaural recording, a video, or a scene file (.toml).")
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="DIR",
            help="The folder to write to. By default, INPUT's name with _sources.",
        ),
    ] = None,
    yaw: opt.Yaw = None,
    channels: opt.Channels = None,
    knowledge: opt.Knowledge = None,
    models: opt.Models = None,
    settings: opt.Settings = None,
    as_json: opt.Json = False,
    force: opt.Force = False,
) -> None:
    """Write one audio file per source, and a picture of the masks."""
    from twoears_expert import separation
    from twoears_expert.commands.display import progress_bar, show, show_json, show_table

    options = {"knowledge": knowledge or (), "models": models or (), "settings": opt.assignments(settings)}
    with progress_bar("Separating") as progress:
        made = separation.separate(
            recording, output or f"{recording.stem}_sources", yaw, channels, force, progress, **options
        )
    if as_json:
        return show_json(made.to_dict())
    directions = {source.id: source.directions for source in made.scene.sources}
    rows = [
        (name, directions.get(name, ""), ", ".join(made.labels(name)), file)
        for name, file in made.files.items()
    ]
    show_table(("source", "direction", "sounds", "file"), rows)
    show(f"\nThe masks are in {made.picture}.", "dim")
