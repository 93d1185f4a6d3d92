"""How well classes are told apart, from a confusion matrix whose rows are the truth."""

import numpy as np


def sensitivities(confusion: np.ndarray) -> np.ndarray:
    return confusion.diagonal() / confusion.sum(axis=1)


def specificities(confusion: np.ndarray) -> np.ndarray:
    false_alarms = confusion.sum(axis=0) - confusion.diagonal()
    return 1 - false_alarms / (confusion.sum() - confusion.sum(axis=1))


def bac2(confusion: np.ndarray) -> np.ndarray:
    """For each class, the balanced accuracy that prefers even errors (report equation 5.3)."""
    return 1 - np.hypot(1 - sensitivities(confusion), 1 - specificities(confusion)) / np.sqrt(2)
