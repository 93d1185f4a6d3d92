"""Labelled dry clips: from a user's folders, or generated as counter-examples."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.audio import audio_files
from twoears_expert.formats.folders import subfolders
from twoears_expert.hearing.events import SAMPLE_RATE
from twoears_expert.training.dry_sounds import DrySounds, Recordings
from twoears_expert.world.sounds import read_clip

UNKNOWN = "unknown"  # the label of counter-examples
LEAST_RECORDINGS = 3
SHORTEST_CLIP_S = 0.02

Generator = Callable[[DrySounds, int], np.ndarray]
GENERIC_SOUNDS = (DrySounds.noise, DrySounds.knocks, DrySounds.ringing, DrySounds.talker)


class Clip(NamedTuple):
    label: str
    recording: str  # clips that share it stay on one side of every split
    audio: np.ndarray  # mono, at SAMPLE_RATE


def read_folder(folder: Path) -> list[Clip]:
    """One subfolder per class. Each file in it is a recording, and so is each further folder as a whole."""
    if not folder.is_dir():
        raise TwoEarsError(f"There is no folder {folder}. Name one that has a subfolder of clips per class.")
    classes = subfolders(folder)
    if all(path.name == UNKNOWN for path in classes):
        raise TwoEarsError(
            f"{folder} has no subfolder to learn. Put each class's clips in one, such as {folder / 'kettle'}."
        )
    return [clip for path in classes for clip in _read_class(path)]


def generated(label: str, generators: tuple[Generator, ...], count: int) -> list[Clip]:
    """`count` clips from each generator, of 1 to 4 s."""
    rng = np.random.default_rng(0)
    sounds = DrySounds(Recordings(), rng)
    return [
        Clip(label, f"{generate.__name__} {n}", generate(sounds, int(rng.integers(1, 5)) * SAMPLE_RATE))
        for generate in generators
        for n in range(count)
    ]


def tones(label: str, count: int) -> list[Clip]:
    """Steady sine waves of 1 to 4 s, from a hum to a whine."""
    return [
        Clip(label, f"tone {n}", np.sin(2 * np.pi * hz / SAMPLE_RATE * np.arange((1 + n % 4) * SAMPLE_RATE)))
        for n, hz in enumerate(np.geomspace(100, 6000, count))
    ]


def _read_class(folder: Path) -> list[Clip]:
    label = os.fsencode(folder.name).decode(errors="replace")
    clips = []
    for path in audio_files(folder):
        recording = f"{label}/{path.relative_to(folder).parts[0]}"
        clips.append(Clip(label, recording, read_clip(path, SAMPLE_RATE)))
        if len(clips[-1].audio) < SHORTEST_CLIP_S * SAMPLE_RATE:
            raise TwoEarsError(f"{path} is shorter than {SHORTEST_CLIP_S} s. Remove it.")
    count = len({clip.recording for clip in clips})
    if count < LEAST_RECORDINGS and label != UNKNOWN:
        raise TwoEarsError(
            f"A class needs at least {LEAST_RECORDINGS} recordings (ten is better); {folder} has {count}. "
            "Add WAV, FLAC, Ogg or MP3 files to it. A folder inside it counts as one recording."
        )
    return clips
