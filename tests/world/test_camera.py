import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import soundfile

from twoears_expert.seeing.looks import likeness
from twoears_expert.world import DEMO_SCENE, open_world

PERFECT = "[camera]\nmissed_share = 0\nfalse_per_s = 0\nnoise_deg = 0\n"
FILMED = [DEMO_SCENE, *sorted(Path(__file__).parents[2].glob("examples/thesis*"))]


def person(name, place):
    return f'[[person]]\nname = "{name}"\n{place}\n'


@pytest.fixture
def scene(tmp_path):
    def open_text(duration_s, text):
        (tmp_path / "scene.toml").write_text(f"duration_s = {duration_s}\n{text}")
        return open_world(tmp_path / "scene.toml")

    return open_text


def film(world):
    return [block.frame for block in iter(world.read, None) if block.frame is not None]


def sound(world):
    return np.concatenate([block.audio for block in iter(world.read, None)])


def test_frames_keep_their_rate_and_leave_the_sound_as_it_was(scene):
    source = '[room]\n[noise]\n[[source]]\nsound = "male_1"\n'
    place = "path = [[0, 40], [1, 10]]\ndistance_m = 0.8"
    plain = scene(1, source + place)
    filmed = scene(1, "[camera]\nframe_rate_hz = 25\n" + person("Ben", place) + source + 'person = "Ben"')
    assert (plain.camera_fov_deg, filmed.camera_fov_deg) == (None, 60)
    for world in (plain, filmed):
        world.turn_to(50)
    blocks = list(iter(filmed.read, None))
    np.testing.assert_array_equal(np.concatenate([block.audio for block in blocks]), sound(plain))
    starts = np.cumsum([0, *(len(block.audio) for block in blocks[:-1])])
    assert starts[[block.frame is not None for block in blocks]].tolist() == list(range(0, 16000, 640))


def test_the_camera_looks_where_the_head_really_is(scene):
    world = scene(
        2, f"[head]\nspeed_deg_s = 50\n{PERFECT}frame_rate_hz = 25\n" + person("Ben", "azimuth_deg = 55")
    )
    world.turn_to(90)
    seen = {40 * number: face.azimuth_deg for number, frame in enumerate(film(world)) for face in frame}
    assert seen == pytest.approx({ms: 55 - 0.05 * ms for ms in range(520, 1700, 40)})


def test_a_nearer_person_hides_one_behind_only_while_present(scene):
    near = person("Near", "azimuth_deg = 0\ndistance_m = 1\npresent_s = [[0, 4.05]]")
    far = person("Far", "path = [[0, -20], [4, 20], [5, 0]]\ndistance_m = 3")
    frames = film(scene(6, PERFECT + near + far))
    # A body 0.4 m wide and 1 m away covers 11.3° to each side.
    assert [len(frame) for frame in frames] == [2] * 9 + [1] * 23 + [2] * 9 + [1] * 19
    assert (frames[20][0].distance_m, frames[-1][0].distance_m) == pytest.approx((1, 3), rel=0.25)


def test_only_the_speakers_mouth_moves_and_it_rests_in_pauses(scene, tmp_path):
    soundfile.write(tmp_path / "gap.wav", np.repeat([0.1, 0, 0.1], 32000), 16000)
    people = person("Anna", "azimuth_deg = 20") + person("Ben", "azimuth_deg = -20")
    source = '[[source]]\nfile = "gap.wav"\nperson = "Ben"\nstart_s = 1'
    frames = film(scene(8, f"{PERFECT}frame_rate_hz = 50\n{people}{source}"))
    by_second = np.reshape([[face.mouth_motion for face in frame] for frame in frames], (8, 50, 2))
    np.testing.assert_allclose(by_second.mean(axis=1).T, [[0] * 8, [0, 1, 1, 0, 0, 1, 1, 0]], atol=0.25)
    assert by_second.std(axis=1).min() > 0.03


def test_misses_and_noise_are_as_large_as_asked(scene):
    camera = "[camera]\nframe_rate_hz = 100\nmissed_share = 0.3\nfalse_per_s = 0\nnoise_deg = 2\n"
    seen_deg = [
        face.azimuth_deg
        for frame in film(scene(10, camera + person("Ben", "azimuth_deg = 5")))
        for face in frame
    ]
    assert (len(seen_deg), np.mean(seen_deg), np.std(seen_deg)) == pytest.approx((700, 5, 2), rel=0.08)


def test_false_detections_come_at_their_rate_and_last_a_frame_or_two(scene):
    frames = film(scene(40, "[camera]\nfalse_per_s = 5\nnoise_deg = 0"))
    lives = Counter(face.azimuth_deg for frame in frames for face in frame)
    assert len(lives) == pytest.approx(200, rel=0.2) and set(lives.values()) == {1, 2}
    assert -30 < min(lives) < -25 and 25 < max(lives) < 30


def test_people_look_like_themselves_and_not_like_each_other(scene):
    frames = film(scene(1, PERFECT + person("Anna", "azimuth_deg = 20") + person("Ben", "azimuth_deg = -20")))
    anna, ben = frames[0]
    assert np.mean([likeness(anna.looks, frame[0].looks) for frame in frames[1:]]) > 0
    assert np.mean([likeness(ben.looks, frame[0].looks) for frame in frames[1:]]) < 0


def test_the_seed_alone_decides_what_is_seen(scene):
    def seen(seed):
        world = scene(2, f"seed = {seed}\n[camera]\nfalse_per_s = 3\n" + person("Ben", "azimuth_deg = 5"))
        return [[(face.azimuth_deg, face.mouth_motion) for face in frame] for frame in film(world)]

    assert seen(1) == seen(1) != seen(2)


def test_the_truth_says_who_was_where_and_who_spoke(scene):
    ben = person("Ben", "path = [[1, 10], [3, 30]]\npresent_s = [[0.5, 9], [10, 11]]")
    truth = json.loads(json.dumps(scene(2, ben + '[[source]]\nsound = "male_1"\nperson = "Ben"').truth()))
    track = [[0, 10], [1, 10], [2, 20]]
    assert truth["people"] == [
        {"name": "Ben", "distance_m": 1.5, "present_s": [[0.5, 2]], "azimuth_deg": 20, "track": track}
    ]
    assert (truth["sources"][0]["person"], truth["sources"][0]["track"]) == ("Ben", track)


@pytest.mark.parametrize("path", FILMED, ids=lambda path: path.stem)
def test_in_the_shipped_dialogues_one_thing_sounds_at_a_time(path):
    truth = open_world(path).truth()
    starts_s, ends_s = np.transpose([(source["start_s"], source["end_s"]) for source in truth["sources"]])
    assert (np.append(starts_s[1:], truth["duration_s"]) - ends_s).min() > 0.7
    assert {source["person"] for source in truth["sources"]} >= {each["name"] for each in truth["people"]}
