"""From coarse masks to sound: a two-channel Wiener filter (Duong, Vincent and Gribonval 2010).

The masks say roughly where each source dominates. From there the filter learns how that source reaches the
two ears at each frequency, in this room and on this head, and then judges every fine cell by that.
"""

import numpy as np

ROUNDS = 3
PRIOR_FLOOR = 0.01  # a mask may be wrong
LOADING = 1e-3  # keeps a covariance invertible, where a source comes from one direction alone
TINY = np.float32(1e-20)
_TRACE = np.array([1, 1, 2, 2], np.float32)  # the trace of a product of two is their dot product with these


def filtered(spectra: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """(source, ear, bin, frame) that add up to (ear, bin, frame) spectra, given (source, bin, frame) masks.

    The head should keep still throughout.
    """
    size = np.sqrt(np.square(np.abs(spectra)).sum(axis=0)) + TINY
    left, right = spectra / size
    # A Hermitian 2 × 2 matrix is four real numbers, which makes all that follows products of real matrices.
    cross = left * right.conj()
    outer = np.stack([np.square(np.abs(left)), np.square(np.abs(right)), cross.real, cross.imag], axis=1)
    loudness = np.sqrt(size / size.max()) + 1e-6
    prior = masks + np.float32(PRIOR_FLOOR)
    shares, spread = masks, np.float32(1)
    for _ in range(ROUNDS):
        covariance = _covariance(outer, np.square(shares) * loudness / spread)
        inverse, determinant = _inverse(covariance)
        spread = np.maximum((inverse * _TRACE)[:, :, None] @ outer, 1e-3)[:, :, 0]
        likelihood = prior / (determinant[..., None] * np.square(spread))  # the angular central Gaussian
        shares = likelihood / likelihood.sum(axis=0)
    return _wiener(spectra, covariance, np.square(shares) + 1e-5)


def _covariance(outer: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(source, bin, 4), with a trace of about 1."""
    sums = (outer @ weights[..., None])[..., 0]
    return sums / (sums[..., :1] + sums[..., 1:2] + TINY) + np.array([LOADING, LOADING, 0, 0], np.float32)


def _inverse(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """And the determinant."""
    left, right, real, imaginary = np.moveaxis(matrix, -1, 0)
    determinant = left * right - np.square(real) - np.square(imaginary)
    return np.stack([right, left, -real, -imaginary], axis=-1) / determinant[..., None], determinant


def _wiener(spectra: np.ndarray, covariance: np.ndarray, powers: np.ndarray) -> np.ndarray:
    mixture = powers.transpose(1, 2, 0) @ covariance.transpose(1, 0, 2)
    whitened = _times(_inverse(mixture)[0], spectra)
    return np.array(
        [power * _times(own[:, None], whitened) for power, own in zip(powers, covariance, strict=True)]
    )


def _times(matrix: np.ndarray, ears: np.ndarray) -> np.ndarray:
    cross = matrix[..., 2] + np.complex64(1j) * matrix[..., 3]
    return np.array(
        [matrix[..., 0] * ears[0] + cross * ears[1], cross.conj() * ears[0] + matrix[..., 1] * ears[1]]
    )
