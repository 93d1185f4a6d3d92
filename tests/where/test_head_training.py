import numpy as np
import pytest
import soundfile
from sklearn.mixture import GaussianMixture
from typer.testing import CliRunner
from where.sphere import RATE, heard, listen, save_sphere, seconds_near, sphere_response

from twoears_expert.commands.train import train
from twoears_expert.errors import TwoEarsError
from twoears_expert.frontend.cells import CELL_TRAITS
from twoears_expert.hearing.where import DEFAULT_HEAD_MODEL, HeadModel
from twoears_expert.hearing.where.head_model import AZIMUTHS_DEG
from twoears_expert.hearing.where.mixtures import ILD_GRID_DB, ITD_GRID_MS, CueMixtures
from twoears_expert.hearing.where.network import DirectionNetwork
from twoears_expert.hearing.where.traits import TRAITS
from twoears_expert.training import direction_network
from twoears_expert.training import head as head_training
from twoears_expert.training.cell_weighting import gradient, untrained_weighting
from twoears_expert.training.dry_sounds import Recordings, read_recordings
from twoears_expert.training.head_grid import read_training_heads
from twoears_expert.training.head_scenes import SceneMaker


def itd_us(ir):
    """From the phase at about 500 Hz."""
    left, right = np.fft.rfft(ir, 1024)[:, 32]
    return np.angle(left / right) / (2 * np.pi * 500) * 1e6


def test_densities_equal_those_of_scikit_learn():
    cells = np.random.default_rng(0).normal((0.2, -4), (0.2, 5), (300, 2))
    fitted = GaussianMixture(3, covariance_type="diag", random_state=0).fit(cells)
    parameters = fitted.weights_, fitted.means_, np.sqrt(fitted.covariances_)
    density = CueMixtures(*(values[None, None] for values in parameters)).density(0)
    grid = np.dstack(np.meshgrid(ITD_GRID_MS, ILD_GRID_DB, indexing="ij")).reshape(-1, 2)
    np.testing.assert_allclose(density.ravel(), np.exp(fitted.score_samples(grid)), rtol=1e-4, atol=1e-9)


def test_the_gradient_equals_finite_differences():
    rng = np.random.default_rng(0)
    weighting = untrained_weighting(rng)
    traits, log_ratios = rng.normal(size=(len(TRAITS), 5, 4)), rng.normal(size=(5, 4, 6))
    payoffs = rng.random((5, 7))

    def log_winnings(name, nudge):
        nudged = weighting._replace(**{name: getattr(weighting, name) + nudge})
        return np.log((nudged.judge(traits, log_ratios).posterior * payoffs).sum(axis=1)).mean()

    for name, slopes in gradient(weighting, traits, log_ratios, payoffs)._asdict().items():
        nudge = 1e-3 * slopes / np.linalg.norm(slopes)
        measured = (log_winnings(name, nudge) - log_winnings(name, -nudge)) / 2
        assert measured == pytest.approx((slopes * nudge).sum(), rel=0.05)


def test_the_network_s_gradient_equals_finite_differences():
    rng = np.random.default_rng(0)
    network = DirectionNetwork(*(values.astype(float) for values in direction_network.untrained_network(rng)))
    inputs, targets = rng.normal(size=(32, len(CELL_TRAITS), 5)), rng.dirichlet(np.ones(145), 5).T

    def cross_entropy(name, nudge):
        nudged = network._replace(**{name: getattr(network, name) + nudge})
        return -(targets * np.log(direction_network.activity(nudged, inputs)[-1])).sum(axis=0).mean()

    for name, slopes in direction_network.gradient(network, inputs, targets)._asdict().items():
        nudge = 1e-6 * slopes / np.linalg.norm(slopes)
        measured = (cross_entropy(name, nudge) - cross_entropy(name, -nudge)) / 2
        assert measured == pytest.approx((slopes * nudge).sum(), rel=1e-3)


