import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.scene_file import read_scene

SOURCE = '[[source]]\nsound = "pink"\nazimuth_deg = 30\n'
BEN = '[[person]]\nname = "Ben"\nazimuth_deg = 30\n'


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scene")
    (folder / "a.wav").touch()
    return folder / "scene.toml"


def test_files_are_found_beside_the_scene(path):
    path.write_text('\ufeff[[source]]\r\nfile = "a.wav"\r\npath = [[0, 10], [2.5, -10]]', encoding="utf-8")
    (source,) = read_scene(path).sources
    assert (source.file, source.path) == (path.parent / "a.wav", [(0, 10), (2.5, -10)])


def test_a_name_is_the_same_however_its_accent_is_encoded(path):
    source = '[[source]]\nsound = "pink"\nperson = "Zoe\u0308"'
    path.write_text(BEN.replace("Ben", "Zoë") + source, encoding="utf-8")
    scene = read_scene(path)
    assert scene.place_of(scene.sources[0]).azimuth_deg == 30


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("duration = 3", "unknown key duration. Did you mean duration_s?"),
        ("[[sources]]", "Did you mean source?"),
        (SOURCE + SOURCE + "levl_db = 3", "source 2: unknown key levl_db. Did you mean level_db?"),
        (SOURCE + "seed = 3", "source 1: seed belongs at the top of the file"),
        (SOURCE + "level_db = 65", "source 1: level_db: should be less than or equal to 0, not 65."),
        (SOURCE + "start_s = true", "start_s: should be a valid number"),
        (SOURCE + "start_s = 2\nend_s = 1", "end_s must be later"),
        (SOURCE + "path = [[0, 1]]", "azimuth_deg or path, not both"),
        (SOURCE + "distance_m = 2", "needs a simulated [room]"),
        (SOURCE * 257, "at most 256"),
        ('[[source]]\nsound = "pink"', "give azimuth_deg or path"),
        ('[[source]]\nsound = "pink"\npath = [[1, 0], [1, 9]]', "times in path must increase"),
        ('[source]\nsound = "pink"', "double brackets"),
        ('[noise]\nfile = "b.wav"', "noise: file: there is no file"),
        ('[room]\nfile = "a.wav"\nrt60_s = 1', "file or rt60_s, not both"),
        ('[room]\nfile = "a.wav"\n[head]\nfile = "a.wav"', "includes its head"),
        ("[room]\nlistener_m = [9, 1, 1]", "outside the room"),
        ("[head]\nrange_deg = [90, -90]", "head: range_deg must run from right"),
        ("[camera]\nfov = 90", "camera: unknown key fov. Did you mean fov_deg?"),
        ("[camera]\nmissed_share = 5", "missed_share: should be less than or equal to 1"),
        ('[person]\nname = "Ben"', "[[person]], in double brackets"),
        ("[[person]]\nazimuth_deg = 3", "person 1: name: this key is required"),
        ('[[person]]\nname = "Ben"', "person 1: give azimuth_deg or path"),
        (BEN + BEN, "person 2: the name 'Ben' is taken"),
        (BEN + "present_s = [1, 5]", "a pair in brackets of its own"),
        (BEN + "present_s = [[1, 5], [4, 6]]", "times in present_s must increase"),
        (BEN + SOURCE + 'person = "Ben"', "azimuth_deg or person, not both"),
        (BEN + '[[source]]\nsound = "pink"\nperson = "ben"', "nobody is called 'ben'. Did you mean Ben?"),
        ("duration_s = nan", "duration_s: should be"),
        ("duration_s = 1e9", "14400"),
        ("seed = 1\nduration_s = 1,5", "line 2"),
        ("seed = " + "[" * 5000, "too deeply"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_named_with_its_file_and_key(path, text, message):
    path.write_text(text)
    with pytest.raises(TwoEarsError) as refusal:
        read_scene(path)
    assert str(refusal.value).startswith(str(path))
    assert message in str(refusal.value)


KEYS = [
    "seed",
    "name",
    "person",
    "present_s",
    "duration_s",
    "head",
    "source",
    "file",
    "sound",
    "path",
    "range_deg",
    "size_m",
    "level_db",
]
VALUES = ["1", "-5.5", "inf", "true", '""', '"a.wav"', "[]", "[1]", "[[1, 2]]", "[{}]", "{}", "2020-01-01"]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.sampled_from(["", "[head]", "[room]", "[noise]", "[camera]", "[[person]]", "[[source]]"]),
    st.dictionaries(st.sampled_from(KEYS), st.sampled_from(VALUES), max_size=2),
)
def test_any_value_for_any_key_gives_a_scene_or_one_line(path, heading, table):
    path.write_text("\n".join([heading, *(f"{key} = {value}" for key, value in table.items())]))
    try:
        assert read_scene(path).sample_rate == 16000
    except TwoEarsError as error:
        assert "\n" not in str(error) and str(path) in str(error)
