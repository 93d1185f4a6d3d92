"""Spike coding (report 4.1.4): an event as a few points of amplitude, time and frequency, each 0 to 1."""

import numpy as np

from twoears_expert.hearing.events import HOP_S
from twoears_expert.hearing.what.statistics import TINY, Parts
from twoears_expert.hearing.what.view import FLOOR, EventView

SPIKES = 24
WEIGHTS = np.array([0.15, 0.45, 0.4])  # of amplitude, time and frequency in the distance
COMPRESSION = 0.15  # of power, or every spike would go to the loudest partial
KERNEL_SHARE, KERNEL_BANDS = 0.025, 3.0  # the kernel's deviations: of the event's length, and in bands
KNEE_S, LATEST_S = 0.1, 4.0  # time counts logarithmically from the knee on, so that attacks keep their detail


def spikes(view: EventView) -> Parts:
    frames, bands = view.power.shape
    code = matching_pursuit(
        view.power**COMPRESSION - FLOOR**COMPRESSION,
        shifted_kernels(frames, max(KERNEL_SHARE * frames, 1)),
        shifted_kernels(bands, KERNEL_BANDS),
        SPIKES,
    )
    code[:, 1] = np.log1p(code[:, 1] * HOP_S / KNEE_S)
    return [code / [code[0, 0] + TINY, np.log1p(LATEST_S / KNEE_S), bands - 1]]


def shifted_kernels(length: int, deviation: float) -> np.ndarray:
    """Row n is a Gaussian of unit energy, centred on n."""
    places = np.arange(length, dtype=np.float32)
    kernels = np.exp(-np.square((places[:, None] - places) / deviation).clip(max=60) / 2)
    return kernels / np.linalg.norm(kernels, axis=1, keepdims=True)


def matching_pursuit(image: np.ndarray, in_time: np.ndarray, in_bands: np.ndarray, count: int) -> np.ndarray:
    """Rows of amplitude, frame and band: each the kernel that best fits what those before it have left."""
    fits = in_time @ image @ in_bands.T
    code = np.empty((count, 3))
    for spike in code:
        frame, band = divmod(fits.argmax(), len(in_bands))
        spike[:] = fits[frame, band], frame, band
        fits -= np.outer(fits[frame, band] * (in_time @ in_time[frame]), in_bands @ in_bands[band])
    return code


def hungarian_distances(codes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(code, other): the mean weighted squared distance between spikes, paired so that it is least."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and no other model needs it
    from scipy.spatial.distance import cdist

    codes, others = (each.reshape(len(each), -1, 3) * np.sqrt(WEIGHTS) for each in (codes, others))
    distances = np.empty((len(codes), len(others)), np.float32)
    for row, code in zip(distances, codes, strict=True):
        costs = cdist(others.reshape(-1, 3), code, "sqeuclidean").reshape(len(others), -1, len(code))
        partners = np.array([linear_sum_assignment(cost)[1] for cost in costs])
        row[:] = np.take_along_axis(costs, partners[..., None], axis=2).mean(axis=(1, 2))
    return distances
