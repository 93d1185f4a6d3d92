"""Signal-to-interference and signal-to-distortion ratios (Vincent, Gribonval and Févotte 2006)."""

import numpy as np
from scipy import fft
from scipy.linalg import cho_factor, cho_solve, toeplitz

TAPS = 256  # of the filter by which an estimate may differ from the truth


class Judge:
    """Splits each ear of an estimate into its source, the other sources, and the rest, by least squares."""

    def __init__(self, images: np.ndarray) -> None:
        self._size = fft.next_fast_len(images.shape[1] + TAPS, real=True)
        self._spectra = fft.rfft(images.astype(float).transpose(2, 0, 1), self._size)  # (ear, source, bin)
        self._grams = [
            np.block([[self._gram(one, other) for other in ear] for one in ear]) for ear in self._spectra
        ]
        self._factors: dict[tuple[int, int | None], tuple[np.ndarray, bool]] = {}

    def gains_db(self, estimate: np.ndarray, mixture: np.ndarray, source: int) -> np.ndarray:
        """By how much the estimate's two ratios exceed the mixture's, with both ears' energies together."""
        return self._ratios_db(estimate, source) - self._ratios_db(mixture, source)

    def _ratios_db(self, estimate: np.ndarray, source: int) -> np.ndarray:
        target = both = 0.0
        for ear, spectrum in enumerate(fft.rfft(estimate.astype(float).T, self._size)):
            products = fft.irfft(self._spectra[ear].conj() * spectrum, self._size)[:, :TAPS]
            target += self._explained(ear, source, products[source])
            both += self._explained(ear, None, products.ravel())
        total = np.square(estimate, dtype=float).sum()
        return 10 * np.log10(target / np.array([both - target, total - target]))

    def _explained(self, ear: int, source: int | None, products: np.ndarray) -> float:
        if (ear, source) not in self._factors:
            own = slice(None) if source is None else slice(source * TAPS, (source + 1) * TAPS)
            gram = self._grams[ear][own, own]
            self._factors[ear, source] = cho_factor(gram + 1e-9 * gram[0, 0] * np.eye(len(gram)))
        return products @ cho_solve(self._factors[ear, source], products)

    def _gram(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        lags = fft.irfft(one.conj() * other, self._size)
        return toeplitz(lags[:TAPS], lags[-np.arange(TAPS)])
