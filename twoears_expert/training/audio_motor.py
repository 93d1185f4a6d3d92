"""Offline calibration of an audio-motor map, from recordings of known directions (thesis 3.4.2)."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.audio import audio_files, open_ears, resample
from twoears_expert.geometry import lateral_deg
from twoears_expert.hearing.audio_motor import AudioMotorMap, Lesson, code_of, onset_count
from twoears_expert.hearing.audio_motor.cues import NARROWEST_M, SOUND_SPEED_M_S, WIDEST_M
from twoears_expert.hearing.where.cues import SAMPLE_RATE
from twoears_expert.progress import Progress

HEAD_SPACING_M = 0.18
LONGEST_RECORDING_S = 60
PIECE_S = 2  # a recording gives a lesson for each piece of this length
LEAST_ONSETS = 100  # in a recording
LEAST_DIRECTIONS = 3
LEAST_SPREAD_DEG, SPREAD_PER_GAP = 3.0, 0.4  # lessons reach into the gaps between the directions

_NUMBER = r"[-+]?\d+(?:\.\d+)?"
_AZIMUTH_PATTERNS = (
    rf"(?<![a-z])az(?:imuth)?[_ =]?({_NUMBER})",
    rf"({_NUMBER})_?(?:deg|°)",
    rf"^({_NUMBER})$",
)
_NAMING = (
    "Name each file or its folder after the azimuth, left positive: -30/a.wav, az-30.wav or a_-30deg.wav."
)


def train_map(
    folder: Path, spacing_m: float | None = None, report: Progress = lambda share: None
) -> AudioMotorMap:
    """Without `spacing_m`, it is estimated from the recordings."""
    angles_deg = _labelled_files(folder)
    if spacing_m is None:
        spacing_m = _apparent_spacing_m([_delay_s(_read(path)) for path in angles_deg])
    blank, examples = AudioMotorMap.blank(spacing_m), []
    for done, (path, angle_deg) in enumerate(angles_deg.items(), 1):
        ears = _read(path)
        pieces = np.array_split(ears, max(len(ears) // (PIECE_S * SAMPLE_RATE), 1))
        codes = [code_of(piece, blank.max_itd_s) for piece in pieces]
        if sum(map(onset_count, codes)) < LEAST_ONSETS:
            raise TwoEarsError(
                f"{path} is too short or steady, or one channel is silent. Record speech again."
            )
        examples += [(code, angle_deg) for code in codes]
        report(done / len(angles_deg))
    return calibrated(blank, examples)


def calibrated(motor_map: AudioMotorMap, examples: Sequence[tuple[np.ndarray, float]]) -> AudioMotorMap:
    """After a lesson from each code and its lateral angle, with the error that remains on them."""
    gap_deg = float(np.median(np.diff(np.unique([angle_deg for _, angle_deg in examples]))))
    for code, angle_deg in examples:
        motor_map = motor_map.taught(code, Lesson(angle_deg, max(LEAST_SPREAD_DEG, SPREAD_PER_GAP * gap_deg)))
    errors_deg = [abs(motor_map.locate(code) - angle_deg) for code, angle_deg in examples]
    return replace(motor_map, error_deg=round(float(np.mean(errors_deg)), 1))


def _labelled_files(folder: Path) -> dict[Path, float]:
    """Each recording's lateral angle: one from behind counts for its mirror image in front."""
    if not folder.is_dir():
        raise TwoEarsError(f"There is no folder {folder}. Name a folder of two-channel recordings.")
    angles_deg = {path: lateral_deg(_azimuth_deg(path, folder)) for path in audio_files(folder)}
    if (count := len(set(angles_deg.values()))) < LEAST_DIRECTIONS:
        raise TwoEarsError(
            f"A map needs recordings from at least {LEAST_DIRECTIONS} directions (every 10° is best), and "
            f"{folder} has {count}. {_NAMING}"
        )
    return angles_deg


def _azimuth_deg(path: Path, folder: Path) -> float:
    """A bare number is the last resort, and a folder's comes first: a take may be called 1.wav."""
    for pattern, name in product(_AZIMUTH_PATTERNS, path.relative_to(folder).with_suffix("").parts):
        if (found := re.search(pattern, name.lower())) and abs(angle_deg := float(found[1])) <= 360:
            return angle_deg
    raise TwoEarsError(f"The name of {path} gives no azimuth. {_NAMING}")


def _read(path: Path) -> np.ndarray:
    with open_ears(path) as reader:
        start = next(reader.blocks(LONGEST_RECORDING_S), np.zeros((1, 2), np.float32))
        if start.any() and np.array_equal(*start.T):
            raise TwoEarsError(f"{path} is mono, and directions need two ears. Use a two-channel recording.")
        return resample(start, reader.sample_rate, SAMPLE_RATE)


def _delay_s(ears: np.ndarray) -> float:
    """The size of the delay between the channels, by the phase transform (Knapp and Carter 1976)."""
    left, right = np.fft.rfft(ears.T, len(ears) + SAMPLE_RATE)
    correlation = np.fft.irfft(np.exp(1j * np.angle(left * right.conj())))
    longest = round(WIDEST_M / SOUND_SPEED_M_S * SAMPLE_RATE)
    lags = np.arange(-longest, longest + 1)
    return abs(int(lags[correlation[lags].argmax()])) / SAMPLE_RATE


def _apparent_spacing_m(delays_s: list[float]) -> float:
    """Near the longest delay, but not at it, in case an echo has misled one recording."""
    spacing_m = float(np.quantile(delays_s, 0.9)) * SOUND_SPEED_M_S
    return round(min(max(spacing_m, NARROWEST_M), WIDEST_M), 3)
