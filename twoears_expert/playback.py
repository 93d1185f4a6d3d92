"""Playing a recording or a simulated scene to a listener, and finding that input again later."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.audio import ChannelPair, channel_pair
from twoears_expert.formats.output import check_writable
from twoears_expert.listener import Listener
from twoears_expert.progress import Progress
from twoears_expert.scene import Scene
from twoears_expert.sources.audio_motor import NO_MAP
from twoears_expert.sources.models import file_hash, load_models
from twoears_expert.sources.setup import listed
from twoears_expert.world import DEMO_SCENE, World, open_world
from twoears_expert.world.interface import Block


def listen_to(
    path: Path | str,
    yaw: Path | str | None = None,
    audio: Path | str | None = None,
    offset_s: float = 0.0,
    camera_fov_deg: float | None = None,
    run: Path | str | None = None,
    save_map: Path | str | None = None,
    overwrite: bool = False,
    progress: Progress = lambda share: None,
    channels: ChannelPair | None = None,
    **options: Any,
) -> Scene:
    """What is in a recording, a video or a scene file. `options` are those of Listener."""
    paths = {key: Path(name) for key, name in {"path": path, "yaw": yaw, "audio": audio}.items() if name}
    numbers: dict[str, Any] = {"offset_s": offset_s, "camera_fov_deg": camera_fov_deg}
    numbers["channels"] = channel_pair(channels)
    with open_world(path, yaw, audio, **numbers) as world:
        _check_outputs([Path(name) for name in (run, save_map) if name is not None], world, overwrite)
        if save_map is not None and all(
            model.kind != "map" for model in load_models(listed(options.get("models")))
        ):
            raise TwoEarsError(NO_MAP)
        if run is not None:
            options |= {
                "run": run,
                "overwrite": overwrite,
                "origin": _origin(world, paths, numbers, Path(run)),
            }
        with Listener(world.sample_rate, world.head_range_deg, world.camera_fov_deg, **options) as listener:
            scene = play(world, listener, progress)
    if save_map is not None:
        listener.save_map(save_map, overwrite)
    return scene


def play(
    world: World,
    listener: Listener,
    progress: Progress = lambda share: None,
    keep: Callable[[Block], object] = lambda block: None,
) -> Scene:
    while block := world.read():
        keep(block)
        step = listener.step(block.audio, block.head_deg, block.frame)
        world.turn_to(step.turn_to_deg)
        progress(step.time_s / world.duration_s)
    return listener.finish()


def reopen_world(origin: Mapping[str, Any], run: Path) -> World | None:
    """The input of a run, if it is unchanged and where it was, or has moved along with the run."""
    if origin["kind"] != "file":
        return None
    was = {key: Path(name) for key, name in origin["paths"].items()}
    moved = {key: run.parent / os.path.relpath(path, origin["run_folder"]) for key, path in was.items()}
    for paths in (was, moved, {"path": DEMO_SCENE}):
        if all(path.is_file() for path in paths.values()) and file_hash(paths["path"]) == origin["hashes"][0]:
            try:
                world = open_world(paths["path"], paths.get("yaw"), paths.get("audio"), **origin["numbers"])
            except TwoEarsError:  # a file that it names is gone
                continue
            if list(map(file_hash, world.files)) == origin["hashes"]:
                return world
            world.close()
    return None


def _check_outputs(outputs: list[Path], world: World, overwrite: bool) -> None:
    taken = {path.resolve() for path in world.files}
    for path in outputs:
        if path.resolve() in taken:
            raise TwoEarsError(f"{path} is part of the input, or is named twice. Choose another name.")
        check_writable(path, overwrite)
        taken.add(path.resolve())


def _origin(world: World, paths: dict[str, Path], numbers: dict[str, Any], run: Path) -> dict[str, Any]:
    return {
        "kind": "file",
        "paths": {key: str(path.resolve()) for key, path in paths.items()},
        "numbers": numbers,
        "hashes": list(map(file_hash, world.files)),
        "run_folder": str(run.resolve().parent),
    }
