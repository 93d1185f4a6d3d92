"""The dry sounds that a scene can play: files, shipped voices and generated signals."""

from pathlib import Path
from typing import cast

import numpy as np

from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.formats.audio import open_audio, resample
from twoears_expert.world.diffuse import Colour, coloured_noise

VOICES = Path(__file__).parents[1] / "data" / "voices"
GENERATED = ("white", "pink", "tone", "phone")
MAX_FILE_S = 600
GENERATED_LOOP_S = 10


def voice_file(name: str) -> Path:
    voices = {file.stem: file for file in VOICES.glob("*.flac")}
    if name not in voices:
        hint = "Name a file with the key file." if "." in name else suggestion(name, [*voices, *GENERATED])
        raise TwoEarsError(f"there is no sound called {name!r}. {hint}")
    return voices[name]


def read_clip(path: Path, sample_rate: int) -> np.ndarray:
    """A file as one channel at this rate."""
    with open_audio(path) as reader:
        if reader.duration_s > MAX_FILE_S:
            raise TwoEarsError(f"{path} is longer than {MAX_FILE_S} s. Cut it into shorter files.")
        clip = reader.read_all().mean(axis=1)
    if not clip.any():
        raise TwoEarsError(f"{path} is silent, so it cannot be given a level. Choose another file.")
    return resample(clip, reader.sample_rate, sample_rate)


def generate(name: str, frequency_hz: float, sample_rate: int, rng: np.random.Generator) -> np.ndarray:
    """A generated sound, which loops without a seam."""
    if name == "tone":
        return _tone(frequency_hz, sample_rate)
    if name == "phone":
        return _phone_ring(sample_rate)
    return coloured_noise(cast(Colour, name), GENERATED_LOOP_S * sample_rate, sample_rate, rng)


def _tone(frequency_hz: float, sample_rate: int) -> np.ndarray:
    if frequency_hz >= sample_rate / 2:
        raise TwoEarsError(f"frequency_hz must be below {sample_rate // 2}, half the scene's sample_rate.")
    cycles = round(frequency_hz * GENERATED_LOOP_S)
    phase = np.linspace(0, 2 * np.pi * cycles, GENERATED_LOOP_S * sample_rate, endpoint=False)
    return np.sin(phase).astype(np.float32)


def _phone_ring(sample_rate: int) -> np.ndarray:
    """An electronic ringer: a second of trilling between two pitches, then a second's rest."""
    time_s = np.arange(2 * sample_rate) / sample_rate
    pitch_hz = np.where(time_s * 16 % 1 < 0.5, 1000, 1300)
    phase = 2 * np.pi * np.cumsum(pitch_hz) / sample_rate
    ring = sum(np.sin(harmonic * phase) / harmonic for harmonic in (1, 2, 3))
    return (ring * np.interp(time_s, [0, 0.01, 0.99, 1], [0, 1, 1, 0])).astype(np.float32)
