"""Questions about a run. The shell uses these too, and passes its session as the context's object."""

from dataclasses import asdict
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from twoears_expert.commands import options as opt
from twoears_expert.errors import TwoEarsError

if TYPE_CHECKING:
    from twoears_expert.inquiry.session import Session

MOST_ANSWERS_SHOWN = 100


def session_of(context: typer.Context, path: Path) -> "Session":
    from twoears_expert.inquiry.change import Change
    from twoears_expert.inquiry.run import Run
    from twoears_expert.inquiry.session import Session

    return context.obj or Session(Run(path), Change())


def trace(
    context: typer.Context,
    path: opt.RunFile,
    from_s: opt.From = 0,
    to_s: opt.To = inf,
    source: Annotated[str | None, typer.Option(metavar="ID", help="Only about this, such as s1.")] = None,
    rule: Annotated[str | None, typer.Option(metavar="NAME", help="Only this rule's firings.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every fact, down to the measurements.")] = False,
    as_json: opt.Json = False,
) -> None:
    """Tell what happened, in order."""
    from twoears_expert.commands.display import show_explanation

    show_explanation(session_of(context, path).run.trace(from_s, to_s, source, rule, everything), as_json)


def ask(
    context: typer.Context,
    path: opt.RunFile,
    goal: opt.Goal,
    at: opt.At = None,
    every_value: Annotated[
        bool, typer.Option("--all", help="Every answer, and each value on its way.")
    ] = False,
    as_json: opt.Json = False,
) -> None:
    """Put a Prolog query to a run."""
    from twoears_expert.commands.display import show, show_json, show_table

    session = session_of(context, path)
    answers = session.run.ask(goal, session.at if at is None else at, every_value)
    if as_json:
        return show_json([asdict(answer) for answer in answers])
    if not answers:
        return show("false")
    shown = answers if every_value else answers[:MOST_ANSWERS_SHOWN]
    show_table(("answer", "when"), [(answer, answer.span) for answer in shown])
    if len(shown) < len(answers):
        show(f"--all shows {len(answers) - len(shown)} more.", "dim")


def why(
    context: typer.Context,
    path: opt.RunFile,
    goal: opt.Goal,
    at: opt.At = None,
    full: opt.Full = False,
    as_json: opt.Json = False,
) -> None:
    """Explain a conclusion or a decision, down to the measurements."""
    from twoears_expert.commands.display import show_explanation

    session = session_of(context, path)
    show_explanation(session.run.why(goal, session.at if at is None else at, full), as_json)


def why_not(
    context: typer.Context,
    path: opt.RunFile,
    goal: opt.Goal,
    at: opt.At = None,
    verify: Annotated[bool, typer.Option("--verify", help="Try the suggested setting in a what-if.")] = False,
    thorough: Annotated[bool, typer.Option("--thorough", help="Try every moment of a long run.")] = False,
    full: opt.Full = False,
    knowledge: opt.Knowledge = None,
    models: opt.Models = None,
    as_json: opt.Json = False,
) -> None:
    """Show how near a goal came, and what stopped it."""
    from twoears_expert.commands.display import show_explanation

    session = session_of(context, path)
    needed = session.change + opt.as_change(knowledge, models)
    at = session.at if at is None else at
    miss = session.run.why_not(
        goal, at, full, thorough, verify, knowledge=needed.knowledge, models=needed.models
    )
    show_explanation(miss, as_json)


def what_if(
    context: typer.Context,
    path: opt.RunFile,
    settings: opt.Settings = None,
    assume: opt.Assume = None,
    without: opt.Without = None,
    from_s: opt.From = 0,
    to_s: opt.To = inf,
    disable: opt.Disable = None,
    knowledge: opt.Knowledge = None,
    models: opt.Models = None,
    sweep: Annotated[
        str | None, typer.Option(metavar="NAME=LOW:HIGH", help="Find where the outcome flips.")
    ] = None,
    goal: Annotated[
        str | None, typer.Option(help="With --sweep: the outcome is whether this ever holds.")
    ] = None,
    output: opt.Output = None,
    as_json: opt.Json = False,
    force: opt.Force = False,
) -> None:
    """Reason again with a change, and show what comes of it."""
    from twoears_expert.commands.display import show_explanation, show_json
    from twoears_expert.inquiry.what_if import check_savable

    session = session_of(context, path)
    change = session.change + opt.as_change(
        knowledge, models, settings, assume, without, from_s, to_s, disable
    )
    if sweep is not None:
        name, _, span = sweep.partition("=")
        if span.count(":") != 1 or output:
            raise TwoEarsError(
                "Write a sweep like --sweep rival_ratio=0:1. It has many runs, so it takes no -o."
            )
        low, high = span.split(":")
        swept = session.original.sweep(name.strip(), low, high, goal, change)
        return (
            show_json(asdict(swept) | {"flips": swept.flips})
            if as_json
            else show_explanation(swept.explanation())
        )
    if goal is not None:
        raise TwoEarsError(
            "--goal goes with --sweep. To question one what-if, save it with -o and ask that run."
        )
    if output:
        check_savable(output, session.original, force)
    outcome = session.original.what_if(change)
    if output:
        outcome.save(output, force)
    return show_json(outcome.to_dict()) if as_json else show_explanation(outcome.explanation())
