"""DCASE's SELD tables: frame of 100 ms, class, source, azimuth, elevation and distance, with no header."""

from collections import defaultdict
from itertools import groupby
from math import hypot

from twoears_expert.formats.labels.cells import Numbers, lines, on_line, rows
from twoears_expert.formats.labels.marks import FRAMES_PER_S, Labels, Mark, plain

COLUMNS = ("frame", "class", "source", "azimuth", "elevation", "distance")
EXPECTED = (
    f"A DCASE table has the numbers {', '.join(COLUMNS)}. "
    "Any other table needs a header such as start_s,end_s,label."
)


def write(marks: list[Mark], classes: tuple[str, ...]) -> str:
    """Elevation and distance are not measured, and are written as 0."""
    class_numbers = {plain(name): number for number, name in enumerate(classes)}
    sources = {source: number for number, source in enumerate(dict.fromkeys(m.source for m in marks))}
    azimuths_deg = {
        (frame, class_numbers[label], sources[mark.source]): round(azimuth_deg)
        for mark in marks
        if (label := plain(mark.label or "")) in class_numbers
        for frame, azimuth_deg in mark.directions()
    }
    return "".join("{},{},{},{},0,0\n".format(*key, azimuths_deg[key]) for key in sorted(azimuths_deg))


def read(text: str, classes: tuple[str, ...]) -> Labels:
    first = next((line for _, line in lines(text)), "")
    delimiter, numbers = next((sign for sign in "\t;,| " if sign in first), ","), Numbers()
    # By class, source and, where two of those sound at once, their order.
    paths: defaultdict[tuple[int, int, int], dict[int, float]] = defaultdict(dict)
    seen: defaultdict[tuple[int, int, int], set[float]] = defaultdict(set)
    for number, cells in rows(text, delimiter):
        if tuple(map(plain, cells[:4])) == COLUMNS[:4]:
            continue
        with on_line(number):
            frame, label, source, azimuth_deg = _row(cells, numbers, len(classes))
            if azimuth_deg not in (others := seen[frame, label, source]):
                paths[label, source, len(others)][frame] = azimuth_deg
                others.add(azimuth_deg)
    marks = []
    for (label, source, _), path in paths.items():
        for _, stretch in groupby(enumerate(sorted(path)), key=lambda pair: pair[1] - pair[0]):
            frames = [frame for _, frame in stretch]
            track = tuple(((frame + 0.5) / FRAMES_PER_S, path[frame]) for frame in frames)
            times_s = frames[0] / FRAMES_PER_S, (frames[-1] + 1) / FRAMES_PER_S
            marks.append(Mark(*times_s, classes[label], track=track, source=str(source)))
    return Labels(sorted(marks, key=lambda mark: mark.start_s), classes)


def _row(cells: list[str], numbers: Numbers, class_count: int) -> tuple[int, int, int, float]:
    if not 5 <= len(cells) <= 6:
        raise ValueError(f"there are {len(cells)} values. {EXPECTED}")
    try:
        frame, label, source, *place = map(numbers.read, cells, COLUMNS)
    except ValueError as error:
        raise ValueError(f"{error} {EXPECTED}") from error
    if not all(value >= 0 and value.is_integer() for value in (frame, label, source)):
        raise ValueError(f"frame, class and source should be whole numbers from 0. {EXPECTED}")
    if label >= class_count:
        raise ValueError(f"only classes 0 to {class_count - 1} have names. List them all with --classes.")
    if len(place) == 3 and hypot(*place) < 1.8 and not all(value.is_integer() for value in place):
        raise ValueError("the direction looks like x, y and z. Give azimuth and elevation in degrees.")
    if abs(place[1]) > 90:
        raise ValueError(f"an elevation cannot be {place[1]:g}°. {EXPECTED}")
    return int(frame), int(label), int(source), place[0]
