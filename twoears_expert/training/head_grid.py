"""Bringing measured heads onto a fine grid of directions."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.signal import resample_poly

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.head_responses import WIDEST_GAP_DEG, HeadResponses
from twoears_expert.formats.sofa import read_head
from twoears_expert.geometry import mirror_deg
from twoears_expert.hearing.where.cues import SAMPLE_RATE

GRID_DEG = np.arange(-179, 181)
MARGIN = 16  # taps on each side, for responses to be shifted into
MOST_TAPS = 256  # 16 ms holds all that a head and torso do to a sound
SIZE_RANGE = 0.05
POOR_BASS_SHARE, BASS_CORNER_HZ = 0.15, (150, 600)
UPSAMPLING = 16
TIMING_CORNER_HZ = 1500  # timing is judged below this, where the shapes of the ears matter little


def read_training_heads(paths: Sequence[Path]) -> list[HeadResponses]:
    """Each head at GRID_DEG. One head keeps its quirks; several stand for heads in general."""
    heads = [interpolated(_whole_circle(_trimmed(read_head(path, SAMPLE_RATE)), path)) for path in paths]
    if len(heads) == 1:
        return heads
    return [either for head in map(centred, heads) for either in (head, _other_way_round(head))]


def interpolated(head: HeadResponses) -> HeadResponses:
    """Delays and shapes are interpolated apart, as mixing two delayed responses would make a comb filter."""
    spectra = np.fft.rfft(_padded(head.ir))
    steps = _lag_samples(spectra[1:], spectra[:-1])
    delays = np.concatenate([np.zeros((1, 2)), steps.cumsum(axis=0)])
    shapes = _delayed(spectra, -delays)

    def on_grid(values: np.ndarray) -> np.ndarray:
        closed_deg = np.append(head.azimuth_deg, head.azimuth_deg[0] + 360)
        return CubicSpline(closed_deg, np.concatenate([values, values[:1]]), bc_type="periodic")(GRID_DEG)

    return _from_spectra(_delayed(on_grid(shapes), on_grid(delays)))


def centred(head: HeadResponses) -> HeadResponses:
    """With opposite ITDs at opposite azimuths. A person who sat askew says nothing about other heads."""
    spectra = np.fft.rfft(head.ir)
    left_lag = _lag_samples(spectra[:, 0], spectra[:, 1])
    skew = (left_lag + left_lag[head.nearest_index(-head.azimuth_deg)]) / 2
    return _from_spectra(_delayed(spectra, skew[:, None] * [-0.5, 0.5]))


def varied(head: HeadResponses, rng: np.random.Generator) -> HeadResponses:
    """A little larger or smaller, with microphones that differ a little, and sometimes with a poor bass."""
    ir = resample_poly(head.ir, round(100 * rng.uniform(1 - SIZE_RANGE, 1 + SIZE_RANGE)), 100, axis=-1)
    spectra = np.fft.rfft(ir, ir.shape[-1] + ir.shape[-1] % 2)
    octaves = np.log2(np.maximum(_cycles_per_sample(spectra) * SAMPLE_RATE / 100, 1))
    knots_db = rng.normal(0, 0.5, (2, 1)) + rng.normal(0, np.linspace(0.3, 1.2, 8), (2, 8))
    gains_db = np.array([np.interp(octaves, np.linspace(0, 6.4, 8), ear_db) for ear_db in knots_db])
    if rng.random() < POOR_BASS_SHARE:
        spectra = _with_poor_bass(spectra, rng)
    return _from_spectra(spectra * 10 ** (gains_db / 20))


def _with_poor_bass(spectra: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Many heads are measured with a small loudspeaker and a short window, so their lowest bands mislead."""
    ratio = (_cycles_per_sample(spectra) * SAMPLE_RATE / rng.uniform(*BASS_CORNER_HZ)) ** 6
    residue = 10 ** (rng.uniform(-20, -3) / 20) * np.exp(2j * np.pi * rng.random((*spectra.shape[:-1], 1)))
    return spectra * (ratio + residue) / (ratio + 1)


def _trimmed(head: HeadResponses) -> HeadResponses:
    """Without the travel time before each direction's sound, or the room after it."""
    taps = head.ir.shape[-1]
    if taps <= MOST_TAPS:
        return head
    envelope = np.abs(head.ir).max(axis=1)
    onset = (envelope >= 0.1 * envelope.max(axis=1, keepdims=True)).argmax(axis=1)
    kept = np.clip(onset - MARGIN, 0, taps - MOST_TAPS)[:, None, None] + np.arange(MOST_TAPS)
    return HeadResponses(head.azimuth_deg, np.take_along_axis(head.ir, kept, axis=-1), SAMPLE_RATE)


def _whole_circle(head: HeadResponses, path: Path) -> HeadResponses:
    """Where directions were not measured, their front/back mirrors stand in."""
    mirrors_deg = mirror_deg(head.azimuth_deg)
    needed = ~head.covers(mirrors_deg)
    azimuth_deg = np.concatenate([head.azimuth_deg, mirrors_deg[needed]])
    order = azimuth_deg.argsort()
    whole = HeadResponses(azimuth_deg[order], np.concatenate([head.ir, head.ir[needed]])[order], SAMPLE_RATE)
    if not whole.covers_circle:
        missing_deg = min(GRID_DEG[~whole.covers(GRID_DEG)], key=abs)
        raise TwoEarsError(
            f"{path} has no measurement near {missing_deg}°, nor near its front/back mirror. Training needs "
            f"one at least every {WIDEST_GAP_DEG:g}° from one ear round to the other."
        )
    return whole


def _other_way_round(head: HeadResponses) -> HeadResponses:
    return HeadResponses(head.azimuth_deg, head.nearest(-head.azimuth_deg)[:, ::-1], SAMPLE_RATE)


def _padded(ir: np.ndarray) -> np.ndarray:
    """With margins, and of an even length, which the spectra's inverse transform assumes."""
    return np.pad(ir, [(0, 0), (0, 0), (MARGIN, MARGIN + ir.shape[-1] % 2)])


def _from_spectra(spectra: np.ndarray) -> HeadResponses:
    return HeadResponses(GRID_DEG.astype(float), np.fft.irfft(spectra).astype(np.float32), SAMPLE_RATE)


def _cycles_per_sample(spectra: np.ndarray) -> np.ndarray:
    return np.linspace(0, 0.5, spectra.shape[-1])


def _delayed(spectra: np.ndarray, samples: np.ndarray) -> np.ndarray:
    return spectra * np.exp(-2j * np.pi * _cycles_per_sample(spectra) * samples[..., None])


def _lag_samples(later: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    low_pass = 1 / (1 + (_cycles_per_sample(later) * SAMPLE_RATE / TIMING_CORNER_HZ) ** 4)
    length = 2 * (later.shape[-1] - 1) * UPSAMPLING
    correlation = np.fft.irfft(low_pass * np.exp(1j * np.angle(later * earlier.conj())), length)
    return (np.fft.fftshift(correlation, axes=-1).argmax(axis=-1) - length // 2) / UPSAMPLING
