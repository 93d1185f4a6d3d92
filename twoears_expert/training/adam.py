"""Gradient descent for the localiser's networks."""

from collections.abc import Callable, Sequence

import numpy as np

from twoears_expert.progress import Progress

WARM_UP_STEPS = 50


def descend(
    parameters: Sequence[np.ndarray],
    gradient: Callable[[], Sequence[np.ndarray]],
    steps: int,
    learning_rate: float,
    decay: float,
    report: Progress,
) -> None:
    """Adam (Kingma and Ba 2015) in place, with weight decay and a learning rate that falls to zero."""
    means = [np.zeros_like(values) for values in parameters]
    squares = [np.zeros_like(values) for values in parameters]
    for step in range(1, steps + 1):
        rate = learning_rate * min(step / WARM_UP_STEPS, 1) * (1 - step / steps)
        unbiased = (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for values, slope, mean, square in zip(parameters, gradient(), means, squares, strict=True):
            # The constants keep the sums of a dead unit from becoming denormal, and slow.
            mean += 0.1 * (slope + 1e-20 - mean)
            square += 0.01 * (slope * slope + 1e-20 - square)
            values *= 1 - rate * decay
            values -= rate * unbiased * mean / (np.sqrt(square) + 1e-8)
        report(step / steps)
