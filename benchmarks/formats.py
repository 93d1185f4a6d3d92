"""Whether copies of a recording, in other formats and states, give the same labels and directions.

Run as: python benchmarks/formats.py DATA [--scenes N] [--word WORD]
"""

import logging
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
import soundfile
from tables import parser_for, row, table

from twoears_expert import listen_to
from twoears_expert.formats.audio import read_ears, resample
from twoears_expert.geometry import apart_deg, lateral_deg
from twoears_expert.scene import Event
from twoears_expert.training.data_folder import listed
from twoears_expert.world.render import render_scene

RATE = 48000
PEAK = 0.5
SLOT_S = 3.5
SILENCE_S = 2.0

Writer = Callable[[Path, np.ndarray], Path]  # saves a copy in a folder


def record(data: Path, folder: Path, seed: int) -> np.ndarray:
    """Two talkers and another sound in turn, from training clips, in a simulated room with an ambience."""
    rng = np.random.default_rng(seed)
    lines = [
        f"duration_s = {1 + 3 * SLOT_S}\nsample_rate = {RATE}\nseed = {seed}",
        f"[head]\nfile = '{data / 'heads/qu_kemar.sofa'}'\n[room]\nrt60_s = {rng.uniform(0.2, 0.5):.2f}",
        f"[noise]\nfile = '{rng.choice(sorted(data.glob('noise/*.ogg')))}'\nlevel_db = -55",
    ]
    azimuths_deg = rng.permutation([-50, 0, 50]) + rng.integers(-15, 16, 3)
    for slot, kind in enumerate(["speech", "sounds", "speech"]):
        clips = [entry["path"] for entry in listed(data, kind, "train")]
        start_s = 1 + slot * SLOT_S
        lines.append(f"[[source]]\nfile = '{data / rng.choice(clips)}'\nazimuth_deg = {azimuths_deg[slot]}")
        lines.append(f"start_s = {start_s}\nend_s = {start_s + SLOT_S - 1}")
    (folder / "scene.toml").write_text("\n".join(lines))
    render_scene(folder / "scene.toml", folder / "scene.wav", overwrite=True)
    audio = read_ears(folder / "scene.wav")[0]
    return audio * (PEAK / np.abs(audio).max())


def saved(
    suffix: str = "wav",
    subtype: str = "FLOAT",
    rate: int = RATE,
    kind: str | None = None,
    change: Callable[[np.ndarray], np.ndarray] = np.asarray,
) -> Writer:
    def write(folder: Path, audio: np.ndarray) -> Path:
        path = folder / f"copy.{suffix}"
        with soundfile.SoundFile(path, "w", rate, 2, subtype, format=kind) as file:
            for block in np.array_split(resample(change(audio), RATE, rate), 20):  # Vorbis needs small ones
                file.write(block)
        return path

    return write


