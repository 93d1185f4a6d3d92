"""One HTML page that needs nothing else. Its template, style and script are in data/report/."""

import gzip
import json
from base64 import b64encode
from collections.abc import Sequence
from contextlib import ExitStack
from math import ceil
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from twoears_expert.formats.output import replacing
from twoears_expert.inquiry.differences import scene_differences
from twoears_expert.inquiry.rehearing import NoAudioError
from twoears_expert.inquiry.run import Run, RunLike
from twoears_expert.progress import StagedProgress
from twoears_expert.reasoning.english import counted, say
from twoears_expert.report.inline import inline_svg
from twoears_expert.report.moments import Moments
from twoears_expert.report.plots import ABOVE_IN, LEFT_IN, RIGHT_IN, figure, open_for
from twoears_expert.report.sketch import Sketch
from twoears_expert.report.sound import listen_again
from twoears_expert.report.style import styled

SHEET_S, LONGEST_SHEET_S = 60, 90  # a longer run is shown a minute at a time
WIDTHS_IN = {1: 8.4, 2: 6.6}  # of the plots, by the number of runs
MOST_DIFFERENCES = 200


def write_report(
    runs: RunLike | Sequence[RunLike],
    output: Path | str,
    audio: bool = True,
    overwrite: bool = False,
    progress: StagedProgress = lambda stage, share: None,
) -> list[str]:
    """A page of one run, or of two side by side. Returns notes on what it lacks."""
    with ExitStack() as stack:
        both = open_for(Path(output), runs, overwrite, stack)
        duration_s, width_in = max(run.duration_s for run in both), WIDTHS_IN[len(both)]
        sheet_s = duration_s if duration_s <= LONGEST_SHEET_S else SHEET_S
        sheets = ceil(round(duration_s, 2) / SHEET_S) if duration_s > LONGEST_SHEET_S else 1
        layout = {"duration": duration_s, "sheet": sheet_s, "sheets": sheets}
        layout |= {"left": LEFT_IN / width_in, "right": 1 - RIGHT_IN / width_in}
        columns = [_column(run, layout, width_in, audio, progress) for run in both]
    names = [run.path.name for run in both]
    if len(set(names)) < len(names):
        names = [f"{run.path.resolve().parent.name}/{run.path.name}" for run in both]
    scenes = [column["scene"] for column in columns]
    differences = (
        [one.text for one in scene_differences(*scenes) if not one.slight] if len(both) > 1 else None
    )
    environment = Environment(
        loader=PackageLoader("twoears_expert", "data/report"), autoescape=True, undefined=StrictUndefined
    )
    stream = environment.get_template("page.html").stream(
        names=names, columns=columns, layout=layout, differences=differences, most=MOST_DIFFERENCES
    )
    with replacing(Path(output), overwrite) as scratch:
        stream.dump(str(scratch), "utf-8", errors="replace")
    return [
        f"{name}: {column['silence']}"
        for name, column in zip(names, columns, strict=True)
        if audio and column["silence"]
    ]


def _column(
    run: Run, layout: dict[str, Any], width_in: float, audio: bool, progress: StagedProgress
) -> dict[str, Any]:
    progress("Listening again", 0)
    try:
        cochleagram, opus = listen_again(run, layout["sheet"], with_audio=audio)
        silence = (
            "" if opus else "The audio was left out of this page." if not audio else "The run has no audio."
        )
    except NoAudioError as error:
        cochleagram, opus, silence = None, None, f"There is no audio and no cochleagram. {error}"
    sketch = Sketch(run, cochleagram)
    with styled(draws_text=False):
        plots = _plots(sketch, layout, width_in, progress)
    moments = Moments(run.record, sketch)
    data = {
        "file": run.path.name,
        "moments": moments.all(lambda share: progress("Explaining", share)),
        "quotes": moments.quotes,
        "head": sketch.head,
        "presences": [
            {"kind": one.kind, "way": one.way, "sounds": [(mark.start_s, mark.end_s) for mark in one.marks]}
            for one in sketch.presences
        ],
    }
    return {
        "scene": sketch.scene,
        "facts": _facts(run, sketch),
        "changes": _changes(run),
        "kinds": {one.kind for one in sketch.presences} | {"rival" for one in sketch.presences if one.rivals},
        "silence": silence,
        **plots,
        "audio": opus and b64encode(opus).decode(),
        "data": b64encode(
            gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 6, mtime=0)
        ).decode(),
    }


def _plots(
    sketch: Sketch, layout: dict[str, Any], width_in: float, progress: StagedProgress
) -> dict[str, Any]:
    sheets, sheet_s, whole = [], layout["sheet"], None
    for number in range(layout["sheets"]):
        progress("Drawing", number / layout["sheets"])
        sheet = figure([sketch], "timeline", number * sheet_s, (number + 1) * sheet_s, width_in)
        sheets.append(inline_svg(sheet, "Sound, directions and speakers. The list of events tells the same."))
    if len(sheets) > 1:
        overview = figure([sketch], "speakers", 0, layout["duration"], width_in)
        overview.axes[0].set_title("The whole run")
        whole = inline_svg(overview, "Who spoke in the whole run")
    above = inline_svg(figure([sketch], "above", 0, 0, ABOVE_IN), "The head and the people, from above")
    return {"sheets": sheets, "whole": whole, "above": above}


def _facts(run: Run, sketch: Sketch) -> list[str]:
    scene, path, length = sketch.scene, run.input_paths.get("path"), say("time_s", round(run.duration_s, 1))
    return [
        path.name if path else "heard live",
        length if run.finished else f"breaks off at {length}",
        counted(len(scene.events), "event"),
        counted(len(scene.people), "person").replace("persons", "people"),
        counted(len(scene.sources), "source"),
        counted(len(scene.turns), "head turn"),
    ]


def _changes(run: Run) -> list[str]:
    """How it was set up, where that is not as shipped."""
    setup = run.record.setup
    return [
        *(f"{name}={value}" for name, value in setup.changed_settings.items()),
        *map(str, setup.assumptions),
        *(f"disable {target}" for target in setup.disabled),
        *(f"knowledge {Path(pack.label).name}" for pack in setup.packs if not pack.shipped),
    ]
