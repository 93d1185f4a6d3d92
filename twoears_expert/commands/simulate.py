"""`twoears simulate`."""

from pathlib import Path
from typing import Annotated

import typer


def simulate(
    scene: Annotated[Path, typer.Argument(help="A scene file (.toml).")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.wav", help="The audio to write.")],
    yaw: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Move the head as this file says: time_s,yaw_deg.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace existing files.")] = False,
) -> None:
    """Write what the ears hear in a scene, with the ground truth as JSON beside it."""
    from twoears_expert.world.render import render_scene, truth_path

    truth = render_scene(scene, output, yaw, overwrite=force)
    typer.echo(
        f"Wrote {truth['duration_s']:.1f} s of audio to {output} and the truth to {truth_path(output)}."
    )
