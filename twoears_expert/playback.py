"""Playing a recording or a simulated scene to a listener, and finding that input again later."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from twoears_expert.errors import TwoEarsError
from twoears_expert.listener import Listener
from twoears_expert.scene import Scene
from twoears_expert.sources.models import file_hash
from twoears_expert.world import DEMO_SCENE, World, open_world

Progress = Callable[[float], None]  # is told the share that is done


def listen_to(
    path: Path | str,
    yaw: Path | str | None = None,
    run: Path | str | None = None,
    progress: Progress = lambda share: None,
    **options: Any,
) -> Scene:
    """What is in a recording or a scene file. `options` are those of Listener."""
    with open_world(path, yaw) as world:
        if run is not None:
            options["origin"] = _origin(world, Path(path), yaw, Path(run))
        with Listener(world.sample_rate, world.head_range_deg, run=run, **options) as listener:
            return play(world, listener, progress)


def play(world: World, listener: Listener, progress: Progress = lambda share: None) -> Scene:
    while block := world.read():
        step = listener.step(block.audio, block.head_deg)
        world.turn_to(step.turn_to_deg)
        progress(step.time_s / world.duration_s)
    return listener.finish()


def reopen_world(origin: Mapping[str, Any], run: Path) -> World | None:
    """The input of a run, if it is unchanged and where it was, or has moved along with the run."""
    if origin["kind"] != "file":
        return None
    was = [Path(name) for name in origin["paths"]]
    moved = [run.parent / os.path.relpath(path, origin["run_folder"]) for path in was]
    for paths in (was, moved, [DEMO_SCENE]):
        if all(path.is_file() for path in paths) and file_hash(paths[0]) == origin["hashes"][0]:
            try:
                world = open_world(*paths)
            except TwoEarsError:  # a file that it names is gone
                continue
            if list(map(file_hash, world.files)) == origin["hashes"]:
                return world
            world.close()
    return None


def _origin(world: World, path: Path, yaw: Path | str | None, run: Path) -> dict[str, Any]:
    if run.exists() and any(map(run.samefile, world.files)):
        raise TwoEarsError(f"{run} is part of the input. Give the run another name.")
    return {
        "kind": "file",
        "paths": [str(Path(name).resolve()) for name in (path, yaw) if name],
        "hashes": list(map(file_hash, world.files)),
        "run_folder": str(run.resolve().parent),
    }
