import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soundfile
from scipy.signal import butter, fftconvolve, sosfilt
from stage import BEHIND_THE_HEAD

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.sofa import default_head
from twoears_expert.world import open_world
from twoears_expert.world.room import Room

RATE = 16000
CLIP = np.random.default_rng(0).uniform(-0.5, 0.5, 4000).astype(np.float32)
EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.toml"))
PINK = '[[source]]\nsound = "pink"\n'


@pytest.fixture
def scene(tmp_path):
    """Opens a scene from its text, with clip.wav and a head that covers only the front beside it."""
    soundfile.write(tmp_path / "clip.wav", CLIP, RATE, subtype="FLOAT")
    head = default_head()
    front = np.abs(head.azimuth_deg) <= 90
    np.savez(tmp_path / "front.npz", azimuth_deg=head.azimuth_deg[front], ir=head.ir[front])

    def open_text(text, yaw=None):
        (tmp_path / "scene.toml").write_text(text)
        return open_world(tmp_path / "scene.toml", yaw)

    return open_text


def play(world):
    return np.concatenate([block.audio for block in iter(world.read, None)])


def through(response, dry):
    return fftconvolve(dry[:, None], response.T, axes=0)


def level_db(audio):
    return 10 * np.log10(np.mean(audio**2) + 1e-30)


def assert_same_but_for_level(actual, expected):
    length = min(len(actual), len(expected))
    actual, expected = actual[:length], expected[:length]
    np.testing.assert_allclose(actual / actual.std(), expected / expected.std(), atol=1e-3)


def test_a_still_source_is_its_sound_convolved_with_the_head(scene):
    ears = play(scene('[[source]]\nfile = "clip.wav"\nazimuth_deg = 60\nstart_s = 0.13'))
    expected = through(default_head().nearest(60), np.r_[np.zeros(2080), CLIP])
    assert len(ears) == pytest.approx(len(expected), abs=1)
    assert_same_but_for_level(ears, expected)


def test_a_looping_source_repeats_until_its_end(scene):
    ears = play(
        scene('duration_s = 1\n[[source]]\nfile = "clip.wav"\nazimuth_deg = 0\nloop = true\nend_s = 0.7')
    )
    assert_same_but_for_level(ears[:11000], through(default_head().nearest(0), np.tile(CLIP, 3)))
    assert level_db(ears[11400:]) < -120


def test_a_scene_in_a_room_has_that_rooms_acoustics(scene, tmp_path):
    soundfile.write(tmp_path / "click.wav", [0.5], RATE)
    ears = play(
        scene('[room]\nrt60_s = 0.4\n[[source]]\nfile = "click.wav"\nazimuth_deg = 30\ndistance_m = 2')
    )
    room, head = Room(0.4), default_head()
    expected = room.response(head, 30, room.tail(head, np.random.default_rng(5)), distance_m=2).T
    assert_same_but_for_level(ears[:120], expected[:120])  # the tail, which is random, starts later
    late_share_db = [
        level_db(response[1600:6400]) - level_db(response[:120]) for response in (ears, expected)
    ]
    assert late_share_db[0] == pytest.approx(late_share_db[1], abs=2)


@pytest.mark.parametrize("rate", [16000, 44100])
@pytest.mark.parametrize("sound", ["white", "pink", "tone", "phone", "female_1"])
def test_level_is_what_the_ears_get_from_straight_ahead(scene, sound, rate):
    source = f'[[source]]\nsound = "{sound}"\nazimuth_deg = 0\nlevel_db = -20\nloop = true'
    duration_s = 3.2 if sound == "female_1" else 2
    ears = play(scene(f"sample_rate = {rate}\nduration_s = {duration_s}\n{source}"))
    assert level_db(ears) == pytest.approx(-20, abs=0.5)


@pytest.mark.parametrize("noise", ['sound = "white"', 'file = "clip.wav"'])
def test_noise_has_its_level(scene, noise):
    ears = play(scene(f"duration_s = 1\n[noise]\n{noise}\nlevel_db = -40"))
    assert level_db(ears) == pytest.approx(-40, abs=0.1)


def test_the_head_turns_late_at_its_speed_and_the_sound_follows(scene):
    head = "[head]\nrange_deg = [-40, 40]\nspeed_deg_s = 100\ndelay_s = 0.15\n"
    world = scene(f'duration_s = 1\n{head}[[source]]\nfile = "clip.wav"\nazimuth_deg = 150\nloop = true')
    world.turn_to(90)
    blocks = list(iter(world.read, None))
    head_deg = np.concatenate([np.broadcast_to(block.head_deg, 1600) for block in blocks])
    np.testing.assert_allclose(head_deg, np.clip(100 * (np.arange(RATE) / RATE - 0.15), 0, 40), atol=1e-9)
    assert_same_but_for_level(blocks[7].audio, through(default_head().nearest(110), np.tile(CLIP, 4))[11200:])
    assert world.truth()["head_track"] == [[0, 0], [0.15, 0], [0.55, 40], [1, 40]]


