"""Writing each source of a recording to a file of its own."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

import numpy as np
import soundfile

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.audio import ChannelPair, channel_pair
from twoears_expert.formats.output import check_writable
from twoears_expert.hearing.events import HOP_S
from twoears_expert.hearing.which.separator import Separator
from twoears_expert.hearing.which.speech_mask import SpeechMaskModel
from twoears_expert.listener import Listener
from twoears_expert.playback import play
from twoears_expert.progress import Progress
from twoears_expert.report.masks import MaskPicture
from twoears_expert.scene import Scene, Source
from twoears_expert.sources.models import load_models
from twoears_expert.sources.setup import listed
from twoears_expert.world import World, open_world
from twoears_expert.world.interface import Block
from twoears_expert.world.render import WAV_MAX_SAMPLES

PICTURE, REST = "masks.png", "rest"
RESULT_NAME = re.compile(rf"(s\d+|{REST})\.wav|{re.escape(PICTURE)}")
BLOCK_S, MARGIN_S, FADE_S = 6.0, 0.5, 0.1
ABSENT_S = 3.0  # a source that was not heard this near to a block gets none of it
LISTENING_SHARE = 0.35  # of the work
ROW = np.dtype([("ears", "<f4", 2), ("head_deg", "<f4")])


@dataclass(frozen=True)
class Separation:
    scene: Scene
    files: dict[str, Path]  # by the id of each of the scene's sources, and REST beside a lone talker
    picture: Path

    def labels(self, source: str) -> list[str]:
        return list(dict.fromkeys(event.label for event in self.scene.events if event.source == source))

    def to_dict(self) -> dict[str, Any]:
        files = {source: str(path) for source, path in self.files.items()}
        return {"files": files, "picture": str(self.picture), "scene": self.scene.to_dict()}


def separate(
    path: Path | str,
    output: Path | str,
    yaw: Path | str | None = None,
    channels: ChannelPair | None = None,
    overwrite: bool = False,
    progress: Progress = lambda share: None,
    **options: Any,
) -> Separation:
    """Write a WAV file for each source and a picture of the masks to a folder. `options` are Listener's."""
    folder, models = Path(output), {model.kind: model for model in load_models(listed(options.get("models")))}
    if "map" in models:
        raise TwoEarsError("An audio-motor map cannot make masks. Give a head model, or leave the map out.")
    speech_model = models["masks"].loaded if "masks" in models else SpeechMaskModel.load()
    separator = Separator(models["head"].loaded, speech_model)
    with open_world(path, yaw, channels=channel_pair(channels)) as world:
        earlier = _earlier_results(folder, world, overwrite)
        near = folder if folder.is_dir() else folder.parent
        with TemporaryDirectory(prefix=".twoears", dir=near) as scratch, TemporaryFile(dir=scratch) as spool:
            scene = _listen(world, spool, lambda share: progress(LISTENING_SHARE * share), options)
            if not scene.sources:
                raise TwoEarsError(
                    f"No source stands out in {path}, so there is nothing to separate. "
                    "It must be a two-ear recording, not the same sound on both channels."
                )
            try:
                for share in _write(separator, scene, spool, world.sample_rate, Path(scratch)):
                    progress(LISTENING_SHARE + (1 - LISTENING_SHARE) * share)
            except soundfile.LibsndfileError as error:
                raise TwoEarsError(f"Cannot write audio in {near}. Check its free space.") from error
            folder.mkdir(exist_ok=True)
            written = {file.replace(folder / file.name) for file in sorted(Path(scratch).iterdir())}
    for stale in earlier - written:
        stale.unlink()
    return Separation(scene, {name: folder / f"{name}.wav" for name in _outputs(scene)}, folder / PICTURE)


def _earlier_results(folder: Path, world: World, overwrite: bool) -> set[Path]:
    """Refuses what cannot be written, before any work is done."""
    if world.duration_s * world.sample_rate > WAV_MAX_SAMPLES:
        raise TwoEarsError(
            f"The sources of {world.files[0]} would not fit in WAV files (4 GB). Split it first."
        )
    if not folder.is_dir():
        if folder.exists():
            raise TwoEarsError(f"{folder} is a file. Name a folder for the sources.")
        check_writable(folder, overwrite)
        return set()
    earlier = {file for file in folder.iterdir() if RESULT_NAME.fullmatch(file.name)}
    for file in sorted(earlier):
        if file.resolve() in map(Path.resolve, world.files):
            raise TwoEarsError(f"{file} is part of the input. Choose another folder.")
        check_writable(file, overwrite)
    return earlier


