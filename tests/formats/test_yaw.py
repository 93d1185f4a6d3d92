import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.yaw import read_yaw


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("yaw") / "yaw.csv"

    def write_and_read(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return np.transpose(read_yaw(path))

    return write_and_read


@pytest.mark.parametrize(
    "text",
    [
        "time_s,yaw_deg\n0,10\n1.5,-22.5\n",
        "0,10\n1.5,-22.5",
        "0   10\n1.5 -22.5",
        "\ufeffTime (s);Yaw (°);;\r\n0;10;;\r\n;;;\r\n1,5;-22,5;;\r\n",
        "Head yaw over time\n\ntime\tyaw\n0\t10°\n1.5\t−22.5°\n",
        '"yaw","pitch","time"\n"10","3","0"\n"-22,5","4","1,5"\n',
        "# time yaw\n0.0e+00 1.0e+01\n# a remark\n1.5e+00 -2.25e+01\n",
        "# yaw against time\n0,10\n1.5,-22.5\n",
        ",timeMs,headYawRad\n0,0,0.174532925\n1,1500,-0.392699082\n",
        "time,yaw\n0,10\n0,10\ntime,yaw\n1.5,-22.5\n",
    ],
)
def test_the_ways_people_save_it_read_alike(read, text):
    np.testing.assert_allclose(read(text), [[0, 10], [1.5, -22.5]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,yaw\n", "no rows"),
        ("time,yaw\n0,1\n1,\n", "line 3: yaw should be a number"),
        ("time,yaw\n0,NaN\n", "line 2: yaw should be a number, not 'NaN'"),
        ("time,yaw\n#DIV/0!,3\n1,4\n", "line 2: time should be a number"),
        ("time,yaw\n0:01.5,3\n", "line 2: time should be a number"),
        ("time,yaw\n2,1\n1,1\n", "line 3: time goes back"),
        ("time,yaw\n1,1\n1,2\n", "line 3: there are two yaws"),
        ("time,yaw\n0,5,12,5\n", "line 2: there are 4 values for 2 columns"),
        ("time;yaw\n0,5;1\n1.200;2\n", "line 3: time mixes points and commas"),
        ("time;yaw\n0;1\n1.200;2\n", "line 3: the time 1.200 is ambiguous"),
        ('time_ms,yaw\n"1,200",2\n', "line 2: the time 1,200 is ambiguous"),
        ("time_us,yaw\n0,1\n", "line 1: cannot tell what 'us' means"),
        ("time,yaw clockwise\n0,1\n", "line 1: cannot tell what 'clockwise' means"),
        ("time,yaw,yaw\n0,1,2\n", "line 1: both"),
    ],
)
def test_what_could_be_misread_is_refused_with_its_line(read, text, message):
    with pytest.raises(TwoEarsError, match=message):
        read(text)


@pytest.mark.parametrize("text", ["0,1\n1.125,2", "0,000;1\n1,125;2", "1.000 1\n1.125 2", "0;1\n1,1250;2"])
def test_three_decimals_are_no_thousands_where_the_file_shows_it(read, text):
    assert read(text)[1, 0] == 1.125


def test_other_encodings_are_refused(read):
    with pytest.raises(TwoEarsError, match="UTF-8"):
        read("time,yaw\n0,1\n", "utf-16")


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.floats(0, 1e5), st.floats(-720, 720), min_size=1), st.sampled_from(",;\t "))
def test_numbers_come_back_exactly(read, yaw_by_time, delimiter):
    rows = sorted(yaw_by_time.items())
    text = "\n".join(f"{time_s}{delimiter}{yaw_deg}" for time_s, yaw_deg in rows)
    np.testing.assert_array_equal(read(text), rows)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(["time,yaw\n", "0,1\n", "e999", *'017.,;-"#\t\n\r\0 s°'])).map("".join))
def test_any_text_gives_a_usable_track_or_a_message(read, text):
    try:
        rows = read(text)
    except TwoEarsError as error:
        assert "yaw.csv" in str(error)
    else:
        assert np.isfinite(rows).all() and (np.diff(rows[:, 0]) > 0).all()
