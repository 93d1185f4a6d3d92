import json
import os
import runpy
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from stage import BEHIND_THE_HEAD, RATE, STEP, talker
from test_docs import blocks
from typer.testing import CliRunner

from twoears_expert import Listener, TwoEarsError, open_run
from twoears_expert.commands.app import app
from twoears_expert.commands.live_view import picture
from twoears_expert.formats.pcm import PcmStream
from twoears_expert.live import News, listen_live
from twoears_expert.world import DEMO_SCENE, Block, open_world, sound_card
from twoears_expert.world.live import YawFeed, open_live


def listen(*arguments):
    return CliRunner().invoke(app, ["listen", *map(str, arguments)], catch_exceptions=False).stdout


def scene_of(audio, head_deg=0.0):
    listener = Listener(RATE)
    listener.step(audio, head_deg)
    return {"type": "scene", **listener.finish().to_dict()}


@pytest.fixture
def raw(tmp_path):
    talker(30).tofile(path := tmp_path / "talk.raw")
    return [path, "--rate", RATE, "--format", "f32le"]


@pytest.fixture
def fifo(tmp_path):
    """A named pipe, held open for writing."""
    os.mkfifo(path := tmp_path / "pipe")
    with os.fdopen(os.open(path, os.O_RDWR), "wb", buffering=0) as writer:
        yield SimpleNamespace(path=path, write=writer.write)


@settings(max_examples=40)
@given(
    st.sampled_from([("s16le", "PCM_16"), ("S24_LE", "PCM_24"), ("s32", "PCM_32"), ("f32le", "FLOAT")]),
    st.integers(1, 5),
    st.lists(st.integers(1, 40), min_size=1, max_size=5),
)
def test_samples_are_read_as_libsndfile_reads_them_however_they_arrive(tmp_path, kind, channels, sizes):
    path, layout = tmp_path / "a.raw", {"samplerate": 8000, "subtype": kind[1], "endian": "LITTLE"}
    soundfile.write(path, np.random.default_rng(0).uniform(-1, 1, (50, channels)), **layout)
    data, (reader, writer) = path.read_bytes(), os.pipe()

    def dribble(rest=data):
        with os.fdopen(writer, "wb", buffering=0) as pipe:
            for size in sizes * len(data):
                rest = rest[pipe.write(rest[:size]) :]
            pipe.write(b"\0")  # half a sample at the end

    with PcmStream(f"/dev/fd/{reader}", 8000, channels, kind[0]) as stream:
        threading.Thread(target=dribble).start()
        heard = np.concatenate(list(stream.blocks(0.001)))
    os.close(reader)
    assert np.array_equal(
        heard, soundfile.read(path, -1, 0, None, "float32", True, channels=channels, **layout)[0]
    )


@pytest.mark.parametrize("scene_file", [BEHIND_THE_HEAD, DEMO_SCENE])
def test_the_news_adds_up_to_the_scene(scene_file):
    items = []
    with open_world(scene_file) as world:
        scene = listen_live(world, items.append)
    last = {item.get("id"): item for item in items}
    assert scene.events and scene.turns
    for event in scene.events:
        for name in ("start_s", "end_s", "label", "ignored", "speaker", "source"):
            assert last[event.id][name] == getattr(event, name)
        assert last[event.id]["over"]
        assert next(item for item in items if item.get("id") == event.id)["time_s"] < event.start_s + 1
    standing = {id_: item["azimuth_deg"] for id_, item in last.items() if item["type"] == "source"}
    assert standing == pytest.approx({source.id: source.azimuth_deg for source in scene.sources}, abs=3)
    turns = [(item["start_s"], item["to_deg"]) for item in items if item["type"] == "turn"]
    assert turns == [(turn.time_s, turn.to_deg) for turn in scene.turns]
    assert len(items) < 5 * world.duration_s


def test_old_events_leave_the_present():
    listener = Listener(RATE)
    news, word = News(listener), np.concatenate([talker(30)[: 9 * STEP], np.zeros((6 * STEP, 2), np.float32)])
    most = 0
    for block in np.split(word, 15) * 60:
        listener.step(block)
        news.update()
        most = max(most, len(news.scene.events))
    assert len(listener.finish().events) > 50 > 2 * most


