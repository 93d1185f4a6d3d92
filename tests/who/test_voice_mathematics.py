"""Each formula against a library's, and each fit against data whose truth is known."""

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, norm

from twoears_expert.hearing.who.methods import RELEVANCE_FRAMES, GmmUbm, Plda
from twoears_expert.hearing.who.ubm import Ubm
from twoears_expert.training.voices import mixtures, plda
from twoears_expert.training.voices.calibration import Trial, fit_calibration

UBM = Ubm(np.eye(2), np.array([0.3, 0.7]), np.array([[-20.0, 0], [20, 5]]), np.array([[1.0, 2], [0.5, 1]]))


def drawn_frames(means, count, rng):
    components = rng.choice(2, count, p=UBM.shares)
    return rng.normal(means[components], UBM.deviations[components])


def test_gmm_ubm_scores_the_likelihood_ratio_of_map_adapted_mixtures():
    rng = np.random.default_rng(0)
    one, other = drawn_frames(UBM.means + 0.5, 40, rng), drawn_frames(UBM.means + 0.8, 90, rng)

    def log_likelihood(frames, means):
        densities = norm.logpdf(frames[:, None], means, UBM.deviations).sum(axis=2)
        return logsumexp(densities, b=UBM.shares, axis=1).mean()

    def ratio(enrolment, test):
        sides = enrolment[enrolment[:, 0] < 0], enrolment[enrolment[:, 0] > 0]
        trust = np.array([[len(side) / (len(side) + RELEVANCE_FRAMES)] for side in sides])
        adapted = trust * [side.mean(axis=0) for side in sides] + (1 - trust) * UBM.means
        return log_likelihood(test, adapted) - log_likelihood(test, UBM.means)

    method = GmmUbm(UBM)
    score = method.score(method.statistics(one, 1), method.statistics(other, 1), same_room=True)
    assert score == pytest.approx((ratio(one, other) + ratio(other, one)) / 2)


def test_plda_scores_the_ratio_of_two_joint_gaussians():
    rng = np.random.default_rng(0)
    model = Plda(rng.normal(size=(4, 3)), np.array([3, 1, 0.1]), np.array([0.2, 0.5, 0]))
    one, other = rng.normal(size=(2, 4))
    voice, room = np.diag(model.voice_variances), np.diag(model.room_variances)

    def log_density(shared):
        covariance = np.block(
            [[voice + room + np.eye(3) / 0.5, shared], [shared, voice + room + np.eye(3) / 4]]
        )
        return multivariate_normal.logpdf(np.append(one @ model.axes, other @ model.axes), cov=covariance)

    score = model.log_ratio(0.5 * np.append(1, one), 4 * np.append(1, other))
    assert score == pytest.approx(log_density(voice + room) - log_density(room))


def test_total_variability_finds_the_direction_in_which_voices_differ(monkeypatch):
    monkeypatch.setattr(mixtures, "FACTORS", 1)
    rng, direction = np.random.default_rng(0), np.array([[1, -0.5], [0.2, 0.8]])
    utterances = [
        drawn_frames(UBM.means + rng.normal() * direction * UBM.deviations, 30, rng) for _ in range(600)
    ]
    loadings = mixtures.fit_variability(UBM, utterances).loadings.reshape(4, 1)
    assert np.degrees(subspace_angles(loadings, direction.reshape(4, 1))) < 3
    assert np.linalg.norm(loadings) == pytest.approx(np.linalg.norm(direction), rel=0.1)


def test_plda_trusts_what_rooms_change_only_within_one_room(monkeypatch):
    monkeypatch.setattr(plda, "OTHER_ROOMS_SHARE", 0)
    monkeypatch.setattr(plda, "SHRINKAGE", 0)
    rng = np.random.default_rng(0)
    voices, meetings = rng.integers(100, size=3000).repeat(2), np.arange(6000) // 20
    rows = rng.normal(0, 2, (100, 2))[voices] + rng.normal(0, [0, 3], (300, 2))[meetings]
    one_room, any_rooms = plda.fit_plda(rows + rng.normal(size=rows.shape), voices, meetings)
    assert one_room.voice_variances == pytest.approx([4, 4], rel=0.25)
    assert one_room.room_variances.sum() == pytest.approx(9, rel=0.4)
    assert any_rooms.voice_variances == pytest.approx([4 / (1 + 9), 4], rel=0.4)


def test_calibration_recovers_the_true_ratio_however_rare_same_voices_are():
    rng = np.random.default_rng(0)
    trials = [
        Trial(same_room, same_voice, np.array([score, 1]))
        for same_room, distance in ((True, 2), (False, 1))
        for same_voice, count in ((True, 3000), (False, 20000))
        for score in rng.normal(distance * same_voice, 1, count)
    ]
    # Unit Gaussians at 0 and d have a log ratio of d x - d² / 2.
    assert fit_calibration(trials) == pytest.approx(np.array([[2, -2], [1, -0.5]]), abs=0.1)
