"""A run's events in the formats of other tools. See docs/scoring.md."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.labels import audacity, dcase, rttm, scene_json, table, textgrid
from twoears_expert.formats.labels.files import SUFFIXES, format_of
from twoears_expert.formats.labels.marks import DCASE_CLASSES, plain
from twoears_expert.formats.output import check_writable, replacing
from twoears_expert.inquiry.run import Run, RunLike, opened, run_files
from twoears_expert.reasoning.english import counted, say


class Export(NamedTuple):
    text: str
    notes: list[str]  # on what the format had no room for


def export_run(
    run: RunLike,
    output: Path | str | None = None,
    format: str | None = None,
    classes: Iterable[str] = DCASE_CLASSES,
    overwrite: bool = False,
) -> Export:
    """The ending of `output` gives the format, unless that is named. `classes` are numbered for DCASE."""
    path = None if output is None else Path(output)
    format = format_of(path, format)
    with opened(run) as one:
        if path:
            one.check_output(path, overwrite)
        export = _export(one, format, tuple(classes))
    if path:
        with replacing(path, overwrite) as scratch:
            scratch.write_text(export.text, encoding="utf-8", newline="")
    return export


def export_folder(
    runs: Path | str,
    output: Path | str,
    format: str,
    classes: Iterable[str] = DCASE_CLASSES,
    overwrite: bool = False,
) -> dict[Path, list[str]]:
    """A file for each run, laid out as the runs are. Returns each file's notes."""
    runs, output, classes = Path(runs), Path(output), tuple(classes)
    suffix = SUFFIXES[format_of(None, format)]
    targets = {run: (output / run.relative_to(runs)).with_suffix(suffix) for run in run_files(runs)}
    if output.is_file():
        raise TwoEarsError(f"{output} is a file. For a folder of runs, name a folder.")
    for target in targets.values():
        target.parent.mkdir(parents=True, exist_ok=True)
        check_writable(target, overwrite)
    return {path: export_run(run, path, format, classes, overwrite).notes for run, path in targets.items()}


def _export(run: Run, format: str, classes: tuple[str, ...]) -> Export:
    scene = run.scene().to_dict()
    scene["events"].sort(key=lambda event: event["start_s"])
    marks = scene_json.marks_of(scene)
    notes = [] if run.finished else [f"The run breaks off at {say('time_s', run.duration_s)}."]

    def leave_out(count: int, reason: str) -> None:
        notes.extend([f"Left out {counted(count, 'event')} {reason}."] * bool(count))

    if format == "rttm":
        leave_out(sum(not mark.speaker for mark in marks), "with no speaker")
        return Export(rttm.write(marks, run.recording), notes)
    if format == "dcase":
        numbered = set(map(plain, classes))
        others = [
            mark.label or "" for mark in marks if mark.track and plain(mark.label or "") not in numbered
        ]
        leave_out(sum(not mark.track for mark in marks), "with no direction")
        leave_out(len(others), f"of no listed class ({', '.join(sorted(set(others)))}): see --classes")
        return Export(dcase.write(marks, classes), notes)
    if format == "audacity":
        return Export(audacity.write(marks), notes)
    if format == "textgrid":
        return Export(textgrid.write(marks, round(run.duration_s, 2)), notes)
    if format == "csv":
        return Export(table.write(scene["events"]), notes)
    about = {"recording": run.recording, "duration_s": round(run.duration_s, 2), "finished": run.finished}
    return Export(scene_json.write(about | scene), notes)