def test_a_pipe_gives_the_scene_of_a_recording(raw):
    *news, scene = map(json.loads, listen(*raw, "--json").splitlines())
    assert scene == scene_of(talker(30))
    assert {"source", "event", "person"} <= {item["type"] for item in news}


def test_words_and_the_picture_say_where_the_talker_is(raw):
    last = scene_of(talker(30))["events"][-1]
    assert f"{last['id']} was {last['label']} from {last['source']}" in listen(*raw)
    listener = Listener(RATE)
    news = News(listener)
    listener.step(talker(60)[: 15 * STEP])
    news.update()
    _, meters, dial, *_ = picture(news, Block(talker(60)[14 * STEP : 15 * STEP], 0.0)).plain.splitlines()
    marks = [place for place, mark in enumerate(dial) if mark != "·"]
    assert marks == pytest.approx([10, 20, 30], abs=1)  # 120°, 60° and the head, at 6° each from the left
    left, right = meters.split("R")
    assert left.count("█") >= right.count("█") > 0


def test_the_ears_are_picked_from_many_channels(tmp_path):
    np.hstack([talker(-50), talker(30)[:, ::-1]]).tofile(path := tmp_path / "four.raw")
    four = path, "--rate", RATE, "--format", "f32le", "--channel-count", 4, "--json"
    lines = listen(*four, "--channels", "3,2", "--duration", 1.25).splitlines()
    assert json.loads(lines[-1]) == scene_of(talker(30)[:20000])
    with pytest.raises(TwoEarsError, match=r"has 4 channels.*--channels"):
        listen(*four)


def test_a_head_that_obeys_through_pipes_resolves_front_and_back(tmp_path, fifo):
    os.mkfifo(sound := tmp_path / "sound")
    head_deg, starts = [0], iter(range(0, 3 * RATE, STEP))

    def obey(item):
        if item["type"] == "turn_request" and item["to_deg"] is not None:
            head_deg.append(5 * round(item["to_deg"] / 5))
            fifo.write(b"%+d\r\n" % head_deg[-1])

    def record(*_):
        if (start := next(starts, None)) is None:
            return microphones.close()
        microphones.write(talker(140 - head_deg[-1])[start : start + STEP].tobytes())

    with open_live(sound, None, RATE, "f32le", yaw=fifo.path, head_range_deg=(-90, 90)) as world:
        microphones = sound.open("wb", buffering=0)
        record()
        scene = listen_live(world, obey, record)
    (source,) = scene.sources
    assert (source.azimuth_deg, source.other_azimuths_deg) == (pytest.approx(140, abs=5), [])
    assert [turn.to_deg for turn in scene.turns] == head_deg[1:] != []


