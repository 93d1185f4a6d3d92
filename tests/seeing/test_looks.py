from functools import reduce
from operator import add

import numpy as np
import pytest

from twoears_expert.seeing.features import FEATURES, lbp, measure, rgb
from twoears_expert.seeing.looks import SIZE, Looks, invented_looks, likeness
from twoears_expert.seeing.pose import Pose
from twoears_expert.training.looks import hold_trials, select, weigh
from twoears_expert.training.looks_visits import Clip, Visit, visits_of


def test_lbp_counts_the_uniform_patterns_of_the_definition():
    levels = np.random.default_rng(0).integers(0, 256, (12, 12), np.uint8)
    ring = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)]
    patterns = [
        "".join(str(int(levels[y + down, x + right] >= levels[y, x])) for down, right in ring)
        for y in range(1, 11)
        for x in range(1, 11)
    ]
    uniform = [pattern for pattern in patterns if (pattern + pattern[0]).count("01") <= 1]
    counts = lbp(np.dstack([levels] * 3))
    assert len(counts) == 58
    assert sorted(counts[counts > 0]) == sorted(uniform.count(pattern) for pattern in set(uniform))


def test_colours_are_counted_as_numpy_counts_them():
    picture = np.random.default_rng(0).integers(0, 256, (20, 20, 3))
    assert np.array_equal(rgb(picture), np.histogramdd(picture.reshape(-1, 3), 6, [(0, 256)] * 3)[0].ravel())


def test_each_region_lies_on_its_part_of_the_body():
    frame = np.zeros((400, 200, 3), np.uint8)
    bands = {
        "hair": (60, 82, 0),
        "face": (82, 127, 50),
        "collar": (127, 168, 100),
        "clothes": (168, 400, 150),
    }
    for top, bottom, blue in bands.values():
        frame[top:bottom, :, 2] = blue
    pose = Pose(100 + 100j, 50)
    assert [measure(frame, pose, f"{region} RGB").argmax() for region in bands] == [0, 1, 2, 3]
    assert not measure(frame[:170], pose, "clothes RGB").any()


@pytest.mark.parametrize("views", [1, 20])
def test_invented_people_are_told_apart_but_not_perfectly(views):
    rng = np.random.default_rng(0)
    first, second = (
        [reduce(add, (invented_looks(person, rng) for _ in range(views))) for person in range(30)]
        for _ in "ab"
    )
    table = np.array([[likeness(one, other) for other in second] for one in first])
    strangers = table[~np.eye(30, dtype=bool)]
    assert np.median(table.diagonal()) > 4 and np.median(strangers) < -4
    assert 0 < np.mean(strangers > 0) < 0.05 and np.abs(table).max() <= 12


def test_likeness_is_symmetric_and_gains_nothing_from_a_repeated_view():
    rng = np.random.default_rng(0)
    one, other = invented_looks(1, rng), invented_looks(1, rng)
    repeated = reduce(add, [one] * 50)
    assert likeness(one, other) == likeness(other, one) == pytest.approx(likeness(repeated, other), abs=0.01)
    assert (repeated.views, repeated.total.shape) == (50, one.total.shape)
    assert likeness(one, Looks(np.zeros(SIZE))) == 0


def test_training_prefers_the_feature_that_belongs_to_the_person():
    rng = np.random.default_rng(0)
    people = rng.dirichlet(np.ones(20), 5)

    def view(person):
        return {"own": rng.dirichlet(30 * people[person]), "chance": rng.dirichlet(np.ones(20))}

    visits = [
        Visit(str(clip % 5), "room", clip, True, [view(clip % 5) for _ in range(3)]) for clip in range(20)
    ]
    trials = hold_trials(visits)
    assert select(trials, ["chance", "own"]) == {"own"}
    assert np.mean((weigh(trials, ["chance", "own"]).scores(trials) > 0) == trials.same) > 0.95


def test_altered_copies_of_a_clip_are_measured_and_never_paired_with_it(photograph):
    clips = [Clip(str(person), "room", [photograph({"person": person})]) for person in range(2)]
    trials = hold_trials(list(visits_of(clips, 1, np.random.default_rng(0))))
    assert trials.names.tolist() == [*FEATURES, "height"]
    assert (len(trials.same), trials.same.sum(), trials.as_filmed.sum()) == (4, 0, 1)
