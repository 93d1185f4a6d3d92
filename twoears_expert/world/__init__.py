"""Where sound and sight come from: a recording, a video, or a simulated scene whose head obeys turns."""

from pathlib import Path

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.audio import VIDEO_SUFFIXES, ChannelPair, open_ears
from twoears_expert.world.interface import Block, World
from twoears_expert.world.recording import Recording

__all__ = ["DEMO_SCENE", "VIDEO_SUFFIXES", "Block", "World", "open_world"]

DEMO_SCENE = Path(__file__).parents[1] / "data" / "demo.toml"


def open_world(
    path: Path | str,
    yaw: Path | str | None = None,
    audio: Path | str | None = None,
    offset_s: float = 0.0,
    camera_fov_deg: float | None = None,
    channels: ChannelPair | None = None,
) -> World:
    """Open a scene file (.toml), a video or a recording. With `yaw`, a CSV file says where the head points.

    `channels` picks the left and the right ear, counted from 0. The rest is for a video: a separate
    recording, the time of its first sample on the video's clock, and the horizontal field of view.
    """
    suffix = Path(path).suffix.lower()
    if suffix in VIDEO_SUFFIXES:
        from twoears_expert.formats.video import has_pictures  # spares the others the import of PyAV
        from twoears_expert.world.video import Video

        if audio or has_pictures(Path(path)):
            return Video(Path(path), yaw, audio, offset_s, camera_fov_deg, channels)
    for option, value in [
        ("--audio", audio),
        ("--offset", offset_s or None),
        ("--camera-fov", camera_fov_deg),
    ]:
        if value is not None:
            instead = " A scene file sets its own sounds and [camera]." if suffix == ".toml" else ""
            raise TwoEarsError(f"{option} applies only to a video, which {path} is not. Remove it.{instead}")
    if suffix != ".toml":
        return Recording(open_ears(path, channels), yaw)
    if channels is not None:
        raise TwoEarsError(f"--channels picks the ears of a recording, and {path} is a scene. Remove it.")
    from twoears_expert.world.simulator import Simulator  # spares recordings the import of pydantic

    return Simulator(path, yaw)
