from itertools import combinations

import numpy as np
import pytest

from twoears_expert.hearing.events import SAMPLE_RATE
from twoears_expert.hearing.what import harmonics
from twoears_expert.hearing.what.feature_set import DEFAULT_FAMILIES, FAMILIES, FeatureSet
from twoears_expert.hearing.what.statistics import in_octaves, l_moments, power_spectrum
from twoears_expert.hearing.what.view import EventView
from twoears_expert.training.event_scenes import find_events

EVERYTHING = FeatureSet(tuple(FAMILIES))


def heard(dry, gain=0.05):
    ears = np.pad(dry, SAMPLE_RATE)[:, None].repeat(2, axis=1)
    ears += np.random.default_rng(0).normal(0, 0.003, ears.shape)
    (event,) = find_events((gain * ears).astype(np.float32), EVERYTHING.requests)
    return event


def noise(duration_s):
    return np.random.default_rng(1).standard_normal(round(duration_s * SAMPLE_RATE))


def test_l_moments_equal_their_definition_over_all_subsamples():
    values = np.random.default_rng(0).exponential(size=9)
    two, three, four = (np.sort(list(combinations(values, size))).mean(axis=0) for size in (2, 3, 4))
    scale = two @ [-1, 1] / 2
    expected = [values.mean(), scale, three @ [1, -2, 1] / 3 / scale, four @ [-1, 3, -3, 1] / 4 / scale]
    np.testing.assert_allclose(l_moments(values[:, None])[:, 0], expected, rtol=2e-3)


def test_a_modulation_falls_in_its_octave_with_its_power():
    wave = np.sin(2 * np.pi * 6.25 * np.arange(256) / 100)[:, None]
    octaves = in_octaves(power_spectrum(wave, 128), 6)[:, 0]  # centred up to 25 Hz
    np.testing.assert_allclose(octaves, [0, 0, 0, 0.25, 0, 0], atol=1e-4)


@pytest.mark.parametrize("pitch_hz", [110, 220, 500])
def test_pitch_is_found_without_the_fundamental(pitch_hz):
    phase = 2 * np.pi * pitch_hz * np.arange(SAMPLE_RATE) / SAMPLE_RATE
    *_, pitch, _, _ = harmonics.harmonics(EventView(heard(sum(np.sin(n * phase) for n in range(2, 8)))))
    assert harmonics.PITCHES_HZ[round(pitch[0])] == pytest.approx(pitch_hz, rel=0.04)


@pytest.mark.parametrize("duration_s", [0.01, 0.3, 6])
def test_every_family_is_finite_and_as_wide_as_it_says(duration_s):
    event = heard(noise(0.002 + duration_s))
    for stretch in event, event.part(event.start_s, event.start_s + 0.01):
        for name, family in FAMILIES.items():
            vectors = FeatureSet((name,)).vectors(stretch)
            assert vectors.shape == (1, family.width) and np.isfinite(vectors).all(), name


def test_the_default_features_do_not_depend_on_the_recording_level():
    loud, quiet = (FeatureSet(DEFAULT_FAMILIES).vectors(heard(noise(1), gain)) for gain in (1 / 8, 1 / 512))
    np.testing.assert_allclose(loud, quiet, atol=0.02)


def test_blocks_cover_the_loudest_four_seconds():
    tone = 3 * np.sin(2 * np.pi * 500 * np.arange(round(4.2 * SAMPLE_RATE)) / SAMPLE_RATE)
    features = FeatureSet(("spectrum",), block_s=0.5)
    blocks = features.vectors(heard(np.concatenate([noise(2), tone])))
    band = abs(features.requests["ratemap"].centres_hz(SAMPLE_RATE) - 500).argmin()
    assert blocks[:, :32].argmax(axis=1).tolist() == [band] * 8