def test_timed_angles_are_joined_the_short_way_round(fifo):
    feed = YawFeed(fifo.path)
    assert feed.at(np.array([0, 0.1])).tolist() == [0, 0]
    fifo.write(b'{"time_s": 1, "head_deg": 170}\n\n{"time_s": 2, "head_deg": -170}\n{"time_s": 3, "head')
    assert feed.at(np.array([1, 1.5, 2.5])).tolist() == [170, 180, 190]
    fifo.write(b'_deg": -160}\n')
    assert feed.at(np.array([2.5, 4])).tolist() == [195, 200]
    feed.close()


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        (b"30,5\n", "Cannot read '30,5'"),
        (b"nan\n", "Cannot read"),
        (b'{"yaw": 3}\n', "head_deg"),
        (b'{"head_deg": [3]}\n', "Cannot read"),
        (b'{"time_s": 1.7e9, "head_deg": 3}\n', "from the first sample"),
        (b'{"time_s": 2, "head_deg": 3}\n{"time_s": 1, "head_deg": 3}\n', "upwards"),
        (b"30 " * 999, "no line ends"),
    ],
)
def test_a_misspoken_angle_is_named(raw, fifo, sent, message):
    fifo.write(sent)
    with pytest.raises(TwoEarsError, match=message):
        listen(*raw, "--yaw", fifo.path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["talk.raw"], "--rate 48000"),
        (["talk.wav", "--rate", RATE], "holds WAV, not raw"),
        (["empty.raw", "--rate", RATE], "before any audio"),
        (["absent", "--rate", RATE], "no pipe or file"),
        (["talk.raw", "--rate", 16], "too low"),
        (["talk.raw", "--rate", RATE, "--format", "u8"], "f32le, s16le"),
        (["talk.raw", "--rate", RATE, "--format", "f32le"], "Check --format"),
        (["talk.raw", "--rate", RATE, "--head-range", "-90,90"], "Add --yaw"),
        (["talk.raw", "--rate", RATE, "--head-range", "90"], "two rising angles"),
        (["talk.raw", "--rate", RATE, "--device", "1"], "not both"),
        (["talk.raw", "--rate", RATE, "-o", "talk.raw", "--force"], "part of the input"),
    ],
)
def test_mistakes_are_named(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    for name in ("talk.raw", "talk.wav"):
        soundfile.write(name, talker(30), RATE, "PCM_16")
    Path("empty.raw").touch()
    with pytest.raises(TwoEarsError, match=message):
        listen(*arguments)


@pytest.fixture
def card(monkeypatch):
    """Stands in for sounddevice: a card that plays `card.audio` into one buffer, and then falls dead."""
    about = {"index": 3, "name": "Dummy [head]", "max_input_channels": 8, "default_samplerate": float(RATE)}
    card = SimpleNamespace(audio=talker(30), is_closed=False, PortAudioError=type("Error", (Exception,), {}))

    def query_devices(device=None, kind=None):
        if device not in (None, 3, "Dummy"):
            raise ValueError(device)
        return about if kind else [about, {**about, "max_input_channels": 0, "name": "Speakers"}]

    def input_stream(device, samplerate, channels, dtype, blocksize, latency, callback):
        if samplerate != RATE:
            raise card.PortAudioError("Invalid sample rate")

        def start():
            buffer = np.zeros((blocksize, channels), dtype)
            for block in np.split(card.audio, len(card.audio) // blocksize):
                buffer[:, -2:] = block
                callback(buffer, blocksize, None, SimpleNamespace(input_overflow=False))

        return SimpleNamespace(start=start, close=lambda: setattr(card, "is_closed", True))

    card.query_devices, card.InputStream = query_devices, input_stream
    monkeypatch.setitem(sys.modules, "sounddevice", card)
    monkeypatch.setattr(sound_card, "GONE_AFTER_S", 0.1)
    return card


def test_a_card_gives_the_scene_of_a_recording(card):
    assert listen("--list-devices").split()[4:] == ["3", "Dummy", "[head]", "8", str(RATE)]
    lines = listen("--device", "3", "--channels", "4,5", "--duration", 3, "--json").splitlines()
    assert json.loads(lines[-1]) == scene_of(talker(30))
    assert card.is_closed


def test_a_card_that_runs_ahead_and_then_dies_leaves_a_run(card, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(sound_card, "BACKLOG_S", 2)
    with pytest.raises(TwoEarsError, match="stopped sending"):
        listen("--device", "Dummy", "-o", tmp_path / "a.run")
    assert caplog.text.count("Some sound was lost") == 1
    assert open_run(tmp_path / "a.run").duration_s == 2


def test_a_card_that_cannot_be_used_is_explained(card, monkeypatch):
    with pytest.raises(TwoEarsError, match="--list-devices"):
        listen("--device", "other")
    with pytest.raises(TwoEarsError, match=f"Invalid sample rate.*Try --rate {RATE}"):
        listen("--device", "3", "--rate", 8000)
    monkeypatch.setitem(sys.modules, "sounddevice", None)
    with pytest.raises(TwoEarsError, match=r"twoears_expert\[live\]"):
        listen("--device", "3")


def test_the_example_robot_turns_and_greets(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["robot_loop.py", str(tmp_path / "robot.run")])
    runpy.run_path(str(BEHIND_THE_HEAD.with_name("robot_loop.py")), run_name="__main__")
    greeted_deg = [float(line.split()[3]) for line in capsys.readouterr().out.splitlines()]
    assert greeted_deg == pytest.approx([150, -40], abs=5)
    assert open_run(tmp_path / "robot.run").ask("turned(_)")


def test_the_manuals_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    soundfile.write("talk.raw", talker(30), RATE, "PCM_16")
    exec(*blocks("docs/live.md", "python"), {})
    assert "'type': 'source'" in capsys.readouterr().out and open_run("today.run").finished
