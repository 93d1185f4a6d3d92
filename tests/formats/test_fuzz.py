"""Damaged copies of good files give a usable result or one TwoEarsError. FUZZ_COPIES makes the run longer."""

import os
import random
import re
from contextlib import suppress
from pathlib import Path

import av
import h5py
import numpy as np
import pytest
import soundfile

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.model_file import read_model, write_model
from twoears_expert.formats.scenario_file import read_scenarios
from twoears_expert.formats.sofa import default_head, read_head
from twoears_expert.formats.yaw import read_yaw
from twoears_expert.sources.blueprint import from_xml
from twoears_expert.world import open_world

COPIES = int(os.environ.get("FUZZ_COPIES", "40"))
ROOT = Path(__file__).parents[2]
TONES = (0.3 * np.sin(np.outer(np.arange(6000), [0.1, 0.17]))).astype(np.float32)
ODD_VALUES = [
    "0",
    "-1",
    "0.01",
    "1e-320",
    "1e308",
    "9" * 30,
    "nan",
    "inf",
    "",
    '""',
    "[]",
    "[[]]",
    "true",
    "é",
]
ODD_TEXT = [*ODD_VALUES, *"\0\r\n\t\"'<>&[]{}=#%,;.\\\xa0\u2028٣²", "&#0;", "\\u0000", "x" * 300]
SCENE = """duration_s = 0.3
[head]
range_deg = [-90, 90]
speed_deg_s = 120
[noise]
level_db = -55
[camera]
fov_deg = 80
[[person]]
name = "Anna"
path = [[0, 20], [4, 70]]
present_s = [[0, 1]]
[[source]]
person = "Anna"
sound = "tone"
frequency_hz = 300
start_s = 0.1
end_s = 0.2
[[source]]
file = "voice.wav"
azimuth_deg = 30
loop = true
"""


def damaged_text(data, rng):
    tokens = re.findall(r"[\w.-]+|.", data.decode(), re.DOTALL)
    numbers = [place for place, token in enumerate(tokens) if token[-1].isdigit()]
    for _ in range(rng.randint(1, 3)):
        if rng.random() < 0.5:
            tokens[rng.choice(numbers)] = rng.choice(ODD_VALUES)
        else:
            tokens[rng.randrange(len(tokens))] = rng.choice(rng.choice([ODD_TEXT, tokens]))
    return "".join(tokens).encode()


def damaged_bytes(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        place = rng.randrange(min(len(data), rng.choice([64, 600, len(data)]))) * rng.choice([1, 1, -1])
        data[place] = rng.choice([0, 127, 255, rng.randrange(256)])
    return data[: rng.randrange(len(data))] if rng.random() < 0.2 else data


def text_of(text):
    return lambda path: path.write_text(text, encoding="utf-8")


def write_scene(path):
    soundfile.write(path.with_name("voice.wav"), TONES, 16000)
    path.write_text(SCENE)


def write_sound(path):
    soundfile.write(path, TONES, 16000, subtype="FLOAT" if path.stem == "float" else None)


def write_aac(path):
    with av.open(path, "w") as file:
        sound = file.add_stream("aac", rate=16000, layout="stereo")
        if path.suffix == ".mp4":
            pictures = file.add_stream("mpeg4", rate=10, width=32, height=32)
            file.mux(pictures.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))))
        frame = av.AudioFrame.from_ndarray(TONES.reshape(1, -1), "flt", "stereo")
        frame.sample_rate, frame.pts = 16000, 0
        file.mux(sound.encode(frame) + sound.encode())


def write_head(path):
    azimuth_deg, ir = default_head().azimuth_deg[::6], default_head().ir[::6, :, :48]
    if path.suffix == ".npz":
        return np.savez(path, azimuth_deg=azimuth_deg, ir=ir, sample_rate=16000)
    with h5py.File(path, "w") as file:
        file["Data.IR"], file["Data.SamplingRate"], file["Data.Delay"] = ir, [16000.0], [[1.0, 1.0]]
        file["SourcePosition"] = np.column_stack([azimuth_deg, 0 * azimuth_deg, 0 * azimuth_deg + 2])


def check_world(path):
    with open_world(path) as world:
        assert world.duration_s > 0
        for _, block in zip(range(10), iter(world.read, None), strict=False):
            assert block.audio.shape[1] == 2 and block.audio.dtype == np.float32
            assert np.isfinite(block.audio).all()


def check_yaw(path):
    time_s, yaw_deg = read_yaw(path)
    assert np.isfinite([time_s, yaw_deg]).all() and (np.diff(time_s) > 0).all()


def check_head(path):
    head = read_head(path)
    assert np.isfinite(head.ir).all() and (np.diff(head.azimuth_deg) > 0).all()


def check_model(path):
    assert read_model(path, "head", 1).numbers("weights", None).tolist() == [1, 2]


def check_system(path):
    assert "ears" in from_xml(path).sources


def check_scenarios(path):
    assert all(scenario.saying("expect") for scenario in read_scenarios(path))


FILES = {
    "a.csv": (text_of("time_s;pitch;yaw_deg\n0;1;0\n1,5;2;-12,5\n2,25;3;35\n"), damaged_text, check_yaw),
    "a.toml": (write_scene, damaged_text, check_world),
    "a.xml": (text_of((ROOT / "examples/identity_system.xml").read_text()), damaged_text, check_system),
    "a.scenario": (text_of((ROOT / "rules/tests/head.scenario").read_text()), damaged_text, check_scenarios),
    **dict.fromkeys(
        ["a.wav", "float.wav", "a.flac", "a.ogg", "a.mp3"], (write_sound, damaged_bytes, check_world)
    ),
    **dict.fromkeys(["a.m4a", "a.mp4"], (write_aac, damaged_bytes, check_world)),
    **dict.fromkeys(["a.sofa", "head.npz"], (write_head, damaged_bytes, check_head)),
    "model.npz": (lambda path: write_model(path, "head", 1, {"weights": [1, 2]}), damaged_bytes, check_model),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FILES)
def test_a_damaged_copy_is_read_or_refused(tmp_path, name):
    write, damage, check = FILES[name]
    write(path := tmp_path / name)
    check(path)
    good = path.read_bytes()
    for seed in range(COPIES):
        path.write_bytes(damage(good, random.Random(seed)))  # a failure leaves its file behind
        with suppress(TwoEarsError):
            check(path)
