"""The way from a source to the ears: through measured responses alone, or across a simulated room."""

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.head_responses import HeadResponses
from twoears_expert.geometry import wrap_deg
from twoears_expert.world.convolver import Convolver
from twoears_expert.world.room import Room
from twoears_expert.world.track import arc_deg


class MeasuredPath:
    """Plays a source through the response that was measured nearest to it."""

    def __init__(self, head: HeadResponses, block_samples: int) -> None:
        self._head = head
        self.taps = head.ir.shape[-1]
        self._convolver: Convolver[int] = Convolver(head.ir.__getitem__, self.taps, block_samples)

    def render(self, dry: np.ndarray, azimuth_world_deg: np.ndarray, head_deg: np.ndarray) -> np.ndarray:
        return self._convolver.process(dry, self._head.nearest_index(azimuth_world_deg - head_deg).tolist())


class RoomPath:
    """Plays a source in a simulated room. The reflections follow source and head; the tail need not."""

    def __init__(
        self, head: HeadResponses, room: Room, distance_m: float, block_samples: int, rng: np.random.Generator
    ) -> None:
        def early_response(pose: tuple[float, float]) -> np.ndarray:
            azimuth_world_deg, head_deg = pose
            return room.early_response(head, azimuth_world_deg, distance_m, head_deg)

        tail = distance_m * room.tail(head, rng)
        early_taps = room.early_taps(head)
        self.taps = max(early_taps, tail.shape[-1])
        self._early = Convolver(early_response, early_taps, block_samples)
        self._late: Convolver[None] = Convolver(lambda _: tail, tail.shape[-1], block_samples)

    def render(self, dry: np.ndarray, azimuth_world_deg: np.ndarray, head_deg: np.ndarray) -> np.ndarray:
        poses = list(zip(azimuth_world_deg.round(1).tolist(), head_deg.round(1).tolist(), strict=True))
        return self._early.process(dry, poses) + self._late.process(dry, [None])


def level_ahead(clip: np.ndarray, head: HeadResponses) -> float:
    """The RMS at the ears of a clip that is played from straight ahead."""
    frame = max(head.ir.shape[-1], head.sample_rate // 4)
    frames = np.pad(clip, (0, -len(clip) % frame)).reshape(-1, frame)
    gain = np.square(np.abs(np.fft.fft(head.nearest(0.0), frame))).mean(axis=0)
    energy = sum(np.square(np.abs(np.fft.fft(part))) @ gain for part in frames) / frame
    return float(np.sqrt(energy / len(clip)))


def check_covered(
    head: HeadResponses, source_extent_deg: tuple[float, float], head_extent_deg: tuple[float, float]
) -> None:
    """Refuse a source that could come to lie where nothing was measured."""
    (source_right, source_left), (head_right, head_left) = source_extent_deg, head_extent_deg
    for azimuth_head_deg, when, fix in [
        (arc_deg(source_right, source_left), "is", "Move the source"),
        (
            arc_deg(source_right - head_left, source_left - head_right),
            "would, as the head turns, be",
            "Let the head turn less (head.range_deg = [0, 0] fixes it)",
        ),
    ]:
        if len(missing_deg := azimuth_head_deg[~head.covers(azimuth_head_deg)]):
            raise TwoEarsError(
                f"it {when} at {wrap_deg(missing_deg[0]):+.0f}° from the nose, where the responses have no "
                f"measurement. {fix}, or use responses that cover the circle."
            )


def check_inside(room: Room, source_extent_deg: tuple[float, float], distance_m: float) -> None:
    for azimuth_deg in arc_deg(*source_extent_deg):
        if not room.holds(azimuth_deg, distance_m):
            raise TwoEarsError(
                f"{distance_m:g} m away at {wrap_deg(azimuth_deg):+.0f}° is outside the room. "
                "Lower distance_m, or raise room.size_m."
            )
