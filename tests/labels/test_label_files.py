"""What we write is read back by others' readers, and what users bring is read rightly or refused."""

import csv
import json
from contextlib import suppress
from io import StringIO

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from praatio import textgrid as praat
from pyannote.database.util import load_rttm

from twoears_expert import TwoEarsError
from twoears_expert.formats.labels import audacity, dcase, rttm, scene_json, table, textgrid
from twoears_expert.formats.labels.files import MAX_BYTES, read_classes, read_labels
from twoears_expert.formats.labels.marks import Conventions, Mark, SpeakersIn, resting_at

AWKWARD = [
    Mark(0.5, 2.0, "male_speech", 'Dr "Jo" Müller', resting_at(-30.5), "s1"),
    Mark(1.0, 3.0, "=HYPERLINK(1)", None, resting_at(180), "s1"),
    Mark(1.5, 2.5, "speech", "Dr__Jo__Müller", (), None),
    Mark(4.0, 5.0, "a, b; c", "'=quoted", resting_at(0), "s2"),
]
EVENTS = [
    {**vars(mark), "id": f"e{number}", "azimuth_deg": mark.azimuth_deg, "ignored": False, "track": []}
    for number, mark in enumerate(AWKWARD, 1)
]
WRITTEN = {
    "a.rttm": rttm.write(AWKWARD, "take 1"),
    "a.txt": audacity.write(AWKWARD),
    "a.TextGrid": textgrid.write(AWKWARD, 6.0),
    "a.csv": table.write(EVENTS),
    "a.json": scene_json.write({"events": EVENTS}),
    "dcase.csv": dcase.write(AWKWARD, ("male_speech", "a, b; c")),
}


@pytest.fixture
def read(tmp_path):
    def read(name, text, encoding="utf-8", **conventions):
        (tmp_path / name).write_text(text, encoding=encoding, newline="")
        return read_labels(tmp_path / name, conventions=Conventions(**conventions)).marks

    return read


def gist(marks):
    return sorted((mark.start_s, mark.end_s, mark.label, mark.speaker, mark.azimuth_deg) for mark in marks)


@pytest.mark.parametrize("name", ["a.txt", "a.TextGrid", "a.csv", "a.json"])
@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_overlaps_null_azimuths_and_awkward_names_come_back(read, name, save):
    assert gist(read(name, save(WRITTEN[name]))) == gist(AWKWARD)


def test_pyannote_reads_our_rttm_and_keeps_the_people_apart(tmp_path, read):
    ours = read("a.rttm", WRITTEN["a.rttm"])
    theirs = list(load_rttm(tmp_path / "a.rttm")["take_1"].itertracks(yield_label=True))
    assert [(span.start, span.end) for span, *_ in theirs] == [(0.5, 2), (1.5, 2.5), (4, 5)]
    assert [name for *_, name in theirs] == [mark.speaker for mark in ours]
    assert len({mark.speaker for mark in ours}) == 3


def test_praatio_reads_our_textgrid(tmp_path):
    (tmp_path / "a.TextGrid").write_text(WRITTEN["a.TextGrid"], encoding="utf-8")
    grid = praat.openTextgrid(tmp_path / "a.TextGrid", includeEmptyIntervals=True, reportingMode="error")
    assert grid.tierNames == ("s1", "s1 (2)", "no source", "s2")
    assert [tuple(entry) for entry in grid.getTier("s1").entries] == [
        (0, 0.5, ""),
        (0.5, 2, 'male_speech | by Dr "Jo" Müller | at -30.5°'),
        (2, 6, ""),
    ]


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_we_read_what_praatio_writes(tmp_path, read, form, encoding):
    grid = praat.Textgrid()
    grid.addTier(praat.IntervalTier("Zoë", [(1, 2.5, 'she said "2 ! [3]"\nand left')], 0, 4))
    grid.addTier(praat.IntervalTier("Speaker", [(1, 3, "Zoë")], 0, 4))
    grid.addTier(praat.PointTier("clicks", [(3.5, "knock")], 0, 4))
    grid.save(str(tmp_path / "theirs"), form, includeBlankSpaces=True)
    text = (tmp_path / "theirs").read_text(encoding="utf-8")
    assert read("a.TextGrid", text, encoding) == [
        Mark(1, 2.5, 'she said "2 ! [3]" and left'),
        Mark(1, 3, speaker="Zoë"),
        Mark(3.5, 3.5, "knock"),
    ]
    by_tier = read("a.TextGrid", text, tiers=("Zoë",), speakers=SpeakersIn.TIERS)
    assert by_tier == [Mark(1, 2.5, speaker="Zoë")]


def test_a_spreadsheet_finds_no_formula_and_negative_azimuths_stay_numbers():
    rows = list(csv.DictReader(StringIO(WRITTEN["a.csv"])))
    assert [row["label"] for row in rows] == ["male_speech", "'=HYPERLINK(1)", "speech", "a, b; c"]
    assert [row["azimuth_deg"] for row in rows] == ["-30.5", "180.0", "", "0.0"]


def test_audacitys_columns_survive_tabs_and_line_breaks_in_a_name():
    text = audacity.write([Mark(1, 2, "a\tb", "c\nd | at +5°")])
    assert list(csv.reader(StringIO(text), delimiter="\t")) == [
        ["1.000000", "2.000000", "a b | by c d ¦ at +5°"]
    ]


