"""The report on a training: what was chosen, and what was taken for what."""

import numpy as np
from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from twoears_expert.training.sounds.clips import UNKNOWN
from twoears_expert.training.sounds.measures import bac2, sensitivities
from twoears_expert.training.sounds.pipeline import FOLDS, Outcome

NOTABLE_SHARE = 0.05


def summary(outcome: Outcome) -> Group:
    model = outcome.model
    tried = [
        f"  {', '.join(f'{name} {value:g}' for name, value in settings.items()) or 'no settings'}: {mark:.3f}"
        for settings, mark in outcome.search
    ]
    lines = [
        f"Features: {np.count_nonzero(model.scaling.gains)} from {', '.join(model.features.families)}.",
        f"Mean BAC2 in {FOLDS}-fold cross-validation, the chosen settings first:",
        *tried,
        "",
        f"Named rightly in held-out recordings: {sensitivities(outcome.confusion)[:-1].mean():.1%}.",
        "Each row shows what that sound was taken for, in per cent:",
    ]
    return Group(Text("\n".join(lines)), _confusion_table(outcome))


def _confusion_table(outcome: Outcome) -> Table:
    labels = [*outcome.model.labels, UNKNOWN]
    table = Table(box=box.SIMPLE_HEAD, padding=0, show_edge=False)
    table.add_column("", overflow="fold")
    for heading in (*range(1, len(labels) + 1), " BAC2"):
        table.add_column(str(heading), justify="right", no_wrap=True)
    percents = np.rint(100 * outcome.confusion / outcome.confusion.sum(axis=1, keepdims=True)).astype(int)
    for number, (label, row, mark) in enumerate(
        zip(labels, percents, bac2(outcome.confusion), strict=True), 1
    ):
        table.add_row(Text(f"{number:2} {label} "), *(str(cell or "·") for cell in row), f"{mark:.2f}")
    return table


def takings(outcome: Outcome) -> Text:
    """What a taught model costs the shipped classes."""
    kinds, is_taken = outcome.examples.labels, outcome.answers < len(outcome.model.labels)
    others = sorted(set(kinds.tolist()) - {*outcome.model.labels, UNKNOWN})
    shipped = {kind: is_taken[kinds == kind].mean() for kind in others}
    if not shipped:
        return Text(
            "It was not shown the shipped classes' sounds, and may take them. For that, keep to the default "
            "--block-s and to features from the default set, which rules out --trainer spikes."
        )
    notable = [f"{kind} {share:.0%}" for kind, share in shipped.items() if share >= NOTABLE_SHARE]
    detail = f" Most of all: {', '.join(notable)}." if notable else ""
    return Text(f"Of the shipped classes' sounds, it takes {np.mean(list(shipped.values())):.1%}.{detail}")
