import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from twoears_expert.world.neck import Motor
from twoears_expert.world.track import Track


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.none() | st.floats(-179, 179), min_size=1, max_size=12), st.sampled_from([0, 0.1, 0.25]))
def test_the_motor_matches_one_stepped_every_millisecond(targets_deg, delay_s):
    motor = Motor((-90, 90), speed_deg_s=400, delay_s=delay_s)
    head_deg, expected, actual = 0.0, [], []
    for tick, target_deg in enumerate(targets_deg):
        motor.turn_to(target_deg, now_s=tick / 10)
        actual.extend(motor.track.at(tick / 10 + np.arange(100) / 1000))
        for millisecond in range(100 * tick, 100 * tick + 100):
            expected.append(head_deg)
            asked = (millisecond - round(1000 * delay_s)) // 100
            if asked >= 0 and targets_deg[asked] is not None:
                head_deg += max(-0.4, min(0.4, max(-90, min(90, targets_deg[asked])) - head_deg))
    np.testing.assert_allclose(actual, expected, atol=1e-6)


@pytest.mark.parametrize(("limit_deg", "on_the_way_deg"), [(180, 180), (175, 160)])
def test_only_a_head_without_stops_turns_through_the_back(limit_deg, on_the_way_deg):
    motor = Motor((-limit_deg, limit_deg), speed_deg_s=100, delay_s=0)
    motor.turn_to(170, now_s=0)
    motor.turn_to(-170, now_s=2)
    time_s = np.array([2, 2.1, 9])
    np.testing.assert_allclose(np.abs(motor.track.at(time_s)), [170, on_the_way_deg, 170])
    # Written down as points and read back, it is the same movement.
    reread = Track(*np.transpose(motor.track.points(0, 9)))
    np.testing.assert_allclose(np.abs(reread.at(time_s)), [170, on_the_way_deg, 170], atol=0.01)
