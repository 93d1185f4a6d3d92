"""The features that are made in one loop, against their definitions on the stored hair-cell signal."""

from itertools import pairwise

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

from twoears_expert.frontend import FrontEnd, Request, features


@pytest.mark.usefixtures("every_instruction_set")
@pytest.mark.parametrize("hair_cell", ["none", "halfwave"])
@pytest.mark.parametrize("decay_s", [0, 0.008])
def test_it_is_the_mean_power_of_the_smoothed_signal_however_the_audio_is_cut(noise, hair_cell, decay_s):
    found = features(noise, 16000, ["hair_cell", "ratemap"], 21, hair_cell=hair_cell, decay_s=decay_s)
    kept = np.exp(-1 / (16000 * decay_s)) if decay_s else 0
    smoothed = lfilter([1 - kept], [1, -kept], found["hair_cell"], axis=0)
    frames = sliding_window_view(smoothed, 320, axis=0)[::160] * np.hanning(320)
    assert_allclose(found["ratemap"], np.square(frames).mean(axis=-1), rtol=1e-4)

    request = Request("ratemap", 21, hair_cell=hair_cell, decay_s=decay_s)
    front_end = FrontEnd(16000, [request])
    pieces = [front_end.process(noise[a:b])[request] for a, b in pairwise([0, 1, 3, 3, 160, 479, 900, 8000])]
    assert_array_equal(np.concatenate(pieces), found["ratemap"])


@pytest.mark.usefixtures("every_instruction_set")
def test_the_level_difference_is_that_of_the_windowed_frames(noise):
    found = features(noise, 16000, ["hair_cell", "ild"], 21, hair_cell="halfwave")
    frames = sliding_window_view(found["hair_cell"], 320, axis=0)[::160] * np.hanning(320)
    left, right = np.square(frames).mean(axis=-1).transpose(2, 0, 1)
    assert_allclose(found["ild"], 10 * np.log10(right / left), atol=1e-3)


@pytest.mark.parametrize(("first_sample", "first_frame"), [(960, 6), (1001, 7)])
@pytest.mark.parametrize("name", ["ratemap", "ccf", "ild"])
def test_a_late_request_starts_with_its_first_whole_frame(noise, name, first_sample, first_frame):
    request, front_end = Request(name, hair_cell="halfwave"), FrontEnd(16000)
    front_end.process(noise[:first_sample])
    front_end.add(request)
    after_silence = noise * (np.arange(len(noise)) >= first_sample)[:, None]
    expected = features(after_silence, 16000, name, hair_cell="halfwave")[name][first_frame:]
    assert_array_equal(front_end.process(noise[first_sample:])[request], expected)
