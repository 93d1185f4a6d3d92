import numpy as np
import pytest
import soundfile
from scipy.io import wavfile

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.audio import open_ears, read_audio, read_ears, write_ears

EARS = np.random.default_rng(0).uniform(-1, 1, (2500, 2)).astype(np.float32)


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


@pytest.mark.parametrize(
    ("audio", "message"),
    [
        (np.hstack([EARS, EARS]), "has 4 channels"),
        (EARS[:0], "holds no audio"),
        (np.vstack([EARS[:2000], EARS * np.nan]), "NaN or infinite at 0.25 s"),
    ],
)
def test_unusable_audio_is_refused_with_the_cause(tmp_path, audio, message):
    wavfile.write(tmp_path / "a.wav", 8000, audio)
    with pytest.raises(TwoEarsError, match=message):
        read_ears(tmp_path / "a.wav")


def test_missing_foreign_and_cut_off_files_are_refused(tmp_path):
    path = tmp_path / "a.flac"
    with pytest.raises(TwoEarsError, match="no audio file"):
        read_audio(path)
    path.write_text("not audio")
    with pytest.raises(TwoEarsError, match="Save it as WAV"):
        read_audio(path)
    soundfile.write(path, np.tile(EARS, (10, 1)), 8000)
    path.write_bytes(path.read_bytes()[:30000])
    with pytest.raises(TwoEarsError, match="cut off"):
        read_audio(path)
