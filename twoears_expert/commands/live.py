"""`twoears listen`."""

import json
import os
import signal
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path
from typing import Annotated

import typer

from twoears_expert.commands import options as opt
from twoears_expert.commands.listen import listener_options
from twoears_expert.errors import TwoEarsError


def listen(
    pcm: Annotated[
        Path | None,
        typer.Argument(
            metavar="[PIPE]", help="Raw samples; - is stdin. By default what is piped in, or a card."
        ),
    ] = None,
    output: opt.Output = None,
    device: Annotated[
        str | None, typer.Option(metavar="NAME", help="A sound card: its number, or part of its name.")
    ] = None,
    list_devices: Annotated[bool, typer.Option("--list-devices", help="List the sound cards.")] = False,
    sample_rate: Annotated[
        int | None, typer.Option("--rate", metavar="HZ", help="The sample rate. By default a card's own.")
    ] = None,
    sample_format: Annotated[
        str | None,
        typer.Option(
            "--format", metavar="NAME", help="Of raw samples: s16le (default), s24le, s32le or f32le."
        ),
    ] = None,
    channel_count: Annotated[
        int | None, typer.Option(min=1, metavar="COUNT", help="How many channels arrive. By default 2.")
    ] = None,
    channels: opt.Channels = None,
    yaw: Annotated[
        Path | None, typer.Option(metavar="PIPE", help="Where the head points: an angle on each line.")
    ] = None,
    head_range: Annotated[
        str, typer.Option(metavar="LOW,HIGH", help="Where the head can be asked to turn, such as -90,90.")
    ] = "0,0",
    duration_s: Annotated[
        float, typer.Option("--duration", metavar="SECONDS", show_default=False, help="Stop after this long.")
    ] = inf,
    system: opt.System = None,
    keep_input: opt.KeepInput = False,
    knowledge: opt.Knowledge = None,
    models: opt.Models = None,
    settings: opt.Settings = None,
    disable: opt.Disable = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each change.")] = False,
    force: opt.Force = False,
) -> None:
    """Listen to a sound card or a pipe, and say what happens as it happens."""
    from twoears_expert.commands.display import show_scene, show_table
    from twoears_expert.commands.live_view import live_view
    from twoears_expert.live import listen_live
    from twoears_expert.world.live import open_live
    from twoears_expert.world.sound_card import input_devices

    if list_devices:
        if not (devices := input_devices()):
            raise TwoEarsError("There is no sound card to record from. Plug one in, or pipe in raw samples.")
        return show_table(("device", "name", "channels", "rate"), devices)
    if pcm is None and device is None and str(yaw) != "-" and _is_stdin_fed():
        pcm = Path("-")
    change = opt.as_change(knowledge, models, settings, disable=disable)
    listening = listener_options(change, system, keep_input)
    listening |= {"run": output, "overwrite": force}
    sound = pcm, device, sample_rate, sample_format, channel_count, channels
    with open_live(*sound, yaw, _range_deg(head_range), duration_s) as world, _ended_by_signals(world.stop):
        if as_json:
            scene = listen_live(world, _print_line, **listening)
            return _print_line({"type": "scene", **scene.to_dict()})
        with live_view() as view:
            scene = listen_live(world, view.tell, view.watch, **listening)
        show_scene(scene)


def _print_line(item: object) -> None:
    print(json.dumps(item), flush=True)


def _is_stdin_fed() -> bool:
    """Neither a terminal nor /dev/null, which a service is given."""
    return not stat.S_ISCHR(os.fstat(0).st_mode)


def _range_deg(text: str) -> tuple[float, float]:
    try:
        low_deg, high_deg = map(float, text.split(","))
    except ValueError:
        low_deg = high_deg = inf
    if not -180 <= low_deg <= high_deg <= 180:
        raise TwoEarsError(f"--head-range takes two rising angles within ±180, such as -90,90, not `{text}`.")
    return low_deg, high_deg


@contextmanager
def _ended_by_signals(stop: Callable[[], None]) -> Iterator[None]:
    """Ctrl-C, TERM or a closed terminal ends the input, so the run is finished. A second signal kills."""

    def end(*_: object) -> None:
        stop()
        for number in before:
            signal.signal(number, signal.SIG_DFL)

    numbers = (getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name))
    before = {number: signal.getsignal(number) for number in numbers}
    for number in [number for number, handler in before.items() if handler != signal.SIG_IGN]:  # as by nohup
        signal.signal(number, end)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
