"""The front end's tables for speed.py, in multiples of real time, and the SciPy front end to beat."""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import resample_poly, sosfilt, zpk2sos
from speed_bench import CONDITIONS, RATE, Bench, Condition, Rows, cpu_s, feed, whole

from twoears_expert import features
from twoears_expert.frontend import FEATURES, HAIR_CELLS, FrontEnd, Request, Resampler

SHORT_S = 2
PATIENCE_S = 1.5  # of CPU time, after which the long stream of one request ends early
CUES = {"requests": ["itd", "ild", "ic"], "high_hz": 5000, "hair_cell": "halfwave"}
FRAME, HOP, REACH = 320, 160, 18


def scipy_filters() -> list[np.ndarray]:
    """Each gammatone as second-order sections: twice the real part of (1 - |p|)⁴ / (1 - p/z)⁴."""
    centres_hz = Request("itd", high_hz=CUES["high_hz"]).centres_hz(RATE)
    poles = np.exp(-2 * np.pi * (1.018 * (24.7 + 0.108 * centres_hz) + 1j * centres_hz) / RATE)
    return [
        zpk2sos(np.roots(np.poly([p] * 4).real), [p, p.conjugate()] * 4, 2 * (1 - abs(p)) ** 4).astype("f4")
        for p in poles
    ]


def scipy_cues(audio: np.ndarray, filters: list[np.ndarray]) -> np.ndarray:
    """(cue, frame, channel) of ITD, ILD and coherence, vectorised over frames and in single precision."""
    ears, window, bands = audio.T.copy(), np.hanning(FRAME).astype(np.float32), []
    for sections in filters:
        frames = window * sliding_window_view(sosfilt(sections, ears).clip(min=0), FRAME, axis=1)[:, ::HOP]
        left, right = np.einsum("efn,efn->ef", frames, frames) + 1e-16
        delayed = sliding_window_view(np.pad(frames[0], [(0, 0), (REACH, REACH)]), FRAME, axis=1)
        curves = np.einsum("fln,fn->fl", delayed, frames[1]) / np.sqrt(left * right)[:, None]
        top, rows = curves.argmax(axis=1), np.arange(len(curves))
        reach = (top > 0) & (top < 2 * REACH)
        before, height, after = curves[rows, top - reach], curves[rows, top], curves[rows, top + reach]
        shift = (after - before) / (2 * (2 * height - before - after) + 1e-16)
        itd_s, ild_db = (top - REACH + shift) / RATE, 10 * np.log10(right / left)
        bands.append([itd_s, ild_db, height + (after - before) * shift / 4])
    return np.moveaxis(bands, 0, -1)


def check_same_cues(audio: np.ndarray) -> None:
    ours, theirs = features(audio, RATE, **CUES).values(), scipy_cues(audio, scipy_filters())
    for one, other in zip(ours, theirs, strict=True):
        assert np.median(abs(one - other)) < 1e-3 * one.std(), "the two front ends compute different things"


def stream(wanted: list[Request], rate: int, steps: list[np.ndarray]) -> None:
    feed(FrontEnd(rate, wanted).process, steps)


def requests(bench: Bench) -> Rows:
    yield "request", *CONDITIONS, f"up to {bench.long_name}"
    inputs = [(condition.rate, bench.steps(condition, SHORT_S)) for condition in CONDITIONS.values()]
    talk = bench.steps(Condition())
    groups = {f"`{name}`": [Request(name)] for name in FEATURES} | {"all": list(map(Request, FEATURES))}
    for title, wanted in groups.items():
        stream(wanted, *inputs[0])  # designs the filters
        short_s = bench.best_s([partial(stream, wanted, *given) for given in inputs], trials=5)
        front_end, heard_s, spent_s = FrontEnd(RATE, wanted), 0.0, 0.0
        while heard_s < bench.long_s and spent_s < PATIENCE_S:
            spent_s += cpu_s(partial(feed, front_end.process, talk))
            heard_s += len(talk) / 10
        yield title, *whole([*(SHORT_S / short_s), heard_s / spent_s])


def hair_cells(bench: Bench) -> Rows:
    yield "hair cell", "`ratemap`", "`itd`"
    steps = bench.steps(Condition(), SHORT_S)
    for method in HAIR_CELLS:
        jobs = [
            partial(stream, [Request(name, hair_cell=method)], RATE, steps) for name in ("ratemap", "itd")
        ]
        yield f"`{method}`", *whole(SHORT_S / bench.best_s(jobs * 2, trials=3)[2:])


def resampler(bench: Bench) -> Rows:
    yield "to 16 kHz from", "`Resampler`", "SciPy's `resample_poly`"
    for rate in (8000, 44100, 48000):
        steps = bench.steps(Condition(rate), SHORT_S)
        jobs = [
            partial(feed, Resampler(rate, RATE).process, steps),
            partial(resample_poly, np.concatenate(steps), RATE, rate),
        ]
        yield f"{rate:,} Hz", *whole(SHORT_S / bench.best_s(jobs, trials=5))
