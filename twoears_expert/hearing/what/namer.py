"""Scoring an event with the shipped model and any taught ones together."""

from collections.abc import Sequence

import numpy as np

from twoears_expert.frontend import Request
from twoears_expert.hearing.events import ProtoObject
from twoears_expert.hearing.what.sound_model import SoundModel, probabilities


class Namer:
    """The first model is the base. Later ones were taught against its sounds, so they have the first say.

    It holds no state, so listeners can share one.
    """

    def __init__(self, models: Sequence[SoundModel]) -> None:
        self._models = tuple(models)
        self._claims = [label for model in models for label in model.labels]
        self.labels = tuple(dict.fromkeys(self._claims))
        self.requests: dict[str, Request] = {
            name: request for model in models for name, request in model.requests.items()
        }

    def scores(self, event: ProtoObject) -> dict[str, float]:
        """The probability of each label. What they leave of 1 is the chance that none of them fits."""
        vectors = {features: features.vectors(event) for features in {m.features for m in self._models}}
        base, *taught = (model.log_odds(vectors[model.features], event.level_db) for model in self._models)
        claimed = probabilities(np.concatenate([np.empty(0), *taught]))
        shares = np.concatenate([probabilities(base) * max(1 - claimed.sum(), 0), claimed])

        scores = dict.fromkeys(self.labels, 0.0)
        for label, share in zip(self._claims, shares.tolist(), strict=True):
            scores[label] += share
        return scores
