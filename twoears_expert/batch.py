"""Listening to a whole folder, on many cores or a cluster, and taking that up again. See docs/batches.md."""

import hashlib
import json
import logging
import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, NamedTuple

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.audio import AUDIO_SUFFIXES, VIDEO_SUFFIXES, ChannelPair, channel_pair
from twoears_expert.formats.folders import visible_files
from twoears_expert.formats.output import replacing
from twoears_expert.formats.run_file import RunReader, annotate_run
from twoears_expert.listener import Listener
from twoears_expert.playback import listen_to, reopen_world
from twoears_expert.scene import Scene, SceneBuilder
from twoears_expert.sources.models import file_hash, load_models
from twoears_expert.sources.setup import listed
from twoears_expert.workers import Workers

SCENE_SUFFIX = ".toml"
STAMP = "batch"  # the key in a run's `about`
_LEFTOVER = re.compile(r"\.(?P<stem>.*)\.\d+\.run(-journal)?")  # as `replacing` names its scratch


@dataclass(frozen=True)
class Outcome:
    """What became of one input. A run that was there already, and up to date, is `kept`."""

    input: Path
    status: Literal["done", "kept", "failed"]
    run: Path | None = None
    scene: Scene | None = None
    error: str | None = None
    warnings: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        scene = self.scene and self.scene.to_dict()
        return vars(self) | {"input": str(self.input), "run": self.run and str(self.run), "scene": scene}


@dataclass(frozen=True)
class Batch:
    folder: Path
    outcomes: list[Outcome]  # in name order

    @property
    def counts(self) -> dict[str, int]:
        return {kind: sum(one.status == kind for one in self.outcomes) for kind in ("done", "kept", "failed")}

    def to_dict(self) -> dict[str, Any]:
        return {**self.counts, "inputs": [outcome.to_dict() for outcome in self.outcomes]}


class Job(NamedTuple):
    """Its paths are absolute, since a worker may start anywhere."""

    input: Path
    run: Path | None
    reading: dict[str, Any]  # the options of listen_to that depend on the file


def listen_to_folder(
    folder: Path | str,
    runs: Path | str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: Callable[[Outcome, int, int], None] = lambda outcome, finished, total: None,
    yaw: Path | str | None = None,
    channels: ChannelPair | None = None,
    camera_fov_deg: float | None = None,
    **options: Any,
) -> Batch:
    """Every recording, video and scene file at any depth in `folder`. `options` are those of Listener.

    With `runs`, a folder, each leaves a run there. Those that are up to date are never made again, and those
    that are not are replaced only with `overwrite`.
    """
    crew, folder = Workers(workers, scheduler), Path(folder)
    names = _input_names(folder)
    if runs is None and options.get("keep_input"):
        raise TwoEarsError("The input can only be kept in runs. Name a folder for them too.")
    if yaw is not None and not Path(yaw).exists():
        raise TwoEarsError(f"There is no yaw file or folder {yaw}. Check the path.")
    options = _with_absolute_paths(options)
    readings = [_reading(name, yaw, channels, camera_fov_deg) for name in names]
    work = partial(_do, options, _options_digest(options), overwrite)
    targets = [None] * len(names) if runs is None else _prepared_runs(Path(runs), names)
    jobs = [
        Job((folder / name).absolute(), run and run.absolute(), reading)
        for name, run, reading in zip(names, targets, readings, strict=True)
    ]
    # The longest go first, so that no worker is left with one at the end.
    order = sorted(range(len(jobs)), key=lambda number: -_size(jobs[number].input))
    outcomes: dict[int, Outcome] = {}
    try:
        with closing(crew.attempts(work, [jobs[number] for number in order])) as attempts:
            for place, result in attempts:
                path, run = folder / names[number := order[place]], targets[number]
                if isinstance(result, Exception):
                    outcomes[number] = Outcome(path, "failed", error=_message(result))
                else:
                    outcomes[number] = replace(result, input=path, run=run)
                progress(outcomes[number], len(outcomes), len(jobs))
    finally:
        _remove_leftovers({run for run in targets if run})
    return Batch(folder, [outcomes[number] for number in range(len(jobs))])


