"""A camera that gives detections in place of pixels, with a detector's mistakes (the report's BEFT)."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

import numpy as np

from twoears_expert.formats.scene_file import CameraTable
from twoears_expert.geometry import wrap_deg
from twoears_expert.seeing.looks import invented_looks
from twoears_expert.seeing.sighting import Sighting
from twoears_expert.world.filming import Shot
from twoears_expert.world.person import Person
from twoears_expert.world.track import Track

DISTANCE_SPREAD = 0.08  # relative: the size of a face is a rough guide
STILL_MOUTH_SPREAD = 0.1
TALKING_MOUTH_SHAPE = 4  # of a gamma distribution with a mean of 1: a spread of 0.5
PHANTOM_FRAMES = 2  # at most
PHANTOM_ELEVATION_DEG = (-15.0, 15.0)
PHANTOM_DISTANCE_M = (1.0, 4.0)
PERSON_STREAM, PHANTOM_STREAM = range(2)


class Camera:
    """Chance is drawn anew for each frame and person, so another turn of the head changes nothing else."""

    def __init__(
        self,
        table: CameraTable,
        people: list[Person],
        head_track: Track,
        rng: Callable[..., np.random.Generator],
    ) -> None:
        self._table = table
        self._people = people
        self._head_track = head_track
        self._rng = rng

    def shots(self) -> Iterator[Shot]:
        return ((number / self._table.frame_rate_hz, partial(self._frame, number)) for number in count())

    def _frame(self, number: int) -> list[Sighting]:
        """The faces in view from left to right, an order that does not give away who is who."""
        time_s = number / self._table.frame_rate_hz
        head_deg = float(self._head_track.at(np.array(time_s)))
        sightings = [*self._faces(number, time_s, head_deg), *self._phantoms(number)]
        in_view = [each for each in sightings if abs(each.azimuth_deg) < self._table.fov_deg / 2]
        return sorted(in_view, key=lambda each: -each.azimuth_deg)

    def _faces(self, number: int, time_s: float, head_deg: float) -> Iterator[Sighting]:
        present = [person for person in self._people if person.is_present(time_s)]
        for person in present:
            rng = self._rng(PERSON_STREAM, number, person.seed)
            if rng.random() < self._table.missed_share or any(each.hides(person, time_s) for each in present):
                continue
            yield self._measured(
                wrap_deg(person.azimuth_world_deg(time_s) - head_deg),
                person.elevation_deg,
                person.table.distance_m,
                person.seed,
                person.is_talking(time_s),
                rng,
            )

    def _phantoms(self, number: int) -> Iterator[Sighting]:
        """The false detections that began in this frame, or just before and still last."""
        for age in range(min(PHANTOM_FRAMES, number + 1)):
            born = self._rng(PHANTOM_STREAM, number - age)
            for _ in range(born.poisson(self._table.false_per_s / self._table.frame_rate_hz)):
                azimuth_head_deg = self._table.fov_deg * born.uniform(-0.5, 0.5)
                place = (
                    azimuth_head_deg,
                    born.uniform(*PHANTOM_ELEVATION_DEG),
                    born.uniform(*PHANTOM_DISTANCE_M),
                )
                seed = int(born.integers(2**32))
                if age <= born.integers(PHANTOM_FRAMES):
                    yield self._measured(*place, seed, False, self._rng(PHANTOM_STREAM, number, seed))

    def _measured(
        self,
        azimuth_head_deg: float,
        elevation_deg: float,
        distance_m: float,
        looks_seed: int,
        talking: bool,
        rng: np.random.Generator,
    ) -> Sighting:
        return Sighting(
            azimuth_deg=rng.normal(azimuth_head_deg, self._table.noise_deg),
            elevation_deg=rng.normal(elevation_deg, self._table.noise_deg),
            distance_m=distance_m * rng.lognormal(0, DISTANCE_SPREAD),
            looks=invented_looks(looks_seed, rng),
            mouth_motion=rng.gamma(TALKING_MOUTH_SHAPE, 1 / TALKING_MOUTH_SHAPE)
            if talking
            else abs(rng.normal(0, STILL_MOUTH_SPREAD)),
        )