def _listen(world: World, spool: IO[bytes], progress: Progress, options: dict[str, Any]) -> Scene:
    """Keeps what was heard, since a simulated scene depends on how the head was turned."""

    def keep(block: Block) -> None:
        rows = np.empty(len(block.audio), ROW)
        rows["ears"], rows["head_deg"] = block.audio, block.head_deg
        spool.write(rows.tobytes())

    with Listener(world.sample_rate, world.head_range_deg, world.camera_fov_deg, **options) as listener:
        return play(world, listener, progress, keep)


def _write(separator: Separator, scene: Scene, spool: IO[bytes], rate: int, folder: Path) -> Iterator[float]:
    """Yields the share that is done. Blocks are separated with a margin, and fade into one another."""
    total = spool.tell() // ROW.itemsize
    size, margin, fade = (round(length_s * rate) for length_s in (BLOCK_S, MARGIN_S, FADE_S))
    tracks = [_track(source) for source in scene.sources]
    tails: dict[int, np.ndarray] = {}  # what the block before made of the start of this one
    outputs = _outputs(scene)
    talks, rest = [*outputs.values()], [len(tracks)] * (REST in outputs)
    picture = MaskPicture([*map(str, scene.sources), *[REST] * len(rest)], total / rate)
    with ExitStack() as stack:
        files = [
            stack.enter_context(soundfile.SoundFile(folder / f"{name}.wav", "w", rate, 2, "FLOAT"))
            for name in outputs
        ]
        for start in range(0, total, size):
            stop = min(start + size, total)
            first = max(stop - size - margin, 0)  # a short last block learns from what came before it
            spool.seek(first * ROW.itemsize)
            rows = np.frombuffer(spool.read((stop + margin - first) * ROW.itemsize), ROW)
            samples = np.arange(0, len(rows), HOP_S * rate).astype(int)
            times_s = (first + samples) / rate
            present = _present(tracks, start / rate, stop / rate)
            azimuths_deg = np.array([np.interp(times_s, *tracks[number]) for number in present])
            present += rest
            aims_deg = azimuths_deg - rows["head_deg"][samples]
            apart = separator(rows["ears"], rate, aims_deg, [talks[number] for number in present])
            own = (start <= first + samples) & (first + samples < stop)
            picture.add(times_s[own], apart.power[own], dict(zip(present, apart.masks[:, own], strict=True)))

            heard = dict(zip(present, apart.audio[:, start - first : stop + fade - first], strict=True))
            for number, file in enumerate(files):
                audio = heard.get(number, np.zeros_like(heard[present[0]]))
                if start:
                    rise = np.linspace(0, 1, len(tails[number]))[:, None]
                    audio[: len(rise)] = rise * audio[: len(rise)] + (1 - rise) * tails[number]
                file.write(audio[: stop - start])
                tails[number] = audio[stop - start :].copy()
            yield stop / total
    picture.save(folder / PICTURE)


def _outputs(scene: Scene) -> dict[str, bool | None]:
    """The name of each file, and whether it holds speech, if its events agree on that."""
    kinds: dict[str, set[bool]] = {source.id: set() for source in scene.sources}
    for event in scene.events:
        if event.source and event.label != "unknown":
            kinds[event.source].add(event.label.endswith("speech"))
    talks = {source: kind.pop() if len(kind) == 1 else None for source, kind in kinds.items()}
    return {**talks, REST: False} if [*talks.values()] == [True] else talks


def _track(source: Source) -> tuple[np.ndarray, np.ndarray]:
    times_s, azimuths_deg = np.array(source.track or [[0, source.azimuth_deg]], float).T
    return times_s, np.unwrap(azimuths_deg, period=360)


def _present(tracks: list[tuple[np.ndarray, np.ndarray]], start_s: float, end_s: float) -> list[int]:
    """The sources that were heard about this time, or else the one that was heard nearest to it."""
    gaps_s = [np.maximum(start_s - times_s, times_s - end_s).min() for times_s, _ in tracks]
    return [number for number, gap_s in enumerate(gaps_s) if gap_s <= max(ABSENT_S, min(gaps_s))]
