"""NIST's RTTM: who spoke when."""

import re

from twoears_expert.formats.labels.cells import NUMBER, Numbers, lines, on_line
from twoears_expert.formats.labels.marks import Labels, Mark

NOTHING = "<NA>"
LAYOUT = "SPEAKER file 1 onset duration <NA> <NA> name <NA> <NA>"
OTHER_TYPES = {
    *("SEGMENT", "NOSCORE", "NO_RT_METADATA", "LEXEME", "NON-LEX", "NON-SPEECH"),
    *("FILLER", "EDIT", "IP", "SU", "CB", "A/P", "SPKR-INFO"),
}


def write(marks: list[Mark], recording: str) -> str:
    names: dict[str, str] = {}
    for speaker in dict.fromkeys(mark.speaker for mark in marks if mark.speaker):
        name = _word(speaker)
        while name in names.values():  # two people must not become one
            name += "_"
        names[speaker] = name
    return "".join(
        f"SPEAKER {_word(recording)} 1 {mark.start_s:.3f} {mark.end_s - mark.start_s:.3f} "
        f"{NOTHING} {NOTHING} {names[mark.speaker]} {NOTHING} {NOTHING}\n"
        for mark in marks
        if mark.speaker
    )


def read(text: str) -> Labels:
    marks, numbers = [], Numbers()
    for number, line in lines(text):
        kind, *fields = line.split()
        if kind.startswith((";", "#")) or kind.upper() in OTHER_TYPES:
            continue
        with on_line(number):
            if kind.upper() != "SPEAKER" or not 7 <= len(fields) <= 9:
                raise ValueError(f"a line should read `{LAYOUT}`, with no spaces in names.")
            recording, _, onset, duration, _, _, name, *rest = fields
            if name == NOTHING or not all(one.upper() == NOTHING or NUMBER.fullmatch(one) for one in rest):
                raise ValueError(f"the speaker's name should be one word, as in `{LAYOUT}`.")
            start_s = numbers.read(onset, "onset")
            end_s = round(start_s + numbers.read(duration, "duration"), 6)
            marks.append(Mark(start_s, end_s, speaker=name, recording=recording))
    return Labels(marks)


def _word(name: str) -> str:
    """Readers split at spaces, and some take quotes and <NA> for syntax."""
    return re.sub(r'[\s"<>\x00-\x1f]', "_", name)
