"""Where sound comes from: a recording, or a simulated scene whose head obeys turns."""

from pathlib import Path

from twoears_expert.world.interface import Block, World
from twoears_expert.world.recording import Recording

__all__ = ["DEMO_SCENE", "Block", "World", "open_world"]

DEMO_SCENE = Path(__file__).parents[1] / "data" / "demo.toml"


def open_world(path: Path | str, yaw: Path | str | None = None) -> World:
    """Open a scene file (.toml) or a recording. With `yaw`, a CSV file says where the head points."""
    if Path(path).suffix.lower() != ".toml":
        return Recording(path, yaw)
    from twoears_expert.world.simulator import Simulator  # spares recordings the import of pydantic

    return Simulator(path, yaw)
