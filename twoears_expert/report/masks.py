"""A picture of a mixture, and of the share that each source has in it."""

from collections.abc import Mapping, Sequence
from math import ceil
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from twoears_expert.hearing.events.proto_object import (
    BANDS,
    HOP_S,
    REQUESTS,
    SAMPLE_RATE,
    SILENT_POWER,
    decibels,
)

MOST_COLUMNS = 1200  # a longer recording is pooled in time, so that memory stays flat
MOST_SOURCES = 12
RANGE_DB, MASK_RANGE_DB = 60, 40
TICKS_HZ = (200, 1000, 4000)


class MaskPicture:
    def __init__(self, sources: Sequence[str], duration_s: float) -> None:
        self._sources, self._duration_s = sources, duration_s
        self._column_s = HOP_S * ceil(duration_s / HOP_S / MOST_COLUMNS)
        self._power = np.zeros((ceil(duration_s / self._column_s), BANDS))
        self._own_power = np.zeros((len(sources), *self._power.shape))

    def add(self, times_s: np.ndarray, power: np.ndarray, masks: Mapping[int, np.ndarray]) -> None:
        """Take (frame, band) power, and masks by each source's place in the list."""
        columns = np.minimum(((times_s + HOP_S / 2) / self._column_s).astype(int), len(self._power) - 1)
        np.add.at(self._power, columns, power)
        for number, mask in masks.items():
            np.add.at(self._own_power[number], columns, mask * power)

    def save(self, path: Path) -> None:
        shown = sorted(np.argsort(-self._own_power.sum(axis=(1, 2)))[:MOST_SOURCES].tolist())
        figure = Figure(figsize=(12, 2.2 + 1.6 * len(shown)), layout="constrained")
        top, *panels = figure.subplots(len(shown) + 1, sharex=True, sharey=True)
        levels_db = decibels(self._power.T) - decibels(self._power.max())
        grid = {"origin": "lower", "aspect": "auto", "extent": (0, self._duration_s, -0.5, BANDS - 0.5)}
        figure.colorbar(
            top.imshow(levels_db, vmin=-RANGE_DB, vmax=0, cmap="magma", **grid),
            ax=top,
            label="dB",
            aspect=6,
            pad=0.01,
        )
        left_out = f" (the {len(shown)} loudest of {len(self._sources)} sources follow)"
        top.set_title("mixture" + left_out * (len(shown) < len(self._sources)), loc="left")
        # Where nothing sounds, a mask means nothing.
        audible = ((levels_db + RANGE_DB) / (RANGE_DB - MASK_RANGE_DB)).clip(0, 1)
        for number, panel in zip(shown, panels, strict=True):
            mask = self._own_power[number].T / (self._power.T + SILENT_POWER)
            image = panel.imshow(mask * audible, vmin=0, vmax=1, cmap="Blues", **grid)
            panel.set_title(self._sources[number], loc="left")
        figure.colorbar(image, ax=panels, label="share of the mixture", aspect=6 * len(shown), pad=0.01)
        places = np.interp(TICKS_HZ, REQUESTS["ratemap"].centres_hz(SAMPLE_RATE), np.arange(BANDS))
        top.set_yticks(places, map(str, TICKS_HZ))
        figure.supylabel("frequency (Hz)", fontsize="medium")
        panels[-1].set_xlabel("time (s)")
        figure.savefig(path, dpi=110)
