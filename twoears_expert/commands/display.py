"""Printing. Everything goes through Text, so that a user's words are never taken for markup."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from twoears_expert.errors import harmless
from twoears_expert.inquiry.explanation import Explanation, rows
from twoears_expert.progress import Progress, StagedProgress
from twoears_expert.reasoning.english import filled, say, span

if TYPE_CHECKING:
    from twoears_expert.scene import Scene

STYLES = {"rule": "bold", "fact": "cyan", "failure": "red", "remedy": "green", "absent": "dim"}
PIPE_WIDTH = 160


def show(text: object = "", style: str = "") -> None:
    Console().print(Text(harmless(str(text)), style), soft_wrap=True)


def show_json(data: Any) -> None:
    print(json.dumps(data, indent=2))


def show_explanation(explanation: Explanation, as_json: bool = False) -> None:
    if as_json:
        return show_json(explanation.to_dict())
    lines = [
        Text.assemble((branch, "dim"), (harmless(text), STYLES.get(kind, "")), (harmless(where), "dim"))
        for branch, text, where, kind in rows(explanation.lines)
    ]
    lines += [Text(harmless(note)) for note in explanation.notes]
    Console().print(Text("\n").join(lines), soft_wrap=True)


def show_table(headings: Sequence[str], cells: Iterable[Sequence[object]]) -> None:
    table = Table(box=None, pad_edge=False, header_style="dim")
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in cells:
        table.add_row(*(Text(harmless(str(cell))) for cell in row))
    console = Console() if Console().is_terminal else Console(width=PIPE_WIDTH)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def show_scene(scene: "Scene", as_json: bool = False) -> None:
    if as_json:
        return show_json(scene.to_dict())
    sources = [
        (
            one.id,
            one.directions,
            f"{one.confidence:.2f}",
            span(one.track[0][0], one.track[-1][0]) if one.track else "",
            "" if one.distance_m is None else f"{one.distance_m:.1f} m",
        )
        for one in scene.sources
    ]
    if sources:
        distance = "distance" if any(row[-1] for row in sources) else ""
        show_table(("source", "direction", "confidence", "heard", distance), sources)
    elif scene.events:
        show("No direction was found. Mono holds none, and nor do two equal channels.")
    else:
        show("No source was heard.")
    events = [
        (
            one.id,
            span(one.start_s, one.end_s),
            one.source or "",
            one.label,
            "ignored" if one.ignored else one.speaker or "",
        )
        for one in scene.events
    ]
    if events:
        show()
        show_table(("event", "when", "source", "label", "speaker"), events)
    if scene.people:
        show()
        places = (
            "" if one.azimuth_deg is None else say("azimuth_deg", one.azimuth_deg) for one in scene.people
        )
        people = [
            (one.id, place, "yes" if one.seen else "no")
            for one, place in zip(scene.people, places, strict=True)
        ]
        show_table(("person", "last at", "seen"), people)
    if scene.turns:
        turns = (filled("{to_deg} ({time_s})", vars(turn)) for turn in scene.turns)
        show(f"\nThe head turned to {', '.join(turns)}.")


@contextmanager
def staged_progress(title: str) -> Iterator[StagedProgress]:
    """Yields a function that takes a stage's title and the share done. It shows only on a terminal."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda stage, share: None
        return
    import rich.progress

    with rich.progress.Progress(console=console, transient=True) as progress:
        bar = progress.add_task(title, total=1)
        yield lambda stage, share: progress.update(bar, description=stage, completed=share)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    with staged_progress(title) as report:
        yield partial(report, title)
