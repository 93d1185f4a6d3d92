import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from twoears_expert import features
from twoears_expert.frontend.cells import CELL_TRAITS, CellDescriber, frame_peaks
from twoears_expert.geometry import lateral_deg
from twoears_expert.hearing.where.cues import CENTRES_HZ, REQUESTS


def by_formula(cues):
    itd, ild, ic = (cues[name].astype(float) for name in ("itd", "ild", "ic"))
    level_db = 10 * np.log10(cues["ratemap"].astype(float).sum(axis=2) + 1e-14)
    frames, phase = np.arange(len(itd)), 2 * np.pi * CENTRES_HZ * itd
    now = [1.5 * ic * np.cos(phase), 1.5 * ic * np.sin(phase), 2 * np.tanh(ild / 15)]
    peak_db = [(level_db - 0.4 * (frame - frames[:, None]))[: frame + 1].max(axis=0) for frame in frames]
    differences_db = {
        5: level_db - level_db[(frames - 1).clip(0)],
        12: level_db - level_db[(frames - 3).clip(0)],
        20: peak_db - level_db,
        40: level_db.max(axis=1, keepdims=True) - level_db,
    }
    return [
        *now,
        *(one[(frames - 1).clip(0)] for one in now),
        2000 * itd,
        2 * np.log10(np.maximum(1 - ic, 1e-3)) + 2,
        *(2 * np.tanh(difference_db / scale_db) for scale_db, difference_db in differences_db.items()),
        np.ones_like(itd),
    ]


@pytest.mark.parametrize("gain", [1e-5, 1, 1e4])
def test_traits_follow_their_formulas_through_any_chunks(gain, every_instruction_set):
    audio = gain * np.random.default_rng(0).normal(size=(16000, 2)) * np.linspace(0, 1, 16000)[:, None] ** 3
    audio[4000:9000] = 0
    audio[12000:, 1] = np.roll(audio[12000:, 0], 7)
    cues = features(audio, 16000, REQUESTS, hair_cell="halfwave")
    describer = CellDescriber(CENTRES_HZ)
    pieces = [
        describer.describe({name: frames[chunk] for name, frames in cues.items()})
        for chunk in np.s_[:1, 1:3, 3:40, 40:]
    ]
    for name, found, expected in zip(
        CELL_TRAITS, np.concatenate(pieces, axis=1), by_formula(cues), strict=True
    ):
        np.testing.assert_allclose(found, expected, atol=1e-4, err_msg=name)


@given(st.integers(0, 1000), st.sampled_from([4, 72, 144]))
def test_peaks_are_those_of_a_search_over_lateral_angles(seed, azimuths):
    rng, azimuths_deg = np.random.default_rng(seed), np.linspace(-180, 180, azimuths + 1)[1:]
    aside_deg, in_front = lateral_deg(azimuths_deg), abs(azimuths_deg) < 90
    shares = rng.dirichlet(np.full(azimuths, 0.3))
    found = frame_peaks(shares[None], np.array([aside_deg, np.full(azimuths, 6), in_front], np.float32), 2)
    for peak in found:
        top_deg = max(aside_deg, key=lambda one_deg: shares[aside_deg == one_deg].sum())
        part = shares * (abs(aside_deg - top_deg) <= 6)
        assert peak == pytest.approx([part.sum(), part @ aside_deg, part @ in_front], abs=1e-4)
        shares -= part


def test_cues_of_another_size_are_refused():
    cues = features(np.ones((800, 2)), 16000, REQUESTS, channels=16, hair_cell="halfwave")
    with pytest.raises(ValueError, match="describe_cells needs"):
        CellDescriber(CENTRES_HZ).describe(cues)
