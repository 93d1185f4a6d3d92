"""Audacity's label tracks: start, end and text, with tabs between."""

from twoears_expert.formats.labels.captions import caption, captioned
from twoears_expert.formats.labels.cells import Numbers, lines, on_line, rows
from twoears_expert.formats.labels.marks import Conventions, Labels, Mark, SpeakersIn

FREQUENCY_RANGE = "\\"  # starts a line that belongs to the label above


def write(marks: list[Mark]) -> str:
    return "".join(f"{mark.start_s:.6f}\t{mark.end_s:.6f}\t{caption(mark)}\n" for mark in marks)


def read(text: str, conventions: Conventions) -> Labels:
    marks, numbers = [], Numbers()
    for number, line in lines(text):
        if line.lstrip().startswith((FREQUENCY_RANGE, "# ")):
            continue
        with on_line(number):
            cells = next(rows(line, "\t"), (0, [""]))[1] if line.startswith('"') else line.split(None, 2)
            start, end, words, *more = [*cells, "", ""]
            if any(more) or "\t" in words.strip():
                raise ValueError("there are more than three columns. Name them in a header line.")
            times_s = numbers.time(start, "start"), numbers.time(end, "end")
            marks.append(captioned(*times_s, words, conventions.speakers == SpeakersIn.TEXT))
    numbers.check_times("\t")
    return Labels(marks)
