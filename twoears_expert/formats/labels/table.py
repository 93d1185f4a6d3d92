"""A table of events with a header, for spreadsheets."""

import csv
import re
from collections.abc import Iterable, Mapping
from io import StringIO
from itertools import islice
from typing import Any, NamedTuple

from twoears_expert.formats.labels.cells import Numbers, lines, on_line, rows
from twoears_expert.formats.labels.marks import Labels, Mark, resting_at

WRITTEN = ("id", "start_s", "end_s", "label", "source", "azimuth_deg", "speaker", "ignored")
HEADER_WITHIN_LINES = 30
HEADINGS = {
    "start": r"(start|onset|begin|from|tmin)(time)?(in)?(s|secs?|seconds)?",
    "end": r"(end|offset|stop|to|tmax)(time)?(in)?(s|secs?|seconds)?",
    "duration": r"(duration|length)(in)?(s|secs?|seconds)?",
    "azimuth": r"(azimuth|azi?|direction|angle|doa)(in)?(deg|degrees)?",
    "label": r"(event|sound)?(label|class)|sound|event|annotation",
    "speaker": r"(speaker|person|talker|who)(id|name)?",
    "source": r"source(id)?",
    "recording": r"(file|recording)(name|id)?",
}
SUMMARIES = ("total", "totals", "grandtotal", "sum", "mean", "average")  # rows that are no events
NOTHING = ("", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "None", "-", "<NA>", "#N/A")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")  # a spreadsheet would compute it, or it looks as if guarded


class Header(NamedTuple):
    line: int
    delimiter: str
    cells: list[str]


def write(events: Iterable[Mapping[str, Any]]) -> str:
    writer = csv.writer(out := StringIO(), lineterminator="\n")
    writer.writerow(WRITTEN)
    writer.writerows([_guarded(event[key]) for key in WRITTEN] for event in events)
    return out.getvalue()


def _guarded(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value.lstrip(" ")) else value


def find_header(text: str) -> Header | None:
    """The first line that seems to name a start and an end. Those above it are titles."""
    for number, line in islice(lines(text), HEADER_WITHIN_LINES):
        for delimiter in "\t;,|":
            cells = [cell.strip(' "') for cell in line.lstrip("# ").split(delimiter)]
            if _columns(cells, "start", re.match) and _columns(cells, "end|duration", re.match):
                return Header(number, delimiter, next(rows(line.lstrip("# "), delimiter))[1])
    return None


def read(text: str, header: Header) -> Labels:
    with on_line(header.line):
        places = _places(header.cells)
    marks, numbers = [], Numbers()
    below = "\n" * header.line + "".join(text.split("\n", header.line)[header.line :])
    for number, cells in rows(below, header.delimiter):
        if cells == header.cells or (cells[0].startswith("#") and len(cells) == 1):
            continue
        if _letters(cells[0]) in SUMMARIES:
            continue
        with on_line(number):
            if len(cells) > len(header.cells):
                raise ValueError(
                    f"there are {len(cells)} values for {len(header.cells)} columns. "
                    "Name every column, and put quotes round a value that holds the separator."
                )
            row = {field: cells[place] for field, place in places.items() if place < len(cells)}
            marks.append(_mark(row, numbers, "end" in places))
    numbers.check_times(header.delimiter)
    unused = [cell for place, cell in enumerate(header.cells) if place not in places.values()]
    unused = [cell for cell in unused if cell and cell not in WRITTEN]
    return Labels(marks, notes=[f"These columns were not used: {', '.join(unused)}."] if unused else [])


def _mark(row: dict[str, str], numbers: Numbers, has_end: bool) -> Mark:
    def words(field: str) -> str | None:
        cell = row.get(field, "")
        return None if cell in NOTHING else cell.removeprefix("'") if _FORMULA.match(cell) else cell

    start_s, until_s = (
        numbers.time(row.get(field, ""), field) for field in ("start", "end" if has_end else "duration")
    )
    azimuth = words("azimuth")
    return Mark(
        start_s,
        until_s if has_end else round(start_s + until_s, 6),
        words("label"),
        words("speaker"),
        resting_at(None if azimuth is None else numbers.read(azimuth.removesuffix("°"), "azimuth")),
        words("source"),
        words("recording"),
    )


def _places(headings: list[str]) -> dict[str, int]:
    places = {}
    for field in HEADINGS:
        found = _columns(headings, field, re.fullmatch)
        if field == "label" and len(found) > 1:  # beside a label, `event` is a number and `sound` a file
            found = [place for place in found if _letters(headings[place]) not in ("event", "sound")] or found
        if len(found) > 1:
            first, second = (headings[place] for place in found[:2])
            raise ValueError(f"both {first!r} and {second!r} could be the {field}. Rename one.")
        if found:
            places[field] = found[0]
    for fields in ("start", "end|duration", "azimuth"):
        if not any(field in places for field in fields.split("|")):
            for place in _columns(headings, fields, re.match):  # perhaps in another unit
                raise ValueError(
                    f"cannot tell what {headings[place]!r} means. "
                    "Use seconds and degrees, under start_s, end_s and azimuth_deg."
                )
    return places


def _columns(headings: list[str], fields: str, match: Any) -> list[int]:
    pattern = "|".join(HEADINGS[field] for field in fields.split("|"))
    return [place for place, heading in enumerate(headings) if match(pattern, _letters(heading))]


def _letters(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())
