"""What a change to another release's run is compared with: that run, made again by this release."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from twoears_expert.inquiry.change import Change
from twoears_expert.inquiry.differences import scene_differences
from twoears_expert.inquiry.migration import FOR_STORED_MEASUREMENTS, relocated, with_defaults
from twoears_expert.inquiry.record import Record
from twoears_expert.inquiry.replay import replay
from twoears_expert.inquiry.rerun import (
    CARRIED_OVER,
    Rerun,
    has_kept_input,
    hear_file,
    hear_kept_input,
    record_models,
    record_origin,
    remake,
)
from twoears_expert.inquiry.run import Run
from twoears_expert.listener import LIVE, Listener
from twoears_expert.reasoning.packs import SHIPPED, Pack, SourceFile, read_pack
from twoears_expert.reasoning.problems import KnowledgeError
from twoears_expert.sources.models import Model, load_models
from twoears_expert.sources.setup import Setup

_COMPARED = "The run is from another release, so the change is compared with the same run made by this one."
_CONFOUNDED = "The run is from another release, so the differences include all that this release changes."
_AS_RECORDED = "The head moves as it was recorded, whatever is asked of it now."


class Baseline(NamedTuple):
    run: Run | None
    outcome: Rerun
    change: Change  # what is still to be made of it
    is_unchanged: bool  # or else it already holds some of the change, and is no measure of that


_made: WeakKeyDictionary[Record, dict[object, tuple[Run | None, Rerun]]] = WeakKeyDictionary()


def baseline(record: Record, change: Change) -> Baseline:
    """A sweep or a shell makes it only once."""
    old = record.setup
    named = [pack for pack in map(read_pack, change.knowledge) if any(map(pack.is_version_of, old.packs))]
    # This insists on each pack whose Python the run used.
    setup, notes = Change(knowledge=tuple(_folders(change, named))).applied_to(old)
    before = _before_the_edits(setup, old, named)
    models, stand_ins = _models(record, change)
    key = (before or setup).packs, tuple(model.sha256 for model in (*models, *stand_ins))
    if key not in (made := _made.setdefault(record, {})):
        made[key] = remake(lambda path: _carry_over(record, before or setup, models, stand_ins, path))
    run, outcome = made[key]
    is_unchanged = before is not None and not stand_ins
    preface = [_COMPARED, *_departures(record, run)] if is_unchanged else [_CONFOUNDED]
    notes = [*preface, *outcome.notes, *notes]
    change = replace(change, disabled=tuple(relocated(target, old) for target in change.disabled))
    return Baseline(run, outcome._replace(notes=notes), change, is_unchanged)


def _departures(record: Record, remade: Run | None) -> Iterator[str]:
    """How the baseline differs from what the user has been looking at."""
    if remade is None:
        return
    scene = record.scene(record.ticks[: len(remade.record.ticks)][-1])
    differences = scene_differences(scene, remade.scene())
    if not all(one.slight for one in differences):
        yield f"With no change the scene already differs. To see how, pass --knowledge {SHIPPED['kb']}."
    pairs = [
        (one.before, one.after) for one in differences if one.part != "turns" and one.before and one.after
    ]
    if renamed := [f"{old.id} is now {new.id}" for old, new in pairs if old.id != new.id]:
        yield f"Use the new ids in --assume, --without and --goal: {', '.join(renamed)}."


def _folders(change: Change, packs: list[Pack]) -> list[Path]:
    return [folder for folder in change.knowledge if read_pack(folder) in packs]


def _before_the_edits(setup: Setup, old: Setup, named: list[Pack]) -> Setup | None:
    """With the named packs as the run had them, if those can be run."""
    earlier = {}
    for pack in named:
        texts = next(one for one in old.packs if pack.is_version_of(one)).texts()
        python = {name: text for name, text in pack.texts().items() if name.endswith(".py")}
        prolog = {name: text for name, text in texts.items() if name.endswith(".pl")}
        if pack.shipped or texts != python | prolog:
            return None
        files = (SourceFile(f"{pack.label}/{name}", text) for name, text in prolog.items())
        earlier[pack] = replace(pack, files=(*files, *pack.ending(".py")))
    before = replace(setup, packs=tuple(earlier.get(pack, pack) for pack in setup.packs))
    try:
        before.knowledge()
    except KnowledgeError:  # such as by a name that the shipped knowledge has taken since
        return None
    return before


def _models(record: Record, change: Change) -> tuple[tuple[Model, ...], tuple[Model, ...]]:
    """The models at hand that the run used, and those that are given in place of the rest."""
    given, hashes = load_models(change.models), {model.sha256 for model in record_models(record)}
    used = tuple(model for model in given if model.shipped or model.sha256 in hashes)
    lacking = {model.kind for model in _lacking(record, used)}
    return used, tuple(model for model in given if model not in used and model.kind in lacking)


def _lacking(record: Record, models: tuple[Model, ...]) -> list[Model]:
    hashes = {model.sha256 for model in models}
    return [model for model in record_models(record) if not model.shipped and model.sha256 not in hashes]


def _carry_over(
    record: Record, setup: Setup, models: tuple[Model, ...], stand_ins: tuple[Model, ...], path: Path
) -> Rerun:
    """From the input where that is possible, and else from the stored measurements."""
    setup.knowledge().sandboxed  # noqa: B018  the run's Prolog may be a stranger's
    low_deg, high_deg = setup.head_range_deg
    notes = [_AS_RECORDED] * (low_deg < high_deg)
    is_equipped = {model.kind for model in _lacking(record, models)} <= {model.kind for model in stand_ins}
    if is_equipped and "rewired_at_tick" not in record.file.about:
        reason = "the installed sources and models heard the input again"
        if hear_file(record, setup, models + stand_ins, record.file.path, path):
            return Rerun("resimulation", reason, [])
        if has_kept_input(record):
            hear_kept_input(record, setup, models + stand_ins, path, checks_turns=False)
            return Rerun("resimulation", reason, notes)
    setup = with_defaults(setup, "earlier measurements", FOR_STORED_MEASUREMENTS)
    about = {
        "origin": record_origin(record),
        "models": [model[:4] for model in record_models(record)],
        "keeps_input": False,
        "sensors": _footprints(record, setup, models),
        CARRIED_OVER: True,
    }
    stop = replay(record, setup, models, about, path, trusts_models=True, is_exact=False)
    notes.insert(0, "The measurements are the stored ones, which the other release made.")
    return Rerun("until", stop.reason, notes) if stop else Rerun("replay", "", notes)


def _footprints(record: Record, setup: Setup, models: tuple[Model, ...]) -> dict[str, object]:
    """What the sensors read then, and what they read now: no change to either can be replayed."""
    with Listener.from_setup(setup, models, LIVE) as listener:
        listener.step(np.zeros((setup.sample_rate // 5, 2)))
    footprints: dict[str, object] = {}
    with record.file.checking():
        for name in listener.assembly.sensors:
            blank = {"fingerprint": "", "settings": [], "facts": [], "uses_history": False}
            then, now = record.file.about["sensors"].get(name, blank), listener.system.footprints[name]
            footprints[name] = then | {
                "settings": sorted({*then["settings"], *now.settings}),
                "facts": sorted({*then["facts"], *now.facts}),
            }
    return footprints
