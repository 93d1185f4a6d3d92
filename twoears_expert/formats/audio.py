"""Audio files in and out. Samples are float32 with shape (samples, channels); channel 0 is the left ear."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral
from pathlib import Path
from typing import Self

import numpy as np
import soundfile

from twoears_expert.errors import TwoEarsError

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".ogv", ".wmv", ".flv"),
    *(".mpg", ".mpeg", ".ts", ".mts", ".m2ts"),
)
FFMPEG_SUFFIXES = (".m4a", ".aac", ".mka", ".weba", ".wma")  # sound alone, which libsndfile cannot read
AUDIO_SUFFIXES = (
    *(".wav", ".bwf", ".rf64", ".w64", ".flac", ".aif", ".aiff", ".caf", ".ogg", ".oga", ".opus", ".mp3"),
    *FFMPEG_SUFFIXES,
)
WHOLE_FILE_BLOCK_S = 10.0

ChannelPair = Sequence[int] | str  # the left and the right ear, counted from 0: (2, 3) or "2,3"


class Sound(ABC):
    """Sound on disk that is read a block at a time, so that memory stays flat."""

    path: Path
    sample_rate: int
    channels: int
    duration_s: float  # as the file states it

    @abstractmethod
    def blocks(self, block_s: float) -> Iterator[np.ndarray]:
        """The audio in order. The last block may be shorter than the others."""

    @abstractmethod
    def close(self) -> None: ...

    def read_all(self) -> np.ndarray:
        # In blocks, because the length in a damaged file's header cannot be trusted.
        return np.concatenate(list(self.blocks(WHOLE_FILE_BLOCK_S)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AudioReader(Sound):
    """A file that libsndfile reads. Of a damaged one it gives what is good, with a warning."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        try:
            self._file = soundfile.SoundFile(self.path)
        except (soundfile.LibsndfileError, TypeError) as error:  # TypeError: headerless .raw
            raise TwoEarsError(
                f"Cannot read {self.path} as audio. Save it as WAV, FLAC, Ogg, MP3 or M4A."
            ) from error
        self.sample_rate, self.channels = self._file.samplerate, self._file.channels
        self.duration_s = self._file.frames / self.sample_rate
        if not self._file.frames:
            self.close()
            raise TwoEarsError(f"{self.path} holds no audio. Record or export it again.")

    def blocks(self, block_s: float) -> Iterator[np.ndarray]:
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

    def close(self) -> None:
        self._file.close()


class EarChannels(Sound):
    """The two channels of a sound that are the ears. Both hear a mono sound alike."""

    channels = 2

    def __init__(self, sound: Sound, channels: ChannelPair | None = None) -> None:
        self.path, self.sample_rate, self.duration_s = sound.path, sound.sample_rate, sound.duration_s
        self._sound = sound
        try:
            self._pair = _chosen(sound, channel_pair(channels))
        except TwoEarsError:
            sound.close()
            raise

    def blocks(self, block_s: float) -> Iterator[np.ndarray]:
        if (self._sound.channels, self._pair) == (2, (0, 1)):
            return self._sound.blocks(block_s)
        return (block.take(self._pair, axis=1) for block in self._sound.blocks(block_s))

    def close(self) -> None:
        self._sound.close()


def channel_pair(channels: ChannelPair | None) -> tuple[int, int] | None:
    if channels is None:
        return None
    if isinstance(channels, str):
        if found := re.fullmatch(r"\s*(\d{1,4})\s*[, ]\s*(\d{1,4})\s*", channels):
            return int(found[1]), int(found[2])
    elif isinstance(channels, Iterable):
        pair = list(channels)
        if len(pair) == 2 and all(isinstance(each, Integral) and each >= 0 for each in pair):
            return int(pair[0]), int(pair[1])
    raise TwoEarsError(
        f"--channels takes the left and the right ear, counted from 0, such as 0,1, not {channels!r}."
    )


def _chosen(sound: Sound, pair: tuple[int, int] | None) -> tuple[int, int]:
    last = sound.channels - 1
    if pair is None and last <= 1:
        return 0, last
    if pair is not None and max(pair) <= last:
        return pair
    has = f"{sound.channels} channels" if last else "1 channel"
    missing = f", so no channel {max(pair)}" if pair else ""
    raise TwoEarsError(
        f"{sound.path} has {has}{missing}. Pick the left and the right ear, such as "
        f"--channels 0,{min(last, 1)}, from: {_channel_levels(sound)}."
    )


def _channel_levels(sound: Sound) -> str:
    """The channels with their levels at the start, by which unused ones show."""
    start = next(sound.blocks(WHOLE_FILE_BLOCK_S * min(1, 8 / sound.channels)))
    return ", ".join(
        f"{channel} ({20 * np.log10(rms):.0f} dB)" if rms else f"{channel} (silent)"
        for channel, rms in enumerate(start.std(axis=0, dtype=float))
    )


def open_audio(path: Path | str, wanted_channels: int = 2) -> Sound:
    """Open an audio file, or the sound of a video. Of several tracks, the first with that many channels."""
    path = Path(path)
    if not path.is_file():
        raise TwoEarsError(f"There is no audio file {path}. Check the path.")
    if not path.stat().st_size:
        raise TwoEarsError(f"{path} is empty. Record or copy it again.")
    if path.suffix.lower() not in FFMPEG_SUFFIXES + VIDEO_SUFFIXES:
        return AudioReader(path)
    from twoears_expert.formats.video import Soundtrack  # spares the others the import of PyAV

    return Soundtrack(path, wanted_channels)


def open_ears(path: Path | str, channels: ChannelPair | None = None) -> Sound:
    """Open a file as (samples, 2). If it has more than two channels, `channels` must pick the ears."""
    pair = channel_pair(channels)
    return EarChannels(open_audio(path, max(*pair, 1) + 1 if pair else 2), pair)


def read_audio(path: Path | str) -> tuple[np.ndarray, int]:
    """A whole file, and its sample rate."""
    with open_audio(path) as sound:
        return sound.read_all(), sound.sample_rate


def read_ears(path: Path | str, channels: ChannelPair | None = None) -> tuple[np.ndarray, int]:
    """A whole file as (samples, 2), and its sample rate."""
    with open_ears(path, channels) as sound:
        return sound.read_all(), sound.sample_rate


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
    found = (path for path in folder.rglob("*") if path.suffix.lower() in AUDIO_SUFFIXES)
    return sorted(
        path for path in found if not any(p.startswith(".") for p in path.relative_to(folder).parts)
    )
