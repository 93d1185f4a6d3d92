import pytest
import soundfile
from stage import RATE, talker


@pytest.fixture
def folder(tmp_path):
    """Three recordings, each of a talker at the angle that it is named after."""
    (tmp_path / "in" / "day 2").mkdir(parents=True)
    for name in ("30.wav", "-60.flac", "day 2/10.wav"):
        path = tmp_path / "in" / name
        soundfile.write(path, talker(int(path.stem), seconds=2), RATE)
    return tmp_path / "in"
