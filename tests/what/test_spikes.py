from itertools import permutations

import numpy as np
import pytest

from twoears_expert.errors import TwoEarsError
from twoears_expert.hearing.what import SoundModel
from twoears_expert.hearing.what.feature_set import FeatureSet
from twoears_expert.hearing.what.spikes import (
    SPIKES,
    WEIGHTS,
    hungarian_distances,
    matching_pursuit,
    shifted_kernels,
)
from twoears_expert.training.sounds.examples import Examples
from twoears_expert.training.sounds.pipeline import Recipe, train


def test_the_distance_is_the_least_over_all_pairings():
    codes = np.random.default_rng(0).random((3, 5, 3))
    expected = [
        [
            min((np.square(one - list(order)) @ WEIGHTS).mean() for order in permutations(other))
            for other in codes
        ]
        for one in codes
    ]
    np.testing.assert_allclose(hungarian_distances(codes, codes), expected, atol=1e-7)


def test_the_pursuit_finds_planted_kernels_strongest_first():
    in_time, in_bands = shifted_kernels(80, 2), shifted_kernels(32, 1.5)
    planted = [(3, 40, 20), (2, 10, 5), (0.5, 70, 20)]
    image = sum(size * np.outer(in_time[frame], in_bands[band]) for size, frame, band in planted)
    code = matching_pursuit(image, in_time, in_bands, 4)
    np.testing.assert_allclose(code[:3], planted, atol=1e-4)
    assert code[3, 0] < 1e-4


def sweeps(seed):
    """Rising, falling and level rows of spikes, in any order, so that no column tells them apart."""
    rng, classes = np.random.default_rng(seed), np.arange(96) % 3
    times = rng.random((96, SPIKES))
    bands = 0.5 + (times - 0.5) * np.array([1, -1, 0])[classes, None]
    vectors = np.stack([rng.random(times.shape), times, bands], axis=-1).reshape(96, -1).astype(np.float32)
    labels = np.array(["rising", "falling", "unknown"])[classes]
    return Examples(vectors, labels, np.arange(96), np.arange(96), np.ones(96), np.ones(96))


def test_a_saved_model_names_codes_whatever_the_order_of_their_spikes(tmp_path):
    labels = ("rising", "falling")
    train(sweeps(0), labels, Recipe(trainer="spikes")).model.save(tmp_path / "model.npz")
    model, fresh = SoundModel.load(tmp_path / "model.npz"), sweeps(1)
    log_odds = [[*model.log_odds(vector[None], 20), 0] for vector in fresh.vectors]
    assert np.mean(np.argmax(log_odds, axis=1) == fresh.classes(labels)) > 0.95


@pytest.mark.parametrize("choice", [{"features": FeatureSet(("gfcc",))}, {"selection": "lasso"}])
def test_the_trainer_takes_no_other_features(choice):
    with pytest.raises(TwoEarsError, match="Leave out --features"):
        Recipe(trainer="spikes", **choice)
