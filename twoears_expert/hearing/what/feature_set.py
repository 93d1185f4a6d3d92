"""Which features a model uses, and how an event becomes rows of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.frontend import Request
from twoears_expert.hearing.events import HOP_S, REQUESTS, ProtoObject
from twoears_expert.hearing.what import dynamics, spectra
from twoears_expert.hearing.what.harmonics import SHARP_RATEMAP, harmonics
from twoears_expert.hearing.what.spikes import SPIKES, spikes
from twoears_expert.hearing.what.statistics import Parts
from twoears_expert.hearing.what.view import EventView

SHORTEST_BLOCK_S = 0.2
LONGEST_S = 4.0  # of a longer event only the loudest stretch is heard, which bounds the work
RATEMAP = REQUESTS["ratemap"]


class Family(NamedTuple):
    describe: Callable[[EventView], Parts]
    width: int
    requests: dict[str, Request]


FAMILIES = {
    "ratemap": Family(spectra.ratemap, 112, {}),
    "spectral": Family(spectra.spectral, 98, {"spectral": replace(RATEMAP, name="spectral")}),
    "ams": Family(spectra.ams, 240, {"ams": replace(RATEMAP, name="ams_linear")}),
    "onset": Family(spectra.onset, 112, {"onset": replace(RATEMAP, name="onset")}),
    "gabor": Family(spectra.gabor, 116, {"gabor": replace(RATEMAP, name="gabor")}),
    "spectrum": Family(spectra.spectrum, 47, {}),
    "gfcc": Family(spectra.gfcc, 85, {}),
    "envelope": Family(dynamics.envelope, 33, {}),
    "modulation": Family(dynamics.modulation, 140, {}),
    "texture": Family(
        dynamics.texture, 98, {"fast_ratemap": replace(RATEMAP, frame_s=0.004, hop_s=0.002, decay_s=0)}
    ),
    "harmonics": Family(harmonics, 56, {"sharp_ratemap": SHARP_RATEMAP}),
    "spikes": Family(spikes, 3 * SPIKES, {}),
}
DEFAULT_FAMILIES = ("ratemap", "gfcc", "envelope", "modulation", "texture", "harmonics")


@dataclass(frozen=True)
class FeatureSet:
    families: tuple[str, ...] = DEFAULT_FAMILIES
    block_s: float = LONGEST_S

    def __post_init__(self) -> None:
        for name in self.families or ("",):
            if name not in FAMILIES:
                raise TwoEarsError(f"There is no feature family {name!r}. {suggestion(name, FAMILIES)}")
        if not SHORTEST_BLOCK_S <= self.block_s <= LONGEST_S:
            raise TwoEarsError(
                f"Blocks cannot last {self.block_s:g} s. Choose from {SHORTEST_BLOCK_S:g} to {LONGEST_S:g} s."
            )

    @classmethod
    def parse(cls, families: str | None, block_s: float = LONGEST_S) -> "FeatureSet":
        """From names with commas between them, or None for the default ones."""
        names = DEFAULT_FAMILIES if families is None else families.split(",")
        return cls(tuple(dict.fromkeys(name.strip() for name in names)), block_s)

    @property
    def requests(self) -> dict[str, Request]:
        extra = {
            name: request for family in self.families for name, request in FAMILIES[family].requests.items()
        }
        return REQUESTS | extra

    @property
    def column_families(self) -> np.ndarray:
        """For each column, the name of its family."""
        return np.repeat(self.families, [FAMILIES[name].width for name in self.families])

    def columns(self, families: tuple[str, ...]) -> np.ndarray:
        """Where the features of some of its families lie."""
        return np.concatenate([np.flatnonzero(self.column_families == name) for name in families])

    def vectors(self, event: ProtoObject) -> np.ndarray:
        """(block, feature), from equal blocks of about `block_s`."""
        event = _loudest_stretch(event)
        count = max(round(event.duration_s / self.block_s), 1)
        if count == 1:
            return self._vector(EventView(event))[None]
        blocks = starmap(event.part, pairwise(np.linspace(event.start_s, event.end_s, count + 1)))
        return np.array([self._vector(EventView(block)) for block in blocks])

    def _vector(self, view: EventView) -> np.ndarray:
        parts = [part for name in self.families for part in FAMILIES[name].describe(view)]
        return np.concatenate(parts, axis=None, dtype=np.float32)


def _loudest_stretch(event: ProtoObject) -> ProtoObject:
    frames = round(LONGEST_S / HOP_S)
    if len(event.power) <= frames:
        return event
    totals = np.cumsum(np.sqrt(event.power.sum(axis=1)), dtype=float)
    start_s = event.start_s + HOP_S * int((totals[frames:] - totals[:-frames]).argmax())
    return event.part(start_s, start_s + LONGEST_S)
