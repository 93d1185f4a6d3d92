import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.sofa import HeadResponses, default_head, read_head

CIRCLE_DEG = np.arange(0.0, 360.0, 15.0)


def toy_head(azimuth_deg, rate=16000):
    """Each ear's gain and delay in samples: the nearer is louder and earlier, and the front is loudest."""
    nearness = np.sin(np.radians(azimuth_deg))[:, None] * [1, -1]
    gain = 2**nearness * (2 + np.cos(np.radians(azimuth_deg)))[:, None]
    return gain, np.rint(40 - 5 * nearness) * rate / 16000


def clicks(gain, delay):
    return gain[..., None] * (np.arange(300) == delay[..., None])


def spherical(azimuth_deg, elevation_deg=0.0, distance_m=2.0):
    return np.stack(np.broadcast_arrays(azimuth_deg, elevation_deg, distance_m), axis=1)


TOY_IR = clicks(*toy_head(CIRCLE_DEG))
TOY_POSITIONS = spherical(CIRCLE_DEG)


@pytest.fixture
def sofa(tmp_path):
    def write(ir=TOY_IR, positions=TOY_POSITIONS, kind="spherical", rate=16000, **variables):
        with h5py.File(tmp_path / "head.sofa", "w") as file:
            file["Data.IR"], file["Data.SamplingRate"], file["SourcePosition"] = ir, [rate], positions
            file["SourcePosition"].attrs["Type"] = np.bytes_(kind)
            file.update(variables)
        return tmp_path / "head.sofa"

    return write


def assert_is_toy_head(head):
    np.testing.assert_allclose(head.azimuth_deg, np.arange(-165, 181, 15))
    gain, delay = toy_head(head.azimuth_deg)
    np.testing.assert_allclose(head.ir.sum(axis=-1), gain, rtol=0.01)
    np.testing.assert_array_equal(np.diff(head.ir.argmax(axis=-1)), np.diff(delay))


@pytest.mark.parametrize("offset_deg", [0, -360, 360])
def test_any_azimuth_range_gives_the_same_head(sofa, caplog, offset_deg):
    assert_is_toy_head(read_head(sofa(positions=spherical(CIRCLE_DEG + offset_deg))))
    assert not caplog.text


def test_cartesian_positions_count_from_the_listener(sofa):
    positions = np.stack([3 + np.cos(np.radians(CIRCLE_DEG)), np.sin(np.radians(CIRCLE_DEG)), np.ones(24)], 1)
    assert_is_toy_head(read_head(sofa(positions=positions, kind="cartesian", ListenerPosition=[[3, 0, 1]])))


def test_a_listener_who_turns_before_one_loudspeaker(sofa):
    view = np.stack([np.cos(np.radians(CIRCLE_DEG)), -np.sin(np.radians(CIRCLE_DEG)), np.zeros(24)], axis=1)
    assert_is_toy_head(read_head(sofa(positions=[[0, 0, 2]], ListenerView=view)))


def test_only_the_farthest_ring_at_ear_level_is_kept(sofa):
    positions = np.vstack([spherical(CIRCLE_DEG, 30), spherical(CIRCLE_DEG, 0, 0.5), TOY_POSITIONS])
    assert_is_toy_head(read_head(sofa(np.vstack([3 * TOY_IR, 2 * TOY_IR, TOY_IR]), positions)))


def test_delays_kept_apart_are_put_back(sofa):
    gain, delay = toy_head(CIRCLE_DEG, 48000)
    assert_is_toy_head(read_head(sofa(clicks(gain, 0 * delay), rate=48000, **{"Data.Delay": delay})))


def test_mirrored_azimuths_are_corrected_aloud(sofa, caplog):
    assert_is_toy_head(read_head(sofa(positions=spherical(-CIRCLE_DEG))))
    assert "is mirrored" in caplog.text


def test_an_npz_is_read_like_a_sofa_file(tmp_path):
    np.savez(tmp_path / "head.npz", azimuth_deg=CIRCLE_DEG.astype(int), ir=TOY_IR)
    assert_is_toy_head(read_head(tmp_path / "head.npz"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ir": clicks(toy_head(CIRCLE_DEG)[0], toy_head(-CIRCLE_DEG)[1])}, "left cannot be told from right"),
        ({"positions": spherical(CIRCLE_DEG + 90)}, "left cannot be told from right"),
        ({"ir": TOY_IR[:, [0, 0]]}, "both ears hear the same"),
        ({"ir": TOY_IR[:, :1]}, "2 ears"),
        ({"ir": TOY_IR * np.nan}, "NaN"),
        ({"ir": TOY_IR * (CIRCLE_DEG != 30)[:, None, None]}, "silent response at 30°"),
        ({"positions": spherical(CIRCLE_DEG, 45)}, "ear level"),
        ({"positions": spherical(np.radians(CIRCLE_DEG))}, "radians"),
        ({"rate": 48}, "sample rate of 48 Hz"),
    ],
)
def test_a_head_that_cannot_be_trusted_is_refused(sofa, change, message):
    with pytest.raises(TwoEarsError, match=message):
        read_head(sofa(**change))


@pytest.mark.parametrize("name", ["head.sofa", "head.npz"])
def test_another_kind_of_file_is_refused(tmp_path, name):
    (tmp_path / name).write_text("something else")
    with pytest.raises(TwoEarsError, match="Give a SOFA file"):
        read_head(tmp_path / name)


def test_the_default_head_is_earlier_and_louder_in_the_nearer_ear():
    left, right = default_head().nearest(90)
    lag_s = (np.correlate(right, left, "full").argmax() - (len(left) - 1)) / 16000
    assert lag_s == pytest.approx(0.0875 / 343 * (1 + np.pi / 2), abs=1e-4)  # Woodworth's formula
    assert left.std() > 2 * right.std()
    assert default_head().covers_circle


@settings(derandomize=True, deadline=None)
@given(st.floats(-720, 720))
def test_nearest_and_covered_directions_of_a_frontal_set(azimuth_deg):
    front_deg = np.arange(-90.0, 91.0, 5.0)
    head = HeadResponses(front_deg, np.ones((37, 2, 1)), 16000)
    closeness = np.cos(np.radians(front_deg - azimuth_deg))
    assert closeness[head.nearest_index(azimuth_deg)] == pytest.approx(closeness.max())
    assert head.covers(azimuth_deg) == (np.cos(np.radians(azimuth_deg)) > np.cos(np.radians(92.500001)))
