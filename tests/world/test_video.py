"""Each picture shows its number as a bar code, so sound and sight can be checked for sync."""

import subprocess
import sys
import tracemalloc
from fractions import Fraction

import av
import numpy as np
import pytest
import soundfile

from twoears_expert.errors import TwoEarsError
from twoears_expert.world import DEMO_SCENE, open_world

RATE = 48000
EARS = np.random.default_rng(0).uniform(-0.3, 0.3, (2 * RATE, 2)).astype(np.float32)
EVEN_MS = range(0, 2000, 40)
BITS = 2 ** np.arange(8)


def bar_code(number):
    bars = np.where(number & BITS, 255, 0).astype(np.uint8)
    return np.tile(bars.repeat(8)[:, None], (48, 1, 3))


def write_video(
    path, times_ms=EVEN_MS, picture=bar_code, ears=EARS, codecs=("mpeg4", "pcm_f32le"), sound_start=0, **more
):
    """`prepare` may alter the picture stream, and `damage` the packets of sound."""
    with av.open(str(path), "w", options=more.get("options")) as file:
        packets = []
        if times_ms:
            height, width, _ = picture(0).shape
            pictures = file.add_stream(codecs[0], rate=25, width=width, height=height)
            if times_ms != EVEN_MS:
                pictures.codec_context.time_base = Fraction(1, 1000)
            more.get("prepare", id)(pictures)
        if ears is not None:
            layout = {1: "mono", 2: "stereo", 6: "5.1"}[ears.shape[1]]
            sound = file.add_stream(codecs[1], rate=RATE, layout=layout)
            for start in range(0, len(ears), 4800):
                frame = av.AudioFrame.from_ndarray(ears[start : start + 4800].reshape(1, -1), "flt", layout)
                frame.sample_rate, frame.pts, frame.time_base = RATE, sound_start + start, Fraction(1, RATE)
                packets += sound.encode(frame)
            packets += sound.encode()
            more.get("damage", id)(packets)
        for number, time_ms in enumerate(times_ms):
            frame = av.VideoFrame.from_ndarray(picture(number))
            frame.pts, frame.time_base = time_ms, Fraction(1, 1000)
            packets += pictures.encode(frame)
        packets += pictures.encode() if times_ms else []
        file.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def play(path, **options):
    """All the sound, and the time in milliseconds of each picture by its number."""
    with open_world(path, **options) as world:
        blocks = list(iter(world.read, None))
    starts = np.cumsum([0, *(len(block.audio) for block in blocks)])
    return np.concatenate([block.audio for block in blocks]), {
        (block.frame[24, 4::8, 0] > 127) @ BITS: 1000 * start / world.sample_rate
        for block, start in zip(blocks, starts, strict=False)
        if block.frame is not None
    }


