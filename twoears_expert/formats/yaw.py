"""A CSV file of where the head pointed: time in seconds, and yaw in degrees, positive to the left."""

import csv
import math
import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.text import read_text

MAX_BYTES = 50_000_000
MAX_LINES = 5_000_000
MAX_LINE_LENGTH = 10_000
DELIMITERS = "\t;,| "
HEADER_WITHIN_LINES = 30
EXPECTED = "Write the header time_s,yaw_deg and then two numbers on each line."
NUMBER = re.compile(r"(?P<digits>[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d{1,3})?)\s*(?P<unit>[a-z°]*)")
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,500 or 1.500: decimals, or thousands?
COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?])")  # but not a spreadsheet's #N/A or #DIV/0!

TIME_NAMES = ("time", "timestamp", "t", "seconds")  # the plainest first
YAW_NAMES = ("yaw", "azimuth", "angle", "head")
FILLER_WORDS = {"in", "of", "elapsed", *TIME_NAMES, *YAW_NAMES}
TIME_UNITS = dict.fromkeys(["s", "sec", "secs", "seconds"], 1.0) | dict.fromkeys(["ms", "milliseconds"], 1e-3)
YAW_UNITS = dict.fromkeys(["deg", "degrees", "°"], 1.0) | dict.fromkeys(["rad", "radians"], 180 / math.pi)


@dataclass
class Column:
    """Turns one column's cells into seconds or degrees."""

    index: int
    heading: str
    units: dict[str, float]

    def __post_init__(self) -> None:
        # Any other word may name a unit or a sense of rotation that would be misread.
        words = _words(self.heading)
        if unknown := [word for word in words if word not in FILLER_WORDS and word not in self.units]:
            raise ValueError(f"cannot tell what {unknown[0]!r} means in {self.heading!r}. {EXPECTED}")
        self._scale = next((self.units[word] for word in words if word in self.units), 1.0)
        self._decimal_signs: set[str] = set()
        self._grouped = ""  # the first cell that could hold a thousands separator
        self._shows_decimals = False
        self._counts_whole_units = self._scale < 1  # as milliseconds mostly do

    def read(self, cells: tuple[str, ...]) -> float:
        cell = cells[self.index] if self.index < len(cells) else ""
        number = NUMBER.fullmatch(cell.replace("−", "-"))
        if not number or (number["unit"] and number["unit"] not in self.units):
            raise ValueError(f"{self.heading} should be a number, not {cell[:40]!r}. {EXPECTED}")
        self._decimal_signs.update(sign for sign in ".," if sign in cell)
        if len(self._decimal_signs) > 1:
            raise ValueError(
                f"{self.heading} mixes points and commas, so {cell!r} is ambiguous. "
                "Use one decimal sign, and no thousands separators."
            )
        if not self._shows_decimals:
            self._note_form(number["digits"])
        value = float(number["digits"].replace(",", ".")) * self.units.get(number["unit"], self._scale)
        if not math.isfinite(value):
            raise ValueError(f"{self.heading} is too large: {cell[:40]!r}. Correct it.")
        return value

    def doubtful_cell(self, delimiter: str) -> str:
        """Among whole numbers, 1,500 may be one too. Where commas part the columns, 1.500 is not."""
        is_settled = self._shows_decimals or (delimiter == "," and "." in self._grouped)
        return self._grouped if self._counts_whole_units and not is_settled else ""

    def _note_form(self, digits: str) -> None:
        if GROUPED.fullmatch(digits):
            self._grouped = self._grouped or digits
        elif digits.lstrip("+-").isdecimal():
            self._counts_whole_units = True
        else:
            self._shows_decimals = True


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header_line: int = 0  # counted from 1; 0 where there is none
    headings: tuple[str, ...] = ("time_s", "yaw_deg")


