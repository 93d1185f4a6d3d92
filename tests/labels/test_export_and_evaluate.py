import json
import shutil

import numpy as np
import pytest
import soundfile
from stage import BEHIND_THE_HEAD, RATE, talker
from typer.testing import CliRunner

from twoears_expert import Listener, TwoEarsError, listen_to, open_run
from twoears_expert.commands.app import app
from twoears_expert.inquiry.export import export_folder, export_run
from twoears_expert.inquiry.rehearing import heard_audio
from twoears_expert.training.evaluation import evaluate, tune
from twoears_expert.training.evaluation.events import Hits
from twoears_expert.training.evaluation.scoring import Scores
from twoears_expert.training.evaluation.tuning import Trial, Tuning
from twoears_expert.world.render import render_scene


def twoears(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture
def runs(demo_path, tmp_path):
    for name in ("day 1/a.run", "b.run"):
        (tmp_path / "runs" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(demo_path, tmp_path / "runs" / name)
    return tmp_path / "runs"


@pytest.mark.parametrize("name", ["a.rttm", "a.txt", "a.TextGrid", "a.csv", "a.json"])
def test_a_run_agrees_with_its_own_export(demo, tmp_path, name):
    export_run(demo, tmp_path / name)
    total = evaluate(demo, tmp_path / name).total
    assert total.speakers.loss == 0
    if name != "a.rttm":
        assert total.events.loss == 0 and total.directions.figures()["recall"] == 1


def test_export_prints_without_an_output_and_never_overwrites_unasked(demo_path, demo, tmp_path):
    assert (
        json.loads(twoears("export", demo_path, "--format", "json"))["turns"]
        == demo.scene().to_dict()["turns"]
    )
    (tmp_path / "mine.csv").write_text("mine")
    with pytest.raises(TwoEarsError, match="already exists"):
        twoears("export", demo_path, "-o", tmp_path / "mine.csv")
    with pytest.raises(TwoEarsError, match="the run itself"):
        twoears("export", demo_path, "-o", demo_path, "--format", "csv", "--force")
    assert "no listed class" in twoears(
        "export", demo_path, "-o", tmp_path / "d.csv", "--format=dcase", "--classes=dog"
    )


def test_the_truth_is_found_from_the_scene_or_beside_its_recording(demo_path, tmp_path):
    render_scene(BEHIND_THE_HEAD, tmp_path / "a.wav")
    scores = json.loads(twoears("evaluate", demo_path, "--json"))["total"]
    assert scores == evaluate(demo_path, tmp_path / "a.json").total.to_dict()
    assert scores["directions"]["recall"] > 0.7 and scores["speakers"] is None
    listen_to(tmp_path / "a.wav", run=tmp_path / "fixed.run")
    assert (
        evaluate(tmp_path / "fixed.run").total.directions.labelled
        == scores["directions"]["counts"]["labelled"]
    )


def test_labels_count_through_the_taxonomy_and_strange_ones_are_pointed_out(demo, tmp_path):
    spoken = [event for event in demo.scene().events if event.speaker]

    def scored(text, **options):
        (tmp_path / "a.txt").write_text("".join(f"{one.start_s}\t{one.end_s}\t{text}\n" for one in spoken))
        return evaluate(demo, tmp_path / "a.txt", **options)

    assert scored("Human sound").total.events.right == len(spoken) > 0
    assert scored("dog").total.events.right == 0
    assert "--speakers" in scored("Anna").notes[0]
    assert scored("Anna", speakers="text").total.losses().keys() == {"speakers", "overall"}


def test_a_name_spelt_in_two_ways_is_pointed_out(demo, tmp_path):
    (tmp_path / "a.csv").write_text("start,end,speaker\n1,2,Anna\n3,4,anna.\n")
    assert "count as two people" in evaluate(demo, tmp_path / "a.csv").notes[0]


def test_a_folder_is_paired_by_name_and_pooled(runs, tmp_path):
    export_folder(runs, tmp_path / "labels", "dcase")
    (tmp_path / "labels" / "b.csv").write_text("start,end,label\n0,1,dog\n")
    shutil.copy(runs / "b.run", runs / "c.run")
    result = evaluate(runs, tmp_path / "labels")
    a, b = result.runs["day 1/a.run"].events, result.runs["b.run"].events
    assert (a.loss, b.loss, result.total.events) == (0, 1, Hits(a.labelled + 1, a.given + b.given, a.right))
    assert "c.run was not scored" in twoears("evaluate", runs, tmp_path / "labels")


def test_one_file_may_label_several_recordings(runs, tmp_path):
    path = tmp_path / "all.tsv"
    path.write_text(
        "filename\tonset\toffset\tlabel\nx/A.opus\t1\t2\tdog\nb.wav\t1\t2\tdog\nb.wav\t3\t4\tdog\n"
    )
    assert [scores.events.labelled for scores in evaluate(runs, path).runs.values()] == [2, 1]
    path.write_text("onset\toffset\n1\t2\n")
    with pytest.raises(TwoEarsError, match="which recording"):
        evaluate(runs, path)


def test_labels_in_milliseconds_are_not_taken_for_misses(demo, tmp_path):
    (tmp_path / "a.txt").write_text("400\t4000\tspeech\n")
    with pytest.raises(TwoEarsError, match="in seconds"):
        evaluate(demo, tmp_path / "a.txt")


@pytest.fixture
def misjudged(tmp_path):
    """A talker, in a run that ignores all sounds under 9 s, and labels that name the talker."""
    soundfile.write(tmp_path / "a.wav", np.pad(talker(30), ((RATE // 2, RATE // 2), (0, 0))), RATE)
    listen_to(tmp_path / "a.wav", run=tmp_path / "a.run", settings={"brief_s": 9})
    (tmp_path / "a.rttm").write_text("SPEAKER a 1 0.5 3 <NA> <NA> Jo <NA> <NA>\n")
    return tmp_path / "a.run", tmp_path / "a.rttm"


def test_a_sweep_finds_the_value_at_which_a_fresh_run_scores_best(misjudged, tmp_path):
    run, labels = misjudged
    tuning = tune(run, "brief_s", labels, between=(0, 8))
    assert tuning.present.loss("speakers") == 1 and 0 < tuning.best.value < 3
    listen_to(tmp_path / "a.wav", run=run, settings={"brief_s": tuning.best.value}, overwrite=True)
    assert evaluate(run, labels).total == tuning.best.total
    assert "No value tried scores better" in twoears("evaluate", run, labels, "--sweep", "brief_s=0.1,9")


def test_a_sweep_says_when_it_cannot_know(misjudged, tmp_path):
    run, labels = misjudged
    with pytest.raises(TwoEarsError, match="do not score events"):
        tune(run, "brief_s", labels, by="events")
    (tmp_path / "a.wav").unlink()
    with pytest.raises(TwoEarsError, match="has changed or is gone"):
        tune(run, "tremor_deg", labels, values=[3])


def test_a_value_that_suits_only_one_run_does_not_hold_up():
    def trial(value, *rights):
        return Trial(value, [Scores(events=Hits(10, 10, right)) for right in rights], "replay")

    trials = [trial(1, 5, 5), trial(2, 10, 2), trial(3, 1, 6)]
    tuning = Tuning("x", "events", trials[0], trials, [])
    assert (tuning.best.value, tuning.held_out_loss) == (2, pytest.approx(1 - 3 / 20))


def test_a_scene_is_heard_again_as_the_turning_head_heard_it(demo, tmp_path):
    assert listen_to(BEHIND_THE_HEAD, run=tmp_path / "kept.run", keep_input=True).turns
    with open_run(tmp_path / "kept.run") as kept:
        assert np.array_equal(*(np.concatenate(list(heard_audio(run))) for run in (kept, demo)))


def test_the_heads_track_is_where_it_pointed(tmp_path):
    with Listener(RATE, run=tmp_path / "a.run") as listener:
        listener.step(np.zeros((3 * RATE, 2)), np.interp(np.arange(3 * RATE) / RATE, [1, 2], [0, 60]))
        listener.finish()
    with open_run(tmp_path / "a.run") as run:
        assert np.interp([0.5, 1.5, 2.5], *np.transpose(run.head_track())) == pytest.approx(
            [0, 30, 60], abs=1
        )
