import numpy as np
import pytest
from scipy.signal import butter, sosfilt
from where.sphere import RATE, heard, listen, seconds_in_all, seconds_near, sphere_response

from twoears_expert.formats.sofa import default_head
from twoears_expert.frontend import features
from twoears_expert.hearing.where import DEFAULT_HEAD_MODEL, HeadModel, Localiser
from twoears_expert.hearing.where.localiser import glimpses_in
from twoears_expert.training.dry_sounds import DrySounds, Recordings
from twoears_expert.world.diffuse import diffuse_noise
from twoears_expert.world.room import Room


@pytest.fixture(scope="module")
def model():
    return HeadModel.load(DEFAULT_HEAD_MODEL)


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def talker(rng, seconds=2):
    return 0.05 * DrySounds(Recordings(), rng).talker(seconds * RATE)


def from_kemar(dry, azimuth_deg):
    return heard(dry, default_head().nearest(azimuth_deg))


@pytest.mark.parametrize("azimuth_deg", [-32, -12, 0, 7, 23])
def test_a_bare_sphere_is_roughly_understood_without_training(model, rng, azimuth_deg):
    ticks = listen(model, heard(talker(rng), sphere_response(azimuth_deg)))
    assert seconds_near(ticks, azimuth_deg, within_deg=9) > max(0.5, 0.8 * seconds_in_all(ticks))


@pytest.mark.parametrize("azimuth_deg", [-90, -60, 0, 30, 75])
def test_steady_noise_from_one_place_fills_every_tick(model, rng, azimuth_deg):
    ticks = listen(model, from_kemar(rng.normal(0, 0.05, RATE), azimuth_deg))
    within_deg = 5 if abs(azimuth_deg) < 70 else 12  # heads differ most beside the ears
    assert all(0.08 < seconds_near([tick], azimuth_deg, within_deg) <= 0.10001 for tick in ticks)


def test_front_and_back_share_a_lateral_angle_but_not_a_front_share(model, rng):
    dry = rng.normal(0, 0.05, RATE)
    front, back = (listen(model, from_kemar(dry, azimuth_deg))[-1][0] for azimuth_deg in (30, 150))
    assert front.lateral_deg == pytest.approx(back.lateral_deg, abs=5)
    assert 0 <= back.front_share < 0.5 < front.front_share <= 1


def test_three_talkers_in_a_room_outweigh_its_reflections(model, rng):
    head, room, azimuths_deg = default_head(), Room(0.4, (8.0, 7.0, 3.0)), (-40, 5, 20)
    tail = room.tail(head, rng)
    ticks = listen(model, sum(heard(talker(rng, 3), room.response(head, a, tail, 1.2)) for a in azimuths_deg))
    found_s = [seconds_near(ticks, azimuth_deg) for azimuth_deg in azimuths_deg]
    assert min(found_s) > 0.1
    assert sum(found_s) > 0.8 * seconds_in_all(ticks)


def test_a_reverberant_tail_has_no_direction(model, rng):
    head, room = default_head(), Room(0.8)
    clap = np.pad(rng.normal(0, 0.2, 400), (RATE // 10, RATE))
    ticks = listen(model, heard(clap, room.response(head, -25, room.tail(head, rng), 1.0)))
    assert seconds_near(ticks[:2], -25) > 0.01
    assert seconds_in_all(ticks[2:]) < 0.03


def test_a_narrow_band_is_located_over_a_background(model, rng):
    ring = sosfilt(butter(4, (800, 2000), "band", fs=RATE, output="sos"), rng.normal(0, 0.1, RATE))
    ticks = listen(model, from_kemar(ring, 40) + 0.003 * diffuse_noise(default_head(), RATE, rng))
    assert seconds_near(ticks, 40) > 0.5


@pytest.mark.parametrize("colour", ["white", "pink"])
@pytest.mark.parametrize("level", [1e-4, 0.3])
def test_diffuse_noise_has_next_to_no_direction(model, rng, colour, level):
    noise = level * diffuse_noise(default_head(), 3 * RATE, rng, colour)
    assert seconds_in_all(listen(model, np.pad(noise, [(RATE // 2, 0), (0, 0)]))) < 0.03


def test_silence_and_a_dead_ear_give_nothing(model, rng):
    assert not any(listen(model, np.zeros((RATE, 2))))
    assert not any(listen(model, rng.normal(0, 0.1, (RATE, 2)) * [1, 0]))


def test_level_does_not_matter(model, rng):
    ears = from_kemar(talker(rng), 50) + 0.01 * diffuse_noise(default_head(), 2 * RATE, rng)
    loud_s, quiet_s = (seconds_near(listen(model, gain * ears), 50) for gain in (10, 0.01))
    assert loud_s > 0.3
    assert quiet_s == pytest.approx(loud_s, rel=0.02)


def test_the_posterior_does_not_depend_on_chunking(model, rng):
    ears = from_kemar(talker(rng), -20) + 0.02 * diffuse_noise(default_head(), 2 * RATE, rng)
    cues = features(ears, RATE, model.requests, hair_cell=model.requests["itd"].hair_cell)
    localiser = Localiser(model)
    pieces = [
        localiser.posterior({name: frames[start:end] for name, frames in cues.items()})
        for start, end in [(0, 0), (0, 1), (1, 12), (12, 12), (12, None)]
    ]
    np.testing.assert_allclose(np.concatenate(pieces), Localiser(model).posterior(cues), atol=1e-4)


def test_glimpses_lie_off_the_grid_and_tell_close_sources_apart():
    frames = [{10: 0.6, 15: 0.2}, {10: 0.75, 165: 0.25}, {20: 0.5, -45: 0.05}]
    posterior = np.array([[frame.get(deg, 0) for deg in range(-175, 185, 5)] for frame in frames], np.float32)
    expected = [(11.25, 0.018, 1.55 / 1.8), (20, 0.005, 1)]
    np.testing.assert_allclose(glimpses_in(posterior), expected, rtol=1e-5)
