import numpy as np
import pytest

from twoears_expert.frontend import FrontEnd
from twoears_expert.hearing.which.fragments import PitchTracker
from twoears_expert.hearing.which.periodicity import CORRELOGRAM

RATE = 16000
LOW_HZ, HIGH_HZ = np.linspace(110, 130, RATE), np.linspace(205, 180, RATE)


def buzz(pitch_hz, harmonics):
    return sum(np.cos(2 * np.pi * n * np.cumsum(pitch_hz) / RATE) for n in harmonics)


def correlogram(mono):
    return FrontEnd(RATE, [CORRELOGRAM]).process(0.01 * np.c_[mono, mono])[CORRELOGRAM]


@pytest.fixture(scope="module")
def duet():
    return correlogram(buzz(LOW_HZ, range(1, 9)) + buzz(HIGH_HZ, range(9, 28)))


def test_two_glides_give_two_tracks_and_each_recruits_its_own_bands(duet):
    pitches_hz, tracks, fragments = PitchTracker().push(duet)
    centres_hz = CORRELOGRAM.centres_hz(RATE)
    for true_hz, bands in [(LOW_HZ, centres_hz < 900), (HIGH_HZ, (centres_hz > 1700) & (centres_hz < 5000))]:
        track = np.bincount(fragments[:, bands].ravel()).argmax()
        frames = (tracks == track).nonzero()[0]
        assert track and len(frames) > 0.6 * len(tracks)
        np.testing.assert_allclose(pitches_hz[tracks == track], true_hz[160 * (frames + 1)], rtol=0.04)
        assert (fragments[:, bands] == track).mean() > 0.6


@pytest.mark.parametrize("level", [0, 1])
def test_noise_and_silence_hold_next_to_no_fragments(level):
    noise = level * np.random.default_rng(0).standard_normal(RATE)
    assert (PitchTracker().push(correlogram(noise)).fragments > 0).mean() < 0.1


def test_any_chunking_gives_the_same_fragments(duet):
    tracker = PitchTracker()
    pieces = [tracker.push(piece).fragments for piece in np.split(duet, [1, 1, 8, 30])]
    np.testing.assert_array_equal(np.concatenate(pieces), PitchTracker().push(duet).fragments)
