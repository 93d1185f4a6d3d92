"""Video files in: upright RGB pictures and sound, both on the clock that a player shows."""

from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.sound import Sound, repaired, warn

# FFmpeg goes by content, not by name. These containers hold their own media; a playlist could name anything.
LOCAL_ONLY = {
    "format_whitelist": "mov,matroska,avi,mpeg,mpegts,ogg,asf,flv,aac,mp3,flac,wav,caf",
    "protocol_whitelist": "file",
}
GUESSED_LENGTH = ("aac", "mp3", "wav")  # FFmpeg may only estimate theirs, from the bit rate
LONGEST_SIDE_PX = 960
JITTER_S = 0.015  # more than timestamps are rounded by, less than a packet of compressed sound
CLOCK_RESET_S = 1.0
EARLY_END_S = 1.0


class Pictures:
    """The moving picture of a video file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with _open(path) as container:
            if not (streams := _moving_pictures(container)):
                raise TwoEarsError(f"{path} has no picture. Name the video, or remove --audio.")
            self._index = streams[0].index
            self._pixel_aspect = float(streams[0].sample_aspect_ratio or 1)
            self.duration_s = _duration_s(container)
        self._reformatter = VideoReformatter()

    def frames(self) -> Generator[tuple[float, Callable[[], np.ndarray]], None, None]:
        """Each picture's time, and a function that converts it, so that skipping one costs little."""
        for time_s, frame in _decode(self.path, self._index, self.duration_s):
            yield time_s, partial(self._upright_rgb, frame)

    def _upright_rgb(self, frame: av.VideoFrame) -> np.ndarray:
        size_px = np.array([frame.width * self._pixel_aspect, frame.height])
        width, height = (
            (size_px * min(1, LONGEST_SIDE_PX / size_px.max())).round().clip(1).astype(int).tolist()
        )
        rgb = self._reformatter.reformat(frame, width, height, "rgb24", interpolation="AREA").to_ndarray()
        with suppress(ValueError):  # a damaged matrix gives no angle
            rgb = np.rot90(rgb, round(frame.rotation / 90))
        return np.ascontiguousarray(rgb)


class Soundtrack(Sound):
    """The sound of a video, or of a file such as M4A. Silence stands in for whatever is missing."""

    def __init__(self, path: Path, wanted_channels: int) -> None:
        self.path = path
        with _open(path) as container:
            codecs = {each.index: each.codec_context for each in container.streams.audio}
            readable = [
                index for index, codec in codecs.items() if codec and codec.sample_rate and codec.channels
            ]
            if not readable and not _moving_pictures(container):
                raise _unreadable(path)
            if not readable:
                raise TwoEarsError(
                    f"{path} has no sound that can be read. Give a recording of it with --audio."
                )
            surplus = {index: codecs[index].channels - wanted_channels for index in readable}
            index = min(readable, key=lambda index: (surplus[index] < 0, abs(surplus[index])))
            self.sample_rate, self.channels = codecs[index].sample_rate, codecs[index].channels
            self.duration_s = _duration_s(container)
        if self.duration_s <= 0:
            raise _unreadable(path)
        self._frames = _decode(path, index, self.duration_s)

    def blocks(self, block_s: float) -> Iterator[np.ndarray]:
        return repaired(self._blocks(max(round(block_s * self.sample_rate), 1)), self)

    def _blocks(self, count: int) -> Iterator[np.ndarray]:
        waiting, length = [], 0
        for piece in self._pieces():
            waiting.append(piece)
            if (length := length + len(piece)) >= count:
                *blocks, rest = np.split(np.concatenate(waiting), range(count, length + 1, count))
                yield from blocks
                waiting, length = [rest], len(rest)
        if length:
            yield np.concatenate(waiting)

    def close(self) -> None:
        self._frames.close()

    def _pieces(self) -> Iterator[np.ndarray]:
        """Decoded sound, padded or trimmed wherever it would otherwise part from its timestamps."""
        to_float = av.AudioResampler(format="flt")
        position = lost = 0
        for time_s, frame in self._frames:
            if (frame.sample_rate, frame.layout.nb_channels) != (self.sample_rate, self.channels):
                continue  # a damaged header
            gap = round(time_s * self.sample_rate) - position
            if position and abs(gap) < JITTER_S * self.sample_rate:
                gap = 0
            if position and gap > 0:
                lost += gap
            for missing in range(gap, 0, -self.sample_rate):
                yield np.zeros((min(missing, self.sample_rate), self.channels), np.float32)
            piece = to_float.resample(frame)[0].to_ndarray().reshape(-1, self.channels)[max(-gap, 0) :]
            position += max(gap, 0) + len(piece)
            yield piece
        self._warn_of_losses(lost / self.sample_rate, position / self.sample_rate)

    def _warn_of_losses(self, lost_s: float, end_s: float) -> None:
        if lost_s:
            warn("%.2f s of the sound in %s is damaged or missing, and counts as silence.", lost_s, self.path)
        if end_s < self.duration_s - EARLY_END_S:
            warn(
                "The sound in %s stops at %.1f s of %.1f s. The rest is left out.",
                self.path,
                end_s,
                self.duration_s,
            )


