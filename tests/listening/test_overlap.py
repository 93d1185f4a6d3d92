from pathlib import Path

import numpy as np
import pytest
from stage import RATE, talker

from twoears_expert import Listener, listen_to, open_run
from twoears_expert.geometry import lateral_deg

EXAMPLE = Path(__file__).parents[2] / "examples" / "phone_during_speech.toml"


def heard(*utterances, seconds, step=None, **options):
    """Each utterance is (start_s, azimuth_deg, voice, seconds)."""
    ears = np.random.default_rng(0).normal(0, 0.0005, (round(seconds * RATE), 2))
    for start_s, *utterance in utterances:
        wet = talker(*utterance)[: len(ears) - round(start_s * RATE)]
        ears[round(start_s * RATE) :][: len(wet)] += wet
    listener = Listener(RATE, **options)
    for start in range(0, len(ears), step or len(ears)):
        listener.step(ears[start : start + (step or len(ears))])
    return listener.finish()


@pytest.fixture(scope="module")
def ringing(tmp_path_factory):
    path = tmp_path_factory.mktemp("overlap") / "phone.run"
    listen_to(EXAMPLE, run=path)
    with open_run(path) as run:
        yield run


def test_a_phone_during_speech_gives_two_events(ringing):
    speech, phone = ringing.scene().events
    assert (speech.label, speech.speaker, phone.label, phone.speaker) == ("male_speech", "p1", "phone", None)
    assert (lateral_deg(speech.azimuth_deg), lateral_deg(phone.azimuth_deg)) == pytest.approx(
        (-30, 40), abs=8
    )
    assert speech.start_s < phone.start_s < phone.end_s < speech.end_s


def test_segregation_is_explained_and_stops_again(ringing):
    assert "both before and after" in str(ringing.why("started(segregation)"))
    assert ringing.ask("stopped(segregation)")


def test_what_ifs_are_exact(ringing):
    same = ringing.what_if()
    assert (same.fidelity, same.scene) == ("replay", ringing.scene())
    without = ringing.what_if(disable=["separate_mixture"])
    assert (without.fidelity, without.scene) == (
        "resimulation",
        listen_to(EXAMPLE, disable="separate_mixture"),
    )
    assert [event.id for event in without.scene.events] == ["e1"]
    strict = ringing.what_if(settings={"residue_db": 0})
    assert strict.scene == listen_to(EXAMPLE, settings={"residue_db": 0}) != ringing.scene()


@pytest.mark.parametrize("seconds", [3.33, 6], ids=["cut off by the end", "whole"])
def test_two_talkers_at_once_are_two_people_however_the_audio_is_cut(seconds):
    duet = (1, 30, "male_1", 3), (1.5, -30, "female_2", 3)
    scene = heard(*duet, seconds=seconds)
    left, right = scene.events
    assert (lateral_deg(left.azimuth_deg), lateral_deg(right.azimuth_deg)) == pytest.approx((30, -30), abs=5)
    assert left.label in ("male_speech", "speech") and right.label in ("female_speech", "speech")
    assert {event.speaker for event in scene.events} == {"p1", "p2"}
    assert heard(*duet, seconds=seconds, step=777) == scene


def test_taking_turns_starts_no_segregation(tmp_path):
    turns = [(1 + 2 * n, *[(30, "male_1"), (-30, "female_1")][n % 2], 2) for n in range(4)]
    assert len(heard(*turns, seconds=10, run=tmp_path / "turns.run").sources) == 2
    with open_run(tmp_path / "turns.run") as run:
        assert not run.ask("started(segregation)")
