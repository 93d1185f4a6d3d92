"""Praat's TextGrid, in its long and its short text form."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from twoears_expert.errors import suggestion
from twoears_expert.formats.labels.captions import caption, captioned
from twoears_expert.formats.labels.cells import NUMBER, LineError
from twoears_expert.formats.labels.marks import Conventions, Labels, Mark, SpeakersIn, lanes, plain

# Only strings, free-standing numbers and flags count. All else, such as `xmin =`, is a comment.
_TOKEN = re.compile(r'"(?P<text>[^"]*+(?:""[^"]*+)*+)"|!.*|\[[^\]\n]{0,20}\]|(?P<word>[^\s"=!]+|")')
SPEAKER_TIERS = ("speaker", "speakers")


def write(marks: list[Mark], duration_s: float) -> str:
    """A tier for each source, and more where its sounds overlap."""
    end_s = max([duration_s, *(mark.end_s for mark in marks)])
    by_source = defaultdict(list)
    for mark in marks:
        if mark.end_s > mark.start_s:
            by_source[mark.source or "no source"].append(mark)
    tiers = {
        source + (f" ({number})" if number > 1 else ""): lane
        for source, own in by_source.items()
        for number, lane in enumerate(lanes(own), 1)
    } or {"sounds": []}
    out = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", f"xmax = {end_s}"]
    out += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, (name, lane) in enumerate(tiers.items(), 1):
        intervals = list(_gapless(lane, end_s))
        fields = ['class = "IntervalTier"', f"name = {_quoted(name)}", "xmin = 0", f"xmax = {end_s}"]
        fields.append(f"intervals: size = {len(intervals)}")
        for place, (from_s, to_s, text) in enumerate(intervals, 1):
            fields += [f"intervals [{place}]:", f"    xmin = {from_s}", f"    xmax = {to_s}"]
            fields.append(f"    text = {_quoted(text)}")
        out += [f"    item [{number}]:", *(f"        {field}" for field in fields)]
    return "".join(f"{line} \n" if line and not line.endswith(":") else f"{line}\n" for line in out)


def _gapless(lane: list[Mark], end_s: float) -> Iterator[tuple[float, float, str]]:
    reached_s = 0.0
    for mark in lane:
        if mark.start_s > reached_s:
            yield reached_s, mark.start_s, ""
        yield mark.start_s, (reached_s := mark.end_s), caption(mark)
    if end_s > reached_s:
        yield reached_s, end_s, ""


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def read(text: str, conventions: Conventions) -> Labels:
    tokens = _Tokens(text)
    try:
        tiers = list(_tiers(tokens, conventions))
    except ValueError as error:
        raise LineError(f"line {tokens.line}: {error}") from error
    names = [name for name, _ in tiers]
    for wanted in conventions.tiers:
        if wanted not in names:
            raise ValueError(f"there is no tier {wanted}. {suggestion(wanted, names)}")
    return Labels([mark for name, marks in tiers if name in (conventions.tiers or names) for mark in marks])


def _tiers(tokens: "_Tokens", conventions: Conventions) -> Iterator[tuple[str, list[Mark]]]:
    if not tokens.text().startswith("ooTextFile") or tokens.text() != "TextGrid":
        raise ValueError("this is not a TextGrid. In Praat, choose Save as text file.")
    tokens.span()
    for _ in range(tokens.count()):
        kind, name, _span = tokens.text(), tokens.text(), tokens.span()
        if kind not in ("IntervalTier", "TextTier"):
            raise ValueError(f"a tier cannot be of the class {kind[:40]!r}. Save the file again from Praat.")
        holds_names = conventions.speakers == SpeakersIn.TEXT or plain(name) in SPEAKER_TIERS
        marks = []
        for _ in range(tokens.count()):
            start_s, end_s = tokens.span() if kind == "IntervalTier" else (tokens.number(),) * 2
            if said := tokens.text().strip():
                mark = captioned(start_s, end_s, said, holds_names)
                by_tier = conventions.speakers == SpeakersIn.TIERS
                marks.append(replace(mark, label=None, speaker=name) if by_tier else mark)
        yield name, marks
    tokens.end()


class _Tokens:
    def __init__(self, text: str) -> None:
        self._text, self._offset = text, 0
        self._matches = _TOKEN.finditer(text)

    @property
    def line(self) -> int:
        return self._text.count("\n", 0, self._offset) + 1

    def text(self) -> str:
        if not isinstance(token := self._next(), str):
            raise _misplaced("a text in quotes", token)
        return token

    def number(self) -> float:
        if not isinstance(token := self._next(), float):
            raise _misplaced("a number", token)
        return token

    def span(self) -> tuple[float, float]:
        return self.number(), self.number()

    def count(self) -> int:
        if (value := self.number()) < 0 or not value.is_integer():
            raise _misplaced("a count", value)
        return int(value)

    def end(self) -> None:
        if (token := self._next()) is not None:
            raise _misplaced("the end", token)

    def _next(self) -> str | float | None:
        for match in self._matches:
            self._offset, word = match.start(), match["word"]
            if match["text"] is not None:
                return match["text"].replace('""', '"')
            if word and (word[0].isdigit() or word[0] in '-+.−"'):
                if "," in word or not NUMBER.fullmatch(word) or len(word) > 40:
                    raise ValueError(f"cannot read {word[:40]!r}. Save the file again from Praat.")
                return float(word)
        return None


def _misplaced(expected: str, token: str | float | None) -> ValueError:
    found = "the file ends" if token is None else f"there is {str(token)[:40]!r}"
    return ValueError(f"{found} where {expected} should be. Save the file again from Praat.")
