"""`twoears features`."""

from pathlib import Path
from typing import Annotated

import typer

from twoears_expert.commands import options as opt


def features(
    recording: Annotated[Path, typer.Argument(metavar="INPUT", help="A binaural recording.")],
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
    channels: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COUNT|LEFT,RIGHT",
            help="One number: how many frequency channels, by default 32. "
            "Two: the recording's channels that are the ears, counted from 0. Repeat it to give both.",
        ),
    ] = None,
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
    force: opt.Force = False,
) -> None:
    """Compute auditory features of a recording, and save them as NumPy arrays."""
    from twoears_expert.frontend.archive import parse_requests, save_features

    counts = [int(text) for text in channels or () if text.isdecimal()] or [32]
    ears = [text for text in channels or () if not text.isdecimal()]
    wanted = parse_requests(
        requests or ["ratemap,itd,ild,ic"],
        assignments or [],
        channels=counts[-1],
        low_hz=low_hz,
        high_hz=high_hz,
        hair_cell=hair_cell,
    )
    shapes = save_features(recording, output, wanted, force, ears[-1] if ears else None)
    typer.echo(f"Wrote {', '.join(f'{name} {shape}' for name, shape in shapes.items())} to {output}.")
