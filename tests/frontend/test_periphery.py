"""Filterbank, hair cells and ratemap against SciPy in double precision."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import butter, hilbert, lfilter

from twoears_expert.frontend import HAIR_CELLS, Request, features


def complex_gammatone(audio, rate, centres_hz):
    bands = []
    for hz in centres_hz:
        pole = np.exp(-2 * np.pi * (1.018 * (24.7 + 0.108 * hz) + 1j * hz) / rate)
        band = audio.astype(complex)
        for _ in range(4):
            band = lfilter([1 - abs(pole)], [1, -pole], band, axis=0)
        bands.append(2 * band)
    return np.stack(bands, axis=1)


def low_pass(signal, order, hz, times=1):
    for _ in range(times):
        signal = lfilter(*butter(order, hz, fs=16000), signal, axis=0)
    return signal


HAIR_CELL_FORMULAS = {
    "none": lambda z: z.real,
    "halfwave": lambda z: z.real.clip(0),
    "fullwave": lambda z: abs(z.real),
    "square": lambda z: z.real**2,
    "hilbert": abs,
    "joergensen": lambda z: low_pass(abs(z), 1, 150),
    "dau": lambda z: low_pass(z.real.clip(0), 2, 1000),
    "breebaart": lambda z: low_pass(z.real.clip(0), 1, 2000, times=5),
    "bernstein": lambda z: low_pass((z.real * abs(z) ** -0.77).clip(0) ** 2, 2, 425),
}


def test_centres_are_evenly_spaced_in_erb_rate():
    centres_hz = Request("ratemap", 20, 100, 6000).centres_hz(16000)
    erb_rate = 9.265 * np.log(1 + centres_hz / (24.7 * 9.265))
    assert_allclose(centres_hz[[0, -1]], [100, 6000])
    assert_allclose(np.diff(erb_rate, 2), 0, atol=1e-9)


def test_the_top_channel_comes_down_to_half_the_rate():
    assert_allclose(Request("ratemap").centres_hz(8000), Request("ratemap", high_hz=4000).centres_hz(16000))


@pytest.mark.usefixtures("every_instruction_set")
@pytest.mark.parametrize(("rate", "channels"), [(8000, 1), (16000, 32), (44100, 17), (192000, 5)])
def test_gammatone(noise, rate, channels):
    expected = complex_gammatone(noise, rate, Request("gammatone", channels).centres_hz(rate)).real
    scale = abs(expected).max(axis=0)
    assert_allclose(
        features(noise, rate, "gammatone", channels)["gammatone"] / scale, expected / scale, atol=5e-4
    )


@pytest.mark.usefixtures("every_instruction_set")
@pytest.mark.parametrize("method", HAIR_CELLS)
def test_hair_cells(noise, method):
    expected = HAIR_CELL_FORMULAS[method](
        complex_gammatone(noise, 16000, Request("itd", 6).centres_hz(16000))
    )
    computed = features(noise, 16000, "hair_cell", 6, hair_cell=method)["hair_cell"]
    assert_allclose(computed, expected, atol=1e-4 * abs(expected).max())


def test_the_causal_envelope_is_close_to_hilberts(noise):
    found = features(noise, 16000, ["gammatone", "hair_cell"], 8, 200, 5000, "hilbert")
    expected = abs(hilbert(found["gammatone"], axis=0))[1000:-1000]
    assert (abs(found["hair_cell"][1000:-1000] - expected).max(axis=0) < 0.01 * expected.max(axis=0)).all()


@pytest.mark.usefixtures("every_instruction_set")
@pytest.mark.parametrize(("scaling", "exponent"), [("power", 2), ("magnitude", 1)])
@pytest.mark.parametrize(("method", "decay_s"), [("dau", 0.008), ("halfwave", 0), ("none", 0)])
def test_ratemap(noise, scaling, exponent, method, decay_s):
    found = features(
        noise, 16000, ["hair_cell", "ratemap"], hair_cell=method, scaling=scaling, decay_s=decay_s
    )
    kept = np.exp(-1 / (16000 * decay_s)) if decay_s else 0
    smooth = lfilter([1 - kept], [1, -kept], found["hair_cell"], axis=0)
    window = np.hanning(320)[:, None, None]
    expected = [np.mean(abs(window * smooth[at : at + 320]) ** exponent, 0) for at in range(0, 7681, 160)]
    assert_allclose(found["ratemap"], expected, rtol=1e-4)


@pytest.mark.usefixtures("every_instruction_set")
def test_ringing_never_becomes_denormal_and_the_callers_arithmetic_is_untouched():
    click = np.zeros((32000, 2))
    click[0] = 1
    ringing = abs(features(click, 16000, "hair_cell")["hair_cell"])
    smallest_normal = np.finfo(np.float32).tiny
    assert ringing[ringing > 0].min() >= smallest_normal
    assert not ringing[-1].any()
    assert smallest_normal / 4 > 0
