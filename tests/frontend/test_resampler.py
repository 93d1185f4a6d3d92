import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import firwin, upfirdn

from twoears_expert.frontend import Resampler

RATES = st.sampled_from([8000, 11025, 16000, 44100, 48000]) | st.integers(900, 1100)


def tone(hz, rate, delay_s=0):
    phase = 2 * np.pi * hz * (np.arange(rate // 4) / rate - delay_s)
    return np.c_[np.sin(phase), np.cos(phase)]


@pytest.mark.usefixtures("every_instruction_set")
@pytest.mark.parametrize(("from_hz", "up", "down"), [(48000, 1, 3), (44100, 160, 441), (8000, 2, 1)])
def test_it_is_scipys_polyphase_filter(noise, from_hz, up, down):
    taps = up * firwin(64 * max(up, down) + 1, 1 / max(up, down), window=("kaiser", 8))
    resampled = Resampler(from_hz, 16000).process(noise)
    assert_allclose(resampled, upfirdn(taps, noise, up, down, axis=0)[: len(resampled)], atol=1e-6)


@pytest.mark.parametrize(("from_hz", "hz"), [(48000, 7300), (44100, 100), (8000, 3600), (16004, 1000)])
def test_a_tone_comes_out_unchanged_after_the_stated_delay(from_hz, hz):
    resampler = Resampler(from_hz, 16000)
    expected = tone(hz, 16000, resampler.delay_s)
    assert_allclose(resampler.process(tone(hz, from_hz))[200:], expected[200:], atol=2e-4)


def test_what_the_new_rate_cannot_hold_is_80_db_down():
    assert abs(Resampler(48000, 16000).process(tone(8700, 48000))[200:]).max() < 1e-4


@settings(max_examples=15, derandomize=True, deadline=None)
@given(
    from_hz=RATES,
    to_hz=RATES,
    sizes=st.lists(st.integers(0, 3) | st.integers(0, 200), min_size=1, max_size=10),
)
def test_any_chunking_gives_the_same_samples_on_time(noise, from_hz, to_hz, sizes):
    resampler, pieces, heard = Resampler(from_hz, to_hz), [], 0
    for size in sizes:
        pieces.append(resampler.process(noise[heard : heard + size]))
        heard += size
        assert sum(map(len, pieces)) == math.ceil(heard * to_hz / from_hz)
    assert_array_equal(np.vstack(pieces), Resampler(from_hz, to_hz).process(noise[:heard]))


def test_equal_rates_pass_the_audio_through(noise):
    resampler = Resampler(16000, 16000)
    assert resampler.process(noise) is noise and resampler.delay_s == 0
