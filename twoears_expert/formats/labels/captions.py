"""A mark as one line of text, for Audacity and Praat: `male_speech | by Anna | at +30°`."""

import re

from twoears_expert.formats.labels.marks import Mark, resting_at

BY = " | by "
_AT = re.compile(r" \| at ([-+]?[0-9]+(?:\.[0-9]+)?)°$")


def caption(mark: Mark) -> str:
    text = _one_part(mark.label or "unknown") + (BY + _one_part(mark.speaker) if mark.speaker else "")
    return text if mark.azimuth_deg is None else f"{text} | at {round(mark.azimuth_deg, 1) + 0:+g}°"


def captioned(start_s: float, end_s: float, text: str, is_name: bool = False) -> Mark:
    """Any other text is a label as it stands or, if it `is_name`, a speaker."""
    text = " ".join(text.split())
    at = _AT.search(text)
    label, _, speaker = text[: at.start() if at else None].partition(BY)
    if is_name and not speaker:
        label, speaker = "", label
    return Mark(start_s, end_s, label or None, speaker or None, resting_at(float(at[1]) if at else None))


def _one_part(text: str) -> str:
    return " ".join(text.split()).replace("|", "¦")
