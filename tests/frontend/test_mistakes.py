import numpy as np
import pytest

from twoears_expert.errors import TwoEarsError
from twoears_expert.frontend import FrontEnd, Request, _kernels, features

QUIET = np.zeros((400, 2))


@pytest.mark.parametrize(
    ("audio", "message"),
    [
        (np.zeros(400), r"shape \(samples, 2\)"),
        (np.zeros((400, 3)), r"not \(400, 3\)"),
        (QUIET.T, "Pass audio.T"),
        (QUIET.astype(np.int16), "integer PCM"),
        (QUIET.astype(complex), "real numbers"),
        ("talk.wav", "real numbers"),
        ([[0.0, 0.0], [0.0]], "rows differ"),
        (QUIET + np.nan, "NaN"),
        (QUIET - np.inf, "infinity"),
        (QUIET + 1e300, "full scale is 1"),
    ],
)
def test_bad_audio(audio, message):
    with pytest.raises(TwoEarsError, match=message):
        features(audio, 16000, ["itd"])


@pytest.mark.parametrize(
    ("rate", "name", "parameters", "message"),
    [
        (16000, "ratmap", {}, "Did you mean ratemap"),
        (16000, "itd", {"chanels": 3}, "Did you mean channels"),
        (16000, "itd", {"hair_cell": "breebart"}, "Did you mean breebaart"),
        (16000, "itd", {"channels": 2.5}, "channels must be a whole number from 1"),
        (16000, "itd", {"channels": True}, "channels must be"),
        (16000, "itd", {"high_hz": np.inf}, "high_hz must be a number"),
        (16000, "itd", {"hop_s": None}, "hop_s must be a number"),
        (16000, "itd", {"low_hz": 500, "high_hz": 100}, "Swap them"),
        (16000, "itd", {"max_delay_s": 0.02}, "shorter than frame_s"),
        (16000, "pitch", {"pitch_low_hz": 40}, "longer than one period"),
        (16000, "gfcc", {"channels": 8}, "Lower coefficients"),
        (16000, "spectral", {"channels": 1}, "at least 2"),
        (16000, "ams_linear", {"ams_high_hz": 3000}, "below half"),
        (2000, "itd", {}, "Resample"),
        (16, "itd", {}, "Lower low_hz"),
        (44.1, "itd", {}, "whole number of hertz"),
        ("16000", "itd", {}, "whole number of hertz"),
    ],
)
def test_bad_requests(rate, name, parameters, message):
    with pytest.raises(TwoEarsError, match=message):
        features(QUIET, rate, [name], **parameters)


def test_adding_a_name_or_removing_a_stranger():
    with pytest.raises(TwoEarsError, match="Expected a Request"):
        FrontEnd(16000).add("itd")
    with pytest.raises(TwoEarsError, match=r"Request\('itd', channels=8\): it was not added"):
        FrontEnd(16000).remove(Request("itd", 8))


def zeros(*shape):
    return np.zeros(shape, np.float32)


def span(frames):
    return zeros(2, 2, 16), zeros(6, 2, 16), zeros(4), 2, False, frames


@pytest.mark.parametrize(
    ("kernel", "arguments"),
    [
        (_kernels.gammatone, (zeros(9, 2), zeros(6, 16), False, zeros(16, 2, 16), zeros(8, 2, 16))),
        (
            _kernels.ratemap,
            (zeros(9, 2), zeros(6, 16), True, 0, zeros(2, 4), 3, zeros(16, 2, 16), zeros(2, 9, 2)),
        ),
        (
            _kernels.filter_and_correlate,
            (
                zeros(9, 2),
                zeros(6, 16),
                True,
                zeros(8),
                8,
                zeros(16, 2, 16),
                zeros(8, 2, 16),
                zeros(2, 3, 16),
                zeros(2, 2, 16),
            ),
        ),
        (_kernels.half_wave, (zeros(9, 2, 8), zeros(9, 2, 8))),
        (_kernels.half_wave, (np.zeros((9, 2, 16)), zeros(9, 2, 16))),
        (_kernels.half_wave, (zeros(18, 2, 16)[::2], zeros(9, 2, 16))),
        (_kernels.biquad, (zeros(9, 2, 16), zeros(5), zeros(2, 2, 16), zeros(9, 2, 16))),
        (_kernels.frame_means, (span(4), True, zeros(4, 2, 16))),
        (_kernels.cross_correlate, (span(3), zeros(2, 3, 16), zeros(3, 2, 16))),
        (_kernels.autocorrelate, (span(3), 0, 0.5, zeros(3, 5, 2, 16))),
        (_kernels.peaks, (zeros(3, 0, 16), 1, zeros(2, 3, 16))),
        (_kernels.resample, (zeros(2, 20), zeros(1, 16), 3, 0, zeros(3, 2))),
    ],
)
def test_kernels_refuse_arrays_that_do_not_fit(kernel, arguments):
    with pytest.raises(ValueError, match=r"need|fit|contiguous"):
        kernel(*arguments)