def encoded(suffix: str, codec: str, bit_rate: int, filmed: bool = False) -> Writer:
    def write(folder: Path, audio: np.ndarray) -> Path:
        path = folder / f"copy.{suffix}"
        with av.open(path, "w") as file:
            sound = file.add_stream(codec, rate=RATE, layout="stereo", bit_rate=bit_rate)
            if filmed:
                pictures = file.add_stream("mpeg4", rate=1, width=64, height=48)
                for _ in range(len(audio) // RATE):
                    file.mux(pictures.encode(av.VideoFrame.from_ndarray(np.zeros((48, 64, 3), np.uint8))))
                file.mux(pictures.encode())
            frame = av.AudioFrame.from_ndarray(audio.reshape(1, -1), "flt", "stereo")
            frame.sample_rate, frame.pts = RATE, 0
            file.mux(sound.encode(frame) + sound.encode())
        return path

    return write


def after_silence(audio: np.ndarray) -> np.ndarray:
    return np.pad(audio, [(round(SILENCE_S * RATE), 0), (0, 0)])


def clipped(audio: np.ndarray) -> np.ndarray:
    return np.clip(audio / np.quantile(np.abs(audio), 0.99), -1, 1)


COPIES: dict[str, Writer] = {
    "WAV, 16 bit": saved(subtype="PCM_16"),
    "WAV, 24 bit, extensible": saved(subtype="PCM_24", kind="WAVEX"),
    "RF64, 32 bit": saved(subtype="PCM_32", kind="RF64"),
    **{f"FLAC, {rate / 1000:g} kHz": saved("flac", "PCM_24", rate) for rate in (16000, 22050, 44100, 192000)},
    **{
        f"level {db:+} dB": saved(change=partial(np.multiply, 10 ** (db / 20))) for db in (-120, -60, 90, 186)
    },
    "DC offset of 0.2 and -0.1": saved(change=partial(np.add, [0.2, -0.1])),
    "after 2 s of digital silence": saved(change=after_silence),
    "1% of samples clipped": saved(change=clipped),
    "WAV, 8 bit": saved(subtype="PCM_U8"),
    "WAV, 8 kHz": saved(subtype="PCM_16", rate=8000),
    "Ogg Vorbis": saved("ogg", "VORBIS"),
    "Opus, 96 kbit/s": encoded("opus", "libopus", 96000),
    "MP3, 128 kbit/s": encoded("mp3", "libmp3lame", 128000),
    "M4A, 128 kbit/s": encoded("m4a", "aac", 128000),
    "MP4 video, 128 kbit/s": encoded("mp4", "aac", 128000, filmed=True),
}


def counterpart(event: Event, others: list[Event], late_s: float) -> Event | None:
    """The one that shares most of their joint span, as a short event may lie within a long one."""

    def shared(other: Event) -> float:
        starts_s, ends_s = (event.start_s, other.start_s - late_s), (event.end_s, other.end_s - late_s)
        return (min(ends_s) - max(starts_s)) / (max(ends_s) - min(starts_s))

    return max((other for other in others if shared(other) > 0), key=shared, default=None)


def cells(pairs: list[tuple[Event, Event | None]], events: int) -> tuple[str, ...]:
    same = sum(copy is not None and copy.label == event.label for event, copy in pairs)
    placed = [(event, copy) for event, copy in pairs if event.azimuth_deg is not None]
    both_deg = np.array(
        [(a.azimuth_deg, b.azimuth_deg) for a, b in placed if b and b.azimuth_deg is not None]
    )
    both_deg = both_deg.reshape(-1, 2).T
    off_deg, sideways_deg = apart_deg(*both_deg), apart_deg(*lateral_deg(both_deg))
    flips = (off_deg > sideways_deg + 5).sum()
    return (
        str(events),
        f"{same} of {len(pairs)}",
        f"{(off_deg <= 1).sum()} of {len(placed)}",
        str((off_deg <= 5).sum()),
        str(flips),
        f"{sideways_deg.max(initial=0):.1f}°",
    )


def main(data: Path, scenes: int, word: str) -> None:
    logging.disable()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        recordings = [record(data, folder, seed) for seed in range(scenes)]
        originals = [listen_to(saved()(folder, audio)).events for audio in recordings]
        names = defaultdict(list)  # copies with the same figures share a row
        for name in filter(lambda name: word in name, COPIES):
            copies = [listen_to(COPIES[name](folder, audio)).events for audio in recordings]
            late_s = SILENCE_S if "silence" in name else 0
            pairs = [
                (event, counterpart(event, copy, late_s))
                for original, copy in zip(originals, copies, strict=True)
                for event in original
            ]
            names[cells(pairs, sum(map(len, copies)))].append(name)
    table("copy", "events", "same label", "within 1°", "within 5°", "front for back", "worst sideways")
    for figures, alike in names.items():
        row("; ".join(alike), *figures)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--scenes", type=int, default=8)
    parser.add_argument("--word", default="", help="keeps the copies whose name holds it")
    args = parser.parse_args()
    main(args.data.resolve(), args.scenes, args.word)
