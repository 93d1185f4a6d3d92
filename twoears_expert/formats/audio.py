"""Audio files in and out. Samples are float32 with shape (samples, channels); channel 0 is the left ear."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import soundfile

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.ear_channels import ChannelPair, EarChannels, channel_pair
from twoears_expert.formats.folders import visible_files
from twoears_expert.formats.sound import Sound, repaired, warn

__all__ = [
    *("AUDIO_SUFFIXES", "VIDEO_SUFFIXES", "ChannelPair", "Sound", "audio_files", "channel_pair"),
    *("open_audio", "open_ears", "read_audio", "read_ears", "resample", "write_ears"),
]

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".ogv", ".wmv", ".flv"),
    *(".mpg", ".mpeg", ".ts", ".mts", ".m2ts"),
)
AUDIO_SUFFIXES = (
    *(".wav", ".bwf", ".rf64", ".w64", ".flac", ".aif", ".aiff", ".caf", ".ogg", ".oga", ".opus"),
    *(".mp3", ".m4a", ".aac", ".mka", ".weba", ".wma"),
)
UNKNOWN_LENGTH = 2**63 - 1
TRAILING_TAG_BYTES = 1024
FAINTEST_PEAK, LOUDEST_PEAK = 1e-3, 1e4  # of a floating-point file that is taken at its word
# libsndfile opens a cut-off WAV, AIFF or Ogg file as if it were whole, and says so only in its log.
_CUT_OFF = re.compile(
    r"(?:data|riff|SSND) : (?!4294967295|2147483647)\d+ \(should be|does not match|lacks an end"
)


class AudioReader(Sound):
    """A file that libsndfile reads. Of a damaged one it gives what is good, with a warning."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = soundfile.SoundFile(path)
        self.sample_rate, self.channels = self._file.samplerate, self._file.channels
        self.duration_s = self._file.frames / self.sample_rate

    def blocks(self, block_s: float) -> Iterator[np.ndarray]:
        return repaired(self._blocks(max(round(block_s * self.sample_rate), 1)), self)

    def _blocks(self, count: int) -> Iterator[np.ndarray]:
        position, is_whole = 0, True
        while is_whole and position < self._file.frames:
            out = np.full((min(count, self._file.frames - position), self.channels), np.nan, np.float32)
            try:
                block = self._file.read(out=out)
            except soundfile.LibsndfileError:
                block, is_whole = out[~np.isnan(out[:, 0])], False  # what was decoded before the damage
            if not len(block):
                break
            position += len(block)
            yield block
        if position and (position < self._file.frames or _CUT_OFF.search(self._file.extra_info)):
            read_s = position / self.sample_rate
            warn("%s is cut off or damaged. The %.1f s that can be read are used.", self.path, read_s)

    def full_scale(self) -> float:
        if self._file.subtype not in ("FLOAT", "DOUBLE"):
            return 1.0
        peak = 0.0
        with soundfile.SoundFile(self.path) as file:
            while peak < FAINTEST_PEAK and len(block := file.read(2**14, "float32")):
                peak = float(np.abs(block).max(initial=peak, where=np.isfinite(block)))
        return 1.0 if not peak or FAINTEST_PEAK <= peak <= LOUDEST_PEAK else 2.0 ** np.frexp(peak)[1].item()

    def is_reliable(self) -> bool:
        """libsndfile garbles an MP3 that is read in blocks, and cannot do without a correct length."""
        if self._file.format in ("WAV", "WAVEX") and _outgrew_header(self.path):
            warn("%s is longer than its header says, as after a crash. All of it is read.", self.path)
            return False
        return self._file.format != "MP3" and self._file.frames != UNKNOWN_LENGTH

    def close(self) -> None:
        self._file.close()


def _outgrew_header(wav: Path) -> bool:
    with wav.open("rb") as file:
        header = file.read(8)
        file.seek(8 + int.from_bytes(header[4:], "little"))
        rest = file.read(TRAILING_TAG_BYTES)
    return header.startswith(b"RIFF") and len(rest) == TRAILING_TAG_BYTES and b"ID3" not in rest[:4]


def open_audio(path: Path | str, wanted_channels: int = 2) -> Sound:
    """Open an audio file, or the sound of a video. Of several tracks, the first with that many channels."""
    path = Path(path)
    if not path.is_file():
        raise TwoEarsError(f"There is no audio file {path}. Check the path.")
    if not path.stat().st_size:
        raise TwoEarsError(f"{path} is empty. Record or copy it again.")
    if path.suffix.lower() not in (*VIDEO_SUFFIXES, ".mp3"):
        with suppress(soundfile.LibsndfileError, TypeError):  # TypeError: headerless .raw
            reader = AudioReader(path)
            is_reliable = reader.is_reliable()
            if is_reliable and reader.duration_s:
                return reader
            reader.close()
            if is_reliable:
                raise TwoEarsError(f"{path} holds no audio. Record or export it again.")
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
    return visible_files(folder, AUDIO_SUFFIXES)
