"""What mask models learn from: a user's folder, or the data folder of docs/sound-models.md."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.audio import audio_files
from twoears_expert.formats.folders import subfolders
from twoears_expert.hearing.events import SAMPLE_RATE
from twoears_expert.training.event_scenes import EventScenes, trimmed
from twoears_expert.training.masks.mixing import ROOMS_ALONE, Material
from twoears_expert.training.sounds.clips import SHORTEST_CLIP_S
from twoears_expert.training.sounds.corpus import SPEECH_LABELS, listed_clips, training_heads
from twoears_expert.world.sounds import read_clip

# The shipped model never hears these kinds, so that it can be measured on noises that are new to it.
WITHHELD = ("chainsaw", "door_slam", "keyboard", "rooster", "sea_waves", "city", "summer-night", "strings")
TRAINING_SHARE = 2 / 3  # of each ambience and piece of music, from its start
LEAST_S = {"speech": 20, "noise": 5}


def read_material(folder: Path) -> Material:
    """From the subfolder `speech`. Each other subfolder is a kind of noise."""
    if not folder.is_dir():
        raise TwoEarsError(f"There is no folder {folder}. Name one with the subfolders speech and noise.")
    speech, noises = [], {}
    for path in subfolders(folder):
        recordings = [_read_recording(file) for file in audio_files(path)]
        if path.name.lower() == "speech":
            speech += recordings
        elif recordings:
            noises[path.name] = recordings
    for name, recordings in ("speech", speech), ("noise", [x for kind in noises.values() for x in kind]):
        if (total_s := sum(map(len, recordings)) / SAMPLE_RATE) < LEAST_S[name]:
            raise TwoEarsError(
                f"{folder} holds {total_s:.1f} s of {name}, but at least {LEAST_S[name]} s are needed. "
                f"Put WAV, FLAC, Ogg or MP3 files of {name} alone in {folder / name}."
            )
    return Material(speech, noises)


def listed_material(data: Path, split: str) -> Material:
    """The `train` or the `test` rows, and that split's part of the ambiences and the music."""
    speech: list[np.ndarray] = []
    noises: dict[str, list[np.ndarray]] = defaultdict(list)
    for clip in listed_clips(data, split):
        (speech if clip.label in SPEECH_LABELS.values() else noises[clip.label]).append(trimmed(clip.audio))
    for path in [*sorted(data.glob("noise/*")), *sorted(data.glob("music/*"))]:
        audio = read_clip(path, SAMPLE_RATE)
        start, end = np.split(audio, [round(TRAINING_SHARE * len(audio))])
        noises[path.stem].append(start if split == "train" else end)
    return Material(
        speech, {kind: x for kind, x in noises.items() if split != "train" or kind not in WITHHELD}
    )


def training_scenes(data: Path) -> EventScenes:
    return EventScenes(training_heads(data), conditions=ROOMS_ALONE)


def _read_recording(path: Path) -> np.ndarray:
    audio = trimmed(read_clip(path, SAMPLE_RATE))
    if np.count_nonzero(audio) < SHORTEST_CLIP_S * SAMPLE_RATE:
        raise TwoEarsError(f"{path} holds under {SHORTEST_CLIP_S} s of sound. Remove it.")
    return audio