def has_pictures(path: Path) -> bool:
    with _open(path) as container:
        return bool(_moving_pictures(container))


def _moving_pictures(container: InputContainer) -> list[av.VideoStream]:
    return [each for each in container.streams.video if Disposition.attached_pic not in each.disposition]


def _open(path: Path) -> InputContainer:
    if not path.is_file():
        raise TwoEarsError(f"There is no video file {path}. Check the path.")
    with path.open("rb") as file:
        is_wav = file.read(12).endswith(b"WAVE")  # which comes here only if its header is wrong
    try:
        return av.open(
            f"file:{path}", container_options=LOCAL_ONLY | {"ignore_length": "1"} if is_wav else LOCAL_ONLY
        )
    except av.FFmpegError as error:
        raise _unreadable(path) from error


def _unreadable(path: Path) -> TwoEarsError:
    return TwoEarsError(
        f"Cannot read {path} as sound or video: it is cut off, damaged, a playlist or another kind of file. "
        "Copy it again, or export it as WAV, FLAC or MP4."
    )


def _start_s(container: InputContainer) -> float:
    return max(container.start_time or 0, 0) / av.time_base  # what lies before 0 is an encoder's warm-up


def _duration_s(container: InputContainer) -> float:
    stated_s = (container.duration or 0) / av.time_base  # a live recording, such as a browser's, states none
    if stated_s and container.format.name not in GUESSED_LENGTH:
        return stated_s
    ends_s = (
        (each.pts + (each.duration or 1)) * each.time_base
        for each in _packets(container)
        if each.pts is not None
    )
    found_s = float(max(ends_s, default=0)) - _start_s(container)
    return max(found_s, stated_s) if container.format.name == "mp3" else found_s  # it may be cut off


def _packets(container: InputContainer, *streams: int) -> Iterator[Any]:
    with suppress(av.FFmpegError):  # what precedes the damage is still good
        yield from container.demux(*streams)


def _decode(path: Path, index: int, duration_s: float) -> Generator[tuple[float, Any], None, None]:
    """The frames of one stream with their times. Each stream reads the file anew, so none has to queue."""
    decoded = False
    with _open(path) as container:
        stream = container.streams[index]
        kind = "picture" if stream.type == "video" else "sound"
        tick_s = float(stream.time_base or 0)
        # AVI stores only when to decode a picture, and FFmpeg's guess at when to show it can be out of order.
        stamp = attrgetter("dts" if (container.format.name, kind) == ("avi", "picture") else "pts")
        zero_s, due_s = _start_s(container), 0.0
        for packet in _packets(container, index):
            try:
                frames = packet.decode()
            except av.FFmpegError:
                continue
            for frame in frames:
                time_s = due_s if stamp(frame) is None else stamp(frame) * tick_s - zero_s
                if not -CLOCK_RESET_S < time_s - due_s < duration_s + CLOCK_RESET_S:
                    zero_s, time_s = zero_s + time_s - due_s, due_s  # joined files, or a damaged timestamp
                due_s = time_s + frame.duration * tick_s
                decoded = True
                yield time_s, frame
    if not decoded:
        raise TwoEarsError(f"None of the {kind} in {path} can be decoded. Copy or export it again.")
