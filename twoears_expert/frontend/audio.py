"""What the front end accepts as audio and as a sample rate."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from twoears_expert.errors import TwoEarsError

LOUDEST_SAMPLE = 1e6  # far above full scale, yet its fourth power still fits single precision
HIGHEST_RATE_HZ = 1_000_000


def checked_rate(sample_rate: float) -> int:
    if not isinstance(sample_rate, Real) or not 1 <= sample_rate <= HIGHEST_RATE_HZ or sample_rate % 1:
        raise TwoEarsError(
            f"The sample rate must be a whole number of hertz from 1 to {HIGHEST_RATE_HZ:,}, "
            f"such as 16000, not {sample_rate!r}."
        )
    return int(sample_rate)


def checked_audio(audio: ArrayLike) -> np.ndarray:
    """Contiguous float32 of shape (samples, 2), copied only if it is not that already."""
    try:
        samples = np.asarray(audio)
    except ValueError as error:
        raise TwoEarsError("Audio must be an array of shape (samples, 2), but its rows differ.") from error
    if samples.dtype.kind in "iu":
        raise TwoEarsError(
            f"Audio must be floating point with full scale at 1, not {samples.dtype}. "
            "Scale integer PCM first, for example audio / 32768 for 16 bits."
        )
    if samples.dtype.kind != "f":
        raise TwoEarsError(f"Audio must be an array of real numbers, not of {samples.dtype}.")
    if samples.ndim != 2 or samples.shape[1] != 2:
        fix = " Pass audio.T." if samples.ndim == 2 and len(samples) == 2 else ""
        if samples.ndim and samples.shape[1:] in ((), (1,)):
            fix = " Give mono to both ears: np.column_stack([audio, audio])."
        raise TwoEarsError(f"Audio must have shape (samples, 2), left ear first, not {samples.shape}.{fix}")
    if samples.size and not -LOUDEST_SAMPLE <= float(samples.min()) <= float(samples.max()) <= LOUDEST_SAMPLE:
        if np.isfinite(samples).all():
            raise TwoEarsError(
                f"Audio reaches {np.abs(samples).max():.3g}. Scale it so that full scale is 1."
            )
        raise TwoEarsError("Audio contains NaN or infinity. Repair those samples, or set them to zero.")
    return np.ascontiguousarray(samples, np.float32)