@pytest.mark.parametrize("measured_deg", [np.arange(-160, 181, 20), np.arange(-90, 91, 15)])
def test_missing_directions_are_filled_in(tmp_path, measured_deg):
    (head,) = read_training_heads([save_sphere(tmp_path / "sparse.npz", measured_deg)])
    expected_us = [itd_us(sphere_response(azimuth_deg)) for azimuth_deg in head.azimuth_deg]
    np.testing.assert_allclose([itd_us(ir) for ir in head.ir], expected_us, atol=25)


def test_a_head_that_sat_askew_is_centred_among_several(tmp_path):
    path = tmp_path / "askew.npz"
    np.savez(path, azimuth_deg=AZIMUTHS_DEG, ir=[sphere_response(azimuth + 6) for azimuth in AZIMUTHS_DEG])
    assert itd_us(read_training_heads([path])[0].nearest(0)) > 50
    assert all(abs(itd_us(head.nearest(0))) < 25 for head in read_training_heads([path, path]))


def test_long_responses_are_cut_down_to_the_direct_sound(tmp_path):
    ir = np.pad([sphere_response(azimuth) for azimuth in AZIMUTHS_DEG], [(0, 0), (0, 0), (500, 4000)])
    ir[:, 0, 1500] = 0.5  # an echo
    np.savez(tmp_path / "hall.npz", azimuth_deg=AZIMUTHS_DEG, ir=ir)
    (head,) = read_training_heads([tmp_path / "hall.npz"])
    assert head.ir.shape[-1] < 300
    assert itd_us(head.nearest(40)) == pytest.approx(itd_us(sphere_response(40)), abs=10)


def test_a_head_with_one_side_missing_is_refused(tmp_path):
    with pytest.raises(TwoEarsError, match="no measurement near -3°"):
        read_training_heads([save_sphere(tmp_path / "left.npz", np.arange(0, 181, 10))])


def test_speech_is_found_in_subfolders_and_resampled(tmp_path):
    with pytest.raises(TwoEarsError, match="folder of recordings"):
        read_recordings(tmp_path)
    (tmp_path / "ann").mkdir()
    soundfile.write(tmp_path / "ann" / "one.wav", np.sin(np.arange(48000) / 20), 48000)
    assert [len(recording) for recording in read_recordings(tmp_path)] == [RATE]


def test_the_seed_decides_the_scenes(tmp_path):
    heads = read_training_heads([save_sphere(tmp_path / "sphere.npz", AZIMUTHS_DEG)])
    first, again, other = (
        SceneMaker(heads, Recordings(), np.random.default_rng(seed)).anything() for seed in (1, 1, 2)
    )
    np.testing.assert_equal(first, again)
    assert not np.array_equal(first.cues["itd"], other.cues["itd"])


def test_the_command_learns_a_head_that_the_default_misjudges(tmp_path, monkeypatch):
    smaller = {
        "SCENES_PER_DIRECTION": 2,
        "MIXED_SCENES": 40,
        "WEIGHTING_STEPS": 50,
        "NETWORK_STEPS": 250,
        "EM_ITERATIONS": 2,
    }
    for name, value in smaller.items():
        monkeypatch.setattr(head_training, name, value)
    small_m = 0.055
    arguments = [
        str(save_sphere(tmp_path / "small.npz", AZIMUTHS_DEG, small_m)),
        "--workers=1",
        "-o",
        str(tmp_path / "m.npz"),
    ]
    assert CliRunner().invoke(train, ["head", *arguments]).exit_code == 0

    ears = heard(np.random.default_rng(0).normal(0, 0.05, RATE), sphere_response(45, small_m))
    assert seconds_near(listen(HeadModel.load(tmp_path / "m.npz"), ears), 45) > 0.8
    assert seconds_near(listen(HeadModel.load(DEFAULT_HEAD_MODEL), ears), 45) < 0.2
    assert "already exists" in str(CliRunner().invoke(train, ["head", *arguments]).exception)
