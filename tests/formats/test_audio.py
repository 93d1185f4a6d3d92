import av
import numpy as np
import pytest
import soundfile
from scipy.io import wavfile

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.audio import open_ears, read_audio, read_ears, write_ears
from twoears_expert.world import open_world

EARS = np.random.default_rng(0).uniform(-1, 1, (2500, 2)).astype(np.float32)
TONES = (0.3 * np.sin(np.outer(np.arange(48000), [0.1, 0.17]))).astype(np.float32)


def test_integer_samples_are_read_as_fractions_of_full_scale(tmp_path):
    wavfile.write(tmp_path / "a.wav", 8000, np.array([16384, -32768], np.int16))
    audio, rate = read_audio(tmp_path / "a.wav")
    assert (audio.tolist(), audio.dtype, rate) == ([[0.5], [-1.0]], np.float32, 8000)


def test_blocks_add_up_to_the_file(tmp_path):
    wavfile.write(tmp_path / "a.wav", 8000, EARS)
    with open_ears(tmp_path / "a.wav") as reader:
        blocks = list(reader.blocks(0.1))
    assert [len(block) for block in blocks] == [800, 800, 800, 100]
    np.testing.assert_array_equal(np.concatenate(blocks), EARS)


def test_loud_audio_is_written_without_clipping(tmp_path):
    write_ears(tmp_path / "a.wav", np.split(4 * EARS, 5), 8000)
    np.testing.assert_array_equal(soundfile.read(tmp_path / "a.wav")[0], 4 * EARS)


def encode(path, codec, audio, **tags):
    with av.open(path, "w") as file:
        file.metadata.update(tags)
        stream = file.add_stream(codec, rate=16000, layout="stereo", bit_rate=96000)
        frame = av.AudioFrame.from_ndarray(audio.reshape(1, -1), "flt", "stereo")
        frame.sample_rate, frame.pts = 16000, 0
        file.mux(stream.encode(frame) + stream.encode())
    return path


def streamed(path, **options):
    with open_ears(path, **options) as sound:
        return np.concatenate(list(sound.blocks(0.3)))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *(
            ("a.wav", {"subtype": bits})
            for bits in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")
        ),
        *(("a.WAV", {"format": kind}) for kind in ("WAVEX", "RF64", "W64", "FLAC", "MP3")),
        *((f"a.{suffix}", {}) for suffix in ("flac", "aiff", "caf", "ogg", "mp3")),
    ],
)
def test_every_container_streams_the_same_sound(tmp_path, caplog, name, options):
    soundfile.write(tmp_path / name, TONES, 16000, **options)
    np.testing.assert_allclose(streamed(tmp_path / name)[800:-800], TONES[800:-800], atol=0.03)
    assert not caplog.text


@pytest.mark.parametrize(("name", "codec"), [("a.m4a", "aac"), ("a.m4a", "alac"), ("a.mp4", "aac")])
def test_a_phones_recording_is_read_whatever_its_tags_hold(tmp_path, caplog, name, codec):
    path = encode(tmp_path / name, codec, TONES, title="Cafe")
    path.write_bytes(path.read_bytes().replace(b"Cafe", "Café".encode("latin-1")))
    with open_world(path) as world:
        audio = np.concatenate([block.audio for block in iter(world.read, None)])
    np.testing.assert_allclose(audio[2000:45000], TONES[2000:45000], atol=0.03)
    assert not caplog.text and world.camera_fov_deg is None


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("a.wav", None),
        ("a.wav", "RF64"),
        ("a.aiff", None),
        ("a.flac", None),
        ("a.mp3", None),
        ("a.ogg", None),
    ],
)
def test_a_cut_off_file_gives_its_start_and_a_warning(tmp_path, caplog, name, kind):
    soundfile.write(path := tmp_path / name, np.tile(EARS / 2, (30, 1)), 16000, format=kind)
    whole = streamed(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    start = streamed(path)
    assert 0.3 < len(start) / len(whole) < 0.51 and f"{len(start) / 16000:.1f} s" in caplog.text
    np.testing.assert_allclose(start[:-1200], whole[: len(start) - 1200], atol=1e-6)


@pytest.mark.parametrize("stated_bytes", [0, 4000, 2**32 - 37])
def test_a_wav_whose_header_was_never_finished_is_read_whole(tmp_path, stated_bytes):
    soundfile.write(path := tmp_path / "a.wav", TONES, 16000)
    data = bytearray(path.read_bytes())
    data[4:8], data[40:44] = (size.to_bytes(4, "little") for size in (stated_bytes + 36, stated_bytes))
    path.write_bytes(data)
    np.testing.assert_allclose(streamed(path), TONES, atol=1e-4)


def test_samples_that_are_no_numbers_become_silence(tmp_path, caplog):
    audio = EARS.copy()
    audio[2000, 1], audio[2400] = np.nan, np.inf
    wavfile.write(tmp_path / "a.wav", 8000, audio)
    np.testing.assert_array_equal(streamed(tmp_path / "a.wav"), np.nan_to_num(audio, posinf=0))
    assert "3 of its samples, from 0.25 s" in caplog.text


@pytest.mark.parametrize("scale", [2.0**-30, 2.0**31])
def test_floats_on_another_scale_are_played_at_full_scale(tmp_path, scale):
    wavfile.write(tmp_path / "a.wav", 8000, EARS * np.float32(scale))
    with open_world(tmp_path / "a.wav") as world:
        np.testing.assert_array_equal(world.read().audio, EARS)


@pytest.mark.parametrize("channels", [(3, 1), "3,1", " 3, 1", np.array([3, 1])])
def test_channels_picks_the_ears_and_mono_goes_to_both(tmp_path, channels):
    wavfile.write(tmp_path / "four.wav", 8000, four := np.hstack([EARS, EARS[::-1]]))
    np.testing.assert_array_equal(streamed(tmp_path / "four.wav", channels=channels), four[:, [3, 1]])
    wavfile.write(tmp_path / "one.wav", 8000, EARS[:, 0])
    np.testing.assert_array_equal(streamed(tmp_path / "one.wav"), EARS[:, [0, 0]])


@pytest.mark.parametrize(
    ("audio", "channels", "message"),
    [
        (np.hstack([EARS, 0 * EARS]), None, r"4 channels.*--channels.*0 \(-5 dB\), 1 .*3 \(silent\)"),
        (EARS, "1,2", "no channel 2"),
        *(
            (EARS, channels, "such as 0,1")
            for channels in ("1", "left,right", (0, -1), (0, 1, 2), 2, (0.0, 1))
        ),
        (EARS[:0], None, "holds no audio"),
        (EARS * np.nan, None, "Every sample"),
    ],
)
def test_unusable_audio_is_refused_with_the_cause(tmp_path, audio, channels, message):
    wavfile.write(tmp_path / "a.wav", 8000, audio)
    with pytest.raises(TwoEarsError, match=message):
        read_ears(tmp_path / "a.wav", channels)


def test_missing_empty_and_foreign_files_are_refused(tmp_path):
    path = tmp_path / "a.flac"
    with pytest.raises(TwoEarsError, match="no audio file"):
        read_audio(path)
    for text, message in [("", "is empty"), ("not audio", "export it as WAV")]:
        path.write_text(text)
        with pytest.raises(TwoEarsError, match=message):
            read_audio(path)