def test_dcase_follows_a_source_round_the_back(read):
    walker = Mark(1.0, 1.4, "knock", track=((1.0, 160), (1.4, -160)), source="s7")
    text = dcase.write(
        [walker, Mark(1.12, 1.24, "Male speech", track=resting_at(30)), Mark(0, 9, "dog")],
        Conventions().classes,
    )
    assert np.loadtxt(StringIO(text), int, delimiter=",")[:, :4].tolist() == [
        [10, 12, 0, 165],
        [11, 1, 1, 30],
        [11, 12, 0, 175],
        [12, 12, 0, -175],
        [13, 12, 0, -165],
    ]
    back = read("a.csv", text)[0]
    assert (back.start_s, back.end_s, back.label) == (1.0, 1.4, "knock")
    assert dict(back.directions()) == pytest.approx(dict(walker.directions()))


def test_an_event_takes_its_sources_track_only_if_that_moved():
    events = [{"start_s": n, "end_s": n + 2, "source": "s1", "azimuth_deg": 11} for n in (0, 3)]
    track = [[0.5, 10], [1.5, 13], [3, 13], [4, 30], [5, 50]]
    still, moving = scene_json.marks_of({"events": events, "sources": [{"id": "s1", "track": track}]})
    assert (still.azimuth_deg, moving.track) == (11, ((3, 13), (4, 30), (5, 50)))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Take 1\n\nStart (s);End (s);Label;Azimuth (°)\n1,5;2,5;dog;−30\n;;;\n"),
        ("a.tsv", "filename\tonset\toffset\tevent_label\tazi\na.wav\t1.5\t2.5\tdog\t330\n"),
        ("a.txt", '"class","duration","start_time","direction"\n"dog", 1, 1.5, -30°\n'),
        ("a.csv", "id,from,to,sound,angle\n1,1.5 s,2.5 s,dog,-30\nTotal,1.5,2.5,,-30\n"),
        ("a.txt", '"1.5"\t"2.5"\t"dog | at -30°"\n'),
        ("a.txt", "1,5\t2,5\tdog | at -30°\n\\\t100.0\t2000.0\n"),
    ],
)
def test_tables_as_people_save_them(read, name, text):
    assert gist(read(name, text)) == [(1.5, 2.5, "dog", None, -30)]


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("a.csv", "start_ms,end_ms\n1,2", "line 1: cannot tell what 'start_ms' means"),
        ("a.csv", "start,end,azimuth_rad\n1,2,1", "cannot tell what 'azimuth_rad' means"),
        ("a.csv", "start,onset,end\n1,1,2", "both 'start' and 'onset'"),
        ("a.csv", "start,end,label\n1,5,2,5,dog", "line 2: there are 5 values for 3 columns"),
        ("a.csv", "start;end\n1.5;2\n3;1,234", "line 3: the file mixes points and commas"),
        ("a.csv", "start;end\n990;995\n1.200;1.203", "the time 1.200 is ambiguous"),
        ("a.txt", "#DIV/0!\t2\tdog", "line 1: the start should be"),
        ("a.csv", "start,end\n0:01,0:02", "should be a plain number"),
        ("a.csv", 'start,end,label\n1,2,"dog\n3,4,cat', "quotation marks"),
        ("a.csv", "1.5,2.5,dog", "needs a header"),
        ("a.csv", "1,0,0,0.5,0.86,0", "looks like x, y and z"),
        ("a.csv", "1,13,0,10,0", "--classes"),
        ("a.txt", "2\t1\tdog", "before it starts"),
        ("a.txt", "1\tnan\tdog", "plain number"),
        ("a.txt", "0\t9\tdog\n" * 300, "labels overlap"),
        ("a.rttm", "SPEAKER a 1 1 2 <NA> <NA> Jo Lee <NA>", "one word"),
        ("a.TextGrid", WRITTEN["a.TextGrid"][:400], "the file ends"),
        ("a.TextGrid", WRITTEN["a.TextGrid"].replace("0.5", "0,5"), "cannot read '0,5'"),
        ("a.json", '{"events": [{"start_s": 1}]}', "events.0.end_s: field required"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.csv", "," * 20_000, "a line has over"),
        ("a.xlsx", "", "--format"),
    ],
    ids=lambda value: value[:24],
)
def test_what_could_be_misread_is_refused(read, name, text, complaint):
    with pytest.raises(TwoEarsError, match=complaint):
        read(name, text)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.TextGrid").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(TwoEarsError, match="too large"):
        read_labels(tmp_path / "a.TextGrid")


def test_classes_come_from_a_list_or_a_file(tmp_path):
    (tmp_path / "classes.txt").write_text("dog\nbaby cry\n")
    assert read_classes(str(tmp_path / "classes.txt")) == read_classes("dog, baby cry") == ("dog", "baby cry")


SCRAPS = st.sampled_from([*'\n\t ,;"-.[]{}!\\\x00²', "1e99", "9" * 400, "nan", "<NA>", "null", "-1", "start"])


@settings(max_examples=300)
@given(
    st.sampled_from(list(WRITTEN)),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), SCRAPS), max_size=3),
)
def test_a_damaged_file_gives_sound_marks_or_one_clear_error(read, name, edits):
    text = WRITTEN[name]
    for share, length, scrap in edits:
        text = text[: int(share * len(text))] + scrap + text[int(share * len(text)) + length :]
    with suppress(TwoEarsError):
        for mark in read(name, text):
            assert 0 <= mark.start_s <= mark.end_s
            json.dumps(mark.azimuth_deg, allow_nan=False)
