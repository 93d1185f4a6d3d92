import numpy as np
import pytest
from scipy.signal import csd, welch

from twoears_expert.formats.sofa import default_head
from twoears_expert.world.diffuse import coloured_noise, diffuse_noise

RATE = 16000


@pytest.mark.parametrize("sound", ["white", "pink", np.random.default_rng(1).laplace(size=9 * RATE)])
def test_the_ears_are_as_coherent_as_independent_sources_would_make_them(sound):
    head = default_head()
    ears = diffuse_noise(head, 20 * RATE, np.random.default_rng(0), sound)
    cross = csd(*ears.T, nperseg=512)[1] / np.sqrt(welch(ears.T, nperseg=512)[1].prod(axis=0))
    left, right = np.fft.rfft(head.ir, 512).transpose(1, 0, 2)
    expected = (left.conj() * right).sum(0) / np.sqrt((abs(left) ** 2).sum(0) * (abs(right) ** 2).sum(0))
    assert np.abs(cross - expected)[3:-10].mean() < 0.08
    assert np.sqrt(np.mean(ears**2)) == pytest.approx(1, rel=1e-4)


@pytest.mark.parametrize(("colour", "slope"), [("white", 0), ("pink", -1)])
def test_colours_have_their_spectral_slope(colour, slope):
    noise = coloured_noise(colour, 5 * RATE, RATE, np.random.default_rng(0))
    frequency_hz, power = welch(noise, RATE)
    assert np.polyfit(np.log(frequency_hz[3:-1]), np.log(power[3:-1]), 1)[0] == pytest.approx(slope, abs=0.05)
    assert noise.std() == pytest.approx(1, abs=0.05)
