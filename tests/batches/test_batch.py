import json
import shutil

import pytest
import soundfile
from stage import RATE, RULE_IMPORTS, talker
from test_docs import blocks
from typer.testing import CliRunner

from twoears_expert import TwoEarsError, listen_to, open_run
from twoears_expert.batch import listen_to_folder
from twoears_expert.commands.app import app
from twoears_expert.workers import Workers


def twoears(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def statuses(batch):
    return {outcome.input.name: outcome.status for outcome in batch.outcomes}


@pytest.fixture
def no_processes(monkeypatch):
    """Does the jobs here, which is quicker where the workers are not what is tested."""

    def attempts(self, function, items):
        for place, item in enumerate(items):
            try:
                yield place, function(item)
            except TwoEarsError as error:
                yield place, error

    monkeypatch.setattr(Workers, "attempts", attempts)


def test_a_batch_goes_on_past_a_bad_file_and_one_that_kills_its_worker(folder, tmp_path, pack):
    deadly = pack(
        a_py=f"{RULE_IMPORTS}import os\n@rule(fact.located(azimuth_deg=MATCH.angle))\n"
        "def die(do, angle):\n    'died'\n    if angle < 0:\n        os._exit(1)\n"
    )
    (folder / "bad.wav").write_text("not sound")
    for ignored in (".hidden.wav", "notes.txt"):
        (folder / ignored).write_text("not an input")
    result = twoears("run", folder, "-o", runs := tmp_path / "runs", "--workers", 2, "-k", deadly, "--json")
    summary = json.loads(result.stdout)
    killer, good, bad, deeper = summary["inputs"]
    assert (result.exit_code, summary["done"], summary["failed"]) == (1, 2, 2)
    assert "worker died" in killer["error"] and "Cannot read" in bad["error"]
    assert good["scene"] == listen_to(folder / "30.wav").to_dict() == open_run(good["run"]).scene().to_dict()
    assert {str(path) for path in runs.rglob("*.*")} == {good["run"], deeper["run"]}
    assert "4/4" in result.stderr


def test_a_batch_resumes_and_replaces_nothing_unasked(folder, tmp_path, no_processes):
    first = listen_to_folder(folder, runs := tmp_path / "runs")
    (runs / "30.run").rename(runs / ".30.4242.run")  # as a killed worker leaves it
    again = listen_to_folder(folder, runs)
    assert statuses(again) == {"-60.flac": "kept", "30.wav": "done", "10.wav": "kept"}
    assert [one.scene for one in again.outcomes] == [one.scene for one in first.outcomes]
    assert not list(runs.glob(".*"))

    soundfile.write(folder / "30.wav", talker(80, seconds=2), RATE)
    (runs / "-60.run").write_text("mine")
    before = {path: path.read_bytes() for path in runs.rglob("*.run")}
    foreign, changed, same = listen_to_folder(folder, runs).outcomes
    assert "is no run" in foreign.error and "input changed" in changed.error and same.status == "kept"
    assert before == {path: path.read_bytes() for path in runs.rglob("*.run")}
    forced = listen_to_folder(folder, runs, overwrite=True)
    assert statuses(forced) == {"-60.flac": "done", "30.wav": "done", "10.wav": "kept"}
    assert forced.outcomes[1].scene == listen_to(folder / "30.wav")


def test_changed_options_are_noticed_and_a_move_is_not(folder, tmp_path, pack, no_processes):
    ward = pack(a_pl="% one\n")
    listen_to_folder(folder / "day 2", runs := tmp_path / "runs", knowledge=ward)
    moved, ward = folder.rename(tmp_path / "moved") / "day 2", ward.rename(tmp_path / "other")

    def status(**options):
        return listen_to_folder(moved, runs, **{"knowledge": ward} | options).outcomes[0].status

    (tmp_path / "10.csv").write_text("time_s,yaw_deg\n0,20\n")
    for change in [
        {"settings": {"max_turn_deg": 7}},
        {"channels": "1,0"},
        {"yaw": tmp_path},
        {"knowledge": ()},
    ]:
        assert status(**change) == "failed"
    assert status() == "kept"
    (ward / "a.pl").write_text("% two\n")
    assert status() == "failed"


def test_a_scene_is_out_of_date_once_its_sound_changes(folder, tmp_path, no_processes):
    (scenes := tmp_path / "scenes").mkdir()
    (scenes / "a.toml").write_text('duration_s = 1\n[[source]]\nfile = "../in/30.wav"\nazimuth_deg = 20\n')
    assert [listen_to_folder(scenes, scenes).outcomes[0].status for _ in range(2)] == ["done", "kept"]
    shutil.copy(folder / "day 2" / "10.wav", folder / "30.wav")
    assert "input changed" in listen_to_folder(scenes, scenes).outcomes[0].error


def test_inputs_of_one_stem_keep_their_own_runs_yaws_and_warnings(folder, tmp_path, no_processes):
    (folder / "-60.flac").rename(folder / "30.flac")
    (cut := folder / "day 2" / "10.wav").write_bytes(cut.read_bytes()[:-5000])
    cut.with_suffix(".csv").write_text("time_s,yaw_deg\n0,40\n")
    for _ in range(2):
        flac, wav, turned = listen_to_folder(folder, tmp_path / "runs", yaw=folder).outcomes
        assert (flac.run.name, wav.run.name, turned.run.name) == ("30.flac.run", "30.wav.run", "10.run")
        assert not wav.warnings and "cut off" in turned.warnings[0]
    (source,) = turned.scene.sources
    assert pytest.approx(50, abs=5) in (source.azimuth_deg, *source.other_azimuths_deg)


def test_without_a_folder_for_runs_there_is_a_table_and_no_file(folder, tmp_path, no_processes):
    before = set(tmp_path.rglob("*"))
    result = twoears("run", folder)
    assert result.exit_code == 0 and "3 done" in result.stdout
    scene, row = listen_to(folder / "30.wav"), result.stdout.splitlines()[2].split()
    assert row[:5] == [
        "30.wav",
        "done",
        *(str(len(part)) for part in (scene.sources, scene.events, scene.people)),
    ]
    assert scene.events[0].label in row
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in", "--set", "rival_raito=1", "-o", "runs"], "Did you mean rival_ratio"),
        (["in", "--channels", "left", "-o", "runs"], "--channels takes"),
        (["in", "-o", "in/30.wav", "--force"], "is a file"),
        (["in", "--workers", 0], "1 or more"),
        (["in", "--workers", 2, "--scheduler", "127.0.0.1:1"], "not both"),
        (["in", "--save-map", "map.npz"], "for one file"),
        (["in", "--yaw", "absent"], "no yaw file"),
        (["in", "--keep-input"], "Name a folder"),
        (["in/30.wav", "--workers", 2], "is one file"),
        (["empty"], "holds no recordings"),
    ],
)
def test_mistakes_are_named_before_any_work(folder, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    with pytest.raises(TwoEarsError, match=message):
        twoears("run", *arguments)
    assert not (tmp_path / "runs").exists()


def test_the_manuals_example_runs(folder, tmp_path, monkeypatch, capsys, no_processes):
    monkeypatch.chdir(tmp_path)
    folder.rename("recordings")
    exec(*blocks("docs/batches.md", "python"), {})
    assert capsys.readouterr().out.count(" done ") == len(list(tmp_path.rglob("*.run"))) == 3
