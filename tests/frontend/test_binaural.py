import numpy as np
import pytest
from numpy.testing import assert_allclose

from twoears_expert.frontend import features

pytestmark = pytest.mark.usefixtures("every_instruction_set")


@pytest.mark.parametrize("method", ["none", "halfwave", "dau"])
@pytest.mark.parametrize(("size", "max_lag"), [(320, 18), (322, 19), (50, 49), (64, 1), (64, 0), (100, 20)])
def test_cross_correlation_is_numpys(noise, method, size, max_lag):
    found = features(
        noise[:1000], 16000, ["hair_cell", "ccf"], 18, hair_cell=method,
        frame_s=size / 16000, max_delay_s=max_lag / 16000, window="hamming",
    )  # fmt: skip
    assert found["ccf"].shape == ((1000 - size) // 160 + 1, 18, 2 * max_lag + 1)
    for frame, channel in np.ndindex(found["ccf"].shape[:2]):
        left, right = found["hair_cell"][160 * frame :][:size, channel].T * np.hamming(size)
        sums = np.correlate(np.pad(left, max_lag), right)
        expected = sums / (np.linalg.norm(left) * np.linalg.norm(right) + np.finfo(float).eps)
        assert abs(found["ccf"][frame, channel] - expected).max() < 5e-6


def test_itd_and_ic_are_the_top_of_a_parabola_except_at_the_ends(noise):
    found = features(noise[:1600], 16000, ["ccf", "itd", "ic"], max_delay_s=4 / 16000)
    at_an_end = []
    for unit in np.ndindex(found["itd"].shape):
        curve = found["ccf"][unit].astype(float)
        top = curve.argmax()
        lag, height = top - 4, curve[top]
        at_an_end.append(top in (0, 8))
        if not at_an_end[-1]:
            parabola = np.polyfit(lag + np.arange(-1, 2), curve[top - 1 : top + 2], 2)
            lag = -parabola[1] / (2 * parabola[0])
            height = np.polyval(parabola, lag)
        assert (found["itd"][unit] * 16000, found["ic"][unit]) == pytest.approx((lag, height), abs=1e-4)
    assert any(at_an_end) and not all(at_an_end)


def test_a_source_on_the_right_gives_positive_differences(noise):
    right = noise[:, 1]
    late = features(np.c_[np.roll(right, 5), right], 16000, ["itd", "ic"], hair_cell="halfwave")
    assert np.median(late["itd"]) * 16000 == pytest.approx(5, abs=0.05)
    assert np.median(late["ic"]) > 0.99
    assert_allclose(features(np.c_[right / 2, right], 16000, "ild")["ild"], 20 * np.log10(2), atol=1e-3)


def test_silence_has_no_direction():
    for values in features(np.zeros((800, 2)), 16000, ["ccf", "itd", "ild", "ic"]).values():
        assert len(values) == 4 and not values.any()
