"""Trained weights, arranged once for quick use on a few frames at a time."""

import numpy as np

from twoears_expert.frontend import _kernels

LANES = _kernels.WIDEST_VECTOR
LARGEST_WEIGHT = np.iinfo(np.int16).max


class Layer:
    """Weighted sums plus biases, no lower than `lowest`. Each group of units has inputs of its own.

    Most of the time goes into fetching weights, so they are rounded to 16 bits.
    """

    def __init__(self, weights: np.ndarray, biases: np.ndarray | float = 0, lowest: float = -np.inf) -> None:
        """`weights` is (unit, input) or (group, unit, input), and `biases` is (unit,)."""
        weights = weights.reshape(-1, *weights.shape[-2:])
        self._groups, self._units, self._inputs = weights.shape
        self._lowest, self._scale = lowest, float(abs(weights).max(initial=0)) / LARGEST_WEIGHT or 1.0
        vectors, spare = -(-self._units // LANES), -self._units % LANES
        whole = np.pad(np.rint(weights / self._scale).astype(np.int16), [(0, 0), (0, spare), (0, 0)])
        self._weights = whole.reshape(self._groups, vectors, LANES, self._inputs).swapaxes(2, 3).copy()
        self._biases = np.zeros((self._groups, vectors, LANES), np.float32)
        self._biases.reshape(self._groups, -1)[:, : self._units] = biases

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """From contiguous float32 (input, frame, group) to (unit of any group, frame, 1)."""
        out = np.empty((self._groups * self._units, inputs.shape[1], 1), np.float32)
        _kernels.layer(inputs, self._weights, self._scale, self._biases, self._lowest, out)
        return out


def softmax(scores: np.ndarray, axis: int = 1, lowest: float = -40) -> np.ndarray:
    """Log odds as shares. None counts as more than -`lowest` below the best, so that none is denormal."""
    odds = np.exp(np.maximum(scores - np.maximum.reduce(scores, axis=axis, keepdims=True), lowest))
    return odds / np.add.reduce(odds, axis=axis, keepdims=True)
