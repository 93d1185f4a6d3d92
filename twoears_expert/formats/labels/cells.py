"""Lines, cells and numbers, as the label formats share them."""

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO

NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")


class LineError(ValueError):
    """What is wrong, and on which line."""


@contextmanager
def on_line(number: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise LineError(f"line {number}: {error}") from error


def lines(text: str) -> Iterator[tuple[int, str]]:
    """Those that are not blank, with their numbers."""
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Those that are not blank, each with its line's number and without empty cells at its end."""
    reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield reader.line_num, cells
    except csv.Error as error:
        raise LineError(f"line {reader.line_num}: {error}. Check the quotation marks.") from error


class Numbers:
    """Reads one file's numbers, which may have decimal points or decimal commas, but not both."""

    def __init__(self) -> None:
        self._signs: set[str] = set()
        self._times: dict[str, str] = {}  # the first time of each form: whole, grouped or decimal

    def time(self, cell: str, what: str) -> float:
        digits = cell.removesuffix(" s")
        form = "whole" if digits.isdecimal() else "grouped" if _GROUPED.fullmatch(digits) else "decimal"
        self._times.setdefault(form, digits)
        return self.read(digits, what)

    def check_times(self, delimiter: str) -> None:
        """Among whole numbers, 1,500 may be one too, and so may 1.500 where semicolons part the columns."""
        cell = self._times.get("grouped", "")
        if self._times.keys() == {"whole", "grouped"} and ("," in cell or delimiter == ";"):
            raise ValueError(
                f"the time {cell} is ambiguous. Use decimal points, and no thousands separators."
            )

    def read(self, cell: str, what: str) -> float:
        digits = cell.strip().replace("−", "-")
        if not NUMBER.fullmatch(digits):
            raise ValueError(f"the {what} should be a plain number, not {cell[:40]!r}.")
        self._signs.update(sign for sign in ".," if sign in digits)
        if len(self._signs) > 1:
            raise ValueError(
                f"the file mixes points and commas, so {cell!r} is ambiguous. "
                "Use one decimal sign, and no thousands separators."
            )
        return float(digits.replace(",", "."))
