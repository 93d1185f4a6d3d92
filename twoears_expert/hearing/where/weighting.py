"""Combining the bands of a frame: the report's product of likelihoods, with a learnt say for each cell."""

from typing import NamedTuple

import numpy as np

from twoears_expert.frontend.layers import softmax


class CellWeighting(NamedTuple):
    """A small network from a cell's traits to its weight, and to its vote for "no direction"."""

    hidden_weights: np.ndarray  # (unit, trait)
    hidden_biases: np.ndarray  # (unit, 1)
    output_weights: np.ndarray  # (2, unit)
    output_biases: np.ndarray  # (2, 1)

    def judge(self, traits: np.ndarray, log_ratios: np.ndarray) -> "Judgement":
        """Weigh (trait, frame, band) traits and (frame, band, direction) log-likelihood ratios."""
        frames, bands, directions = log_ratios.shape
        hidden = np.maximum(self.hidden_weights @ traits.reshape(len(traits), -1) + self.hidden_biases, 0)
        trust, doubt = (self.output_weights @ hidden + self.output_biases).reshape(2, frames, bands)
        weights = (1 + np.tanh(trust)) / 2

        scores = np.empty((frames, directions + 1), np.float32)
        scores[:, :-1] = (weights[:, None] @ log_ratios)[:, 0]
        scores[:, -1] = doubt.sum(axis=1)
        return Judgement(softmax(scores), weights, hidden)


class Judgement(NamedTuple):
    """Each frame's posterior, and the steps towards it that training needs."""

    posterior: np.ndarray  # (frame, class): the directions, then "no direction"
    weights: np.ndarray  # (frame, band), from 0 to 1
    hidden: np.ndarray  # (unit, cell)
