"""Which channels of a recording are the ears."""

import re
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.sound import Sound

ChannelPair = Sequence[int] | str  # the left and the right ear, counted from 0: (2, 3) or "2,3"
LISTED_SAMPLES = 4_000_000  # of all channels together, whose levels a message gives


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

    def full_scale(self) -> float:
        return self._sound.full_scale()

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
    start = next(sound.blocks(LISTED_SAMPLES / sound.channels / sound.sample_rate))
    return ", ".join(
        f"{channel} ({20 * np.log10(rms):.0f} dB)" if rms else f"{channel} (silent)"
        for channel, rms in enumerate(start.std(axis=0, dtype=float))
    )
