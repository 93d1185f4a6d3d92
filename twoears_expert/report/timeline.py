"""The plots over time. Each mark of an event or a turn has a gid, by which the page finds it."""

from collections.abc import Iterator
from math import ceil, floor
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from twoears_expert.formats.labels.marks import Mark, Points, along
from twoears_expert.report.sketch import OTHER_SOUND, Sketch, short, spoken
from twoears_expert.report.sound import RANGE_DB
from twoears_expert.report.style import INK, MUTED, RULE, SMALL_PT, WASH

TICKS_HZ = (250, 500, 1000, 2000, 4000, 8000)
DIRECTIONS = {180: "behind 180°", 90: "left +90°", 0: "ahead 0°", -90: "right −90°", -180: "behind 180°"}
MOST_COLUMNS = 3000
LETTER_PT = 0.6 * SMALL_PT
KEY_ENTRY_PT = 40

KeyEntries = Iterator[tuple[str, Artist]]

LABEL: dict[str, Any] = {"va": "center_baseline", "size": SMALL_PT}
HEAD: dict[str, Any] = {"color": MUTED, "linewidth": 0.9}
TRACK: dict[str, Any] = {
    "color": MUTED,
    "linestyle": "",
    "marker": "o",
    "markersize": 1.6,
    "markeredgewidth": 0,
}
EVENT: dict[str, Any] = {"linewidth": 4.5, "solid_capstyle": "butt"}
RIVAL: dict[str, Any] = {"linewidth": 1.2, "linestyle": (0, (1.5, 1.2))}
TURN: dict[str, Any] = {
    "color": INK,
    "linestyle": "",
    "marker": "D",
    "markersize": 4.2,
    "markerfacecolor": "white",
}


def draw_cochleagram(axes: Axes, sketch: Sketch) -> None:
    sound = sketch.cochleagram
    assert sound
    first, stop = (max((time_s - sound.start_s) / sound.hop_s, 0) for time_s in axes.get_xlim())
    level_db = sound.level_db[floor(first) : ceil(stop)]
    channels, start_s = len(sound.centres_hz), sound.start_s + floor(first) * sound.hop_s
    extent = (start_s, start_s + max(len(level_db), 1) * sound.hop_s, -0.5, channels - 0.5)
    starts = np.arange(0, len(level_db), max(ceil(len(level_db) / MOST_COLUMNS), 1))
    columns = np.maximum.reduceat(level_db, starts).T if len(starts) else np.full((channels, 1), np.nan)
    look: dict[str, Any] = {
        "cmap": "magma",
        "vmin": -RANGE_DB,
        "vmax": 0,
        "aspect": "auto",
        "origin": "lower",
    }
    axes.imshow(columns, extent=extent, interpolation="none", **look)
    axes.set_ylim(extent[2:])
    places = np.interp(TICKS_HZ, sound.centres_hz, np.arange(channels))
    axes.set_yticks(places, [f"{hz} Hz" if hz < 1000 else f"{hz // 1000} kHz" for hz in TICKS_HZ])
    width, height = _size_pt(axes)
    key = axes.inset_axes((1 - 72 / width, 1 + 5 / height, 50 / width, 4.5 / height))
    key.imshow(np.linspace(-RANGE_DB, 0, 64)[None], **look)
    key.set_axis_off()
    for x, text, side in [(-0.08, f"−{RANGE_DB}", "right"), (1.08, "0 dB", "left")]:
        key.text(x, 0.4, text, transform=key.transAxes, ha=side, va="center", size=SMALL_PT, color=MUTED)


def draw_azimuth(axes: Axes, sketch: Sketch) -> None:
    axes.set_ylim(-192, 192)
    axes.set_yticks(list(DIRECTIONS), list(DIRECTIONS.values()))
    axes.grid(axis="y")
    key = dict([*_draw_head(axes, sketch), *_draw_sounds(axes, sketch), *_draw_turns(axes, sketch)])
    columns = len(key)
    if _size_pt(axes)[0] < KEY_ENTRY_PT * (columns + 1):  # as in one column of a journal
        columns, box = ceil(columns / 2), axes.get_position()
        axes.set_position((box.x0, box.y0, box.width, 0.92 * box.height))
    axes.legend(key.values(), key, loc="lower right", bbox_to_anchor=(1, 1), ncols=columns)


def _draw_head(axes: Axes, sketch: Sketch) -> KeyEntries:
    from_s, to_s = axes.get_xlim()
    time_s, head_deg = _between(sketch.head, from_s, max(min(to_s, sketch.duration_s), from_s))
    if half_deg := (sketch.camera_fov_deg or 0) / 2:
        for lap_deg in _laps(head_deg, half_deg):
            edges_deg = np.clip(head_deg + lap_deg + np.array([[-half_deg], [half_deg]]), -180, 180)
            axes.fill_between(time_s, *edges_deg, color=WASH, linewidth=0, zorder=0)
        yield "in view", Patch(facecolor=WASH, edgecolor=RULE, linewidth=0.4)
    yield "head", _line(axes, time_s, head_deg, **HEAD)


