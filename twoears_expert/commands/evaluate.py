"""`twoears evaluate`."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from twoears_expert.commands import options as opt
from twoears_expert.commands.export import Classes, Format, Runs
from twoears_expert.errors import TwoEarsError

if TYPE_CHECKING:
    from twoears_expert.training.evaluation import Evaluation, Tuning
    from twoears_expert.training.evaluation.scoring import Scores

# Each headline figure: its part of the scores, its form, and the sentence beside it.
FIGURES = {
    "localisation error": ("directions", "mean_error_deg", "{found_error_deg} for those within 20°"),
    "within 5°": ("directions", "within_5_deg", "within 20°: recall {recall}, precision {precision}"),
    "front/back errors": ("directions", "front_back", ""),
    "event F": ("events", "f_score", "recall {recall}, precision {precision}"),
    "segment F": ("segments", "f_score", "recall {recall}, precision {precision}"),
    "speaker error": ("speakers", "error", "missed {missed}, extra {extra}, confused {confused}"),
}


def evaluate(
    runs: Runs,
    labels: Annotated[
        Path | None,
        typer.Argument(metavar="[LABELS]", help="A label file or a folder. Default: the simulator's truth."),
    ] = None,
    format: Format = None,
    classes: Classes = None,
    tiers: Annotated[
        list[str] | None, typer.Option("--tier", metavar="NAME", help="Read only this tier. Repeatable.")
    ] = None,
    speakers: Annotated[
        str | None,
        typer.Option(metavar="text|tiers", help="Audacity's or Praat's texts, or the tiers, name speakers."),
    ] = None,
    collar_s: Annotated[
        float, typer.Option("--collar", metavar="SECONDS", help="How far an event's start may be off.")
    ] = 0.2,
    speaker_collar_s: Annotated[
        float,
        typer.Option("--speaker-collar", metavar="SECONDS", help="Not scored on each side of a change."),
    ] = 0.25,
    sweep: Annotated[
        str | None,
        typer.Option(
            metavar="NAME[=LOW:HIGH|=A,B,...]", help="Find the value of a setting that scores best."
        ),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="MEASURE", help="With --sweep: overall, directions, events, segments, speakers."
        ),
    ] = None,
    knowledge: opt.Knowledge = None,
    models: opt.Models = None,
    settings: opt.Settings = None,
    as_json: opt.Json = False,
) -> None:
    """Score runs against labels or the simulator's truth, or find the setting that scores best."""
    from twoears_expert.commands.display import progress_bar, show, show_json
    from twoears_expert.formats.labels.files import read_classes
    from twoears_expert.training import evaluation

    options: dict[str, Any] = {"format": format, "classes": read_classes(classes), "tiers": tiers or ()}
    options |= {"speakers": speakers, "collar_s": collar_s, "speaker_collar_s": speaker_collar_s}
    if sweep is None and (by or knowledge or models or settings):
        raise TwoEarsError(
            "--by, --set, --knowledge and --model go with --sweep. To score a what-if, save it with -o."
        )
    result: Evaluation | Tuning
    with progress_bar("Scoring") as progress:
        if sweep is None:
            result = evaluation.evaluate(runs, labels, progress, **options)
        else:
            name, _, span = (part.strip() for part in sweep.partition("="))
            low, is_range, high = span.partition(":")
            options |= {"between": (low, high)} if is_range else {"values": span.split(",") if span else ()}
            options |= {"by": by or "overall", "change": opt.as_change(knowledge, models, settings)}
            result = evaluation.tune(runs, name, labels, progress=progress, **options)
    if as_json:
        return show_json(result.to_dict())
    if isinstance(result, evaluation.Tuning):
        _show_tuning(result)
    else:
        _show_evaluation(result)
    for note in result.notes:
        show(note, "yellow")


def _show_evaluation(result: "Evaluation") -> None:
    from twoears_expert.commands.display import show, show_table

    total = _figures(result.total)
    if len(result.runs) > 1:
        show_table(["run", *total], [[name, *_cells(one, total)] for name, one in result.runs.items()])
        show()
    if total:
        heading = f"all {len(result.runs)} runs" if len(result.runs) > 1 else next(iter(result.runs))
        show_table(["measure", heading, ""], [[name, *texts] for name, texts in total.items()])
    else:
        show("There is nothing to score.")


def _show_tuning(result: "Tuning") -> None:
    from twoears_expert.commands.display import show, show_table

    by, best, present, columns = result.by, result.best, result.present, _figures(result.present.total)

    def cells(trial: Any) -> list[str]:
        return [f"{trial.loss(by):.3f}" if trial.runs else "–", *_cells(trial.total, columns)]

    rows = []
    for shown, group in groupby(result.trials, key=cells):
        alike = list(group)
        values = " to ".join(dict.fromkeys(str(trial.value) for trial in (alike[0], alike[-1])))
        rows.append([values, *shown, ", ".join(["now"] * (present in alike) + ["best"] * (best in alike))])
    show_table([result.setting, f"{by} loss", *columns, ""], rows)
    if best is present:
        show(f"\nNo value tried scores better than the present {result.setting}={present.value}.", "bold")
    else:
        gain = f"loss {best.loss(by):.3f}, against {present.loss(by):.3f} at {present.value}"
        show(f"\nBest: --set {result.setting}={best.value} ({gain}).", "bold")
        if (held_out := result.held_out_loss) is None:
            show("It was chosen on the run that it is scored on, so check it on other recordings.")
        else:
            show(f"With each run scored at the value that the others choose, the loss is {held_out:.3f}.")
    if stopped := next((trial for trial in result.trials if not trial.runs), None):
        show(f"Values marked – cannot be scored. At {stopped.value}, {stopped.fidelity}.", "yellow")


def _figures(scores: "Scores") -> dict[str, tuple[str, str]]:
    parts, shown = scores.to_dict(), {}
    for name, (part, key, sentence) in FIGURES.items():
        if figures := parts[part]:
            texts = {key: _number(key, value) for key, value in figures.items() if key != "counts"}
            shown[name] = texts[key], sentence.format(**texts)
    return shown


def _cells(scores: "Scores", columns: dict[str, Any]) -> list[str]:
    figures = _figures(scores)
    return [figures[name][0] if name in figures else "–" for name in columns]


def _number(key: str, value: float | None) -> str:
    return "–" if value is None else f"{value:.1f}°" if key.endswith("error_deg") else f"{value:.1%}"
