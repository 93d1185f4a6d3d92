"""Arguments and options that several commands share."""

from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from twoears_expert.errors import TwoEarsError

if TYPE_CHECKING:
    from twoears_expert.inquiry.change import Change

RunFile = Annotated[Path, typer.Argument(metavar="RUN", help="A run file.")]
Goal = Annotated[str, typer.Argument(help="Prolog, such as 'located(s1, Azimuth)'.")]
At = Annotated[float | None, typer.Option(metavar="SECONDS", help="One moment, not the whole run.")]
Full = Annotated[bool, typer.Option("--full", help="Open every line, up to 20 firings back.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Force = Annotated[bool, typer.Option("--force", help="Replace an existing file.")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="RUN", help="Keep the run in this file.")
]
Channels = Annotated[
    str | None,
    typer.Option("--channels", metavar="LEFT,RIGHT", help="The channels that are the ears, counted from 0."),
]
Knowledge = Annotated[
    list[Path] | None, typer.Option("--knowledge", "-k", metavar="DIR", help="A knowledge pack. Repeatable.")
]
Models = Annotated[
    list[Path] | None, typer.Option("--model", metavar="FILE", help="A trained model. Repeatable.")
]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a setting. Repeatable.")
]
Assume = Annotated[list[str] | None, typer.Option(metavar="FACT", help="Suppose a fact. Repeatable.")]
Without = Annotated[
    list[str] | None, typer.Option(metavar="FACT", help="Do without a fact; _ is any value. Repeatable.")
]
From = Annotated[
    float, typer.Option("--from", metavar="SECONDS", show_default=False, help="From this time on.")
]
To = Annotated[float, typer.Option("--to", metavar="SECONDS", show_default=False, help="Up to this time.")]
Disable = Annotated[
    list[str] | None, typer.Option(metavar="WHAT", help="A rule, a predicate or FILE:LINE. Repeatable.")
]
WorkerCount = Annotated[
    int | None,
    typer.Option("--workers", metavar="COUNT", help="Processes to use. By default one for each core."),
]
Scheduler = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Use the workers of this Dask scheduler.")
]
System = Annotated[Path | None, typer.Option(metavar="XML", help="A Two!Ears blackboard system.")]
KeepInput = Annotated[bool, typer.Option("--keep-input", help="Store the audio in the run too.")]
Yaw = Annotated[Path | None, typer.Option(metavar="CSV", help="Where the head pointed: time_s,yaw_deg.")]
ModelOutput = Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The .npz to write.")]
Heads = Annotated[list[Path] | None, typer.Option(metavar="SOFA", help="A head to hear with. Repeatable.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same model.")]


def assignments(texts: list[str] | None) -> dict[str, str]:
    for text in texts or ():
        if "=" not in text:
            raise TwoEarsError(f"Write a setting as NAME=VALUE, such as max_turn_deg=30, not `{text}`.")
    return {name.strip(): value.strip() for name, _, value in (text.partition("=") for text in texts or ())}


def as_change(
    knowledge: list[Path] | None = None,
    models: list[Path] | None = None,
    settings: list[str] | None = None,
    assume: list[str] | None = None,
    without: list[str] | None = None,
    from_s: float = 0,
    to_s: float = inf,
    disable: list[str] | None = None,
) -> "Change":
    from twoears_expert.inquiry.change import Change

    return Change.of(
        assignments(settings),
        assume or (),
        without or (),
        from_s,
        to_s,
        disable or (),
        knowledge or (),
        models or (),
    )
