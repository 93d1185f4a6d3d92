"""`twoears features`."""

from pathlib import Path
from typing import Annotated

import typer


def features(
    recording: Annotated[Path, typer.Argument(metavar="INPUT", help="A two-channel recording.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.npz", help="The arrays to write.")],
    requests: Annotated[
        list[str] | None,
        typer.Option(
            "--request",
            "-r",
            metavar="NAME[,NAME]",
            help="gammatone, hair_cell, ratemap, ccf, itd, ild, ic, autocorrelation, pitch, onset, offset, "
            "ams_linear, ams_log, spectral, gabor or gfcc. Repeatable. By default ratemap,itd,ild,ic.",
        ),
    ] = None,
    channels: Annotated[int, typer.Option(help="Frequency channels.")] = 32,
    low_hz: Annotated[float, typer.Option(help="Centre of the lowest channel.")] = 80,
    high_hz: Annotated[float, typer.Option(help="Centre of the highest, at most half the rate.")] = 8000,
    hair_cell: Annotated[
        str,
        typer.Option(
            help="none, halfwave, fullwave, square, hilbert, joergensen, dau, breebaart or bernstein."
        ),
    ] = "dau",
    assignments: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="Any other parameter, such as hop_s=0.005. Repeatable."
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing file.")] = False,
) -> None:
    """Compute auditory features of a recording, and save them as NumPy arrays."""
    from twoears_expert.frontend.archive import parse_requests, save_features

    wanted = parse_requests(
        requests or ["ratemap,itd,ild,ic"],
        assignments or [],
        channels=channels,
        low_hz=low_hz,
        high_hz=high_hz,
        hair_cell=hair_cell,
    )
    shapes = save_features(recording, output, wanted, overwrite=force)
    typer.echo(f"Wrote {', '.join(f'{name} {shape}' for name, shape in shapes.items())} to {output}.")
