"""Gaussian mixtures over ITD and ILD, one per band and direction (report 5.1), scored by table look-up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

# The table's axes. An ITD step is about 2° near the median plane.
ITD_GRID_MS = np.linspace(-1.125, 1.125, 109, dtype=np.float32)
ILD_GRID_DB = np.linspace(-30, 30, 41, dtype=np.float32)

# Any cell may belong to another sound, so no single band can rule a direction out.
STRAY_SHARE = 0.1
# The table holds bytes: it stays small, and most of a tick's cost is fetching its rows.
NATS_PER_STEP = 1 / 16


@dataclass(frozen=True, eq=False)
class CueMixtures:
    """Diagonal mixtures by band and class. The classes are the directions, then diffuse sound."""

    weights: np.ndarray  # (band, class, component)
    means: np.ndarray  # (band, class, component, 2): ITD in ms, ILD in dB
    deviations: np.ndarray  # like means

    def log_ratios(self, itd_s: np.ndarray, ild_db: np.ndarray) -> np.ndarray:
        """How much better each direction explains each cell than diffuse sound does, in nats.

        The cues are (frame, band) and the result is (frame, band, direction).
        """
        row = _nearest(ITD_GRID_MS, 1000 * itd_s) * len(ILD_GRID_DB) + _nearest(ILD_GRID_DB, ild_db)
        steps = self._table.take(row + self._first_rows, axis=0)
        return steps.astype(np.float32) * np.float32(NATS_PER_STEP)

    def density(self, band: int) -> np.ndarray:
        """One band's densities over (class, ITD, ILD). Diagonal Gaussians make this a matrix product."""
        means, deviations = self.means[band], self.deviations[band]
        over_itd = _gaussian(ITD_GRID_MS, means[..., 0], deviations[..., 0])
        over_ild = _gaussian(ILD_GRID_DB, means[..., 1], deviations[..., 1])
        return (over_itd * self.weights[band, ..., None]).transpose(0, 2, 1) @ over_ild

    @cached_property
    def _table(self) -> np.ndarray:
        """A row of directions for every band, ITD and ILD."""
        bands, classes, _ = self.weights.shape
        table = np.empty((bands, len(ITD_GRID_MS) * len(ILD_GRID_DB), classes - 1), np.int8)
        for band in range(bands):
            density = self.density(band).reshape(classes, -1)
            directions, diffuse = density[:-1], density[-1]
            # Diffuse sound can look like any direction, which also bounds the ratio. The constant makes
            # cues that were never seen in training count for nothing.
            anywhere = (diffuse + directions.mean(axis=0)) / 2 + 1e-5
            ratio = directions * ((1 - STRAY_SHARE) / anywhere) + STRAY_SHARE
            table[band] = np.rint(np.log(ratio) / NATS_PER_STEP).astype(np.int8).T
        return table.reshape(-1, classes - 1)

    @cached_property
    def _first_rows(self) -> np.ndarray:
        return np.arange(len(self.weights)) * len(ITD_GRID_MS) * len(ILD_GRID_DB)


def _nearest(grid: np.ndarray, values: np.ndarray) -> np.ndarray:
    first, last = float(grid[0]), float(grid[-1])
    position = (values - first) * ((len(grid) - 1) / (last - first)) + 0.5
    return np.minimum(np.maximum(position, 0), len(grid) - 1).astype(np.intp)


def _gaussian(grid: np.ndarray, means: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    # Cut off far out, where products would become denormal and slow.
    exponent = np.minimum(((grid - means[..., None]) / deviations[..., None]) ** 2 / 2, 30)
    return np.exp(-exponent) / (deviations[..., None] * (2 * np.pi) ** 0.5)
