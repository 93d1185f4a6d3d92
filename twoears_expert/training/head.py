"""Training a localiser: first a mixture per band and direction, then the weighting of cells."""

import math
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from twoears_expert.geometry import apart_deg, lateral_deg
from twoears_expert.hearing.where.cues import BANDS, band_power
from twoears_expert.hearing.where.head_model import AZIMUTHS_DEG, HeadModel
from twoears_expert.hearing.where.mixtures import CueMixtures
from twoears_expert.hearing.where.traits import TraitTracker
from twoears_expert.training.cell_weighting import Frames, fit_weighting
from twoears_expert.training.dry_sounds import Recordings, read_recordings
from twoears_expert.training.head_grid import read_training_heads
from twoears_expert.training.head_scenes import Scene, SceneMaker

# For each unit of effort.
SCENES_PER_DIRECTION = 12
MIXED_SCENES = 400
WEIGHTING_STEPS = 1000

COMPONENTS = 8
EM_ITERATIONS = 12
DIRECT_CELL_SHARE = 0.35  # a mixture is fitted to this part of its cells: those with the most direct sound
CUE_UNITS = np.array([0.1, 2.0])  # ms and dB that count alike in fitting
LEAST_DEVIATION = 0.2  # in those units, so that no component falls between the look-up table's steps

# What a frame's bet returns, beside 1 for the exact direction of a sounding source.
TOLERANCE_DEG = 4.0
MIRROR_PAYOFF = 0.5
ABSTAINING_PAYOFF = 0.2
LEAST_PAYOFF = 0.002
SOUNDING_SHARE = 0.1

Report = Callable[[str, float], None]


def train_head(
    head_paths: Sequence[Path],
    speech_folder: Path | None = None,
    ambience_folder: Path | None = None,
    effort: int = 1,
    seed: int = 0,
    report: Report = lambda stage, share_done: None,
) -> HeadModel:
    """A model of one head, or of heads in general if several are given."""
    heads = read_training_heads(head_paths)
    recordings = Recordings(
        speech=read_recordings(speech_folder) if speech_folder else (),
        ambience=read_recordings(ambience_folder) if ambience_folder else (),
    )
    rng = np.random.default_rng(seed)
    scenes = SceneMaker(heads, recordings, rng)
    scenes_per_head = math.ceil(SCENES_PER_DIRECTION * effort / len(heads))
    with threadpool_limits(1):  # the matrices are too small for threads to pay
        mixtures = _fit_mixtures(scenes, scenes_per_head * len(heads), seed, report)
        frames = _mixed_frames(scenes, effort, report)
        weighting = fit_weighting(
            mixtures,
            frames,
            WEIGHTING_STEPS * effort,
            rng,
            lambda share: report("Learning which cues to trust", 0.9 + 0.1 * share),
        )
    return HeadModel(mixtures, weighting, trained_on=", ".join(Path(path).name for path in head_paths))


def _fit_mixtures(scenes: SceneMaker, count: int, seed: int, report: Report) -> CueMixtures:
    classes = []
    for done, azimuth_deg in enumerate(AZIMUTHS_DEG.tolist()):
        report("Learning directions", 0.7 * done / len(AZIMUTHS_DEG))
        cells = _direct_cells([scenes.lone_talker(azimuth_deg) for _ in range(count)])
        classes.append(fit_bands(cells, seed))
    classes.append(fit_bands(_cells([scenes.diffuse_noise() for _ in range(2 * count)]), seed))
    return CueMixtures(*(np.stack(values, axis=1, dtype=np.float32) for values in zip(*classes, strict=True)))


def fit_bands(cells: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weights, means and deviations of each band's mixture, from (frame, band, 2) ITDs and ILDs."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopped early on purpose
        fitted = [
            GaussianMixture(
                COMPONENTS,
                covariance_type="diag",
                reg_covar=LEAST_DEVIATION**2,
                max_iter=EM_ITERATIONS,
                init_params="k-means++",
                random_state=seed,
            ).fit(cells[:, band] / CUE_UNITS)
            for band in range(BANDS)
        ]
    return (
        np.array([mixture.weights_ for mixture in fitted]),
        np.array([mixture.means_ for mixture in fitted]) * CUE_UNITS,
        np.sqrt([mixture.covariances_ for mixture in fitted]) * CUE_UNITS,
    )


def _cells(scenes: list[Scene]) -> np.ndarray:
    return np.concatenate([np.dstack([1000 * scene.cues["itd"], scene.cues["ild"]]) for scene in scenes])


def _direct_cells(scenes: list[Scene]) -> np.ndarray:
    shares = np.concatenate([scene.direct_shares[0] for scene in scenes])
    most_direct = np.argsort(-shares, axis=0)[: round(DIRECT_CELL_SHARE * len(shares))]
    return np.take_along_axis(_cells(scenes), most_direct[..., None], axis=0)


def _mixed_frames(scenes: SceneMaker, effort: int, report: Report) -> Frames:
    count = MIXED_SCENES * effort
    parts = []
    for done in range(count):
        report("Listening to mixtures", 0.7 + 0.2 * done / count)
        scene = scenes.anything()
        traits = TraitTracker().describe(scene.cues).swapaxes(0, 1)
        parts.append(Frames(scene.cues["itd"], scene.cues["ild"], traits, payoffs(scene)))
    return Frames(*(np.concatenate(values) for values in zip(*parts, strict=True)))


def payoffs(scene: Scene) -> np.ndarray:
    """By frame, what a bet on each direction returns, and then a bet on none."""
    power = band_power(scene.cues)
    returns = np.full((len(power), len(AZIMUTHS_DEG) + 1), LEAST_PAYOFF, np.float32)
    returns[:, -1] = 1
    for azimuth_deg, shares in zip(scene.azimuths_deg, scene.direct_shares, strict=True):
        sounding = shares.mean(axis=1) > SOUNDING_SHARE
        returns[sounding, :-1] = np.maximum(returns[sounding, :-1], _closeness(azimuth_deg))
        returns[sounding, -1] = ABSTAINING_PAYOFF
    return returns


def _closeness(azimuth_deg: float) -> np.ndarray:
    lateral_error_deg = abs(lateral_deg(AZIMUTHS_DEG) - lateral_deg(azimuth_deg))
    is_mirrored = apart_deg(AZIMUTHS_DEG, np.array(azimuth_deg)) > lateral_error_deg
    return np.exp(-((lateral_error_deg / TOLERANCE_DEG) ** 2) / 2) * np.where(is_mirrored, MIRROR_PAYOFF, 1)
