"""The universal background model, and the i-vectors that are read from it (report 5.3.1)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twoears_expert.frontend.layers import softmax


@dataclass(frozen=True, eq=False)
class Ubm:
    """A mixture of diagonal Gaussians over the frames of all voices."""

    rotation: np.ndarray  # (feature, axis): decorrelates the features, as diagonal Gaussians assume
    shares: np.ndarray  # (component,)
    means: np.ndarray  # (component, axis)
    deviations: np.ndarray  # (component, axis)

    def statistics(self, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each component's count of the frames, and their summed offset from its mean, in deviations."""
        points = frames @ self.rotation
        slopes, offsets = self._log_densities
        posterior = softmax(np.hstack([points, np.square(points)]) @ slopes + offsets)
        counts = posterior.sum(axis=0)[:, None]
        return counts, (posterior.T @ points - counts * self.means) / self.deviations

    @cached_property
    def _log_densities(self) -> tuple[np.ndarray, np.ndarray]:
        precisions = self.deviations**-2
        offsets = np.log(self.shares) - (np.log(self.deviations) + self.means**2 * precisions / 2).sum(axis=1)
        return np.hstack([self.means * precisions, -precisions / 2]).T, offsets


@dataclass(frozen=True, eq=False)
class TotalVariability:
    """All the means move together, along a few directions of total variability (Dehak et al. 2011)."""

    ubm: Ubm
    loadings: np.ndarray  # (component, axis, factor), in deviations

    def direction(self, frames: np.ndarray) -> np.ndarray:
        """The i-vector of the frames at unit length, which evens out short and long speech."""
        precisions, evidence = self.posterior(*(values[None] for values in self.ubm.statistics(frames)))
        ivector = np.linalg.solve(precisions[0], evidence[0])
        return ivector / (np.linalg.norm(ivector) or 1)

    def posterior(self, counts: np.ndarray, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each utterance's statistics, the precision of its factors, and their mean times that."""
        factors = self.loadings.shape[-1]
        precisions = (counts[..., 0] @ self._precisions).reshape(-1, factors, factors)
        evidence = sums.reshape(len(sums), -1) @ self.loadings.reshape(-1, factors)
        return precisions + np.eye(factors, dtype=np.float32), evidence

    @cached_property
    def _precisions(self) -> np.ndarray:
        return (self.loadings.swapaxes(1, 2) @ self.loadings).reshape(len(self.loadings), -1)