def _input_names(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise TwoEarsError(f"There is no folder {folder}. Check the path.")
    if found := visible_files(folder, {*AUDIO_SUFFIXES, *VIDEO_SUFFIXES, SCENE_SUFFIX}):
        return [path.relative_to(folder) for path in found]
    raise TwoEarsError(f"{folder} holds no recordings, videos or scene files (.toml). Name another folder.")


def _prepared_runs(runs: Path, names: Sequence[Path]) -> list[Path]:
    """a/talk.wav leaves a/talk.run, or a/talk.wav.run if another input has the same stem."""
    if runs.exists() and not runs.is_dir():
        raise TwoEarsError(f"{runs} is a file. Name a folder for the runs.")
    plain = [name.with_suffix(".run") for name in names]
    uses = Counter(str(name).casefold() for name in plain)
    paths = [
        runs / (short if uses[str(short).casefold()] == 1 else f"{name}.run")
        for name, short in zip(names, plain, strict=True)
    ]
    if twice := [path for path, count in Counter(paths).items() if count > 1]:
        raise TwoEarsError(f"Two inputs would both be kept in {twice[0]}. Rename one of them.")
    for home in {path.parent for path in paths}:
        home.mkdir(parents=True, exist_ok=True)
    return paths


def _remove_leftovers(runs: set[Path]) -> None:
    """The unfinished runs of workers that were stopped."""
    for home in {run.parent for run in runs}:
        for path in home.glob(".*.run*"):
            if (found := _LEFTOVER.fullmatch(path.name)) and home / f"{found['stem']}.run" in runs:
                path.unlink(missing_ok=True)


def _reading(
    name: Path, yaw: Path | str | None, channels: ChannelPair | None, camera_fov_deg: float | None
) -> dict[str, Any]:
    """Each option goes only to the kind of input that it is for."""
    if yaw is not None and Path(yaw).is_dir():
        yaw = own if (own := Path(yaw, name.with_suffix(".csv"))).exists() else None
    return {
        "yaw": yaw and Path(yaw).absolute(),
        "channels": None if name.suffix.lower() == SCENE_SUFFIX else channel_pair(channels),
        "camera_fov_deg": camera_fov_deg if name.suffix.lower() in VIDEO_SUFFIXES else None,
    }


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0  # a link may lead nowhere


def _with_absolute_paths(options: Mapping[str, Any]) -> dict[str, Any]:
    paths: dict[str, Any] = {
        key: [Path(path).absolute() for path in listed(options.get(key))] for key in ("knowledge", "models")
    }
    if isinstance(system := options.get("system"), str | Path):
        paths["system"] = Path(system).absolute()
    return {**options, **paths}


def _options_digest(options: Mapping[str, Any]) -> str:
    """Of what the options mean, wherever their files are. A mistake in them is raised here, just once."""
    with Listener(16000, **{**options, "keep_input": False}) as listener:
        setup, knowledge = listener.assembly.setup, listener.assembly.knowledge
    meaning = setup.to_data(knowledge) | {
        "packs": [list(pack.texts().values()) for pack in setup.packs],
        "changed_settings": setup.settings(knowledge),
        "models": [model.sha256 for model in load_models(options["models"])],
        "keep_input": bool(options.get("keep_input")),
        "release": version("twoears_expert"),
    }
    return hashlib.sha256(json.dumps(meaning, sort_keys=True).encode()).hexdigest()


def _do(options: Mapping[str, Any], digest: str, overwrite: bool, job: Job) -> Outcome:
    """All that a worker does for one input, here or on a cluster."""
    with _collected_warnings() as warnings:
        if job.run is None:
            return Outcome(
                job.input, "done", None, listen_to(job.input, **job.reading, **options), None, warnings
            )
        yaw = job.reading["yaw"]
        wanted = json.dumps([digest, job.reading | {"yaw": yaw and file_hash(yaw)}])
        if job.run.exists():
            try:
                return _kept(job.input, job.run, wanted)
            except TwoEarsError:
                if not overwrite:
                    raise
        with replacing(job.run, overwrite) as scratch:
            scratch.unlink(missing_ok=True)  # an earlier worker may have had this process id
            scene = listen_to(job.input, run=scratch, **job.reading, **options)
            annotate_run(scratch, STAMP, {"options": wanted, "warnings": warnings})
        return Outcome(job.input, "done", job.run, scene, None, warnings)


def _kept(path: Path, run: Path, wanted: str) -> Outcome:
    def refusal(reason: str) -> TwoEarsError:
        return TwoEarsError(
            f"Its run {reason}. Replace it with --force, or name another folder for the runs."
        )

    try:
        file = RunReader(run)
    except TwoEarsError as error:
        raise refusal(f"would replace {run.name}, which is damaged or is no run") from error
    with closing(file), file.checking():
        if STAMP not in file.about:
            raise refusal(f"would replace {run.name}, which no batch made")
        if file.about[STAMP]["options"] != wanted:
            raise refusal("was made with other options, knowledge or models")
        if not _is_unchanged(path, file.about["origin"], run):
            raise refusal("was made before the input changed")
        builder = SceneBuilder()
        builder.add(file.of_types(SceneBuilder.NAMES))
        return Outcome(path, "kept", run, builder.scene(), None, file.about[STAMP]["warnings"])


def _is_unchanged(path: Path, origin: Mapping[str, Any], run: Path) -> bool:
    if path.suffix.lower() != SCENE_SUFFIX:
        return file_hash(path) == origin["hashes"][0]
    # A scene also depends on the files that it names.
    if world := reopen_world({**origin, "paths": {**origin["paths"], "path": path}}, run):
        world.close()
    return world is not None and world.files[0].samefile(path)


@contextmanager
def _collected_warnings() -> Iterator[list[str]]:
    warnings: list[str] = []
    thread, logger = threading.get_ident(), logging.getLogger("twoears_expert")

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == thread:  # a cluster's worker may do several jobs at once
                warnings.append(record.getMessage())

    logger.addHandler(collector := Collector(logging.WARNING))
    try:
        yield warnings
    finally:
        logger.removeHandler(collector)


def _message(error: Exception) -> str:
    return str(error) if isinstance(error, TwoEarsError | OSError) else f"{type(error).__name__}: {error}"