def lag_ms(heard, part):
    """How much later than in EARS this part of the left ear is heard."""
    size = 4 * RATE
    original = np.zeros(size)
    original[part] = EARS[part, 0]
    lag = np.fft.irfft(np.fft.rfft(heard[:, 0], size) * np.fft.rfft(original).conj()).argmax()
    return 1000 * ((lag + size // 2) % size - size // 2) / RATE


def first_frame(path):
    with open_world(path) as world:
        return world.read().frame


@pytest.fixture
def recording(tmp_path):
    soundfile.write(tmp_path / "ears.wav", EARS[:8000], 8000, subtype="FLOAT")
    return tmp_path / "ears.wav"


def test_blocks_start_at_uneven_frame_times_and_lose_no_sample(tmp_path):
    times_ms = [100, 133, 150, 400, 1000, 1017, 1600]
    audio, seen_ms = play(write_video(tmp_path / "Take ü.MKV", times_ms))
    np.testing.assert_array_equal(audio, EARS)
    assert seen_ms == dict(enumerate(times_ms))


@pytest.mark.parametrize(
    ("suffix", "codecs"),
    [
        ("mp4", ("libx264", "aac")),
        ("mov", ("mpeg4", "pcm_s24le")),
        ("webm", ("libvpx", "libopus")),
        ("avi", ("mpeg4", "pcm_s16le")),
        ("mpg", ("mpeg2video", "mp2")),
        ("ts", ("libx264", "aac")),
    ],
)
def test_sound_and_sight_keep_together_in_common_formats(tmp_path, suffix, codecs):
    audio, seen_ms = play(write_video(tmp_path / f"clip.{suffix}", codecs=codecs))
    late_ms = lag_ms(audio, slice(RATE, 2 * RATE))
    assert audio.dtype == np.float32 and 0 <= late_ms < 25
    np.testing.assert_allclose(list(seen_ms.values()), np.add(EVEN_MS, late_ms), atol=2)


def test_sound_that_starts_late_is_preceded_by_silence(tmp_path):
    audio, seen_ms = play(write_video(tmp_path / "late.mkv", sound_start=RATE * 3 // 2))
    np.testing.assert_array_equal(audio, np.pad(EARS, [(RATE * 3 // 2, 0), (0, 0)]))
    assert seen_ms == dict(enumerate(EVEN_MS))


def test_a_damaged_packet_loses_only_itself(tmp_path, caplog):
    def wipe(packets):
        packets[30].update(bytes(packets[30].size))

    audio, seen_ms = play(write_video(tmp_path / "damaged.mkv", codecs=("mpeg4", "mp2"), damage=wipe))
    assert lag_ms(audio, slice(RATE, 2 * RATE)) == pytest.approx(lag_ms(audio, slice(RATE // 2)), abs=1)
    assert 1000 * np.mean(audio == 0) * len(audio) / RATE == pytest.approx(24, abs=2)  # one packet
    assert len(seen_ms) == 50 and "0.02 s of the sound" in caplog.text


def test_a_file_that_is_cut_off_plays_as_far_as_it_goes(tmp_path, caplog):
    path = write_video(tmp_path / "cut.mkv")
    path.write_bytes(path.read_bytes()[: EARS.nbytes // 4])
    audio, _ = play(path)
    np.testing.assert_array_equal(audio, EARS[: RATE * 4 // 10])
    assert "stops at 0.4 s of 2.0 s" in caplog.text


def test_an_avi_file_that_stores_pictures_out_of_order_loses_none(tmp_path):
    _, seen_ms = play(write_video(tmp_path / "h264.avi", codecs=("libx264", "pcm_s16le")))
    assert list(seen_ms)[:45] == list(range(45))
    assert set(np.diff(list(seen_ms.values()))) == {40}


def test_joined_files_play_one_after_the_other(tmp_path):
    path = write_video(tmp_path / "joined.ts", codecs=("mpeg2video", "mp2"))
    path.write_bytes(2 * path.read_bytes())
    audio, seen_ms = play(path)
    assert len(audio) / RATE == pytest.approx(4, abs=0.1)
    assert max(seen_ms.values()) == pytest.approx(3960, abs=30)


def test_a_live_recording_that_states_no_length_has_one(tmp_path):
    with open_world(write_video(tmp_path / "live.mkv", options={"live": "1"})) as world:
        assert world.duration_s == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize(
    ("offset_s", "numbers"), [(0.4, range(10, 35)), (-0.6, range(10)), (1.8, range(45, 50))]
)
def test_a_separate_recording_starts_at_its_offset(tmp_path, recording, offset_s, numbers):
    path = write_video(tmp_path / "silent.mp4", ears=None)
    audio, seen_ms = play(path, audio=recording, offset_s=offset_s)
    np.testing.assert_array_equal(audio, EARS[:8000])
    assert seen_ms == {number: 40 * number - 1000 * offset_s for number in numbers}


def test_a_video_names_its_files_and_its_head_follows_yaw(tmp_path, recording):
    path, yaw = write_video(tmp_path / "clip.mkv"), tmp_path / "yaw.csv"
    yaw.write_text("0,0\n1,100\n")
    with open_world(path, yaw, recording, camera_fov_deg=90) as world:
        head_deg = [block.head_deg[0] for block in iter(world.read, None)]
    assert (world.files, world.camera_fov_deg, world.head_range_deg) == ([path, recording, yaw], 90, (0, 0))
    np.testing.assert_allclose(head_deg, range(0, 100, 4), atol=1e-9)
    with open_world(path) as world:
        assert (world.files, world.camera_fov_deg, world.duration_s) == ([path], 65, 2)


def test_a_portrait_video_is_upright_and_rgb(tmp_path):
    stored = np.zeros((48, 64, 3), np.uint8)
    stored[:, :32, 0] = 255  # red on the left, which a clockwise quarter turn brings to the top
    path = write_video(
        tmp_path / "phone.mov",
        picture=lambda _: stored,
        prepare=lambda stream: stream.set_display_rotation(-90),
    )
    frame = first_frame(path)
    assert (frame.shape, frame.dtype) == ((64, 48, 3), np.uint8)
    np.testing.assert_allclose(frame[[8, 56], 24], [[255, 0, 0], [0, 0, 0]], atol=8)


def test_a_large_picture_shrinks_and_wide_pixels_become_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    path = write_video(
        tmp_path / "hdv.mov", [0], lambda _: np.zeros((1080, 1440, 3), np.uint8), prepare=widen
    )
    assert first_frame(path).shape == (540, 960, 3)


def test_memory_stays_flat(tmp_path):
    ears = np.tile(EARS, (15, 1))
    with open_world(write_video(tmp_path / "long.mkv", range(0, 30000, 100), ears=ears)) as world:
        tracemalloc.start()
        samples = sum(len(block.audio) for block in iter(world.read, None))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert samples == len(ears) and peak < ears.nbytes / 4


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ({"ears": None}, {}, "no sound.*--audio"),
        ({"ears": np.tile(EARS, 3)}, {}, "6 channels"),
        ({"times_ms": []}, {"audio": "ears.wav"}, "no picture"),
        ({}, {"offset_s": 1}, "Add --audio"),
        ({}, {"camera_fov_deg": 1.2}, "--camera-fov in degrees"),
        ({}, {"camera_fov_deg": np.nan}, "--camera-fov in degrees"),
        ({}, {"audio": "missing.wav"}, "no audio file"),
        ({}, {"audio": "ears.wav", "offset_s": 250}, "do not overlap.*between -1 and 2"),
        ({}, {"audio": "ears.wav", "offset_s": np.nan}, "do not overlap"),
    ],
)
def test_a_mistake_is_named_with_its_fix(recording, monkeypatch, content, options, message):
    monkeypatch.chdir(recording.parent)
    with pytest.raises(TwoEarsError, match=message):
        open_world(write_video("clip.mkv", **content), **options)


@pytest.mark.parametrize(
    ("option", "flag"),
    [({"audio": "a.wav"}, "audio"), ({"offset_s": 1}, "offset"), ({"camera_fov_deg": 0}, "camera-fov")],
)
def test_options_for_a_video_are_refused_elsewhere(recording, option, flag):
    for path in (recording, DEMO_SCENE):
        with pytest.raises(TwoEarsError, match=f"--{flag} applies only to a video"):
            open_world(path, **option)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "not a video",
        "ffconcat version 1.0\nfile clip.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nclip.ts\n#EXT-X-ENDLIST\n",
    ],
)
def test_only_a_file_that_holds_its_own_video_is_opened(tmp_path, text):
    write_video(tmp_path / "clip.ts", codecs=("mpeg2video", "mp2"))
    (tmp_path / "list.mp4").write_text(text)
    with pytest.raises(TwoEarsError, match=r"Cannot read .*list\.mp4 as sound or video"):
        open_world(tmp_path / "list.mp4")


def test_only_a_video_imports_pyav():
    script = (
        "import sys; from twoears_expert.world import *; open_world(DEMO_SCENE); print('av' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
