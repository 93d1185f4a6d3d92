"""`twoears run` and `twoears demo`."""

from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from twoears_expert.commands import options as opt
from twoears_expert.commands.batch import run_folder
from twoears_expert.errors import TwoEarsError

if TYPE_CHECKING:
    from twoears_expert.inquiry.change import Change
    from twoears_expert.scene import Scene

DEMO_QUESTIONS = {"Why was a sound ignored?": "ignored(_)", "Why did the head turn?": "turned(_)"}


def run(
    recording: Annotated[
        Path,
        typer.Argument(
            metavar="INPUT", help="A recording, a video, a scene file (.toml), or a folder of them."
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="RUN", help="Keep the run here. For a folder, name a folder."),
    ] = None,
    channels: opt.Channels = None,
    yaw: opt.Yaw = None,
    audio: Annotated[Path | None, typer.Option(metavar="FILE", help="A video's separate recording.")] = None,
    offset_s: Annotated[
        float, typer.Option("--offset", metavar="SECONDS", help="When in the video that starts.")
    ] = 0,
    camera_fov_deg: Annotated[
        float | None,
        typer.Option("--camera-fov", metavar="DEGREES", help="A video's horizontal field of view."),
    ] = None,
    system: opt.System = None,
    keep_input: opt.KeepInput = False,
    save_map: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Keep the adapted audio-motor map.")
    ] = None,
    workers: opt.WorkerCount = None,
    scheduler: opt.Scheduler = None,
    knowledge: opt.Knowledge = None,
    models: opt.Models = None,
    settings: opt.Settings = None,
    assume: opt.Assume = None,
    without: opt.Without = None,
    from_s: opt.From = 0,
    to_s: opt.To = inf,
    disable: opt.Disable = None,
    as_json: opt.Json = False,
    force: opt.Force = False,
) -> None:
    """Say what is where in a recording, a video, a simulated scene, or a folder of them."""
    from twoears_expert.commands.display import show, show_scene

    change = opt.as_change(knowledge, models, settings, assume, without, from_s, to_s, disable)
    options = listener_options(change, system, keep_input)
    options |= {"yaw": yaw, "channels": channels, "camera_fov_deg": camera_fov_deg, "overwrite": force}
    if recording.is_dir():
        if audio or offset_s or save_map:
            raise TwoEarsError(
                "--audio, --offset and --save-map are for one file, not a folder. Remove them."
            )
        return run_folder(recording, output, as_json, workers=workers, scheduler=scheduler, **options)
    if (workers is not None or scheduler) and recording.exists():
        raise TwoEarsError(f"--workers and --scheduler share out a folder, and {recording} is one file.")
    scene = _listen(recording, run=output, audio=audio, offset_s=offset_s, save_map=save_map, **options)
    show_scene(scene, as_json)
    if not as_json and scene.sources:
        hint = f"twoears why {_typed(output)} 'located({scene.sources[0].id}, _)'" if output else "add -o RUN"
        show(f"\nTo ask why: {hint}", "dim")


def demo(
    output: opt.Output = None,
    knowledge: opt.Knowledge = None,
    models: opt.Models = None,
    settings: opt.Settings = None,
    assume: opt.Assume = None,
    without: opt.Without = None,
    from_s: opt.From = 0,
    to_s: opt.To = inf,
    disable: opt.Disable = None,
    as_json: opt.Json = False,
    force: opt.Force = False,
) -> None:
    """Run a built-in scene, and explain it."""
    from tempfile import TemporaryDirectory

    from twoears_expert.commands.display import show, show_explanation, show_scene
    from twoears_expert.inquiry.explanation import Explanation
    from twoears_expert.inquiry.run import Run
    from twoears_expert.world import DEMO_SCENE

    change = opt.as_change(knowledge, models, settings, assume, without, from_s, to_s, disable)
    with TemporaryDirectory(prefix="twoears") as scratch:
        path = output or Path(scratch, "demo.run")
        scene = _listen(DEMO_SCENE, run=path, overwrite=force, **listener_options(change))
        if as_json:
            return show_scene(scene, as_json)
        show(DEMO_SCENE.read_text(encoding="utf-8").partition("\n")[0].removeprefix("# ") + "\n", "dim")
        show_scene(scene)
        with Run(path) as made:
            for question, goal in DEMO_QUESTIONS.items():
                if answers := made.ask(goal):
                    show(f"\n{question}", "bold")
                    first = made.why(goal, answers[0].from_s).lines[:1]
                    show_explanation(Explanation(True, first))
    hint = (
        f"twoears shell {_typed(output)}"
        if output
        else "twoears demo -o demo.run, then twoears shell demo.run"
    )
    show(f"\nTo ask more: {hint}", "dim")


def listener_options(
    change: "Change", system: Path | None = None, keep_input: bool = False
) -> dict[str, Any]:
    return {
        "knowledge": change.knowledge,
        "models": change.models,
        "settings": change.settings,
        "assumptions": change.assumptions,
        "disable": change.disabled,
        "keep_input": keep_input,
        **({"system": system} if system else {}),
    }


def _listen(path: Path, **options: Any) -> "Scene":
    from twoears_expert.commands.display import progress_bar
    from twoears_expert.playback import listen_to

    with progress_bar("Listening") as progress:
        return listen_to(path, progress=progress, **options)


def _typed(path: Path) -> str:
    import shlex

    return shlex.quote(str(path))
