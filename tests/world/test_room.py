import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import butter, sosfilt

from twoears_expert.formats.sofa import HeadResponses, default_head
from twoears_expert.world.room import Room

RATE = 16000
AZIMUTHS_DEG = np.arange(-179.0, 181.0)
# A "head" whose left ear hears a plain click, and whose right ear tells where it came from.
TELLTALE = HeadResponses(AZIMUTHS_DEG, np.stack([np.ones(360), AZIMUTHS_DEG], axis=1)[..., None], RATE)


def measured_rt60_s(response, centre_hz):
    """Schroeder's backward integral in one octave, fitted from -5 to -35 dB."""
    octave = butter(3, [centre_hz / 2**0.5, centre_hz * 2**0.5], "bandpass", fs=RATE, output="sos")
    remaining = np.cumsum((sosfilt(octave, response) ** 2).sum(axis=0)[::-1])[::-1]
    level_db = 10 * np.log10(remaining / remaining[0])
    fitted = np.flatnonzero((level_db < -5) & (level_db > -35))
    return -60 / np.polyfit(fitted / RATE, level_db[fitted], 1)[0]


@pytest.mark.parametrize("rt60_s", [0.2, 0.5, 1.2])
def test_the_room_rings_as_long_as_asked_and_less_in_the_highs(rt60_s):
    room, head = Room(rt60_s), default_head()
    response = room.response(head, 40, room.tail(head, np.random.default_rng(0)))
    assert measured_rt60_s(response, 700) == pytest.approx(rt60_s, rel=0.1)
    assert measured_rt60_s(response, 5000) < 0.85 * rt60_s


def test_direct_and_reverberant_sound_are_equal_at_the_critical_distance():
    room, head = Room(0.8, (8, 6, 3)), default_head()
    critical_m = 0.057 * np.sqrt(8 * 6 * 3 / 0.8)
    response = room.response(head, 0, room.tail(head, np.random.default_rng(0)), critical_m)
    response[:, : head.ir.shape[-1]] -= head.nearest(0)
    mid_band = slice(500, 1000)
    reverberant = np.mean(np.abs(np.fft.rfft(response, RATE)[:, mid_band]) ** 2)
    direct = np.mean(np.abs(np.fft.rfft(head.ir, RATE)[..., mid_band]) ** 2)
    assert 10 * np.log10(reverberant / direct) == pytest.approx(0, abs=1.5)


@pytest.mark.parametrize("head_deg", [0, 30])
def test_a_wall_echoes_from_its_mirror_image(head_deg):
    room = Room(0.5, (30, 30, 30), listener_m=(15, 28, 15))  # only the left wall is near
    clicks, told = room.early_response(TELLTALE, 0, distance_m=3, head_deg=head_deg)
    direct, echo = np.flatnonzero(clicks)[:2]
    assert (direct, clicks[direct], told[direct]) == (0, 1, -head_deg)
    assert echo == round((5 - 3) / 343 * RATE)  # the image is 3 m ahead and 4 m to the left
    assert told[echo] / clicks[echo] == pytest.approx(np.degrees(np.arctan2(4, 3)) - head_deg, abs=0.5)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.tuples(*[st.floats(2, 40)] * 3), st.floats(-180, 180), st.floats(0.3, 20))
def test_the_direct_sound_comes_first_wherever_the_source_is(size_m, azimuth_deg, distance_m):
    room = Room(0.4, size_m)
    while not room.holds(azimuth_deg, distance_m + 0.05):
        distance_m /= 2
    clicks = room.early_response(TELLTALE, azimuth_deg, distance_m)[0]
    assert clicks[0] == pytest.approx(1)
    assert clicks.shape == room.early_response(TELLTALE, 0, 0.5)[0].shape
