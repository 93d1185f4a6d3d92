"""Each measure against an outside implementation, or against trying every pairing."""

from itertools import permutations
from operator import eq

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate

from twoears_expert.formats.labels.marks import Mark, resting_at
from twoears_expert.training.evaluation.directions import score_directions
from twoears_expert.training.evaluation.events import score_events, score_segments
from twoears_expert.training.evaluation.speakers import score_speakers

STILL = resting_at(0)


def spans(names, latest, most):
    """(start, end, name), in hundredths of a second."""
    one = st.tuples(st.integers(0, latest), st.integers(1, 300), st.sampled_from(names))
    return st.lists(one.map(lambda drawn: (drawn[0], drawn[0] + drawn[1], drawn[2])), max_size=most)


def pairings(first, second):
    """Every way to pair as many as can be paired."""
    if len(first) <= len(second):
        return [list(zip(first, chosen, strict=True)) for chosen in permutations(second, len(first))]
    return [list(zip(chosen, second, strict=True)) for chosen in permutations(first, len(second))]


@settings(max_examples=60)
@given(spans("ABC", 900, 7), spans("wxyz", 900, 7), st.sampled_from([0, 0.25]))
def test_speaker_error_is_pyannotes(labelled, said, collar_s):
    annotations = Annotation(), Annotation()
    for annotation, turns in zip(annotations, (labelled, said), strict=True):
        for number, (start, end, name) in enumerate(turns):
            annotation[Segment(start / 100, end / 100), number] = name
    annotations = [annotation.support() for annotation in annotations]
    metric = DiarizationErrorRate(collar=2 * collar_s)
    theirs = metric(*annotations, uem=Timeline([Segment(0, 20)]), detailed=True)
    marks = [[Mark(*span, speaker=name) for span, _, name in one.itertracks(True)] for one in annotations]
    assert list(vars(score_speakers(*marks, collar_s)).values()) == pytest.approx(
        [theirs[key] for key in ("total", "missed detection", "false alarm", "confusion")], abs=1e-5
    )


def test_speech_by_nobody_in_particular_is_not_scored():
    said = [Mark(0, 2, speaker="p1"), Mark(3, 5, speaker="p2")]
    assert score_speakers([Mark(0, 2, speaker="Jo")], said, 0).loss == 1
    assert score_speakers([Mark(0, 2, speaker="Jo")], said, 0, [Mark(3, 5)]).loss == 0


@settings(max_examples=150)
@given(spans("ab", 60, 4), spans("ab", 60, 5))
def test_events_and_segments_against_brute_force(labelled, heard):
    def fits(truth, event):
        late = abs(event[1] - truth[1]) <= max(20, (truth[1] - truth[0]) / 2)
        return truth[2] == event[2] and abs(event[0] - truth[0]) <= 20 and late

    marks = [[Mark(start / 100, end / 100, name) for start, end, name in one] for one in (labelled, heard)]
    most = max(sum(fits(*pair) for pair in pairs) for pairs in pairings(labelled, heard))
    assert score_events(*marks, eq, 0.2).right == most
    wanted, found = (
        {(t // 100, name) for a, b, name in one for t in range(a, b)} for one in (labelled, heard)
    )
    assert list(vars(score_segments(*marks, eq)).values()) == [len(wanted), len(found), len(wanted & found)]


def test_a_point_asks_only_for_the_start_and_no_label_takes_any():
    assert (
        score_events([Mark(1, 1, "dog"), Mark(5, 6)], [Mark(1.1, 4, "dog"), Mark(5, 6, "cat")], eq, 0.2).right
        == 2
    )


ANGLES = st.lists(st.integers(-179, 180), max_size=3)


@settings(max_examples=150)
@given(ANGLES, ANGLES)
def test_directions_against_brute_force(truths, estimates):
    marks = [[Mark(0, 0.3, track=resting_at(angle)) for angle in one] for one in (truths, estimates)]
    errors = [[min((a - b) % 360, (b - a) % 360) for a, b in pairs] for pairs in pairings(truths, estimates)]
    scored = score_directions(*marks, STILL)
    assert scored.error_sum_deg == pytest.approx(3 * min(map(sum, errors)))
    if most := max(len(truths), len(estimates)):
        cut = min(sum(min(error, 20) for error in one) + 20 * (most - len(one)) for one in errors)
        assert scored.loss == pytest.approx(cut / most / 20, abs=1e-5)


@pytest.mark.parametrize(
    ("estimate_deg", "head_deg", "share"), [(150, 0, 1), (150, 60, 0), (-90, 60, 1), (-30, 0, 0), (35, 0, 0)]
)
def test_front_and_back_are_those_of_the_head(estimate_deg, head_deg, share):
    truth, estimate = ([Mark(0, 1, track=resting_at(angle))] for angle in (30, estimate_deg))
    assert score_directions(truth, estimate, resting_at(head_deg)).figures()["front_back"] == share


def test_a_walker_is_scored_along_the_way_and_unplaced_sounds_are_not():
    labelled = [Mark(0, 2, track=((0, 170), (2, -170))), Mark(5, 6)]
    figures = score_directions(
        labelled, [Mark(0, 2, track=resting_at(180)), Mark(5, 6, track=STILL)], STILL
    ).figures()
    assert (figures["mean_error_deg"], figures["within_5_deg"], figures["precision"]) == pytest.approx(
        (5, 0.5, 1)
    )
