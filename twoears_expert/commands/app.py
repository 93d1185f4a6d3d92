"""The `twoears` command: its subcommands, and how a user's mistake is shown."""

import sys
from io import TextIOWrapper
from typing import Annotated

import typer

from twoears_expert.commands import (
    evaluate,
    export,
    features,
    inquire,
    listen,
    live,
    packs,
    report,
    separate,
    shell,
    simulate,
    train,
)
from twoears_expert.errors import TwoEarsError, harmless

app = typer.Typer(
    help="Listen with two ears, turn the head, and say why.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
# Each command imports what it needs only when it runs, which keeps --help quick.
for command in (
    listen.demo,
    listen.run,
    live.listen,
    inquire.trace,
    inquire.ask,
    inquire.why,
    inquire.why_not,
    inquire.what_if,
    shell.shell,
    report.report,
    export.export,
    evaluate.evaluate,
    separate.separate,
    packs.settings,
    packs.rules,
    packs.init,
    packs.check,
    packs.test,
    simulate.simulate,
    features.features,
):
    app.command()(command)
app.add_typer(train.train, name="train")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"twoears {version('twoears_expert')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every locale has ° and ├
    try:
        app(prog_name="twoears")
    except TwoEarsError as error:
        sys.exit(f"Error: {harmless(str(error))}")
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}")
