"""Which format a label file has, and reading it."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from heapq import heappop, heappush
from pathlib import Path

from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.formats.labels import audacity, dcase, rttm, scene_json, table, textgrid
from twoears_expert.formats.labels.marks import DCASE_CLASSES, Conventions, Labels, Mark
from twoears_expert.formats.text import check_size, read_text

SUFFIXES = {
    "rttm": ".rttm",
    "dcase": ".csv",
    "audacity": ".txt",
    "textgrid": ".TextGrid",
    "csv": ".csv",
    "json": ".json",
}
BY_SUFFIX = {suffix.lower(): name for name, suffix in SUFFIXES.items()} | {".tsv": "csv", ".lab": "audacity"}
MAX_BYTES = 20_000_000
MOST_AT_ONCE = 256
LONGEST_LINE = 10_000


def format_of(path: Path | None, named: str | None) -> str:
    if named is not None:
        if named.lower() not in SUFFIXES:
            raise TwoEarsError(f"There is no format {named}. {suggestion(named.lower(), SUFFIXES)}")
        return named.lower()
    if path is None or path.suffix.lower() not in BY_SUFFIX:
        cause = f"The ending of {path} does not say which format it has. " if path else ""
        raise TwoEarsError(f"{cause}Choose one with --format: {', '.join(SUFFIXES)}.")
    return BY_SUFFIX[path.suffix.lower()]


def read_labels(path: Path, format: str | None = None, conventions: Conventions | None = None) -> Labels:
    check_size(path, "label file", MAX_BYTES)
    name = format_of(path, format)
    try:
        text = _praat_text(path) if name == "textgrid" else read_text(path, "label file", MAX_BYTES)
        labels = parse(text, name, conventions or Conventions())
        _check_crowding(labels.marks)
    except ValueError as error:
        raise TwoEarsError(f"{path}{',' if str(error).startswith('line ') else ':'} {error}") from error
    return labels


def parse(text: str, format: str, conventions: Conventions) -> Labels:
    """Tables share their endings, so a header decides: DCASE and Audacity have none."""
    if format == "json":
        return scene_json.read(text)
    if format == "textgrid":
        return textgrid.read(text, conventions)
    if max(map(len, text.split("\n"))) > LONGEST_LINE:
        raise ValueError(f"a line has over {LONGEST_LINE:,} characters. Put each label on a line of its own.")
    if format == "rttm":
        return rttm.read(text)
    if header := table.find_header(text):
        return table.read(text, header)
    if format == "audacity":
        return audacity.read(text, conventions)
    return dcase.read(text, conventions.classes)


def read_classes(listed: str | None) -> tuple[str, ...]:
    """Names with commas between, or a file with one on each line."""
    if listed is None:
        return DCASE_CLASSES
    if "," in listed or not Path(listed).suffix:
        names = listed.split(",")
    else:
        names = read_text(Path(listed), "list of classes", MAX_BYTES).strip().splitlines()
    classes = tuple(name.strip() for name in names)
    if not classes or not all(classes):
        raise TwoEarsError(f"A class in {listed} has no name. Name each, in the order of their numbers.")
    return classes


def _praat_text(path: Path) -> str:
    """Praat saves UTF-16 as soon as a text is not ASCII."""
    if path.read_bytes().startswith((BOM_UTF16_BE, BOM_UTF16_LE)):
        return path.read_text(encoding="utf-16")
    return read_text(path, "label file", MAX_BYTES)


def _check_crowding(marks: list[Mark]) -> None:
    ends_s: dict[str | None, list[float]] = {}
    for mark in sorted(marks, key=lambda mark: mark.start_s):
        going = ends_s.setdefault(mark.recording, [])
        while going and going[0] < mark.start_s:
            heappop(going)
        heappush(going, mark.end_s)
        if len(going) > MOST_AT_ONCE:
            raise ValueError(
                f"over {MOST_AT_ONCE} labels overlap at {mark.start_s:g} s. Give each recording its own file."
            )
