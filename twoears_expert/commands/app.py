"""The `twoears` command: its subcommands, and how a user's mistake is shown."""

import sys

import typer

from twoears_expert.errors import TwoEarsError

app = typer.Typer(
    help="Listen with two ears, turn the head, and say why.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def main() -> None:
    try:
        app(prog_name="twoears")
    except TwoEarsError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}")
