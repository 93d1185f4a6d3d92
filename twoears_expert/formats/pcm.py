"""Raw samples from a pipe, taken as they arrive."""

import os
import select
from abc import ABC
from collections.abc import Iterator
from math import inf
from pathlib import Path

import numpy as np

from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.formats.audio import Sound

STDIN = "-"
SAMPLE_BYTES = {"s16le": 2, "s24le": 3, "s32le": 4, "f32le": 4}  # as FFmpeg names them
MOST_CHANNELS = 256
POLL_S = 0.1  # how soon a wait for sound notices that it should stop
LOUDEST = 1000  # 60 dB over full scale: floats beyond it were not meant as floats
HEADERS = {b"RIFF": "WAV", b"RF64": "WAV", b"fLaC": "FLAC", b"OggS": "Ogg", b"FORM": "AIFF", b"caff": "CAF"}


class LiveSound(Sound, ABC):
    """Sound with no set end. Its blocks are as long as what has arrived, up to the length asked for."""

    duration_s = inf
    is_stopped = False

    def stop(self) -> None:
        """End the blocks soon. Another thread or a signal handler may call this."""
        self.is_stopped = True


def open_pipe(path: Path | str) -> int:
    """The descriptor of a pipe, a device, a file, or "-" for stdin. It does not wait for a writer."""
    if str(path) == STDIN:
        return os.dup(0)
    if not Path(path).exists() or Path(path).is_dir():
        raise TwoEarsError(f"There is no pipe or file {path}. Check the path, or make a pipe with mkfifo.")
    return os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)


def read_waiting(pipe: int, most_bytes: int, wait_s: float) -> bytes | None:
    """None if nothing has come, and no bytes if the writer has gone."""
    return os.read(pipe, most_bytes) if select.select([pipe], [], [], wait_s)[0] else None


class PcmStream(LiveSound):
    """Interleaved, little-endian samples with no header."""

    def __init__(
        self, path: Path | str, sample_rate: int, channels: int = 2, sample_format: str = "s16le"
    ) -> None:
        self._format = sample_format.lower().replace("_", "").removesuffix("le") + "le"
        if self._format not in SAMPLE_BYTES:
            raise TwoEarsError(f"There is no sample format {sample_format}. {suggestion('', SAMPLE_BYTES)}")
        if not 1 <= channels <= MOST_CHANNELS:
            raise TwoEarsError(f"--channel-count must be from 1 to {MOST_CHANNELS}, not {channels}.")
        self.path = Path("stdin" if str(path) == STDIN else path)
        self.sample_rate, self.channels = sample_rate, channels
        self._pipe = open_pipe(path)

    def blocks(self, block_s: float) -> Iterator[np.ndarray]:
        frame_bytes = self.channels * SAMPLE_BYTES[self._format]
        block_bytes = max(int(block_s * self.sample_rate), 4) * frame_bytes
        data, position = b"", 0
        while not self.is_stopped:
            arrived = read_waiting(self._pipe, block_bytes - len(data), POLL_S)
            if arrived == b"":
                break
            data += arrived or b""
            if not position and (kind := HEADERS.get(data[:4])):
                raise TwoEarsError(
                    f"{self.path} holds {kind}, not raw samples. Send those "
                    "(arecord -t raw, ffmpeg -f s16le), or give a file to `twoears run`."
                )
            whole = len(data) - len(data) % frame_bytes
            if whole and (position or len(data) >= 4):
                yield self._decoded(data[:whole], position)
                data, position = data[whole:], position + whole // frame_bytes
        if not (position or self.is_stopped):
            raise TwoEarsError(f"{self.path} ended before any audio came. Check the program that writes it.")

    def close(self) -> None:
        os.close(self._pipe)

    def _decoded(self, data: bytes, position: int) -> np.ndarray:
        if self._format == "f32le":
            samples = np.frombuffer(data, "<f4")
            if not (np.abs(samples) <= LOUDEST).all():
                raise TwoEarsError(
                    f"After {position / self.sample_rate:.1f} s, {self.path} has a sample that is NaN or far "
                    "over full scale, which is 1. Check --format."
                )
        else:
            width = SAMPLE_BYTES[self._format]
            widened = np.zeros((len(data) // width, 4), np.uint8)
            widened[:, 4 - width :] = np.frombuffer(data, np.uint8).reshape(-1, width)
            samples = widened.view("<i4").astype(np.float32) / np.float32(2**31)
        return samples.reshape(-1, self.channels)
