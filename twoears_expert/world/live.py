"""The world as it happens: sound from a card or a pipe, and the head's angle from whoever turns it."""

import json
import os
from collections import deque
from contextlib import ExitStack
from math import inf, isfinite
from pathlib import Path

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.audio import ChannelPair, EarChannels, channel_pair
from twoears_expert.formats.pcm import STDIN, LiveSound, PcmStream, open_pipe, read_waiting
from twoears_expert.geometry import wrap_deg
from twoears_expert.world.interface import Block, World
from twoears_expert.world.neck import one_if_still, recorded_track
from twoears_expert.world.sound_card import SoundCard

BLOCK_S = 0.1  # at most, so that no block holds more than one tick
PIPE_BYTES = 65536
LONGEST_LINE = 1000
MOST_AHEAD = 100_000  # readings for times that the audio has not reached; then the writer must wait


class YawFeed:
    """Lines from a pipe, each an angle that holds from now, or JSON with `head_deg` and perhaps `time_s`."""

    def __init__(self, path: Path | str) -> None:
        self._name = "stdin" if str(path) == STDIN else str(path)
        self._pipe = open_pipe(path)
        self._unfinished = b""
        self._readings = deque([(-inf, 0.0)])  # the last one before the present block, and all later ones

    def at(self, time_s: np.ndarray) -> np.ndarray:
        """The angles for one block, as far as they are known. It never waits."""
        readings = self._readings
        if len(readings) < MOST_AHEAD:
            self._take_waiting(float(time_s[0]))
        while len(readings) > 1 and readings[1][0] <= time_s[0]:
            readings.popleft()
        near = []
        for reading in readings:
            near.append(reading)
            if reading[0] >= time_s[-1]:
                break
        if len(near) > 1 and near[0][0] == -inf:
            del near[0]
        times_s, angles_deg = zip(*near, strict=True)
        return np.interp(time_s, times_s, angles_deg)

    def close(self) -> None:
        os.close(self._pipe)

    def _take_waiting(self, now_s: float) -> None:
        *lines, self._unfinished = (
            (self._unfinished + (read_waiting(self._pipe, PIPE_BYTES, 0) or b""))
            .replace(b"\r", b"\n")
            .split(b"\n")
        )
        if len(self._unfinished) > LONGEST_LINE:
            raise TwoEarsError(f"{self._name} sends no line ends. End each angle of the head with one.")
        for line in filter(bytes.strip, lines):
            time_s, head_deg = self._parsed(line.decode("utf-8-sig", "replace").strip(), now_s)
            last_s, last_deg = self._readings[-1]
            if time_s < last_s or time_s > now_s + 3600:
                raise TwoEarsError(
                    f"{self._name} gives the head's angle at {time_s:g} s, with the audio at {now_s:.1f} s. "
                    "Count time_s upwards from the first sample, or leave it out of every line."
                )
            # Unwrapped, so that the way from 179° to -179° is the short one.
            self._readings.append((time_s, last_deg + wrap_deg(head_deg - last_deg)))

    def _parsed(self, line: str, now_s: float) -> tuple[float, float]:
        try:
            said = json.loads(line) if line.startswith("{") else {"head_deg": line}
            time_s, head_deg = float(said.get("time_s", now_s)), float(said["head_deg"])
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
            time_s = head_deg = inf
        if not (isfinite(time_s) and isfinite(head_deg)):
            raise TwoEarsError(
                f"Cannot read {line[:40]!r} from {self._name} as the head's angle. "
                'Send degrees on each line, such as -12.5 or {"time_s": 3.2, "head_deg": -12.5}.'
            )
        return time_s, head_deg


class Live(World):
    """`yaw` is a pipe or "-" that tells where the head is, or a CSV file of where it will be."""

    def __init__(
        self,
        sound: LiveSound,
        channels: ChannelPair | None = None,
        yaw: Path | str | None = None,
        head_range_deg: tuple[float, float] = (0, 0),
        duration_s: float = inf,
    ) -> None:
        self.sample_rate, self.duration_s, self.head_range_deg = sound.sample_rate, duration_s, head_range_deg
        self.files = [Path(path) for path in (sound.path, yaw) if path and Path(path).is_file()]
        self.stop = sound.stop
        self._position = 0
        with ExitStack() as opened:
            self._blocks = opened.enter_context(EarChannels(sound, channels)).blocks(BLOCK_S)
            if not duration_s > 0:
                raise TwoEarsError(f"--duration must be above 0 seconds, not {duration_s:g}.")
            if not yaw and head_range_deg[0] != head_range_deg[1]:
                raise TwoEarsError(
                    "A head that turns must say where it is. Add --yaw, or remove --head-range."
                )
            if not yaw:
                self._head_deg_at = None
            elif Path(yaw).is_file():
                self._head_deg_at = recorded_track(Path(yaw), inf).at
            else:
                opened.callback((feed := YawFeed(yaw)).close)
                self._head_deg_at = feed.at
            self._opened = opened.pop_all()

    def read(self) -> Block | None:
        start = self._position
        if start >= self.duration_s * self.sample_rate - 0.5 or (audio := next(self._blocks, None)) is None:
            return None
        self._position = round(min(start + len(audio), self.duration_s * self.sample_rate))
        audio = audio[: self._position - start]
        if self._head_deg_at is None:
            return Block(audio, 0.0)
        return Block(
            audio, one_if_still(self._head_deg_at(np.arange(start, self._position) / self.sample_rate))
        )

    def turn_to(self, target_deg: float | None) -> None:
        """Whoever reads the news turns the head."""

    def close(self) -> None:
        self._opened.close()


def open_live(
    pcm: Path | str | None = None,
    device: int | str | None = None,
    sample_rate: int | None = None,
    sample_format: str | None = None,
    channel_count: int | None = None,
    channels: ChannelPair | None = None,
    yaw: Path | str | None = None,
    head_range_deg: tuple[float, float] = (0, 0),
    duration_s: float = inf,
) -> Live:
    """Raw samples from the pipe `pcm` ("-" is stdin) or, without one, a sound card."""
    last = max(channel_pair(channels) or (1,))
    if pcm is None:
        if sample_format:
            raise TwoEarsError("--format describes raw samples. Name their pipe, or - for stdin.")
        card = SoundCard(device, sample_rate, channel_count or max(last + 1, 2))
        return Live(card, channels, yaw, head_range_deg, duration_s)
    if device is not None:
        raise TwoEarsError("Sound comes from a pipe or from --device, not both. Remove one.")
    if sample_rate is None:
        raise TwoEarsError(
            "Raw samples do not say their rate. Add it, such as --rate 48000, or name a --device."
        )
    if str(pcm) == str(yaw):
        raise TwoEarsError("Sound and --yaw cannot share one pipe. Make another with mkfifo.")
    stream = PcmStream(
        pcm, sample_rate, 2 if channel_count is None else channel_count, sample_format or "s16le"
    )
    return Live(stream, channels, yaw, head_range_deg, duration_s)
