"""Training the mask network: Adam on the cross-entropy, one stretch of one mixture at a time."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np

from twoears_expert.hearing.events.proto_object import BANDS
from twoears_expert.hearing.which.band_classifiers import logistic
from twoears_expert.hearing.which.mask_network import REACHES, VIEWS, Layer, MaskNetwork
from twoears_expert.progress import Progress
from twoears_expert.training.adam import descend
from twoears_expert.training.masks.lessons import Lesson, end_to_end

CHANNELS = 24
PASSES, STRETCH_FRAMES = 8, 128
FRESH_RATE, ADAPTING_RATE = 3e-3, 1.2e-3
WHITENING_LESSONS, WHITENING_RIDGE = 100, 0.01


def fit_network(
    lessons: Sequence[Lesson], progress: Progress, start: MaskNetwork | None = None
) -> MaskNetwork:
    """From random weights, or more gently from those of `start`."""
    rng = np.random.default_rng(0)
    # The cues rise and fall together, so the network learns on whitened ones.
    sample = end_to_end(lessons, WHITENING_LESSONS).cues.astype(np.float32)
    sample = sample.reshape(len(sample), -1)
    centres = sample.mean(axis=1)
    colour = np.linalg.cholesky(np.cov(sample) + WHITENING_RIDGE * np.eye(len(sample))).astype(np.float32)
    whitener = np.linalg.inv(colour)
    network = _on_other_cues(deepcopy(start), colour, centres) if start else random_network(len(sample), rng)

    order = np.concatenate([rng.permutation(len(lessons)) for _ in range(PASSES)])
    waiting = iter(order)

    def gradient() -> list[np.ndarray]:
        cues, ideal = lessons[next(waiting)]
        first = rng.integers(max(ideal.shape[1] - STRETCH_FRAMES, 0) + 1)
        frames = slice(first, first + STRETCH_FRAMES)
        whitened = np.tensordot(whitener, cues[..., frames] - centres[:, None, None], 1)
        slopes = gradients(network, whitened, ideal[:, frames])
        return [slopes[name] for name in network.AXES]

    weights = [getattr(network, name) for name in network.AXES]
    descend(weights, gradient, len(order), ADAPTING_RATE if start else FRESH_RATE, 0, progress)
    return _on_other_cues(network, whitener, -whitener @ centres)


def random_network(cues: int, rng: np.random.Generator, channels: int = CHANNELS) -> MaskNetwork:
    """Its channels start by blending neighbouring bands, from the nearest few to most of them."""
    layers, bands = len(REACHES), np.arange(BANDS)
    widths = np.geomspace(0.7, 12, channels)[:, None, None]
    blends = np.exp(-np.square((bands[:, None] - bands) / widths).clip(max=20) / 2)
    arrays = (
        rng.normal(0, 0.25, (channels, cues)),
        np.zeros(channels),
        [blends / blends.sum(axis=2, keepdims=True)] * layers,
        rng.normal(0, 0.5 / np.sqrt(VIEWS * channels), (layers, channels, VIEWS, channels)),
        rng.normal(0, 0.02, (layers, channels, channels)),
        np.zeros((layers, channels, BANDS)),
        rng.normal(0, 0.02, channels),
        np.zeros(BANDS),
    )
    return MaskNetwork(*(np.array(array, np.float32) for array in arrays))


def gradients(network: MaskNetwork, cues: np.ndarray, ideal: np.ndarray) -> dict[str, np.ndarray]:
    """Of the mean cross-entropy, by back-propagation."""
    layers: list[Layer] = []
    errors = (logistic(network.log_odds(cues, layers)) - ideal) / ideal.size
    slopes = {name: np.empty_like(getattr(network, name)) for name in network.AXES}
    slopes["outlet"] = np.tensordot(layers[-1].views[0] + layers[-1].added, errors, 2)
    slopes["outlet_biases"] = errors.sum(axis=1)

    by_state = network.outlet[:, None, None] * errors
    channels = len(by_state)
    for number in reversed(range(len(layers))):
        (views, means, added), reach = layers[number], REACHES[number]
        by_added = by_state * (added > 0)
        slopes["biases"][number] = by_band = by_added.sum(axis=2)
        slopes["mean_weights"][number] = by_band @ means.T
        by_cell = by_added.reshape(channels, -1)
        slopes["view_weights"][number].flat = by_cell @ views.reshape(VIEWS * channels, -1).T
        by_view = (network.view_weights[number].reshape(channels, -1).T @ by_cell).reshape(views.shape)
        slopes["blends"][number] = by_view[1] @ views[0].mT

        by_state += by_view[0]
        by_state += network.blends[number].mT @ by_view[1]
        by_state[..., :-reach] += by_view[2, ..., reach:]
        by_state[..., reach:] += by_view[3, ..., :-reach]
        by_state += (network.mean_weights[number].T @ by_band / ideal.shape[1])[..., None]
    slopes["intake"] = by_state.reshape(channels, -1) @ cues.reshape(len(cues), -1).T
    slopes["intake_biases"] = by_state.sum(axis=(1, 2))
    return slopes


def _on_other_cues(network: MaskNetwork, matrix: np.ndarray, offsets: np.ndarray) -> MaskNetwork:
    """The network that answers x as this one answers `matrix @ x + offsets`."""
    return replace(
        network,
        intake=network.intake @ matrix,
        intake_biases=network.intake_biases + network.intake @ offsets,
    )