def test_a_source_walking_right_sounds_like_a_head_turning_left(scene, tmp_path):
    (tmp_path / "yaw.csv").write_text("0,0\n1,100")
    walking = scene(f"duration_s = 1\n{PINK}path = [[0, -130], [1, 130]]")
    turning = scene(f"duration_s = 1\n{PINK}azimuth_deg = -130", tmp_path / "yaw.csv")
    turning.turn_to(-50)
    assert turning.head_range_deg == (0, 0)
    np.testing.assert_allclose(play(walking), play(turning), atol=1e-6)


@pytest.mark.parametrize("room", ["", "[room]\n"])
def test_movement_does_not_click(scene, room):
    world = scene(f'duration_s = 2\n{room}[[source]]\nsound = "tone"\npath = [[0, 80], [2, -80]]')
    world.turn_to(90)
    ears = play(world)
    splatter = sosfilt(butter(8, 2000, "highpass", fs=RATE, output="sos"), ears, axis=0)
    assert np.abs(splatter[RATE // 2 :]).max() < 1e-3 * np.abs(ears).max()


def test_the_seed_alone_decides_what_is_random(scene):
    text = f"duration_s = 0.35\n[room]\n[noise]\n{PINK}azimuth_deg = 5"
    first = play(scene(text))
    assert (first.shape, first.dtype) == ((5600, 2), np.float32)
    np.testing.assert_array_equal(play(scene(text)), first)
    assert not np.allclose(play(scene(f"seed = 1\n{text}")), first)


def test_memory_stays_flat(scene):
    world = scene(f"duration_s = 10\n[room]\n{PINK}path = [[0, 80], [10, -80]]")
    world.read()
    tracemalloc.start()
    while world.read():
        pass
    kept_bytes = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept_bytes < 500_000  # the audio alone would take 1,280,000


def test_a_measured_room_plays_what_it_covers(scene, tmp_path):
    source = '[[source]]\nfile = "clip.wav"\nazimuth_deg = -60'
    world = scene(f'[head]\nrange_deg = [-30, 30]\n[room]\nfile = "front.npz"\n{source}')
    assert world.files == [tmp_path / name for name in ("scene.toml", "front.npz", "clip.wav")]
    assert_same_but_for_level(play(world), through(default_head().nearest(-60), CLIP))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'[room]\nfile = "front.npz"\n{PINK}azimuth_deg = 150', r"source 1: it is at \+150° from the nose"),
        (f'[room]\nfile = "front.npz"\n{PINK}azimuth_deg = 30', "as the head turns"),
        (f'[room]\nfile = "front.npz"\n{PINK}path = [[0, 91], [1, -91]]', "no measurement"),
        ('[head]\nfile = "front.npz"\n[room]', "reflections come from all sides"),
        (f"[room]\n{PINK}azimuth_deg = 0\ndistance_m = 9", "outside the room"),
        (f"{PINK}azimuth_deg = 0\nstart_s = 3", "starts after the scene has ended"),
        ('[[source]]\nsound = "phones"\nazimuth_deg = 0', "Did you mean phone"),
        ('[[source]]\nsound = "tone"\nazimuth_deg = 0\nfrequency_hz = 9000', "below 8000"),
    ],
)
def test_what_cannot_be_played_is_refused_at_once(scene, text, message):
    with pytest.raises(TwoEarsError, match=rf"scene\.toml: .*{message}"):
        scene(f"duration_s = 2\n{text}")


def test_an_endless_scene_is_refused(scene):
    with pytest.raises(TwoEarsError, match="Add duration_s"):
        scene(f"{PINK}azimuth_deg = 0")


def test_an_example_has_a_talker_behind_on_the_left_and_then_one_in_front_on_the_right():
    world = open_world(BEHIND_THE_HEAD)
    ears, (first, second) = play(world), world.truth()["sources"]
    assert first["azimuth_deg"] > 90 and -90 < second["azimuth_deg"] < 0
    assert first["end_s"] < second["start_s"] < second["end_s"] < world.duration_s
    for source, nearer in [(first, 0), (second, 1)]:
        heard = ears[round(source["start_s"] * RATE) : round(source["end_s"] * RATE)]
        assert level_db(heard[:, nearer]) > level_db(heard[:, 1 - nearer]) > level_db(ears[:4000]) + 15


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_the_examples_play_as_they_are(example):
    assert 0.05 < np.abs(play(open_world(example))).max() < 1
