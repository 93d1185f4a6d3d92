from io import BytesIO
from xml.etree import ElementTree

import av
import numpy as np
import pytest
import soundfile
from matplotlib.figure import Figure
from PIL import Image
from typer.testing import CliRunner

from twoears_expert import TwoEarsError, listen_to, open_run
from twoears_expert.commands.app import app
from twoears_expert.report.plots import save_plot
from twoears_expert.report.sketch import Sketch
from twoears_expert.report.sound import listen_again
from twoears_expert.report.timeline import draw_azimuth, draw_speakers
from twoears_expert.scene import Event, Person, Scene, Source


def twoears(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture
def beep(tmp_path):
    """A faint 1 kHz tone from 1.0 to 1.5 s, louder on the left."""
    time_s = np.arange(2 * 44100) / 44100
    tone = np.sin(2 * np.pi * 1000 * time_s) * (abs(time_s - 1.25) < 0.25)
    soundfile.write(tmp_path / "beep.wav", np.outer(tone, [1e-3, 2.5e-4]), 44100, "FLOAT")
    listen_to(tmp_path / "beep.wav", run=tmp_path / "beep.run")
    return tmp_path / "beep.run"


def test_the_cochleagram_and_the_audio_have_the_sound_where_it_was(beep):
    with open_run(beep) as run:
        sound, opus = listen_again(run, 2, from_s=0.5, with_audio=True)
    channel = sound.level_db.max(axis=0).argmax()
    loud_s = sound.start_s + sound.hop_s * (np.flatnonzero(sound.level_db[:, channel] > -6) + 0.5)
    assert sound.centres_hz[channel] == pytest.approx(1000, rel=0.05)
    assert (loud_s[0], loud_s[-1]) == pytest.approx((1, 1.5), abs=0.025)
    with av.open(BytesIO(opus)) as container:
        audio = np.hstack([frame.to_ndarray() for frame in container.decode()])
    assert audio.shape[1] / 48000 == pytest.approx(1.5, abs=0.07)
    assert abs(audio[:, 30000:40000]).max(axis=1) == pytest.approx([0.8, 0.2], abs=0.06)


def test_without_the_input_it_says_so_and_shows_the_rest(beep, tmp_path):
    (tmp_path / "beep.wav").unlink()
    assert "beep.wav, has changed or is gone" in twoears("report", beep)
    assert "has changed or is gone" in (tmp_path / "beep.html").read_text(encoding="utf-8")
    assert "no cochleagram" in save_plot(beep, tmp_path / "a.svg", "timeline")[0]
    with pytest.raises(TwoEarsError, match="--keep-input"):
        save_plot(beep, tmp_path / "b.svg", "cochleagram")


def test_a_page_can_be_shared_without_its_audio(beep, tmp_path):
    twoears("report", beep, "--no-audio")
    assert "audio/webm" not in (tmp_path / "beep.html").read_text(encoding="utf-8")
    with pytest.raises(TwoEarsError, match="already exists"):
        twoears("report", beep)


def test_plots_have_the_size_asked_for_and_text_that_stays_text(demo_path, tmp_path):
    twoears("report", demo_path, "-o", tmp_path / "a.png", "--plot", "azimuth", "--width", 3.5, "--from", 1)
    assert Image.open(tmp_path / "a.png").width == 1050
    save_plot([demo_path, demo_path], tmp_path / "a.svg")
    texts = [element.text for element in ElementTree.parse(tmp_path / "a.svg").iterfind(".//{*}text")]
    assert [texts.count(title) for title in ("Cochleagram", "Azimuth", "Who spoke when", "ahead")] == [2] * 4


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("-o a.jpg", "ending"),
        ("-o a.png --plot azimut", "Did you mean azimuth"),
        ("-o a.png --from 99", "between 0 and"),
        ("-o a.png --width 1200", "inches"),
        ("--plot above", "for a plot"),
    ],
)
def test_mistakes_are_named(demo_path, tmp_path, monkeypatch, arguments, complaint):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TwoEarsError, match=complaint):
        twoears("report", demo_path, *arguments.split())


def test_overlaps_get_lanes_and_a_walk_behind_the_head_wraps(demo, monkeypatch):
    events = [
        Event("e1", 0, 2, "s1", 180, "speech", False, "Jo"),
        Event("e2", 1, 3, None, None, "dog", False, None),
        Event("e3", 2, 4, None, None, "phone", True, None),
    ]
    scene = Scene([Source("s1", -160, [], 1, [[0, 160], [2, -160]])], events, [Person("Jo", None)])
    monkeypatch.setattr(demo, "scene", lambda: scene)
    sketch, panels = Sketch(demo, None), Figure().subplots(2, subplot_kw={"xlim": (0, 4)})
    draw_azimuth(panels[0], sketch)
    draw_speakers(panels[1], sketch)
    assert sketch.rows == [("Jo", 1), ("other sounds", 2)]
    assert [int(bar.get_y()) for bar in panels[1].patches] == [2, 1, 0]
    (way,) = [line.get_ydata() for line in panels[0].lines if (line.get_gid() or "").startswith("event")]
    assert way[~np.isnan(way)].tolist() == [-200, -160, 160, 200]
