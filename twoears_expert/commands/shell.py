"""`twoears shell`: the loop, and how a typed line becomes a command."""

import re
import shlex
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import typer

from twoears_expert.commands import options as opt
from twoears_expert.errors import TwoEarsError, harmless, suggestion

if TYPE_CHECKING:
    from twoears_expert.inquiry.session import Session

TAKES_PROLOG = ("ask", "why", "why-not", "assume", "without")  # which needs no quotes here
_OPTION = re.compile(r"(?:^|\s)--[a-z]")


def shell(path: opt.RunFile, knowledge: opt.Knowledge = None, models: opt.Models = None) -> None:
    """Question a run interactively, or from a pipe."""
    from twoears_expert.commands.shell_commands import command_table
    from twoears_expert.inquiry.run import Run
    from twoears_expert.inquiry.session import Session

    session = Session(Run(path), opt.as_change(knowledge, models))
    commands = command_table()
    is_interactive, has_failed = sys.stdin.isatty(), False
    if is_interactive:
        from twoears_expert.commands.prompt import typed_lines

        lines: Iterator[str] = typed_lines(session, commands)
    else:
        lines = iter(sys.stdin)
    for line in map(str.strip, lines):
        if line.removesuffix(".") in ("quit", "exit", "halt"):
            break
        try:
            has_failed |= bool(line) and not line.startswith(("#", "%")) and _obey(line, session, commands)
        except (TwoEarsError, OSError) as error:
            has_failed = True
            typer.echo(f"Error: {harmless(str(error))}", err=True)
        except KeyboardInterrupt:
            if not is_interactive:
                raise
            typer.echo("Stopped.", err=True)
    raise typer.Exit(has_failed and not is_interactive)


def _obey(line: str, session: "Session", commands: dict[str, Any]) -> bool:
    """Returns whether the command failed."""
    name, *words = arguments(line, list(commands), session)
    try:
        commands[name].main(words, prog_name=name, obj=session)
    except SystemExit as ending:
        if ending.code == 130:  # how Typer reports Ctrl-C
            raise KeyboardInterrupt from None
        return bool(ending.code)
    return False


def arguments(line: str, names: list[str], session: "Session") -> list[str]:
    """A command and its arguments. What is no command is a Prolog query."""
    name, *rest = line.split(maxsplit=1)
    name, text = name.replace("_", "-"), "".join(rest)
    if name not in names:
        known = {indicator.partition("/")[0] for indicator in session.run.record.knowledge.linter.defined}
        if (
            re.fullmatch(r"[a-z][a-z-]*", name)
            and line.split()[0] not in known
            and not text.startswith(("(", "="))
        ):
            raise TwoEarsError(f"There is no command {name}. {suggestion(name, names, '`help` lists them.')}")
        name, text = "ask", line
    first: list[str] = []
    if name == "save-test":
        first, text = _words(text)[:1], "".join(text.split(maxsplit=1)[1:])
    if name in (*TAKES_PROLOG, "save-test"):
        cut = option.start() if (option := _OPTION.search(text)) else len(text)
        goal, text = text[:cut].strip(), text[cut:]
        is_quoted = len(goal) > 1 and goal[0] == goal[-1] in "'\""
        first += [goal[1:-1] if is_quoted else goal] if goal else []
    elif name == "set":
        text = re.sub(r"\s*=\s*", "=", text)
    return [name, *first, *_words(text)]


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise TwoEarsError(f"Cannot read `{text}`: {str(error).lower()}.") from error
