"""Teaching the localiser's network which directions sound in a frame."""

from typing import NamedTuple

import numpy as np

from twoears_expert.frontend.cells import CELL_TRAITS, CellDescriber
from twoears_expert.frontend.layers import softmax
from twoears_expert.geometry import apart_deg
from twoears_expert.hearing.where.cues import BANDS, CENTRES_HZ
from twoears_expert.hearing.where.network import NETWORK_AZIMUTHS_DEG, DirectionNetwork
from twoears_expert.progress import Progress
from twoears_expert.training.adam import descend
from twoears_expert.training.head_scenes import MOST_SOURCES, Scene

BAND_UNITS, UNITS = 24, 256
BATCH_FRAMES = 512
WEIGHT_DECAY = 0.05
INPUT_STEP = np.float32(1 / 30)  # inputs are kept as bytes, or hours of them would not fit in memory

# A source counts fully once it dominates a few bands, so a weak talker weighs as much as a loud one.
DOMINATING_SHARES = (0.35, 0.75)
TELLING_BANDS = (0.7, 5)
TARGET_WIDTH_DEG = 1.5


class Examples(NamedTuple):
    """Frames, along the first axis."""

    inputs: np.ndarray  # (frame, band × input), in INPUT_STEP
    azimuths_deg: np.ndarray  # (frame, source), whole
    shares: np.ndarray  # (frame, source), which sum to 1 at most


def examples_from(scene: Scene) -> Examples:
    traits = CellDescriber(CENTRES_HZ).describe(scene.cues)
    inputs = traits.transpose(1, 2, 0).reshape(-1, BANDS * len(CELL_TRAITS))
    count = len(scene.azimuths_deg)
    azimuths_deg = np.zeros((len(inputs), MOST_SOURCES), np.int16)
    shares = np.zeros(azimuths_deg.shape, np.float32)
    azimuths_deg[:, :count] = scene.azimuths_deg
    bands = np.interp(scene.direct_shares, DOMINATING_SHARES, (0, 1)).sum(axis=2).T
    shares[:, :count] = np.interp(bands, TELLING_BANDS, (0, 1))
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
    return Examples(
        np.rint(inputs / INPUT_STEP).clip(-127, 127).astype(np.int8, order="C"), azimuths_deg, shares
    )


def untrained_network(rng: np.random.Generator) -> DirectionNetwork:
    def weights(gain: float, *shape: int) -> np.ndarray:
        return rng.normal(0, (gain / shape[-1]) ** 0.5, shape).astype(np.float32)

    layers = [
        weights(2, UNITS, BANDS * BAND_UNITS),
        weights(2, UNITS, UNITS),
        weights(0.1, len(NETWORK_AZIMUTHS_DEG) + 1, UNITS),
    ]
    with_biases = (part for layer in layers for part in (layer, np.zeros((len(layer), 1), np.float32)))
    return DirectionNetwork(weights(1, BANDS, BAND_UNITS, len(CELL_TRAITS)), *with_biases)


def fit_network(
    start: DirectionNetwork,
    examples: Examples,
    steps: int,
    learning_rate: float,
    rng: np.random.Generator,
    report: Progress,
) -> DirectionNetwork:
    network = DirectionNetwork(*map(np.copy, start))
    # A row for each whole azimuth, from 0 round to -1.
    bumps = np.exp(
        -np.minimum(
            (apart_deg(np.arange(360.0)[:, None], NETWORK_AZIMUTHS_DEG) / TARGET_WIDTH_DEG) ** 2 / 2, 30
        )
    )
    bumps = (bumps / bumps.sum(axis=1, keepdims=True)).astype(np.float32)

    def batch_gradient() -> DirectionNetwork:
        chosen = rng.integers(len(examples.inputs), size=BATCH_FRAMES)
        inputs, azimuths_deg, shares = (values[chosen] for values in examples)
        targets = np.c_[(shares[:, None] @ bumps[azimuths_deg])[:, 0], 1 - shares.sum(axis=1)]
        return gradient(
            network, (inputs.T.copy() * INPUT_STEP).reshape(BANDS, len(CELL_TRAITS), -1), targets.T
        )

    descend(network, batch_gradient, steps, learning_rate, WEIGHT_DECAY, report)
    return network


def activity(network: DirectionNetwork, inputs: np.ndarray) -> list[np.ndarray]:
    """Of each layer by (unit, frame), from (band, input, frame), with weights that are not yet rounded."""
    in_bands = np.maximum(network.band_weights @ inputs, 0).reshape(-1, inputs.shape[2])
    first = np.maximum(network.first_weights @ in_bands + network.first_biases, 0)
    second = np.maximum(network.second_weights @ first + network.second_biases, 0)
    return [in_bands, first, second, softmax(network.last_weights @ second + network.last_biases, axis=0)]


def gradient(network: DirectionNetwork, inputs: np.ndarray, targets: np.ndarray) -> DirectionNetwork:
    """Of the mean cross-entropy with the (class, frame) targets."""
    *hidden, shares = activity(network, inputs)
    by_unit = (shares - targets) / shares.shape[1]
    slopes: list[np.ndarray] = []
    for weights, below in zip(network[5::-2], hidden[::-1], strict=True):
        slopes = [by_unit @ below.T, by_unit.sum(axis=1, keepdims=True), *slopes]
        by_unit = (weights.T @ by_unit) * (below > 0)
    by_band_unit = by_unit.reshape(BANDS, -1, shares.shape[1])
    return DirectionNetwork(by_band_unit @ inputs.transpose(0, 2, 1), *slopes)