def read_yaw(path: Path | str) -> tuple[np.ndarray, np.ndarray]:
    """Increasing times in seconds, and the yaw in degrees at each."""
    path = Path(path)
    lines = read_text(path, "yaw file", MAX_BYTES).replace("\xa0", " ").splitlines()
    times_s, yaws_deg = array("d"), array("d")
    if len(lines) > MAX_LINES:
        raise TwoEarsError(f"{path} has over {MAX_LINES:,} lines. Keep fewer rows: 100 a second are enough.")
    if max(map(len, lines), default=0) > MAX_LINE_LENGTH:
        raise TwoEarsError(f"{path} has a line of over {MAX_LINE_LENGTH:,} characters. {EXPECTED}")
    layout = _find_layout(lines)
    line_number = layout.header_line
    try:
        time = _column(layout.headings, TIME_NAMES, TIME_UNITS)
        yaw = _column(layout.headings, YAW_NAMES, YAW_UNITS)
        for line in lines[layout.header_line :]:
            line_number += 1
            if cells := _data_cells(line, layout):
                times_s.append(time.read(cells))
                yaws_deg.append(yaw.read(cells))
                _check_order(times_s, yaws_deg)
    except ValueError as error:
        raise TwoEarsError(f"{path}, line {line_number}: {error}") from error
    if not times_s:
        raise TwoEarsError(f"{path} has no rows of numbers. {EXPECTED}")
    if cell := time.doubtful_cell(layout.delimiter):
        line_number = next(number for number, line in enumerate(lines, start=1) if cell in line)
        raise TwoEarsError(
            f"{path}, line {line_number}: the time {cell} is ambiguous. If it is {re.sub('[.,]', '', cell)}, "
            f"remove the thousands separators. If it has decimals, write it as {cell}0."
        )
    time_s, first = np.unique(times_s, return_index=True)
    return time_s, np.array(yaws_deg)[first]


def _find_layout(lines: list[str]) -> Layout:
    """The header is the last line above the numbers that names both columns. Those before it are titles."""
    first = next((line.strip() for line in lines if line.strip() and not COMMENT.match(line)), "")
    layout = None
    for line_number, line in enumerate(lines[:HEADER_WITHIN_LINES], start=1):
        header = _as_header(line, line_number)
        if header and (
            not COMMENT.match(line) or len(_cells(first, header.delimiter)) == len(header.headings)
        ):
            layout = header
        elif layout and _has_two_numbers(line, layout.delimiter):
            break
    return layout or Layout(next((sign for sign in DELIMITERS if sign in first), ","))


def _as_header(line: str, line_number: int) -> Layout | None:
    for delimiter in DELIMITERS:
        headings = _cells(line.lstrip("# "), delimiter)  # NumPy writes its header as a comment
        times, yaws = _named(headings, TIME_NAMES), _named(headings, YAW_NAMES)
        if times and yaws and times != yaws:
            return Layout(delimiter, line_number, headings)
    return None


def _has_two_numbers(line: str, delimiter: str) -> bool:
    return sum(bool(NUMBER.fullmatch(cell)) for cell in _cells(line, delimiter)) >= 2


def _named(headings: tuple[str, ...], names: tuple[str, ...]) -> list[int]:
    """The columns whose headings use the plainest of these names that any of them uses."""
    for name in names:
        if found := [index for index, heading in enumerate(headings) if name in _words(heading)]:
            return found
    return []


def _column(headings: tuple[str, ...], names: tuple[str, ...], units: dict[str, float]) -> Column:
    index, *others = _named(headings, names)
    if others:
        raise ValueError(f"both {headings[index]!r} and {headings[others[0]]!r} could be meant. Rename one.")
    return Column(index, headings[index], units)


def _words(heading: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading).lower())


def _cells(line: str, delimiter: str) -> tuple[str, ...]:
    """A line's cells, less any empty ones at its end."""
    row = next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True), [])
    while row and not row[-1].strip():
        row.pop()
    return tuple(cell.strip() for cell in row)


def _data_cells(line: str, layout: Layout) -> tuple[str, ...]:
    """The cells of a row, or none for an empty row, a comment or a repeat of the header."""
    cells = _cells(line, layout.delimiter)
    if COMMENT.match(line) or cells == layout.headings:
        return ()
    if len(cells) > len(layout.headings):
        raise ValueError(
            f"there are {len(cells)} values for {len(layout.headings)} columns. "
            "Name every column in a header, and separate decimal commas with semicolons."
        )
    return cells


def _check_order(times_s: Sequence[float], yaws_deg: Sequence[float]) -> None:
    if len(times_s) < 2 or times_s[-1] > times_s[-2]:
        return
    if times_s[-1] < times_s[-2]:
        raise ValueError(f"time goes back from {times_s[-2]:g} to {times_s[-1]:g} s. Sort the rows by time.")
    if yaws_deg[-1] != yaws_deg[-2]:
        raise ValueError(f"there are two yaws for {times_s[-1]:g} s. Keep one, or give times more decimals.")
