import math

import numpy as np
import pytest

from twoears_expert.memory.faces import FaceMemory, FaceTuning
from twoears_expert.seeing.looks import invented_looks
from twoears_expert.seeing.sighting import Sighting


def play(places, head_deg=lambda time_s: 0, seconds=2, with_looks=True, tuning=None):
    """`places` maps a time to {person: azimuth}. Returns the memory, and who was put in each track."""
    rng, memory, members = np.random.default_rng(0), FaceMemory(tuning or FaceTuning()), {}
    for time_s in np.arange(0, seconds, 0.04).tolist():
        sightings = [
            Sighting(
                azimuth_deg - head_deg(time_s) + rng.normal(0, 0.5),
                looks=invented_looks(person, rng) if with_looks else None,
                mouth_motion=person,  # a label that the memory hands on without reading
            )
            for person, azimuth_deg in places(time_s).items()
        ]
        memory.see(
            [sightings[index] for index in rng.permutation(len(sightings))], head_deg(time_s), time_s, 90
        )
        for track in memory.tracks:
            members.setdefault(track.id, set()).add(track.mouth_motion)
    return memory, sorted(map(sorted, members.values()))


def test_a_still_face_keeps_its_track_and_direction_while_the_head_turns():
    memory, _ = play(lambda time_s: {1: 180}, head_deg=lambda time_s: 180 + 40 * math.sin(4 * time_s))
    [track] = memory.tracks
    assert (track.id, track.views, track.looks.views, track.first_s) == ("f1", 50, 50, 0)
    assert abs(track.azimuth_deg) == pytest.approx(180, abs=1)


def test_a_walker_is_followed_without_lag_through_missed_frames():
    memory, _ = play(lambda time_s: {} if 1 < time_s < 1.3 else {1: 40 * time_s - 40})
    [track] = memory.tracks
    assert track.azimuth_deg == pytest.approx(40 * track.last_s - 40, abs=1)


@pytest.mark.parametrize("with_looks", [True, False])
@pytest.mark.parametrize(
    "places",
    [
        pytest.param(lambda t: {1: 20 * (t - 1), 2: 20 * (1 - t)}, id="cross"),
        pytest.param(lambda t: {1: 20 * abs(t - 1), 2: -20 * abs(t - 1)}, id="meet and turn back"),
        pytest.param(
            lambda t: {1: 20 * min(t - 1, 0)} | ({2: 0} if t < 0.8 else {}), id="one hides the other"
        ),
        pytest.param(
            lambda t: {1: 9, 2: -9} if t < 0.5 else {1: -9, 2: 9} if t > 1.3 else {}, id="swap unseen"
        ),
    ],
)
def test_a_track_holds_one_person(places, with_looks):
    _, members = play(places, with_looks=with_looks)
    assert {tuple(people) for people in members} == {(1,), (2,)} and len(members) <= 8


def test_looks_notice_a_swap_between_two_frames():
    memory, members = play(lambda time_s: {1: 10, 2: -10} if time_s < 1 else {1: -10, 2: 10})
    assert members == [[1], [1], [2], [2]]
    assert [track.ended for track in memory.tracks] == [True, True, False, False]


def test_the_assignment_is_optimal_where_the_nearest_pair_misleads():
    memory = FaceMemory(FaceTuning())
    memory.see([Sighting(0), Sighting(7)], 0, 0.0, 90)
    memory.see([Sighting(4), Sighting(11)], 0, 0.04, 90)
    assert [(track.views, track.ended) for track in memory.tracks] == [(2, False)] * 2


def test_an_ended_track_is_removed_in_time():
    counts = [
        len(play(lambda time_s: {1: 0} if time_s < 0.5 else {}, tuning=FaceTuning(keep_s=keep_s))[0].tracks)
        for keep_s in (1, 2)
    ]
    assert counts == [0, 1]


def test_the_view_memory_knows_when_each_direction_was_last_watched():
    memory = FaceMemory(FaceTuning())
    memory.see([], 170, 1.0, 60)
    memory.see([], 0, 4.0, 60)
    assert [memory.unwatched_s(azimuth_deg) for azimuth_deg in (-29, -170, 150, 35)] == [0, 3, 3, math.inf]
    assert memory.unwatched_s(0, now_s=6) == 2
