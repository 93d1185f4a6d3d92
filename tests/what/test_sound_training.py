"""The pipeline's parts, on made-up vectors whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.svm import SVC

from twoears_expert.hearing.what import SoundModel
from twoears_expert.hearing.what.feature_set import FeatureSet
from twoears_expert.hearing.what.sound_model import probabilities
from twoears_expert.training.sounds.calibration import calibrate
from twoears_expert.training.sounds.examples import Examples
from twoears_expert.training.sounds.gaussians import Mixture, discriminant, fit_lda, fit_nalda, packed
from twoears_expert.training.sounds.measures import bac2
from twoears_expert.training.sounds.pipeline import Recipe, train
from twoears_expert.training.sounds.problem import Problem
from twoears_expert.training.sounds.selection import floating_search, roc_criterion
from twoears_expert.training.sounds.svm import fit_svm
from twoears_expert.training.sounds.trainers import TRAINERS

FEATURES = FeatureSet(("envelope", "spectrum"))
LABELS = ("bell", "drum")


def made_up(seed, class_gap=1.0, recording_gap=0.2):
    """Three classes of 16 recordings of 8 events. Only the envelope family tells the classes apart."""
    rng, count, width = np.random.default_rng(seed), 3 * 16 * 8, len(FEATURES.column_families)
    classes, recordings = np.arange(count) // 128, np.arange(count) // 8
    centres = np.random.default_rng(99).normal(0, class_gap, (3, width)) * (
        FEATURES.column_families == "envelope"
    )
    vectors = (
        centres[classes]
        + rng.normal(0, recording_gap, (48, width))[recordings]
        + rng.normal(size=(count, width))
    )
    labels = np.array([*LABELS, "unknown"])[classes]
    return Examples(
        vectors.astype(np.float32),
        labels,
        recordings,
        np.arange(count),
        np.ones(count),
        rng.uniform(5, 30, count),
    )


def posed(vectors, classes, levels_db=None):
    return Problem(vectors, classes, classes, np.ones(len(classes)), levels_db, None)


def share_named(model, examples):
    vectors = examples.vectors[:, FEATURES.columns(model.features.families)]
    log_odds = [
        model.log_odds(row[None], level) for row, level in zip(vectors, examples.levels_db, strict=True)
    ]
    return np.mean(np.pad(log_odds, ((0, 0), (0, 1))).argmax(axis=1) == examples.classes(LABELS))


@pytest.mark.parametrize("trainer", [name for name in TRAINERS if not TRAINERS[name].own_family])
def test_each_trainer_names_fresh_examples_after_saving(trainer, tmp_path):
    train(made_up(0), LABELS, Recipe(FEATURES, trainer)).model.save(tmp_path / "model.npz")
    assert share_named(SoundModel.load(tmp_path / "model.npz"), made_up(1)) > 0.9


@pytest.mark.parametrize("selection", ["lasso", "factors", "sffs"])
def test_each_selection_prefers_the_features_that_matter(selection):
    model = train(made_up(0), LABELS, Recipe(FEATURES, "templates", selection)).model
    kept = model.features.column_families[model.scaling.gains > 0]
    assert np.sum(kept == "envelope") / 33 > np.sum(kept == "spectrum") / 47
    assert share_named(model, made_up(1)) > 0.9


def test_cross_validation_gives_no_credit_for_remembering_recordings():
    examples = made_up(0, class_gap=0, recording_gap=3)
    honest = train(examples, LABELS, Recipe(FEATURES))
    leaky = train(replace(examples, recordings=examples.events), LABELS, Recipe(FEATURES))
    assert honest.search[0][1] < 0.65 and leaky.search[0][1] > 0.95


def test_the_stored_machine_decides_as_scikit_learn_does():
    seen, unseen = made_up(0, 0.3), made_up(1, 0.3)
    machine = fit_svm(posed(seen.vectors, seen.classes(LABELS)), cost=1, sharpness=1)
    oracle = SVC(gamma=1, class_weight={True: 2}).fit(
        seen.vectors @ machine.projection, seen.labels == "drum"
    )
    expected = oracle.decision_function(unseen.vectors @ machine.projection)
    np.testing.assert_allclose(machine.evidence(unseen.vectors, unseen.levels_db)[:, 1], expected, atol=0.03)


def test_stored_mixtures_give_scipys_densities():
    rng = np.random.default_rng(0)
    roots, points = rng.normal(size=(2, 3, 3)), rng.normal(size=(5, 3))
    mixture = Mixture(np.array([0.3, 0.7]), rng.normal(size=(2, 3)), roots @ roots.mT + np.eye(3))
    density = sum(
        share * multivariate_normal(*shape).pdf(points) for share, *shape in zip(*mixture, strict=True)
    )
    found = packed([np.eye(3)], [[mixture]]).evidence(points, np.zeros(5))[:, 0]
    np.testing.assert_allclose(found - 1.5 * np.log(2 * np.pi), np.log(density), rtol=1e-4)


def test_the_discriminant_is_fishers_with_the_noise_added():
    rng, classes = np.random.default_rng(0), np.arange(8000) % 2
    vectors = rng.normal(size=(8000, 2)) + 2 * classes[:, None]
    projection, _ = discriminant(vectors, classes, np.array([classes == 0, classes == 1]), 0, np.diag([4, 0]))
    assert projection[1, 0] / projection[0, 0] == pytest.approx(5, rel=0.1)


def test_nalda_distrusts_a_feature_only_when_the_background_is_near():
    rng, classes = np.random.default_rng(0), np.arange(6000) % 2
    levels_db = rng.uniform(0, 40, 6000)
    is_faint = levels_db < 6
    vectors = classes[:, None] + rng.normal(size=(6000, 2)) * np.where(
        is_faint[:, None], [3, 0.5], [0.1, 0.5]
    )
    lda, nalda = (fit(posed(vectors, classes, levels_db), 0.01) for fit in (fit_lda, fit_nalda))
    errors = [
        np.mean((each.evidence(vectors, levels_db).argmax(axis=1) != classes)[is_faint])
        for each in (lda, nalda)
    ]
    assert errors[1] < errors[0]
    noisy_share = abs(nalda.projections[:, 0, 0] / nalda.projections[:, 1, 0])
    assert noisy_share[0] < noisy_share[-1] / 3


def test_calibration_recovers_the_odds_that_the_classes_were_drawn_with():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, (4000, 5))
    classes = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    evidence = 100 * logits - 700
    found = probabilities(calibrate(evidence, classes, np.ones(4000)).log_odds(evidence))
    # Some probability is set aside for strangers, so compare the shares among the labels.
    np.testing.assert_allclose(
        found / found.sum(axis=1, keepdims=True), softmax(logits[:, :4], axis=1), atol=0.06
    )


def test_floating_search_drops_an_early_favourite():
    values = {"a": 5, "b": 4, "c": 3, "d": 1, "ab": 6, "ac": 6, "abc": 7, "bc": 9, "bcd": 8}
    assert floating_search("abcd", lambda subset: values.get("".join(sorted(subset)), 0)) == {"b", "c"}


def test_measures_agree_with_sums_by_hand():
    assert bac2(np.array([[7, 3], [8, 12]]))[0] == pytest.approx(1 - ((0.3**2 + 0.4**2) / 2) ** 0.5)
    assert roc_criterion(np.array([0, 0, 0, 1, 0, 1]), np.arange(6)) == pytest.approx(0.75)
