"""Features of one ear, each against its definition written out plainly."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import fft, signal, stats
from scipy.interpolate import interp1d

from twoears_expert.frontend import SPECTRAL_FEATURES, Request, features

TIME_S = np.arange(16000) / 16000


def both_ears(sound):
    return np.c_[sound, sound]


def voice(pitch_hz, time_s=TIME_S):
    return sum(np.cos(2 * np.pi * pitch_hz * harmonic * time_s) for harmonic in range(2, 20)) / 20


def test_onsets_and_offsets_are_capped_changes_of_level(noise):
    found = features(noise, 16000, ["ratemap", "onset", "offset"], max_change_db=2)
    levels_db = 10 * np.log10(found["ratemap"])
    change_db = np.diff(levels_db, axis=0, prepend=levels_db[:1])
    assert_allclose(found["onset"], change_db.clip(0, 2), atol=1e-4)
    assert_allclose(found["offset"], (-change_db).clip(0, 2), atol=1e-4)


def test_gfcc_is_the_dct_of_the_levels(noise):
    found = features(noise, 16000, ["ratemap", "gfcc"], coefficients=16)
    expected = fft.dct(10 * np.log10(found["ratemap"]), norm="ortho", axis=1)[:, :16]
    assert_allclose(found["gfcc"], expected, atol=1e-3)


@pytest.mark.parametrize("rolloff_ratio", [0, 0.8, 1])
def test_spectral_features(noise, rolloff_ratio):
    found = features(100 * noise, 16000, ["ratemap", "spectral"], rolloff_ratio=rolloff_ratio)
    hz = Request("spectral").centres_hz(16000)
    for frame in range(1, 49, 7):
        before, now = found["ratemap"][frame - 1 : frame + 1, :, 1].astype(float)
        centroid_hz = np.average(hz, weights=now)
        scores = stats.zscore(now, ddof=1)
        expected = {
            "centroid": centroid_hz / 8000,
            "crest": now.max() / now.mean(),
            "spread": np.average((hz - centroid_hz) ** 2, weights=now) ** 0.5 / 8000,
            "entropy": stats.entropy(now, base=32),
            "brightness": now[hz > 1500].sum() / now.sum(),
            "hfc": np.average(hz**2, weights=now),
            "decrease": sum((now[k] - now[0]) / k for k in range(1, 32)) / now[1:].sum(),
            "flatness": stats.gmean(now) / now.mean(),
            "flux": np.mean((10 * np.log10(now / before)) ** 2) ** 0.5,
            "kurtosis": np.mean(scores**4) - 3,
            "skewness": np.mean(scores**3),
            "irregularity": np.mean((10 * np.log10(now[1:] / now[:-1])) ** 2) ** 0.5,
            "rolloff": interp1d(now.cumsum(), hz, fill_value="extrapolate")(rolloff_ratio * now.sum()) / 8000,
            "variation": 1 - now @ before / np.linalg.norm(now) / np.linalg.norm(before),
        }
        assert tuple(expected) == SPECTRAL_FEATURES
        assert_allclose(found["spectral"][frame, :, 1], list(expected.values()), rtol=1e-4, atol=1e-6)


@pytest.mark.usefixtures("every_instruction_set")
@pytest.mark.parametrize("clipping", ["keep", "subtract", "sign"])
def test_autocorrelation(noise, clipping):
    found = features(
        noise[:700],
        16000,
        ["hair_cell", "autocorrelation"],
        5,
        hair_cell="none",
        clipping=clipping,
        clip_ratio=0.3,
    )
    assert found["autocorrelation"].shape == (3, 5, 319, 2)
    for frame, channel, ear in np.ndindex(3, 5, 2):
        x = found["hair_cell"][160 * frame :][:320, channel, ear] * np.hanning(320)
        threshold = 0.3 * abs(x).max()
        kept = {"keep": x, "subtract": x - np.sign(x) * threshold, "sign": np.sign(x)}[clipping]
        clipped = kept * (abs(x) > threshold)
        unbiased = np.correlate(clipped, clipped, "full")[319:-1] / np.arange(320, 1, -1)
        assert_allclose(found["autocorrelation"][frame, channel, :, ear], unbiased / unbiased[0], atol=1e-5)


@pytest.mark.parametrize(("rate", "left_hz", "right_hz"), [(16000, 110, 250), (8000, 200, 320)])
def test_each_ear_finds_its_missing_fundamental(rate, left_hz, right_hz):
    time_s = np.arange(rate // 4) / rate
    pitch = features(np.c_[voice(left_hz, time_s), voice(right_hz, time_s)], rate, "pitch", frame_s=0.04)[
        "pitch"
    ]
    assert_allclose(pitch[6:, 0] / [left_hz, right_hz], 1, atol=0.02)


def test_noise_and_silence_after_a_voice_have_no_pitch(noise):
    audio = np.vstack([both_ears(voice(250)[:4000]), noise[:4000], np.zeros((16000, 2))])
    pitch = features(audio, 16000, "pitch")["pitch"]
    assert np.isfinite(pitch[5:22, 0]).all()
    assert np.isnan(pitch[30:48, 0]).all() and np.isnan(pitch[-10:, 0]).all()


def test_logarithmic_ams(noise):
    found = features(noise, 16000, ["hair_cell", "ams_log"], 4, ams_filters=9)
    for index, hz in enumerate(4 * 2 ** np.arange(9)):
        edges_hz = hz * (np.sqrt(1.25) + np.array([-0.5, 0.5]))
        design = signal.butter(1, edges_hz, "bandpass", fs=4000) if index else signal.butter(1, hz, fs=4000)
        size = abs(signal.lfilter(*design, found["hair_cell"][::4], axis=0))
        expected = [size[at : at + 128].mean(0) for at in range(0, 1873, 64)]
        assert_allclose(found["ams_log"][:, :, index], expected, atol=2e-3 * np.max(expected))


def test_linear_ams(noise):
    found = features(noise, 16000, ["hair_cell", "ams_linear"], 4, ams_window="hamming")
    frames = np.array([found["hair_cell"][::4][at : at + 128] for at in range(0, 1873, 64)])
    spectra = abs(fft.rfft(np.moveaxis(frames, 1, -1) * np.hamming(128), 256))
    centres_hz, step_hz = np.linspace(15.625, 400, 15, retstep=True)
    for index, hz in enumerate(centres_hz):
        triangle = np.interp(fft.rfftfreq(256, 1 / 4000), [hz - step_hz, hz, hz + step_hz], [0, 1, 0])
        assert_allclose(found["ams_linear"][:, :, index], spectra @ triangle, rtol=1e-3)


@pytest.mark.parametrize("rate", [16000, 44100])
def test_ams_peaks_at_the_rate_of_modulation(rate):
    time_s = np.arange(rate // 2) / rate
    tremolo = both_ears((1 + np.sin(2 * np.pi * 128 * time_s)) * np.sin(2 * np.pi * 3000 * time_s))
    ams = features(tremolo, rate, "ams_log", 1, 3000, hair_cell="hilbert", ams_filters=9)["ams_log"]
    assert 4 * 2 ** (1 + ams[-1, 0, 1:, 0].argmax()) == 128


def test_the_last_gabor_filter_is_a_two_dimensional_correlation(noise):
    found = features(noise, 16000, ["ratemap", "gabor"])
    frames, channels = np.mgrid[-3:4, -3:4]
    envelope = (1 + np.cos(2 * np.pi * frames / 7)) * (1 + np.cos(2 * np.pi * channels / 7))
    envelope /= envelope.sum()
    kernel = envelope * np.cos(np.pi / 2 * (frames + channels))
    expected = signal.correlate2d(
        10 * np.log10(found["ratemap"][..., 0]), kernel - kernel.sum() * envelope, "valid"
    )
    delayed = found["gabor"][19 + 3 :, -32 + 3 : -3, 0]
    assert_allclose(delayed, expected[: len(delayed)], atol=1e-4)


def test_only_the_first_gabor_feature_follows_the_overall_level(noise):
    quiet, loud = (features(gain * noise, 16000, "gabor", 23)["gabor"] for gain in (1, 10))
    assert quiet.shape == (49, 311, 2)
    assert_allclose((loud - quiet)[:, 0], 20, atol=1e-3)
    assert_allclose((loud - quiet)[:, 1:], 0, atol=1e-3)
