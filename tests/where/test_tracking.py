from functools import cache

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import fftconvolve
from stage import RATE, perform, talker

from twoears_expert import Listener, TwoEarsError
from twoears_expert.formats.sofa import default_head
from twoears_expert.geometry import apart_deg, lateral_deg, mirror_deg, wrap_deg
from twoears_expert.hearing import where
from twoears_expert.memory.glimpses import Glimpse, Tuning, Window
from twoears_expert.memory.motion import Gait, Mover
from twoears_expert.memory.sharing import best_of_the_others
from twoears_expert.world.sounds import voice_file

WALK = Gait(0.6, 0.2, 2.0)
TIME_S = np.arange(6 * RATE) / RATE
ACROSS_DEG = 20 * TIME_S - 60
angles = st.floats(-180, 180)


@cache
def dry(voice):
    speech = np.resize(soundfile.read(voice_file(voice))[0], len(TIME_S))
    return 0.05 * speech / speech.std()


def along(path_head_deg, voice="male_1", gain=1):
    """Cross-faded between the head's measured directions."""
    ears = np.zeros((len(TIME_S), 2))
    for azimuth_deg in range(-100, 105, 5):
        if (weight := np.maximum(1 - abs(path_head_deg - azimuth_deg) / 5, 0)).any():
            response = default_head().nearest(azimuth_deg).T
            ears += fftconvolve((dry(voice) * gain * weight)[:, None], response, axes=0)[: len(TIME_S)]
    return ears


def sources(ears, head_deg=0.0, **options):
    listener = Listener(RATE, **options)
    listener.step(ears, head_deg)
    return listener.finish().sources


def error_deg(source, path_deg, fold=lateral_deg):
    times_s, azimuths_deg = np.transpose(source.track)
    return np.sqrt(np.mean((fold(azimuths_deg) - np.interp(times_s, TIME_S, path_deg)) ** 2))


@pytest.mark.parametrize("gain", [1, abs(TIME_S - 3.5) > 0.5], ids=["talking", "pausing"])
def test_a_walker_stays_one_source(gain):
    (walker,) = sources(along(ACROSS_DEG, gain=gain))
    assert error_deg(walker, ACROSS_DEG) < 5
    assert walker.track[0][0] < 1 and walker.track[-1][0] > 5
    assert walker.distance_m is None


def test_a_walker_is_followed_and_placed_in_front_while_the_head_sways():
    head_deg = 25 * np.sin(np.pi * TIME_S / 2)
    (walker,) = sources(along(ACROSS_DEG - head_deg), head_deg)
    assert error_deg(walker, ACROSS_DEG, wrap_deg) < 5
    assert not walker.other_azimuths_deg


def test_a_swaying_head_does_not_set_a_still_talker_moving():
    head_deg = 25 * np.sin(np.pi * TIME_S / 2)
    (still,) = sources(along(20 - head_deg), head_deg)
    assert error_deg(still, 20 + 0 * TIME_S, wrap_deg) < 2


def test_two_walkers_keep_their_ids_as_they_cross():
    found = sources(along(ACROSS_DEG) + along(-ACROSS_DEG, "female_1"))
    leftwards, rightwards = sorted(found, key=lambda source: lateral_deg(source.track[0][1]))
    assert error_deg(leftwards, ACROSS_DEG) < 6 and error_deg(rightwards, -ACROSS_DEG) < 6


def test_what_a_pack_says_of_a_kind_decides_whether_it_is_followed(pack):
    rooted = pack(a_pl="mobility(speech, 0.6, 0.2, 100).\nmobility(unknown, 0.6, 0.2, 100).")
    assert len(sources(along(ACROSS_DEG), knowledge=rooted)) > 3


def test_an_impossible_gait_is_refused():
    with pytest.raises(TwoEarsError, match="gait of s1"):
        Gait(1, -2, 1.5).checked("s1")


def test_three_talkers_round_the_head_are_counted_and_placed():
    places_deg = {"male_1": 150, "female_1": -80, "male_2": 20}
    listener, head_deg = Listener(RATE, (-90, 90)), 0
    for start in range(0, 3 * RATE, 1600):
        ears = sum(talker(deg - head_deg, voice)[start : start + 1600] for voice, deg in places_deg.items())
        if (wanted_deg := listener.step(ears, head_deg).turn_to_deg) is not None:
            head_deg = 5 * round(wanted_deg / 5)
    found_deg = sorted(source.azimuth_deg for source in listener.finish().sources)
    assert found_deg == pytest.approx(sorted(places_deg.values()), abs=5)


def test_the_sound_from_before_a_sudden_turn_is_not_heard_from_the_new_position():
    listener = Listener(RATE)
    listener.step(talker(20)[:RATE])
    listener.step(talker(-40)[RATE : RATE + 1600], head_deg=60)
    glimpses = [posting.fact.args for posting in listener.assembly.board.postings("glimpse")]
    astray_s = [heard_s for front_deg, _, heard_s, _ in glimpses if apart_deg(front_deg, 80) < 8]
    assert glimpses and sum(astray_s) < 0.01  # one frame straddles the turn


