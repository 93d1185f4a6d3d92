"""The expected scores are those that the release itself gives."""

import numpy as np
import pytest
from audio_motor.microphones import picked_up, speech
from stage import RATE, perform, talker

from twoears_expert import Listener, check_pack, listen_to, open_run, run_tests
from twoears_expert.hearing.what import Namer, SoundModel
from twoears_expert.hearing.who import VoiceModel
from twoears_expert.training.event_scenes import find_events


def spaced(*sounds):
    pause = np.zeros((RATE, 2), "f4")
    ears = np.concatenate([pause, *(part for sound in sounds for part in (sound, pause))])
    return ears + 1e-4 * np.random.default_rng(0).standard_normal(ears.shape).astype("f4")


@pytest.mark.parametrize(("pack", "tests"), [("starter", 3), ("ward", 4), ("manual", 1)])
def test_a_pack_checks_clean_and_passes_its_tests(pack, tests):
    results = run_tests(pack)
    assert (check_pack(pack), results.passed, len(results.verdicts)) == ([], True, tests)


def test_the_starter_pack_turns_to_the_door():
    _, requests = perform(Listener(RATE, (-90, 90), knowledge="starter", settings={"door_deg": 75}), 75)
    assert 75 in requests


def test_the_tutorials_pack_rules_out_the_wall():
    (source,) = listen_to("wall.toml", knowledge="ward").sources
    assert source.azimuth_deg == pytest.approx(5, abs=2) and not source.other_azimuths_deg


def test_the_manuals_pack_measures_concludes_and_acts():
    _, requests = perform(Listener(RATE, (-90, 90), knowledge="manual", run="manual.run"), 170)
    run = open_run("manual.run")
    assert run.ask("level(_)") and run.ask("behind(s1)") and run.ask("fired(look_round)")
    assert {30, 90} <= set(requests)


@pytest.mark.parametrize("azimuth_deg", [-60, 20, 140])
def test_a_head_model_places_a_talker(azimuth_deg):
    (source,) = perform(Listener(RATE, (-90, 90), models="head.npz"), azimuth_deg)[0].sources
    assert source.azimuth_deg == pytest.approx(azimuth_deg, abs=5) and not source.other_azimuths_deg


def test_a_map_places_a_talker():
    listener = Listener(RATE, models="map.npz")
    listener.step(picked_up(speech("female_1", 2), -30))
    (source,) = listener.finish().sources
    assert sorted([source.azimuth_deg, *source.other_azimuths_deg]) == pytest.approx([-150, -30], abs=4)


def test_a_sound_model_gives_the_same_scores():
    time_s = np.arange(12000) / RATE
    whistle = 0.1 * sum(np.sin(2 * np.pi * 2550 * n * time_s) / n for n in (1, 2, 3))
    ears = spaced(whistle[:, None].repeat(2, 1), talker(0))
    namer = Namer([SoundModel.load("sounds.npz")])
    scores = [namer.scores(event)["kettle"] for event in find_events(ears, namer.requests)]
    assert scores == pytest.approx([0.9998, 0.0004078], rel=0.01)
    listener = Listener(RATE, models="sounds.npz")
    listener.step(ears)
    assert [event.label for event in listener.finish().events] == ["kettle", "male_speech"]


def test_a_voice_model_gives_the_same_scores():
    model = VoiceModel.load("voices.npz")
    events = find_events(spaced(talker(20, "female_1c", 2), talker(20, "male_1c", 2)), model.requests)
    scores = [
        model.likeness(model.voiceprint(one), model.enrolled[name])
        for one in events
        for name in ("Ada", "Bo")
    ]
    assert scores == pytest.approx([11.87, -62.61, -60.07, 17.42], abs=0.05)
