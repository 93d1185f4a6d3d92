"""Making a run again with a change: by replay where that is exact, or else from the input."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.frontend import checked_audio
from twoears_expert.inquiry.change import Change
from twoears_expert.inquiry.record import NothingHeardError, Record
from twoears_expert.inquiry.replay import Stop, TurnCheck, replay
from twoears_expert.inquiry.run import Run
from twoears_expert.listener import Listener
from twoears_expert.playback import play, reopen_world
from twoears_expert.reasoning.packs import SHIPPED, read_packs
from twoears_expert.sources.ears import Heard
from twoears_expert.sources.models import Model, load_models
from twoears_expert.sources.setup import Setup

Fidelity = Literal["replay", "resimulation", "until"]

CARRIED_OVER = "carried_over"  # marks a run whose measurements another release made


class Rerun(NamedTuple):
    fidelity: Fidelity
    reason: str  # why it is not a replay
    notes: list[str]


def remake(write: Callable[[Path], Rerun]) -> tuple[Run | None, Rerun]:
    """The run that `write` makes, in a folder that lasts as long as it does. None if it has no tick."""
    scratch = TemporaryDirectory(prefix="twoears")
    outcome = write(path := Path(scratch.name, "what-if.run"))
    try:
        return Run(path, keeps_alive=scratch), outcome
    except NothingHeardError:
        return None, outcome


def rerun(record: Record, change: Change, home: Path, path: Path) -> Rerun:
    """Write to `path` what a fresh run with this change would give, as far as that can be known.

    `home` is the run that the user opened, along with which the input may have moved.
    """
    setup, notes = change.applied_to(record.setup)
    try:
        return _rerun(record, change, setup, notes, home, path)
    except TwoEarsError as error:
        if any(pack.shipped and pack not in read_packs() for pack in setup.packs):
            advice = (
                f"The run's Prolog is not the installed one. To use that, pass --knowledge {SHIPPED['kb']}."
            )
            raise TwoEarsError(f"{error} {advice}") from error
        raise


def _rerun(record: Record, change: Change, setup: Setup, notes: list[str], home: Path, path: Path) -> Rerun:
    setup.knowledge().sandboxed  # noqa: B018  the run's Prolog may be a stranger's
    models = load_models(change.models)
    origin, recorded, is_carried = (
        record_origin(record),
        record_models(record),
        CARRIED_OVER in record.file.about,
    )
    missing, model_notes = _compare_models(
        [one for one in recorded if not (is_carried and one.shipped)], models
    )
    notes += model_notes
    is_as_recorded = {one.sha256 for one in models if not one.shipped} <= {one.sha256 for one in recorded}
    used = recorded if (missing and not change.models) or (is_carried and is_as_recorded) else models
    with record.file.checking():
        about = {"origin": origin, "keeps_input": False, "sensors": record.file.about["sensors"]}
    about |= {"models": [model[:4] for model in used], **({CARRIED_OVER: True} if is_carried else {})}
    stop = replay(record, setup, models, about, path, trusts_models=used is recorded)
    if stop is None:
        return Rerun("replay", "", notes)
    if "rewired_at_tick" in record.file.about:
        return Rerun("until", stop.reason, notes)
    if missing:
        flags = " ".join(f"--model {name}" for name in missing)
        return Rerun("until", f"{stop.reason}, and to hear the input again it needs {flags}", notes)
    if not is_carried and hear_file(record, setup, models, home, path):
        return Rerun("resimulation", stop.reason, notes)
    if has_kept_input(record):
        if later_stop := hear_kept_input(record, setup, models, path):
            return Rerun("until", f"{later_stop.reason}, and the kept input cannot follow", notes)
        return Rerun("resimulation", stop.reason, notes)
    gone = "has changed or is gone" if origin["kind"] == "file" else "was not kept"
    return Rerun("until", f"{stop.reason}, and the input {gone}", notes)


def record_origin(record: Record) -> dict[str, Any]:
    with record.file.checking():
        return dict(record.file.about["origin"])


def record_models(record: Record) -> list[Model]:
    """Their names and hashes, with nothing loaded."""
    with record.file.checking():
        return [Model._make([*row, None]) for row in record.file.about["models"]]


def _compare_models(recorded: list[Model], at_hand: tuple[Model, ...]) -> tuple[list[str], list[str]]:
    """The names of the user's models that have nothing in their place, and notes on those that differ."""
    missing, notes = [], []
    for old in recorded:
        peers = [model for model in at_hand if (model.kind, model.shipped) == (old.kind, old.shipped)]
        if not peers:
            missing.append(old.name)
        elif all(model.sha256 != old.sha256 for model in peers):
            notes.append(f"The {old.kind} model differs from the recorded {old.name}.")
    return missing, notes


def hear_file(record: Record, setup: Setup, models: tuple[Model, ...], home: Path, path: Path) -> bool:
    """Returns whether the run's input file was found."""
    origin = record_origin(record)
    if (world := reopen_world(origin, home)) is None:
        return False
    path.unlink(missing_ok=True)
    with world, Listener.from_setup(setup, models, origin, path) as listener:
        play(world, listener)
    return True


def has_kept_input(record: Record) -> bool:
    return (
        bool(record.file.about.get("keeps_input")) and record.setup.camera_fov_deg is None
    )  # frames are not


def hear_kept_input(
    record: Record, setup: Setup, models: tuple[Model, ...], path: Path, checks_turns: bool = True
) -> Stop | None:
    path.unlink(missing_ok=True)
    turns = TurnCheck(record)
    closing = next(
        (record.tick_of(end.id).tick for end in record.file.of_types(["input_ended"])), len(record.ticks)
    )
    with Listener.from_setup(setup, models, record_origin(record), path, keep_input=True) as listener:
        for tick, (audio, head_deg) in zip(record.ticks, record.file.input(), strict=False):
            with record.file.checking():
                samples, angles_deg = (
                    checked_audio(np.frombuffer(audio, "<f4").reshape(-1, 2)),
                    np.frombuffer(head_deg, "<f8"),
                )
            listener.hear(Heard(samples, angles_deg, is_last=tick.tick >= closing), tick.time_s)
            if checks_turns and (stop := turns.after_tick(listener.assembly)) and tick.tick < closing:
                return stop
    return None
