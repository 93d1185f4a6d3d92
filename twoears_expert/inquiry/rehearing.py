"""A run's input once more: the audio that it kept, or its file played to a head that turns as it did."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.inquiry.answers import posted_stays
from twoears_expert.inquiry.run import Run
from twoears_expert.listener import TICKS_PER_S
from twoears_expert.playback import reopen_world
from twoears_expert.world import World


class NoAudioError(TwoEarsError):
    """The run kept no audio, and its input cannot be opened again."""


def reopen_input(run: Run) -> AbstractContextManager[World | None]:
    with run.record.file.checking():
        return reopen_world(run.record.file.about["origin"], run.path) or nullcontext()


def heard_audio(run: Run) -> Iterator[np.ndarray]:
    """Blocks of (samples, 2) at the run's sample rate, as far as the run goes."""
    file = run.record.file
    if file.about.get("keeps_input"):
        with file.checking():
            yield from (np.frombuffer(audio, "<f4").reshape(-1, 2) for audio, _ in file.input())
        return
    with reopen_input(run) as world:
        if world is None:
            path = run.input_paths.get("path")
            cause = f"its input, {path.name}, has changed or is gone" if path else "it was heard live"
            raise NoAudioError(f"The run was made without --keep-input, and {cause}.")
        yield from _played(run, world)


def _played(run: Run, world: World) -> Iterator[np.ndarray]:
    low_deg, high_deg = world.head_range_deg
    requests_deg: dict[int, float] = {}
    for stay in posted_stays(run.record, run.record.file.of_types(["turn_requested"])):
        ticks = range(stay.first.tick, stay.last.tick + 1)
        requests_deg |= dict.fromkeys(ticks, min(max(float(stay.values[0]), low_deg), high_deg))
    samples, last = 0, round(run.duration_s * world.sample_rate)
    while samples < last and (block := world.read()):
        yield block.audio[: last - samples]
        samples += len(block.audio)
        world.turn_to(requests_deg.get(samples * TICKS_PER_S // world.sample_rate - 1))
