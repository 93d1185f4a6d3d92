"""Audio files in and out. Samples are float32 with shape (samples, channels); channel 0 is the left ear."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Protocol, Self

import numpy as np
import soundfile

from twoears_expert.errors import TwoEarsError

WHOLE_FILE_BLOCK_S = 60.0


class Ears(Protocol):
    """Two channels on disk: an audio file, or the sound of a video."""

    path: Path
    sample_rate: int
    duration_s: float

    def blocks(self, block_s: float) -> Iterator[np.ndarray]: ...

    def close(self) -> None: ...


class AudioReader:
    """An open audio file that is read a block at a time, so that memory stays flat."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        if not self.path.is_file():
            raise TwoEarsError(f"There is no audio file {self.path}. Check the path.")
        try:
            self._file = soundfile.SoundFile(self.path)
        except (soundfile.LibsndfileError, TypeError) as error:  # TypeError: headerless .raw
            raise TwoEarsError(
                f"Cannot read {self.path} as audio. Save it as WAV, FLAC, Ogg or MP3."
            ) from error
        self.sample_rate: int = self._file.samplerate
        self.channels: int = self._file.channels
        self.duration_s: float = self._file.frames / self.sample_rate
        if not self._file.frames:
            self.close()
            raise TwoEarsError(f"{self.path} holds no audio. Record or export it again.")

    def blocks(self, block_s: float) -> Iterator[np.ndarray]:
        """The audio in order. The last block may be shorter than the others."""
        position = 0
        while len(block := self._read(round(block_s * self.sample_rate), position)):
            yield block
            position += len(block)

    def _read(self, count: int, position: int) -> np.ndarray:
        try:
            block = self._file.read(count, dtype="float32", always_2d=True)
        except soundfile.LibsndfileError as error:
            raise TwoEarsError(
                f"{self.path} is damaged or cut off after {position / self.sample_rate:.1f} s. "
                "Copy or export it again."
            ) from error
        if not np.isfinite(block).all():
            first_bad = position + np.isfinite(block).all(axis=1).argmin()
            raise TwoEarsError(
                f"{self.path} has a sample that is NaN or infinite at {first_bad / self.sample_rate:.2f} s. "
                "Repair it or export the file again."
            )
        return block

    def read_all(self) -> np.ndarray:
        # In blocks, because the length in a damaged file's header cannot be trusted.
        blocks = list(self.blocks(WHOLE_FILE_BLOCK_S))
        if not blocks:
            raise TwoEarsError(f"{self.path} is cut off before its first sample. Copy or export it again.")
        return np.concatenate(blocks)

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_ears(path: Path | str) -> AudioReader:
    """Open a file that must hold exactly two channels."""
    reader = AudioReader(path)
    if reader.channels != 2:
        reader.close()
    check_two_channels(path, reader.channels, "Use a two-channel recording.")
    return reader


def check_two_channels(path: Path | str, channels: int, fix_for_mono: str) -> None:
    if channels == 1:
        raise TwoEarsError(f"{path} is mono, and directions need two ears. {fix_for_mono}")
    if channels != 2:
        raise TwoEarsError(f"{path} has {channels} channels. Export the two that are the ears, left first.")


def read_audio(path: Path | str) -> tuple[np.ndarray, int]:
    """A whole file, and its sample rate."""
    with AudioReader(path) as reader:
        return reader.read_all(), reader.sample_rate


def read_ears(path: Path | str) -> tuple[np.ndarray, int]:
    """A whole two-channel file, and its sample rate."""
    with open_ears(path) as reader:
        return reader.read_all(), reader.sample_rate


def write_ears(path: Path, blocks: Iterable[np.ndarray], sample_rate: int) -> None:
    """Write (samples, 2) blocks to a WAV file, as floats, so that no level clips or loses precision."""
    try:
        with soundfile.SoundFile(path, "w", sample_rate, 2, subtype="FLOAT", format="WAV") as file:
            for block in blocks:
                file.write(block)
    except soundfile.LibsndfileError as error:
        raise TwoEarsError(
            f"Cannot write audio in {path.parent}. Check the folder's permissions and free space."
        ) from error


def resample(signal: np.ndarray, from_rate: int, to_rate: int, axis: int = 0) -> np.ndarray:
    """A whole signal at another sample rate, with the same amplitude and timing."""
    if from_rate == to_rate:
        return signal
    from scipy.signal import resample_poly  # slow to import, and most runs never need it

    return resample_poly(signal, to_rate, from_rate, axis=axis)


def audio_files(folder: Path) -> list[Path]:
    """The recordings at any depth in a folder, in name order, but for hidden ones."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in (".flac", ".mp3", ".ogg", ".wav"))
    return sorted(
        path for path in found if not any(p.startswith(".") for p in path.relative_to(folder).parts)
    )
