"""Speed of the front end, as CPU time on one thread. Prints the tables of docs/front-end.md.

OMP_NUM_THREADS=1 python benchmarks/front_end.py
"""

import time
from collections.abc import Callable

import numpy as np
from scipy.signal import butter, resample_poly, sosfilt

from twoears_expert.frontend import FEATURES, HAIR_CELLS, FrontEnd, Request, Resampler, _kernels

SECONDS, TRIALS, RATE = 4, 5, 16000
CUES = [Request(name, high_hz=5000, hair_cell="halfwave") for name in ("itd", "ild", "ic")]

Job = Callable[[], object]


def noise(rate: int) -> np.ndarray:
    return 0.1 * np.random.default_rng(0).standard_normal((SECONDS * rate, 2), np.float32)


def click_then_silence() -> np.ndarray:
    audio = np.zeros((SECONDS * RATE, 2), np.float32)
    audio[0] = 1
    return audio


def in_chunks(process: Callable[[np.ndarray], object], audio: np.ndarray, chunk: int) -> None:
    for start in range(0, len(audio), chunk):
        process(audio[start : start + chunk])


def streaming(requests: list[Request], audio: np.ndarray, chunk_s: float = 0.1) -> Job:
    rate = len(audio) // SECONDS

    def job() -> None:
        front_end = FrontEnd(rate)
        for request in requests:
            front_end.add(request)
        in_chunks(front_end.process, audio, round(chunk_s * rate))

    return job


def resampling(audio: np.ndarray) -> list[Job]:
    rate = len(audio) // SECONDS
    return [
        lambda: in_chunks(Resampler(rate, RATE).process, audio, rate // 10),
        lambda: resample_poly(audio, RATE, rate),
    ]


def scipy_filterbank(audio: np.ndarray) -> Job:
    """As much work as SciPy needs for the gammatone alone: four sections for each of 32 channels."""
    sections = butter(4, (900, 1100), "bandpass", fs=RATE, output="sos").astype(np.float32)
    ears = np.ascontiguousarray(audio.T)
    return lambda: [sosfilt(sections, ears) for _ in range(32)]


def cpu_s(job: Job) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def heading(*titles: str) -> None:
    print(f"\n| {' | '.join(titles)} |\n|---|{'--:|' * (len(titles) - 1)}")


def row(title: str, *jobs: Job) -> None:
    best_s = np.min([[cpu_s(job) for job in jobs] for _ in range(TRIALS)], axis=0)
    print(f"| {title} | {' | '.join(f'{SECONDS / spent:,.0f}' for spent in best_s)} |")


def main() -> None:
    audio = noise(RATE)
    conditions = {
        "10 ms chunks": (audio, 0.01),
        "0.1 s chunks": (audio, 0.1),
        "one chunk": (audio, SECONDS),
        "silence": (click_then_silence(), 0.1),
        "48 kHz": (noise(48000), 0.1),
    }
    print("Multiples of real time.")
    heading("request", *conditions)
    groups = {name: [Request(name)] for name in FEATURES} | {"all of them": list(map(Request, FEATURES))}
    for title, requests in groups.items():
        row(title, *(streaming(requests, *condition) for condition in conditions.values()))

    heading("hair cell", "ratemap")
    for method in HAIR_CELLS:
        row(method, streaming([Request("ratemap", hair_cell=method)], audio))

    heading("instruction set", "itd, ild and ic", "SciPy's sosfilt, filterbank only")
    for instruction_set in reversed(_kernels.instruction_sets()):  # ends on the one that was in use
        _kernels.use(instruction_set)
        row(instruction_set, streaming(CUES, audio), scipy_filterbank(audio))

    heading("to 16 kHz from", "Resampler", "SciPy's resample_poly")
    for rate in (8000, 44100, 48000):
        row(f"{rate} Hz", *resampling(noise(rate)))


if __name__ == "__main__":
    main()
