"""What can be typed in the shell. The context's object is the session."""

from math import inf
from pathlib import Path
from typing import Annotated, Any

import typer

from twoears_expert.commands import inquire, packs
from twoears_expert.commands import options as opt
from twoears_expert.commands.display import show, show_explanation, show_scene, show_table
from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.inquiry.change import Change
from twoears_expert.inquiry.session import Session

commands = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for shared in (inquire.trace, inquire.ask, inquire.why, inquire.why_not, inquire.what_if):
    commands.command()(shared)


@commands.command()
def scene(context: typer.Context, as_json: opt.Json = False) -> None:
    """Show the scene as it stood at this moment."""
    show_scene(context.obj.run.scene(context.obj.at), as_json)


@commands.command()
def at(context: typer.Context, seconds: Annotated[str, typer.Argument(help="A time, end, or all.")]) -> None:
    """Go to a moment, or with `at all` back to the whole run."""
    session: Session = context.obj
    named = {"all": None, "start": 0, "end": session.run.duration_s}
    try:
        session.go_to(named[seconds] if seconds in named else float(seconds.removesuffix("s")))
    except ValueError:
        raise TwoEarsError(f"`{seconds}` is not a time. Write `at 1.5`, `at end` or `at all`.") from None
    _show_moment(session)


@commands.command(context_settings={"ignore_unknown_options": True})
def step(
    context: typer.Context, ticks: Annotated[int, typer.Argument(help="Negative goes back.")] = 1
) -> None:
    """Go on by a tick of 0.1 s, or by several."""
    context.obj.step(ticks)
    _show_moment(context.obj)


@commands.command("next")
def next_(context: typer.Context) -> None:
    """Go to the next moment at which something happened."""
    context.obj.skip(forward=True)
    _show_moment(context.obj)


@commands.command()
def back(context: typer.Context) -> None:
    """Go to the previous moment at which something happened."""
    context.obj.skip(forward=False)
    _show_moment(context.obj)


@commands.command()
def facts(context: typer.Context, word: packs.Word = "", as_json: opt.Json = False) -> None:
    """Show the blackboard at this moment."""
    found = context.obj.run.facts(context.obj.tick.time_s)
    found.lines = [line for line in found.lines if word in line.goal]
    show_explanation(found, as_json)


@commands.command()
def agenda(context: typer.Context, as_json: opt.Json = False) -> None:
    """Show the rules that fired, or were ready to, at this moment."""
    show_explanation(context.obj.run.agenda(context.obj.tick.time_s), as_json)


@commands.command("set")
def set_(
    context: typer.Context, settings: Annotated[list[str], typer.Argument(metavar="NAME=VALUE...")]
) -> None:
    """Stack a change of setting."""
    _push(context.obj, opt.as_change(settings=settings))


@commands.command()
def assume(context: typer.Context, fact: str, from_s: opt.From = 0, to_s: opt.To = inf) -> None:
    """Stack a supposed fact."""
    _push(context.obj, Change.of(assume=fact, from_s=from_s, to_s=to_s))


@commands.command()
def without(context: typer.Context, fact: str, from_s: opt.From = 0, to_s: opt.To = inf) -> None:
    """Stack doing without a fact."""
    _push(context.obj, Change.of(without=fact, from_s=from_s, to_s=to_s))


@commands.command()
def disable(context: typer.Context, what: str) -> None:
    """Stack switching off a rule, a predicate or FILE:LINE."""
    _push(context.obj, Change.of(disable=what))


@commands.command()
def knowledge(context: typer.Context, folder: Path) -> None:
    """Stack a pack."""
    _push(context.obj, Change.of(knowledge=folder))


@commands.command()
def reload(context: typer.Context) -> None:
    """Stack the knowledge files as they are now, after an edit."""
    show_explanation(context.obj.reload().explanation(with_reasons=False))


@commands.command()
def undo(context: typer.Context) -> None:
    """Take the last change off the stack."""
    context.obj.undo()
    changes(context)


@commands.command()
def changes(context: typer.Context) -> None:
    """Show what is stacked."""
    show(f"Stacked: {context.obj.change}." if context.obj.stack else "This is the run as it was recorded.")


@commands.command()
def diff(context: typer.Context) -> None:
    """Show how the stacked changes alter the run, and why."""
    if not context.obj.stack:
        return changes(context)
    show_explanation(context.obj.stack[-1].explanation())


@commands.command()
def save(context: typer.Context, path: Path, force: opt.Force = False) -> None:
    """Keep the changed run in a file."""
    if not context.obj.stack:
        raise TwoEarsError("Nothing has been changed, so there is nothing new to save.")
    context.obj.stack[-1].save(path, force)
    show(f"Wrote {path}.")


@commands.command()
def save_test(
    context: typer.Context,
    path: Path,
    expect: Annotated[
        str, typer.Argument(help="GOAL or not GOAL. By default, what was concluded and fired.")
    ] = "",
) -> None:
    """Add this moment to a scenario file."""
    show(f"Added a test to {context.obj.save_test(path, [expect] if expect else [])}.")


for listing in (packs.settings, packs.rules, packs.init, packs.check, packs.test):
    commands.command()(listing)


@commands.command("help")
def help_(context: typer.Context, name: Annotated[str, typer.Argument(metavar="[COMMAND]")] = "") -> None:
    """List the commands, or explain one."""
    known = command_table()
    if not name:
        show_table(
            ("command", ""), [*((name, command.help) for name, command in known.items()), ("quit", "Leave.")]
        )
        return show("Anything else is a Prolog query, such as located(Source, Azimuth).")
    if name not in known:
        raise TwoEarsError(f"There is no command {name}. {suggestion(name, known)}")
    show(known[name].get_help(type(context)(known[name], info_name=name)))


def command_table() -> dict[str, Any]:
    """By name. Those that the command line shares lose their RUN, which is the session's."""
    table: dict[str, Any] = getattr(typer.main.get_command(commands), "commands", {})
    for command in table.values():
        command.params = [
            parameter
            for parameter in command.params
            if parameter.metavar != "RUN" or parameter.name != "path"
        ]
    return table


def _push(session: Session, change: Change) -> None:
    show_explanation(session.push(change).explanation(with_reasons=False))


def _show_moment(session: Session) -> None:
    if session.at is None:
        return show("Questions are about the whole run.")
    happened = session.run.trace(session.at, session.at)
    happened.notes = [] if happened.lines else [f"Nothing happens at {session.at:g} s."]
    show_explanation(happened)
