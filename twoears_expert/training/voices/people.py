"""Reading people's recordings from a user's folder."""

import os
from pathlib import Path

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.audio import audio_files, read_audio, resample
from twoears_expert.formats.folders import subfolders
from twoears_expert.hearing.events import SAMPLE_RATE
from twoears_expert.training.event_scenes import trimmed
from twoears_expert.training.voices.meetings import Clips, duration_s

LEAST_AUDIO_S = 2.0

People = dict[str, list[np.ndarray]]  # by name, recordings of (samples, 1 or 2) at 16 kHz


def read_people(folder: Path) -> People:
    """One subfolder per person, with recordings at any depth in it."""
    if not folder.is_dir():
        raise TwoEarsError(f"There is no folder {folder}. Name one with a subfolder of clips per person.")
    homes = subfolders(folder)
    if not homes:
        raise TwoEarsError(
            f"{folder} has no subfolders. Put each person's clips in one, such as {folder / 'Ada'}."
        )
    return {os.fsencode(home.name).decode(errors="backslashreplace"): _read_person(home) for home in homes}


def dry_clips(recordings: list[np.ndarray]) -> Clips:
    """The louder channel of each, to be played in a venue."""
    return [trimmed(audio[:, np.square(audio).sum(axis=0).argmax()]) for audio in recordings]


def _read_person(home: Path) -> list[np.ndarray]:
    recordings = [read_recording(path) for path in audio_files(home)]
    if (length_s := duration_s(dry_clips(recordings))) < LEAST_AUDIO_S:
        raise TwoEarsError(
            f"{home} holds {length_s:.1f} s of sound, and a voice needs at least {LEAST_AUDIO_S:g} s "
            "(20 s is better). Add WAV, FLAC, Ogg or MP3 files of that person speaking."
        )
    return recordings


def read_recording(path: Path) -> np.ndarray:
    audio, rate = read_audio(path)
    if audio.shape[1] > 2:
        raise TwoEarsError(f"{path} has {audio.shape[1]} channels. Export one, or the two that are the ears.")
    if not audio.any():
        raise TwoEarsError(f"{path} is silent. Remove it, or record it again.")
    # Many recorders write one microphone to two channels, or leave the second one empty.
    live = audio[:, audio.any(axis=0)]
    audio = live[:, :1] if np.array_equal(live[:, 0], live[:, -1]) else live
    return resample(audio / np.abs(audio).max(), rate, SAMPLE_RATE)
