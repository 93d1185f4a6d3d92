"""A sound card's input, through sounddevice."""

import logging
from collections.abc import Iterator
from pathlib import Path
from queue import Empty, Full, Queue
from typing import Any, NamedTuple

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.pcm import POLL_S, LiveSound

BLOCK_S = 0.02
BACKLOG_S = 10  # more than this, unheard, is dropped
GONE_AFTER_S = 3
LISTED = "`twoears listen --list-devices` shows what there is."


class Device(NamedTuple):
    number: int
    name: str
    channels: int
    sample_rate: int


def input_devices() -> list[Device]:
    return [_device(about) for about in _sounddevice().query_devices() if about["max_input_channels"]]


class SoundCard(LiveSound):
    """`device` is a number or part of a name. Recording starts when the first block is asked for."""

    def __init__(
        self, device: int | str | None = None, sample_rate: int | None = None, channels: int = 2
    ) -> None:
        sounddevice = _sounddevice()
        device = int(device) if isinstance(device, str) and device.isdecimal() else device
        try:
            found = _device(sounddevice.query_devices(device, "input"))
        except (ValueError, sounddevice.PortAudioError) as error:
            wanted = "default sound input" if device is None else f"single sound input {device}"
            raise TwoEarsError(f"There is no {wanted}. {LISTED} Or pipe in raw samples.") from error
        self.path = Path(found.name)
        self.sample_rate = found.sample_rate if sample_rate is None else sample_rate
        self.channels = min(channels, found.channels)
        self._arrived: Queue[np.ndarray] = Queue(round(BACKLOG_S / BLOCK_S))
        self._losses = 0
        try:
            self._stream = sounddevice.InputStream(
                device=found.number,
                samplerate=self.sample_rate,
                channels=self.channels,
                dtype="float32",
                blocksize=round(BLOCK_S * self.sample_rate),
                latency="high",  # the callback may have to wait for a tick's reasoning
                callback=self._take,
            )
        except sounddevice.PortAudioError as error:
            raise TwoEarsError(
                f"Cannot record {self.channels} channels at {self.sample_rate} Hz from {found.name} "
                f"({error.args[0]}). Try --rate {found.sample_rate}, or close the program that is using it."
            ) from error

    def blocks(self, block_s: float = BLOCK_S) -> Iterator[np.ndarray]:
        self._stream.start()
        position, waited_s, losses_told, next_warning = 0, 0.0, 0, 0
        while not self.is_stopped:
            try:
                block, waited_s = self._arrived.get(timeout=POLL_S), 0.0
            except Empty:
                if (waited_s := waited_s + POLL_S) < GONE_AFTER_S:
                    continue
                raise TwoEarsError(f"{self.path} has stopped sending sound. Check its cable.") from None
            if self._losses > losses_told and position >= next_warning:
                losses_told, next_warning = self._losses, position + BACKLOG_S * self.sample_rate
                logging.getLogger(__name__).warning(
                    "Some sound was lost after %.1f s, since the computer fell behind.",
                    position / self.sample_rate,
                )
            position += len(block)
            yield block

    def close(self) -> None:
        self._stream.close()

    def _take(self, audio: np.ndarray, frames: int, times: object, status: Any) -> None:
        self._losses += status.input_overflow
        try:
            self._arrived.put_nowait(audio.copy())
        except Full:
            self._losses += 1


def _device(about: dict[str, Any]) -> Device:
    return Device(
        about["index"], about["name"], about["max_input_channels"], round(about["default_samplerate"])
    )


def _sounddevice() -> Any:
    try:
        import sounddevice
    except (ImportError, OSError) as error:  # OSError: no PortAudio
        raise TwoEarsError(
            "A sound card needs `pip install 'twoears_expert[live]'`, and on Linux "
            "`sudo apt-get install libportaudio2`. Or pipe in raw samples."
        ) from error
    return sounddevice
