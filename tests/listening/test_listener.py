import sqlite3
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import resample_poly
from stage import BEHIND_THE_HEAD, RATE, STEP, perform, talker

from twoears_expert import Listener, TwoEarsError, listen_to, open_run
from twoears_expert.formats.sofa import default_head
from twoears_expert.geometry import apart_deg, lateral_deg, mirror_deg, wrap_deg
from twoears_expert.reasoning.packs import SHIPPED
from twoears_expert.world.diffuse import diffuse_noise


def hear(audio, rate=RATE, **options):
    listener = Listener(rate, **options)
    listener.step(audio)
    return listener.finish()


def directions(scene):
    return [[source.azimuth_deg, *source.other_azimuths_deg] for source in scene.sources]


@pytest.mark.parametrize("azimuth_deg", [-150, -45, 0, 30, 130, 180])
@pytest.mark.parametrize("strategy", [{}, {"turn_strategy": "random"}, {"turn_steps": 3}])
def test_a_turn_settles_front_and_back(azimuth_deg, strategy):
    scene, _ = perform(Listener(RATE, (-90, 90), settings=strategy), azimuth_deg)
    ((found_deg,),) = directions(scene)
    assert apart_deg(found_deg, azimuth_deg) <= 6
    assert scene.turns


def test_a_fixed_head_reports_the_rival_and_asks_for_no_turn():
    scene, requests = perform(Listener(RATE), 140)
    assert sorted(*directions(scene)) == pytest.approx([40, 140], abs=5)
    (unrivalled,) = perform(Listener(RATE, disable="rival"), 140)[0].sources
    assert 0.5 < scene.sources[0].confidence < unrivalled.confidence
    assert set(requests) == {None}


def test_turns_keep_to_the_range_and_to_max_turn_deg():
    scene, requests = perform(Listener(RATE, (-10, 60), settings={"max_turn_deg": 25}), -160)
    assert all(-10 <= request <= 60 for request in requests if request is not None)
    assert scene.turns and all(abs(turn.to_deg - turn.from_deg) <= 25 for turn in scene.turns)


def test_a_head_that_refuses_is_given_up_on():
    scene, requests = perform(Listener(RATE, (-90, 90)), 140, lambda _, head_deg, __: head_deg, seconds=10)
    assert len({*requests} - {None}) >= 2
    assert set(requests[-20:]) == {None}
    assert not scene.turns
    assert len(*directions(scene)) == 2


def test_a_late_turn_that_stops_short_still_settles_it():
    scene, _ = perform(Listener(RATE, (-90, 90)), 140, lambda to, at, time_s: to - 4 if time_s > 1.3 else at)
    assert directions(scene) == [[pytest.approx(140, abs=6)]]


def test_silence_and_steady_diffuse_noise_yield_no_source():
    noise = 0.05 * diffuse_noise(default_head(), 10 * RATE, np.random.default_rng(0), "pink")
    for audio in (np.zeros((0, 2)), np.zeros((RATE, 2)), noise):
        assert hear(audio).to_dict() == {"sources": [], "events": [], "people": [], "turns": []}


