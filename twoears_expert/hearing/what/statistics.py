"""Summaries of (frame, column) arrays over time, from which the feature families are put together."""

from functools import cache, lru_cache

import numpy as np

TINY = 1e-6
_SCALE_GUARD = np.array([100 * TINY, 1], np.float32)  # a trace of the mean keeps the L-scale from being zero

Parts = list[np.ndarray]  # of any shapes: a family's features, before they are laid end to end


def l_moments(frames: np.ndarray) -> np.ndarray:
    """Rows of each column's L-mean, L-scale, L-skewness and L-kurtosis (Hosking 1990)."""
    moments = _rank_weights(len(frames)).dot(np.sort(frames, axis=0))
    moments[2:] /= _SCALE_GUARD.dot(np.abs(moments[:2])) + _SCALE_GUARD[0]
    return moments


def with_deltas(frames: np.ndarray) -> np.ndarray:
    """The L-moments of each column and of its steps from frame to frame, whose mean says little."""
    return np.concatenate([l_moments(frames), l_moments(frames[1:] - frames[:-1])[1:]])


def mean_and_deviation(frames: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    shares = weights / np.add.reduce(weights)
    mean = shares.dot(frames)
    return mean, np.sqrt(shares.dot(np.square(frames - mean)))


def column_means(frames: np.ndarray) -> np.ndarray:
    """Several times faster than `mean` is down narrow columns."""
    return _equal_shares(len(frames)).dot(frames)


def row_sums(frames: np.ndarray) -> np.ndarray:
    return frames.dot(_equal_shares(frames.shape[1])) * frames.shape[1]


def skewness(frames: np.ndarray) -> np.ndarray:
    """Of each column, about zero."""
    squares = np.square(frames)
    return column_means(squares * frames) / (column_means(squares) + TINY**1.5) ** 1.5


def correlations(frames: np.ndarray) -> np.ndarray:
    """The cosine between each pair of columns."""
    products = frames.T @ frames
    lengths = np.sqrt(products.diagonal()) + TINY
    return (products / lengths / lengths[:, None])[_pairs(len(products))]


def power_spectrum(frames: np.ndarray, least_size: int) -> np.ndarray:
    """(rate, column), padded to a power of two. It sums to about half of each column's mean square."""
    size = max(1 << (len(frames) - 1).bit_length(), least_size)
    spectrum = np.fft.rfft(frames, size, axis=0, norm="ortho")
    return np.square(np.abs(spectrum)) / len(frames)


def repetition(spectrum: np.ndarray, edges: list[int]) -> np.ndarray:
    """From a power spectrum, the highest autocorrelation between each lag in `edges` and the next."""
    by_lag = np.fft.irfft(spectrum, axis=0)[: edges[-1]]
    return np.maximum.reduceat(by_lag, edges[:-1]) / (by_lag[0] + TINY**1.5)


def in_octaves(spectrum: np.ndarray, count: int) -> np.ndarray:
    """A spectrum's sums under triangles an octave apart, of which the last lies at half its highest rate."""
    return _octaves(len(spectrum), count).dot(spectrum)


def pooled(values: np.ndarray, groups: int) -> np.ndarray:
    """The means of equal groups of neighbours along the last axis."""
    return values @ _pooling(values.shape[-1], groups)


def triangles(positions: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(centre, position): how much of each position falls to each centre. Columns sum to 1."""
    return np.array([np.interp(positions, centres, row) for row in np.eye(len(centres))], np.float32)


def log(values: np.ndarray, floor: float = TINY) -> np.ndarray:
    return np.log(values + floor)


@lru_cache(maxsize=1024)
def _equal_shares(count: int) -> np.ndarray:
    return np.full(count, 1 / count, np.float32)


@lru_cache(maxsize=1024)
def _rank_weights(count: int) -> np.ndarray:
    rank = np.arange(count)
    b1 = rank / (count - 1)
    b2 = b1 * (rank - 1) / (count - 2)
    b3 = b2 * (rank - 2) / (count - 3)
    rows = [np.ones(count), 2 * b1 - 1, 6 * b2 - 6 * b1 + 1, 20 * b3 - 30 * b2 + 12 * b1 - 1]
    return np.array(rows, np.float32) / count


@cache
def _pairs(count: int) -> tuple[np.ndarray, ...]:
    return np.triu_indices(count, 1)


@cache
def _octaves(length: int, count: int) -> np.ndarray:
    return triangles(np.log2(np.linspace(TINY, 1, length)), np.arange(-count, 0))


@cache
def _pooling(length: int, groups: int) -> np.ndarray:
    return np.eye(groups, dtype=np.float32).repeat(length // groups, axis=0) * (groups / length)
