import numpy as np
import pytest
from scipy.ndimage import find_objects, label

from twoears_expert import features
from twoears_expert.hearing.events.edges import edge_map, edge_maps, offset_s, onset_s
from twoears_expert.training.event_scenes import find_events

RATE = 16000


def burst(envelope):
    noise = np.random.default_rng(0).standard_normal((3 * RATE, 2))
    return (noise * (0.001 + 0.05 * envelope(np.arange(3 * RATE) / RATE))[:, None]).astype(np.float32)


@pytest.mark.parametrize("least_bands", [1, 3, 5])
@pytest.mark.parametrize("seed", range(5))
def test_fronts_are_the_connected_regions_of_the_strongest_changes(seed, least_bands):
    strength_db = np.random.default_rng(seed).uniform(0, 6, (60, 32))
    peaks = np.array(
        [
            (row >= 3) & (row == strength_db[max(n - 3, 0) : n + 4].max(axis=0))
            for n, row in enumerate(strength_db)
        ]
    )
    regions, _ = label(peaks, np.ones((3, 3)))
    wide = [
        n for n, (_, bands) in enumerate(find_objects(regions), 1) if bands.stop - bands.start >= least_bands
    ]
    assert wide
    np.testing.assert_array_equal(edge_map(strength_db, least_bands=least_bands), np.isin(regions, wide))


def test_the_maps_are_those_of_the_front_ends_onsets_and_offsets():
    found = features(
        burst(lambda t: (t > 1) & (t < 2)), RATE, ["ratemap", "onset", "offset"], max_change_db=200
    )
    for made, name in zip(edge_maps(found["ratemap"][..., 0]), ["onset", "offset"], strict=True):
        assert made.any()
        np.testing.assert_array_equal(made, edge_map(found[name][..., 0]))


def test_a_burst_is_bounded_by_its_edges():
    (event,) = find_events(burst(lambda t: (t > 1) & (t < 2)))
    assert (onset_s(event), offset_s(event)) == pytest.approx((1, 2), abs=0.025)
    assert event.start_s < 0.97


def test_a_swell_has_no_edges():
    (event,) = find_events(burst(lambda t: np.exp(-20 * np.square(t - 1.5))))
    assert (onset_s(event), offset_s(event)) == pytest.approx((event.start_s, event.end_s), abs=0.1)
