"""What a run heard, as a cochleagram and as compressed audio, from one pass over its input."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from math import inf
from tempfile import TemporaryFile
from typing import IO

import numpy as np

from twoears_expert.frontend import FrontEnd, Request, Resampler
from twoears_expert.inquiry.rehearing import heard_audio
from twoears_expert.inquiry.run import Run

RATE_HZ = 16000
CHANNELS = 48
COLUMNS = 1500  # across one plot
RANGE_DB = 60
CHUNK_S = 5
PEAK = 0.8
AUDIO_BITS = 60_000_000  # to aim for, within these rates
BIT_RATES = (24_000, 96_000)


@dataclass(frozen=True)
class Cochleagram:
    level_db: np.ndarray  # (frames, channels), of both ears, below the loudest
    centres_hz: np.ndarray
    start_s: float
    hop_s: float


def listen_again(
    run: Run, shown_s: float, from_s: float = 0, to_s: float = inf, with_audio: bool = False
) -> tuple[Cochleagram | None, bytes | None]:
    """`shown_s` is how much one plot will show. The audio is Opus in WebM. Raises NoAudioError."""
    hop_s = max(round(shown_s / COLUMNS, 2), 0.01)
    request = Request(
        "ratemap", CHANNELS, hair_cell="halfwave", hop_s=min(hop_s, 0.1), frame_s=2 * min(hop_s, 0.1)
    )
    front_end, powers, peak = FrontEnd(RATE_HZ, [request]), [], 0.0
    with TemporaryFile() as spool:  # the gain is known only at the end
        for chunk in _chunks(run, from_s, to_s):
            powers.append(front_end.process(chunk)[request].mean(axis=-1))
            if with_audio:
                peak = max(peak, float(np.abs(chunk - chunk.mean(axis=0)).max()))  # Opus drops an offset
                spool.write(chunk.tobytes())
        audio = _encoded(spool, PEAK / (peak or 1), run.duration_s) if spool.tell() else None
    if not sum(map(len, powers)):
        return None, audio
    level_db = 10 * np.log10(np.concatenate(powers) + 1e-20)
    level_db -= max(float(np.percentile(level_db, 99.9)), -200 + RANGE_DB)  # silence stays dark
    return Cochleagram(
        level_db, request.centres_hz(RATE_HZ), from_s + request.hop_s / 2, request.hop_s
    ), audio


def _chunks(run: Run, from_s: float, to_s: float) -> Iterator[np.ndarray]:
    resampler, position = Resampler(run.record.setup.sample_rate, RATE_HZ), 0
    first, stop = round(from_s * RATE_HZ), round(min(to_s, run.duration_s) * RATE_HZ)
    waiting: list[np.ndarray] = []
    for block in filter(len, heard_audio(run)):
        block = resampler.process(block)
        if len(wanted := block[max(first - position, 0) : stop - position]):
            waiting.append(wanted)
        if (position := position + len(block)) >= stop:
            break
        if sum(map(len, waiting)) >= CHUNK_S * RATE_HZ:
            yield np.concatenate(waiting)
            waiting = []
    if waiting:
        yield np.concatenate(waiting)


def _encoded(spool: IO[bytes], gain: float, duration_s: float) -> bytes:
    import av

    spool.seek(0)
    with av.open(out := BytesIO(), "w", format="webm") as container:
        options = {"compression_level": "10" if duration_s < 60 else "2", "frame_duration": "60"}
        bit_rate = int(np.clip(AUDIO_BITS / duration_s, *BIT_RATES))
        stream = container.add_stream("libopus", RATE_HZ, options, layout="stereo", bit_rate=bit_rate)
        position = 0
        while data := spool.read(CHUNK_S * RATE_HZ * 8):
            samples = np.frombuffer(data, np.float32)[None] * np.float32(gain)
            frame = av.AudioFrame.from_ndarray(samples, "flt", "stereo")
            frame.sample_rate, frame.pts = RATE_HZ, position
            position += frame.samples
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return out.getvalue()