def test_the_report_s_mixtures_can_be_chosen():
    scenes = [
        perform(Listener(RATE, (-90, 90), settings={"localiser": one}), 130)[0]
        for one in ("network", "mixtures")
    ]
    assert scenes[0] != scenes[1]
    assert [source.azimuth_deg for scene in scenes for source in scene.sources] == pytest.approx(
        [130, 130], abs=5
    )


@given(angles, st.floats(-89, 89), angles)
def test_a_glimpse_is_matched_to_its_nearer_side(head_deg, aside_deg, azimuth_deg):
    front_deg = wrap_deg(head_deg + aside_deg)
    sides_deg = front_deg, mirror_deg(front_deg, head_deg)
    window = Window(Tuning(2, 0.06, 3, 4.5, 0.01, 3, 2, 6), [Glimpse(1, 0.1, *sides_deg, 0.05, 0.5)])
    offset_deg = window.match(np.array([[azimuth_deg]])).offset_deg.item()
    assert abs(offset_deg) == pytest.approx(min(apart_deg(azimuth_deg, side) for side in sides_deg), abs=1e-6)
    assert min(apart_deg(azimuth_deg + offset_deg, side) for side in sides_deg) < 1e-6


@given(st.lists(st.lists(st.integers(0, 3), min_size=4, max_size=4), min_size=1, max_size=5))
def test_the_best_of_the_others_equals_brute_force(rows):
    values = np.array(rows, float)
    expected = [np.delete(values, row, axis=0).max(axis=0, initial=0) for row in range(len(values))]
    np.testing.assert_array_equal(best_of_the_others(values), expected)


@given(angles, angles)
def test_turning_the_head_does_not_move_a_source(azimuth_deg, head_deg):
    turned, unturned = (Mover(azimuth_deg, 20, 3, WALK) for _ in range(2))
    turned.predict(0.5, head_deg)
    unturned.predict(0.5, 0)
    assert apart_deg(turned.azimuth_deg, unturned.azimuth_deg) < 1e-6
    assert turned.variance == pytest.approx(unturned.variance)


def test_the_speed_settles_at_that_of_the_langevin_model():
    mover = Mover(0, 0, 3, Gait(0.6, 2, 2))
    for _ in range(100):
        mover.predict(0.1, 0)
    assert np.sqrt(np.diag(mover.covariance)[2:]) == pytest.approx(0.6)


def test_for_small_angles_the_update_is_the_linear_kalman_filter_s():
    mover = Mover(170, 0, 2, WALK)
    mover.update(173, 3**2)
    assert mover.azimuth_deg == pytest.approx(170 + 3 * 4 / 13, abs=0.05)
    assert mover.variance == pytest.approx(4 * 9 / 13, rel=0.05)


def test_the_filter_beats_its_measurements_on_a_walk_round_the_back():
    rng, mover, errors_deg = np.random.default_rng(0), Mover(120, 20, 3, WALK), []
    for tick in range(1, 100):
        mover.predict(0.1, 40 * np.sin(tick / 5))
        mover.update(wrap_deg(120 + 2 * tick + rng.normal(0, 4)), 4**2)
        errors_deg.append(apart_deg(mover.azimuth_deg, 120 + 2 * tick))
    assert np.sqrt(np.mean(np.square(errors_deg))) < 2.8


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(6))
def test_any_stream_of_glimpses_gives_a_sound_scene(monkeypatch, seed):
    rng, head_deg = np.random.default_rng(seed), 0.0
    places_deg, steps_deg = rng.uniform(-180, 180, 3), rng.choice([0, 0, 1.5, -3, 6], 3)

    def glimpses(*_):
        heard_deg = lateral_deg(places_deg - head_deg + rng.normal(0, 2, 3))[rng.random(3) < 0.6]
        return [
            where.Glimpse(one_deg, rng.uniform(0.002, 0.05), rng.random()) for one_deg in heard_deg.tolist()
        ]

    monkeypatch.setattr(where.Localiser, "glimpses", glimpses)
    listener = Listener(RATE, (-180, 180), settings={"murmur_share": 0})
    for _ in range(80):
        places_deg += steps_deg
        if (wanted_deg := listener.step(rng.normal(0, 0.01, (1600, 2)), head_deg).turn_to_deg) is not None:
            head_deg += np.clip(wanted_deg - head_deg, -12, 12)
    found = listener.finish().sources
    assert found and all(-180 < one.azimuth_deg <= 180 and 0 <= one.confidence <= 1 for one in found)
    assert all(np.isfinite(one.track).all() and one.track == sorted(one.track) for one in found)
