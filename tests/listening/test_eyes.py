import tomllib
from pathlib import Path

import numpy as np
import pytest
from stage import RATE, STEP, talker

from twoears_expert import Listener, Sighting, TwoEarsError, listen_to, open_run
from twoears_expert.world import DEMO_SCENE

SCENARIOS = sorted(Path(__file__).parents[2].glob("examples/thesis*"))


@pytest.fixture(scope="module")
def dialogue(tmp_path_factory):
    listen_to(DEMO_SCENE, run=(path := tmp_path_factory.mktemp("runs") / "dialogue.run"))
    return open_run(path)


def watch(listener, audio, faces, step=STEP):
    audio = np.pad(audio, [(RATE // 2, 0), (0, 0)])
    for start in range(0, len(audio), step):
        listener.step(audio[start : start + step], frame=faces if start % STEP == 0 else None)
    return listener.finish()


def pattern(names):
    """Who spoke when, whatever they are called."""
    return [list(dict.fromkeys(names)).index(name) for name in names]


@pytest.mark.parametrize("path", [DEMO_SCENE, *SCENARIOS], ids=lambda path: path.stem)
def test_each_utterance_goes_to_its_person(path):
    script, scene = tomllib.loads(path.read_text()), listen_to(path)
    truth = [source["person"] for source in script["source"] if "person" in source]
    assert pattern([event.speaker for event in scene.events if event.speaker]) == pattern(truth)
    assert len(scene.people) == len(script["person"])


def test_the_head_finds_someone_whom_it_first_only_heard(dialogue):
    (behind,) = [person for person in dialogue.scene().people if abs(person.azimuth_deg) > 90]
    assert behind.seen and behind.azimuth_deg == pytest.approx(150, abs=4)
    assert dialogue.ask(f"spoke(_, {behind.id})")[0].from_s < dialogue.ask(f"shows(_, {behind.id})")[0].from_s
    assert not dialogue.what_if(disable="look_for_speaker").scene.people[-1].seen


def test_a_speaker_is_explained_down_to_what_was_seen(dialogue):
    reasons = str(dialogue.why("spoke(e1, _)", full=True))
    assert "mouth motion" in reasons and "kb/association.pl" in reasons


def test_an_empty_what_if_reproduces_a_filmed_run(dialogue):
    same = dialogue.what_if()
    assert (same.fidelity, same.scene, same.parting) == ("replay", dialogue.scene(), [])


def test_sight_settles_front_and_back_for_a_fixed_head():
    scene = watch(Listener(RATE, camera_fov_deg=90), talker(30), [Sighting(31, mouth_motion=1)])
    (source,), (event,), (person,) = scene.sources, scene.events, scene.people
    assert (source.azimuth_deg, source.other_azimuths_deg) == (pytest.approx(30, abs=4), [])
    assert (event.speaker, person.seen) == (person.id, True)


def test_a_lone_face_is_not_blamed_for_a_voice_from_elsewhere():
    scene = watch(Listener(RATE, camera_fov_deg=90), talker(70), [Sighting(-10)])
    assert [person.seen for person in scene.people if person.id == scene.events[0].speaker] == [False]
    assert len(scene.people) == 2


def test_the_same_frames_give_the_same_scene_however_audio_is_cut():
    faces = [Sighting(31, mouth_motion=1), Sighting(-20, mouth_motion=0)]
    first, second = (
        watch(Listener(RATE, camera_fov_deg=90), talker(30), faces, step) for step in (STEP, 320)
    )
    assert first == second


def test_a_program_can_find_faces_in_pixels_itself(tmp_path):
    picture = np.random.default_rng(0).integers(0, 255, (240, 320, 3), np.uint8)
    listener = Listener(
        RATE, camera_fov_deg=90, find_faces=lambda _: [(50, 80, 60, 60)], run=tmp_path / "a.run"
    )
    scene = watch(listener, np.zeros((RATE, 2)), picture)
    assert [person.azimuth_deg for person in scene.people] == [
        pytest.approx(np.degrees(np.arctan(0.5)), abs=1)
    ]
    assert open_run(tmp_path / "a.run").what_if().scene == scene


@pytest.mark.parametrize(
    ("fov_deg", "frame", "message"),
    [
        (None, [], "has no camera"),
        (200, [], "between 0 and 180"),
        (90, np.zeros((99, 99)), "RGB array"),
        (90, [(1, 2, 3, 4)], "list of Sighting"),
        (90, [Sighting(np.nan)], "finite"),
    ],
)
def test_mistakes_are_named(fov_deg, frame, message):
    with pytest.raises(TwoEarsError, match=message):
        Listener(RATE, camera_fov_deg=fov_deg).step(np.zeros((STEP, 2)), frame=frame)