def test_identical_channels_get_a_label_but_no_direction():
    scene = hear(np.pad(talker(30), [(RATE // 2, 0), (0, 0)])[:, [0, 0]])
    assert not scene.sources
    assert [(event.label, event.azimuth_deg) for event in scene.events] == [("male_speech", None)]


def test_two_talkers_are_two_sources():
    scene = hear(talker(-40) + talker(20, "female_1"))
    assert sorted(min(pair, key=abs) for pair in directions(scene)) == pytest.approx([-40, 20], abs=5)


def test_another_sample_rate_gives_the_same_direction():
    (plain,), (resampled,) = (
        directions(hear(resample_poly(talker(35), rate, RATE), rate)) for rate in (RATE, 44100)
    )
    assert resampled == pytest.approx(plain, abs=1)


@settings(max_examples=8)
@given(st.lists(st.integers(0, 2 * RATE), max_size=12))
def test_the_scene_does_not_depend_on_how_audio_is_cut(cuts):
    audio = np.concatenate([talker(140)[:RATE], talker(110)[RATE : 2 * RATE]])
    head_deg = np.repeat([0.0, 30.0], RATE)

    def scene(bounds):
        listener = Listener(RATE)
        for start, stop in pairwise([0, *bounds, 2 * RATE]):
            listener.step(audio[start:stop], head_deg[start:stop])
        return listener.finish()

    assert scene(sorted(cuts)) == scene([])


def test_the_same_input_gives_the_same_run(tmp_path, demo_path):
    listen_to(BEHIND_THE_HEAD, run=tmp_path / "again.run")
    first, again = (
        sqlite3.connect(path).execute("SELECT * FROM facts").fetchall()
        for path in (demo_path, tmp_path / "again.run")
    )
    assert len(first) > 500
    assert first == again


def test_listeners_side_by_side_do_not_disturb_one_another():
    def run(azimuth_deg):
        return perform(Listener(RATE, (-90, 90), settings={"max_turn_deg": abs(azimuth_deg)}), azimuth_deg)

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(run, [150, -30, 60])) == list(map(run, [150, -30, 60]))


def test_deleting_the_confusion_clause_changes_the_scene(tmp_path, monkeypatch):
    before, _ = perform(Listener(RATE, (-90, 90)), 140)
    for path in SHIPPED["kb"].glob("*.pl"):
        text = path.read_text()
        if path.name == "confusion.pl":
            start = text.index("\nconfused(Source) :-")
            text = text[:start] + text[text.index(".\n\n", start) + 1 :]
        (tmp_path / path.name).write_text(text)
    monkeypatch.setitem(SHIPPED, "kb", tmp_path)
    after, _ = perform(Listener(RATE, (-90, 90)), 140)
    assert before.turns and after.sources and not after.turns


@pytest.mark.parametrize("engine", ["prolog", "rules"])
def test_unbinding_either_engine_changes_the_scene(engine):
    listener = Listener(RATE, (-90, 90))
    listener.system.unbind(sink=engine)
    scene, requests = perform(listener, 140)
    assert not scene.sources and set(requests) == {None}


def test_an_interrupted_run_opens_and_an_old_one_is_not_lost(tmp_path):
    path = tmp_path / "cut.run"
    with Listener(RATE, run=path) as listener:
        listener.step(talker(30)[: 15 * STEP])
    with open_run(path) as run:
        assert (run.finished, run.duration_s, len(run.scene().sources)) == (False, 1.5, 1)
    kept = path.read_bytes()
    with pytest.raises(TwoEarsError, match="already exists"):
        Listener(RATE, run=path)
    with Listener(RATE, run=path, overwrite=True) as listener:
        listener.step(talker(30)[:STEP])
    assert path.read_bytes() == kept


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"settings": {"rival_raito": 1}}, "Did you mean rival_ratio"),
        ({"settings": {"source_count": 0}}, "whole number from 1 to 16"),
        ({"head_range_deg": (30, -30)}, "lowest, highest"),
        ({"knowledge": "nowhere"}, "no folder nowhere"),
        ({"models": "nothing.npz"}, "no model file"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(TwoEarsError, match=message):
        Listener(RATE, **options)


@given(st.floats(-1000, 1000), st.floats(-180, 180))
def test_a_mirror_lies_as_far_to_the_side_as_its_original(azimuth_deg, head_deg):
    mirrored_deg = mirror_deg(azimuth_deg, head_deg)
    assert -180 < wrap_deg(azimuth_deg) <= 180
    assert apart_deg(mirror_deg(mirrored_deg, head_deg), azimuth_deg) < 1e-9
    sides = [
        np.sin(np.radians(angle)) for angle in (azimuth_deg - head_deg, lateral_deg(mirrored_deg - head_deg))
    ]
    assert sides[0] == pytest.approx(sides[1], abs=1e-9)
