"""Training a localiser: a mixture per band and direction, the weighting of cells, and the network."""

import math
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from twoears_expert.formats.head_responses import HeadResponses
from twoears_expert.geometry import apart_deg, lateral_deg
from twoears_expert.hearing.where.cues import BANDS, band_power
from twoears_expert.hearing.where.head_model import AZIMUTHS_DEG, DEFAULT_HEAD_MODEL, HeadModel
from twoears_expert.hearing.where.mixtures import CueMixtures
from twoears_expert.hearing.where.traits import TraitTracker
from twoears_expert.progress import Progress, StagedProgress
from twoears_expert.training.cell_weighting import Frames, fit_weighting
from twoears_expert.training.direction_network import Examples, examples_from, fit_network, untrained_network
from twoears_expert.training.dry_sounds import Recordings, read_recordings
from twoears_expert.training.head_grid import read_training_heads
from twoears_expert.training.head_scenes import LEAST_VENUES, Scene, SceneMaker
from twoears_expert.workers import THIS_PROCESS, Workers

# For each unit of effort.
SCENES_PER_DIRECTION = 12
ROUNDS, MIXED_SCENES = 2, 400  # in each round
WEIGHTING_STEPS, NETWORK_STEPS = 1000, 1000
MOST_MIXTURE_EFFORT = 8  # they gain nothing from more

NETWORK_RATE = 0.003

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

Columns = TypeVar("Columns", Frames, Examples)


def train_head(
    head_paths: Sequence[Path],
    speech_folder: Path | None = None,
    ambience_folder: Path | None = None,
    effort: int = 1,
    seed: int = 0,
    report: StagedProgress = lambda stage, share_done: None,
    sounds_folder: Path | None = None,
    from_scratch: bool = False,
    workers: Workers = THIS_PROCESS,
) -> HeadModel:
    """A model of one head, or of heads in general if several are given.

    The network starts from the shipped one, unless `from_scratch`, which takes an effort of 20 or more.
    """
    heads = read_training_heads(head_paths)
    folders = speech_folder, ambience_folder, sounds_folder
    recordings = Recordings(*(read_recordings(folder) if folder else () for folder in folders))
    rng = np.random.default_rng(seed)

    def stage(name: str, start: float, end: float) -> Progress:
        return lambda share: report(name, start + share * (end - start))

    mixture_effort = min(effort, MOST_MIXTURE_EFFORT)
    scenes_per_head = math.ceil(SCENES_PER_DIRECTION * mixture_effort / len(heads))
    with threadpool_limits(1):  # the matrices are too small for threads to pay
        scenes = SceneMaker(heads, recordings, rng)
        mixtures = _fit_mixtures(
            scenes, scenes_per_head * len(heads), seed, stage("Learning directions", 0, 0.4)
        )
        plans = [(one, place < mixture_effort) for place, one in enumerate(rng.spawn(ROUNDS * effort))]
        rounds = workers.map(
            partial(_hear_round, heads, recordings), plans, stage("Listening to mixtures", 0.4, 0.7)
        )
        frames = _joined([frames for frames, _ in rounds if frames])
        weighting = fit_weighting(
            mixtures,
            frames,
            WEIGHTING_STEPS * mixture_effort,
            rng,
            stage("Learning which cues to trust", 0.7, 0.8),
        )
        start = None if from_scratch else HeadModel.load(DEFAULT_HEAD_MODEL).network
        network = fit_network(
            start or untrained_network(rng),
            _joined([examples for _, examples in rounds]),
            NETWORK_STEPS * effort,
            NETWORK_RATE,
            rng,
            stage("Training the network", 0.8, 1),
        )
    return HeadModel(mixtures, weighting, ", ".join(Path(path).name for path in head_paths), network)


def _fit_mixtures(scenes: SceneMaker, count: int, seed: int, report: Progress) -> CueMixtures:
    classes = []
    for done, azimuth_deg in enumerate(AZIMUTHS_DEG.tolist()):
        report(done / len(AZIMUTHS_DEG))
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


def _hear_round(
    heads: list[HeadResponses], recordings: Recordings, plan: tuple[np.random.Generator, bool]
) -> tuple[Frames | None, Examples]:
    """Mixed scenes in new venues: frames for the weighting, if planned, and examples for the network."""
    rng, with_frames = plan
    some = [heads[place] for place in rng.permutation(len(heads))[:LEAST_VENUES]]
    maker = SceneMaker(some, recordings, rng, vary=len(heads) > 1)
    scenes = [maker.anything() for _ in range(MIXED_SCENES)]
    return _joined(list(map(_frames, scenes))) if with_frames else None, _joined(
        list(map(examples_from, scenes))
    )


def _frames(scene: Scene) -> Frames:
    traits = TraitTracker().describe(scene.cues).swapaxes(0, 1)
    return Frames(scene.cues["itd"], scene.cues["ild"], traits, payoffs(scene))


def _joined(parts: list[Columns]) -> Columns:
    return type(parts[0])(*map(np.concatenate, zip(*parts, strict=True)))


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
