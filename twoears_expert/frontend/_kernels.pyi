"""The compiled loops of kernels/. Arrays are contiguous float32; lanes are a multiple of WIDEST_VECTOR."""

from numpy import ndarray

from twoears_expert.frontend.framing import Span

WIDEST_VECTOR: int

def gammatone(audio: ndarray, design: ndarray, envelope: bool, state: ndarray, out: ndarray, /) -> None:
    """(samples, 2) to (samples, 2, lanes). design: (6, lanes); state: (16, 2, lanes)."""

def ratemap(
    audio: ndarray,
    design: ndarray,
    half_wave: bool,
    kept: float,
    weights: ndarray,
    place: int,
    state: ndarray,
    out: ndarray,
    /,
) -> None:
    """(samples, 2) to (hops completed, channels, 2). weights: (2, hop); the rest as for gammatone."""

def half_wave(signal: ndarray, out: ndarray, /) -> None:
    """(samples, 2, lanes) to the same shape."""

def biquad(signal: ndarray, section: ndarray, state: ndarray, out: ndarray, /) -> None:
    """(samples, 2, lanes) to the same shape, in place if wished. section: (6,); state: (2, 2, lanes)."""

def frame_means(span: Span, squared: bool, out: ndarray, /) -> None:
    """Frames of (samples, 2, lanes) to (frames, 2, lanes)."""

def cross_correlate(span: Span, out: ndarray, powers: ndarray, /) -> None:
    """Frames of (samples, 2, lanes) to (frames, lags, lanes), and mean squares as (frames, 2, lanes)."""

def filter_and_correlate(
    audio: ndarray,
    design: ndarray,
    half_wave: bool,
    window: ndarray,
    place: int,
    state: ndarray,
    ring: ndarray,
    out: ndarray,
    powers: ndarray,
    /,
) -> None:
    """The same from (samples, 2), for each hop ended. ring: (frame size, 2, lanes), filled from `place`."""

def autocorrelate(span: Span, clipping: int, clip_ratio: float, out: ndarray, /) -> None:
    """Frames of (samples, 2, lanes) to (frames, lags, 2, lanes)."""

def peaks(curves: ndarray, lag_s: float, out: ndarray, /) -> None:
    """(frames, lags, lanes) to (2, frames, lanes): delay and height."""

def resample(signal: ndarray, phases: ndarray, down: int, first: int, out: ndarray, /) -> None:
    """(2, samples) to (produced, 2). phases: (up, taps)."""

def layer(
    inputs: ndarray, weights: ndarray, scale: float, biases: ndarray, lowest: float, out: ndarray, /
) -> None:
    """(inputs, frames, groups) to (groups × units, frames, 1). kernels.h has the weights' layout."""

def describe_cells(
    cues: tuple[ndarray, ...], centres_hz: ndarray, is_start: bool, state: ndarray, out: ndarray, /
) -> None:
    """ITD, ILD and coherence as (frames, 32), and a ratemap, to (13, frames, 32). state: (7, 32)."""

def take_peaks(shares: ndarray, circle: ndarray, out: ndarray, /) -> None:
    """(frames, azimuths), which lose their peaks, to (frames, 3). circle: (3, azimuths)."""

def instruction_sets() -> tuple[str, ...]:
    """What this processor can run. The first is the fastest, and is in use after import."""

def use(instruction_set: str, /) -> None:
    """Switch the whole process to another instruction set, for tests and benchmarks."""
