import numpy as np
import pytest
from stage import RATE, talker

from twoears_expert.frontend import FrontEnd
from twoears_expert.hearing.where import DEFAULT_HEAD_MODEL, HeadModel
from twoears_expert.hearing.which.masks import source_masks

MODEL = HeadModel.load(DEFAULT_HEAD_MODEL)
LEFT, RIGHT = talker(30), talker(-30, "female_1")


def cues(ears):
    frames = FrontEnd(RATE, MODEL.requests.values()).process(ears)
    return {name: frames[request] for name, request in MODEL.requests.items()}


def masks(ears, azimuths_deg, fragments=None):
    heard = cues(ears)
    aims_deg = np.add.outer(azimuths_deg, np.zeros(len(heard["itd"])))
    return source_masks(
        MODEL, heard, aims_deg, np.zeros(heard["itd"].shape, int) if fragments is None else fragments
    )


def test_masks_agree_with_the_ideal_one_and_ignore_front_and_back():
    left, right = (cues(ears)["ratemap"].sum(axis=-1) for ears in (LEFT, RIGHT))
    shares = masks(LEFT + RIGHT, [30, -30]).shares
    assert np.average((shares[0] > 0.5) == (left > right), weights=left + right) > 0.9
    np.testing.assert_allclose(shares.sum(axis=0), 1, atol=1e-5)
    np.testing.assert_array_equal(masks(LEFT + RIGHT, [150, -30]).shares, shares)


def test_a_fragment_draws_its_cells_together():
    left, right = (cues(ears)["ratemap"].sum(axis=-1) for ears in (LEFT, RIGHT))
    mostly_left = left > 2 * right
    alone, helped = (masks(LEFT + RIGHT, [30, -30], one).shares[0] for one in (None, 7 * mostly_left))
    assert (helped[mostly_left] >= alone[mostly_left] - 1e-6).all()
    assert helped[mostly_left].mean() > alone[mostly_left].mean()
    assert helped[~mostly_left] == pytest.approx(alone[~mostly_left])


def test_a_silent_source_is_absent_and_silence_is_harmless():
    glimpses = masks(LEFT, [30, -30]).glimpses.mean(axis=1)
    assert glimpses[0] > 0.2 > 0.005 > glimpses[1]
    assert np.isfinite(masks(0 * LEFT, [30, -30]).shares).all()