def _draw_sounds(axes: Axes, sketch: Sketch) -> KeyEntries:
    from_s, to_s = axes.get_xlim()
    if heard := [point for one in sketch.scene.sources for point in one.track if from_s <= point[0] <= to_s]:
        yield "source", axes.plot(*np.transpose(heard), **TRACK)[0]
    elif not any(mark.track for mark in sketch.marks):
        axes.text((from_s + to_s) / 2, 135, "no sound has a direction", ha="center", color=MUTED, **LABEL)
    named: set[str | None] = {None}
    for number, mark in _shown(sketch, axes):
        if not mark.track:
            continue
        colour, (time_s, angle_deg) = sketch.colours[number], _between(mark.track, mark.start_s, mark.end_s)
        _line(axes, time_s, angle_deg, color=colour, gid=f"event-{number}-way", zorder=3, **EVENT)
        yield "event", Line2D([], [], color=OTHER_SOUND, **EVENT)
        for rival in sketch.rivals(mark.source):
            _line(axes, time_s, rival.beside(angle_deg), color=colour, **RIVAL)
            yield "or here", Line2D([], [], color=OTHER_SOUND, **RIVAL)
        if mark.speaker not in named and from_s <= mark.start_s < to_s - 0.1 * (to_s - from_s):
            named.add(mark.speaker)  # once, so that no one has to go by colour alone
            beside_deg = angle_deg[0] + (-24 if angle_deg[0] > 140 or -140 < angle_deg[0] < 0 else 24)
            axes.text(mark.start_s, beside_deg, short(mark.speaker or ""), color=colour, **LABEL)


def _draw_turns(axes: Axes, sketch: Sketch) -> KeyEntries:
    from_s, to_s = axes.get_xlim()
    for number, turn in enumerate(sketch.scene.turns):
        if from_s <= turn.time_s <= to_s:
            yield "turn", axes.plot(turn.time_s, turn.from_deg, gid=f"turn-{number}", zorder=4, **TURN)[0]


def draw_speakers(axes: Axes, sketch: Sketch) -> None:
    from_s, to_s = axes.get_xlim()
    edges = np.cumsum([0, *(count for _, count in sketch.rows)])
    axes.set_ylim(max(edges[-1], 1), 0)
    axes.set_yticks((edges[:-1] + edges[1:]) / 2, [short(name) for name, _ in sketch.rows])
    axes.tick_params(axis="y", length=0, labelcolor=INK)
    axes.hlines(edges[1:-1], from_s, to_s, RULE, linewidth=0.4)
    if not sketch.rows:
        axes.text(0.5, 0.5, "no events", transform=axes.transAxes, ha="center", va="center", color=MUTED)
    letter_s = LETTER_PT * (to_s - from_s) / _size_pt(axes)[0]
    next_starts_s: dict[int, float] = {}
    for number, mark in sorted(_shown(sketch, axes), key=lambda pair: -pair[1].start_s):
        lane, event = sketch.lane_of[number], sketch.scene.events[number]
        start_s, end_s = max(mark.start_s, from_s), min(mark.end_s, to_s)
        width_s = max(end_s - start_s - letter_s / 6, (end_s - start_s) * 0.8, letter_s / 12)  # leaves a seam
        bar = Rectangle((start_s, lane + 0.14), width_s, 0.72, facecolor=sketch.colours[number], linewidth=0)
        axes.add_artist(bar).set_gid(f"event-{number}-bar")
        label = short(spoken(event.label.removesuffix("_speech") if event.speaker else event.label), 24)
        beside = f"{label} (ignored)" if event.ignored else label
        room_s = next_starts_s.get(lane, to_s) - end_s
        if not event.ignored and (len(label) + 0.5) * letter_s <= width_s:
            axes.text(start_s + width_s / 2, lane + 0.5, label, color="white", ha="center", **LABEL)
        elif not event.speaker:
            for text in [text for text in (beside, label) if (len(text) + 1) * letter_s <= room_s][:1]:
                axes.text(end_s + letter_s * 0.7, lane + 0.5, text, color=MUTED, **LABEL)
        next_starts_s[lane] = start_s


def _size_pt(axes: Axes) -> tuple[float, float]:
    return axes.bbox.width * 72 / axes.figure.dpi, axes.bbox.height * 72 / axes.figure.dpi


def _shown(sketch: Sketch, axes: Axes) -> Iterator[tuple[int, Mark]]:
    from_s, to_s = axes.get_xlim()
    return ((n, mark) for n, mark in enumerate(sketch.marks) if mark.end_s >= from_s and mark.start_s < to_s)


def _between(track: Points, from_s: float, to_s: float) -> tuple[np.ndarray, np.ndarray]:
    """Times, and angles without jumps."""
    time_s = np.array([from_s, *(time_s for time_s, _ in track if from_s < time_s < to_s), to_s])
    return time_s, np.unwrap(along(track, time_s), period=360)


def _laps(angle_deg: np.ndarray, margin_deg: float = 0) -> range:
    """The multiples of 360° that bring some of these angles into the plot."""
    low, high = -180 - margin_deg - angle_deg.max(), 180 + margin_deg - angle_deg.min()
    return range(360 * ceil(low / 360), 360 * floor(high / 360) + 1, 360)


def _line(axes: Axes, time_s: np.ndarray, angle_deg: np.ndarray, **look: Any) -> Line2D:
    """What leaves at the top comes back at the bottom."""
    laps = _laps(angle_deg)
    angles_deg = np.concatenate([np.append(angle_deg + lap_deg, np.nan) for lap_deg in laps])
    return axes.plot(np.tile(np.append(time_s, np.nan), len(laps)), angles_deg, **look)[0]
