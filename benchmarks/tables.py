"""What the accuracy benchmarks share: their command line, and Markdown tables."""

import argparse
from collections.abc import Iterable
from pathlib import Path


def parser_for(description: str | None, parts: Iterable[str] = ()) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    if parts := list(parts):
        parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    return parser


def add_settings(parser: argparse.ArgumentParser) -> None:
    """dict(args.set) is then a listener's settings."""
    parser.add_argument(
        "--set", action="append", default=[], type=lambda text: text.split("=", 1), metavar="NAME=VALUE"
    )


def table(*heads: str) -> None:
    print("\n| " + " | ".join(heads) + " |\n|---|" + "--:|" * (len(heads) - 1))


def row(*cells: str | float) -> None:
    """Numbers are shares, and are shown in per cent."""
    print("|", " | ".join(c if isinstance(c, str) else f"{100 * c:.1f}" for c in cells), "|", flush=True)


def slashed(values: Iterable[float], form: str = ".0f") -> str:
    return " / ".join(format(value, form) for value in values)
