"""Commands for those who edit the knowledge."""

from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from twoears_expert.commands import options as opt
from twoears_expert.errors import harmless

if TYPE_CHECKING:
    from twoears_expert.sources.setup import Setup

Pack = Annotated[
    Path | None, typer.Argument(metavar="[DIR]", help="A pack. By default, the shipped knowledge.")
]
Word = Annotated[str, typer.Argument(metavar="[WORD]", help="Only what mentions this.", show_default=False)]
HEADINGS = {
    "rule": ("rule", "when it fires, it has"),
    "predicate": ("predicate", "means"),
    "fact": ("given fact", "means"),
}


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to make.")]) -> None:
    """Start a knowledge pack."""
    from twoears_expert.commands.display import show
    from twoears_expert.inquiry.workbench import init_pack

    show(f"Made {', '.join(map(str, init_pack(folder)))}.")
    show(f"Try: twoears test {folder}, then twoears demo --knowledge {folder}", "dim")


def check(folder: Pack = None, knowledge: opt.Knowledge = None, as_json: opt.Json = False) -> None:
    """Find the mistakes in a pack."""
    from twoears_expert.commands.display import show, show_json
    from twoears_expert.inquiry.workbench import check_pack

    problems = check_pack(folder, knowledge or ())
    if as_json:
        show_json(
            [{**one.place._asdict(), "message": one.message, "is_error": one.is_error} for one in problems]
        )
    elif not problems:
        show("No problems found.")
    else:
        typer.echo(harmless("\n".join(map(str, problems))), err=True)
    raise typer.Exit(bool(problems))


def test(
    folder: Pack = None,
    coverage: Annotated[
        bool, typer.Option("--coverage", help="List the clauses and rules that never fired.")
    ] = False,
    against: Annotated[
        Path | None, typer.Option(metavar="RUNS", help="Also show what would change in these past runs.")
    ] = None,
    knowledge: opt.Knowledge = None,
    models: opt.Models = None,
    as_json: opt.Json = False,
) -> None:
    """Run a pack's scenario tests."""
    from twoears_expert.commands.display import show_explanation, show_json
    from twoears_expert.inquiry.workbench import compare_with_runs, run_tests

    parts = {"tests": run_tests(folder, knowledge or ()).explanation(coverage)}
    if against:
        parts["against"] = compare_with_runs(against, folder, knowledge or (), models or ())
    if as_json:
        show_json({name: part.to_dict() for name, part in parts.items()})
    for part in () if as_json else parts.values():
        show_explanation(part)
    raise typer.Exit(not all(part.holds for part in parts.values()))


def settings(
    context: typer.Context, word: Word = "", knowledge: opt.Knowledge = None, as_json: opt.Json = False
) -> None:
    """List the settings, with value, meaning and place."""
    from twoears_expert.commands.display import show, show_json, show_table
    from twoears_expert.inquiry.catalogue import list_settings

    setup = _setup(context, knowledge)
    entries = list_settings(loaded := setup.knowledge(run_python=False), setup.settings(loaded), word)
    if as_json:
        return show_json(list(map(asdict, entries)))
    if not entries:
        return show(f"No setting mentions {word}.")
    show_table(
        ("setting", "value", "meaning", "where"), [(e.name, e.value, e.meaning, *e.places) for e in entries]
    )
    if len(entries) == 1:
        show(f"It can be {entries[0].allowed}.")


def rules(
    context: typer.Context, word: Word = "", knowledge: opt.Knowledge = None, as_json: opt.Json = False
) -> None:
    """List the rules, predicates and kinds of fact. Name one to read it."""
    from twoears_expert.commands.display import show, show_json, show_table
    from twoears_expert.inquiry.catalogue import list_rules

    setup = _setup(context, knowledge)
    if context.obj:  # a run's rules are shown, not executed
        entries = list_rules(setup.knowledge(run_python=False), context.obj.run.record.rules.values(), word)
    else:
        entries = list_rules(loaded := setup.knowledge(), [live.outline for live in loaded.rules], word)
    if as_json:
        return show_json(list(map(asdict, entries)))
    for kind, group in groupby(entries, key=lambda entry: entry.kind):
        show_table(
            (*HEADINGS[kind], "where"), [(one.name, one.meaning, _places(one.places)) for one in group]
        )
        show()
    if len(entries) <= 1:
        show(entries[0].text if entries else f"Nothing mentions {word}.")


def _places(places: list[str]) -> str:
    """kb/head.pl:3, 9 for two clauses in one file."""
    by_file = groupby((place.rpartition(":") for place in places), key=lambda parts: parts[0])
    return "; ".join(f"{file}:{', '.join(line for _, _, line in lines)}" for file, lines in by_file)


def _setup(context: typer.Context, folders: list[Path] | None) -> "Setup":
    """In the shell, the knowledge is that of the run."""
    from twoears_expert.reasoning.packs import read_packs
    from twoears_expert.sources.setup import Setup

    return context.obj.run.record.setup if context.obj else Setup(read_packs(folders or ()))
