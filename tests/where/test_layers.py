import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from twoears_expert.frontend.cells import CELL_TRAITS
from twoears_expert.frontend.layers import Layer, softmax
from twoears_expert.hearing.where import DEFAULT_HEAD_MODEL, HeadModel
from twoears_expert.training.direction_network import activity

sizes = st.integers(1, 40)


@given(st.integers(1, 3), sizes, sizes, st.integers(0, 25))
def test_a_layer_is_a_product_of_matrices(every_instruction_set, groups, units, inputs, frames):
    rng = np.random.default_rng(0)
    weights, biases = rng.normal(size=(groups, units, inputs)), rng.normal(size=units)
    values = rng.normal(size=(inputs, frames, groups)).astype(np.float32)
    expected = np.maximum(np.einsum("gui,ifg->guf", weights, values) + biases[:, None], -1)
    found = Layer(weights, biases, lowest=-1)(values)
    np.testing.assert_allclose(found, expected.reshape(groups * units, frames, 1), atol=2e-3)


def test_inputs_of_another_size_are_refused():
    with pytest.raises(ValueError, match="layer needs"):
        Layer(np.ones((4, 3)))(np.ones((5, 1, 1), np.float32))


def test_the_network_says_in_use_what_it_said_in_training():
    model = HeadModel.load(DEFAULT_HEAD_MODEL)
    values = inputs = np.random.default_rng(0).normal(size=(len(CELL_TRAITS), 23, 32)).astype(np.float32)
    for layer in model.layers:
        values = layer(values)
    expected = activity(model.network, inputs.transpose(2, 0, 1))[-1]
    np.testing.assert_allclose(special.softmax(values[..., 0], axis=0), expected, atol=2e-3)


def test_softmax_equals_scipy_s():
    scores = np.random.default_rng(0).normal(0, 30, (5, 9))
    np.testing.assert_allclose(softmax(scores), special.softmax(scores, axis=1), atol=1e-12)
