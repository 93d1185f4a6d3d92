"""The view from above. The head and each presence have gids, by which the page moves them as time goes on."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, Ellipse, Polygon, RegularPolygon, Wedge
from matplotlib.transforms import Affine2D

from twoears_expert.formats.labels.marks import along
from twoears_expert.geometry import apart_deg
from twoears_expert.report.sketch import Presence, Sketch, short
from twoears_expert.report.style import INK, MUTED, RULE, SMALL_PT, WASH

REACH = 1.36
RINGS = (0.84, 0.58, 0.34)  # only to keep neighbours apart: distance is not shown
BODY = 0.11
COMPASS = {0: "ahead", 90: "left", -90: "right", 180: "behind"}
CENTRED: dict[str, Any] = {"ha": "center", "va": "center_baseline", "size": SMALL_PT}


def draw_above(axes: Axes, sketch: Sketch, time_s: float) -> None:
    """As things stood at this time, or at the end of the run if that is sooner."""
    axes.set(xlim=(-REACH, REACH), ylim=(-REACH, REACH), aspect="equal")
    axes.set_axis_off()
    axes.add_patch(Circle((0, 0), 1, fill=False, edgecolor=RULE, linewidth=0.8))
    for tick_deg in range(-150, 181, 30):
        axes.plot(*np.transpose([_at(tick_deg, 1), _at(tick_deg, 1.04)]), color=RULE, linewidth=0.8)
        text = COMPASS.get(tick_deg, f"{tick_deg:+}°".replace("-", "−"))
        axes.text(*_at(tick_deg, 1.13 + 0.07 * abs(_at(tick_deg, 1)[0])), text, color=MUTED, **CENTRED)
    _draw_head(axes, float(along(sketch.head, np.array(time_s))), sketch.camera_fov_deg)
    taken: dict[float, list[float]] = {ring: [] for ring in RINGS}
    for number, presence in enumerate(sketch.presences):
        azimuth_deg = presence.azimuth_at(time_s)
        ring = next((ring for ring in RINGS if _has_room(ring, azimuth_deg, taken[ring])), RINGS[0])
        taken[ring].append(azimuth_deg)
        _draw_presence(axes, presence, azimuth_deg, ring, f"presence-{number}")


def _has_room(ring: float, azimuth_deg: float, taken_deg: list[float]) -> bool:
    return all(ring * np.radians(apart_deg(azimuth_deg, other_deg)) > 2.2 * BODY for other_deg in taken_deg)


def _at(azimuth_deg: float, radius: float) -> tuple[float, float]:
    return -radius * np.sin(np.radians(azimuth_deg)), radius * np.cos(np.radians(azimuth_deg))


def _draw_head(axes: Axes, head_deg: float, fov_deg: float | None) -> None:
    skin: dict[str, Any] = {"facecolor": "white", "edgecolor": INK, "linewidth": 0.9}
    view = [Wedge((0, 0), 1, 90 - fov_deg / 2, 90 + fov_deg / 2, color=WASH, linewidth=0)] if fov_deg else []
    parts = [
        *view,
        Polygon([(0, 0), (0, 1)], closed=False, edgecolor=MUTED, linewidth=0.5, linestyle=(0, (2, 3))),
        Polygon([(-0.05, 0.13), (0, 0.215), (0.05, 0.13)], **skin),
        *(Ellipse((x, 0), 0.06, 0.1, **skin) for x in (-0.135, 0.135)),
        Ellipse((0, 0), 0.26, 0.31, **skin),
    ]
    for number, part in enumerate(parts):
        part.set(transform=Affine2D().rotate_deg(head_deg) + axes.transData, gid=f"head-{number}")
        axes.add_patch(part)


def _draw_presence(axes: Axes, presence: Presence, azimuth_deg: float, ring: float, gid: str) -> None:
    def body(place: tuple[float, float], **look: Any) -> None:
        is_thing = presence.kind == "thing"
        shape = RegularPolygon(place, 4, radius=0.07) if is_thing else Circle(place, BODY)
        shape.set(edgecolor=presence.colour, zorder=3, **look)
        axes.add_patch(shape)

    for number, rival in enumerate(presence.rivals):
        ghost = _at(rival.beside(azimuth_deg), ring)
        part = f"{'rival' if rival.mirrors_deg is None else 'mirror'}{number}"
        body(ghost, fill=False, linewidth=0.7, linestyle=(0, (1.5, 1.5)), gid=f"{gid}-{part}")
    (x, y), is_filled = _at(azimuth_deg, ring), presence.kind != "heard"
    body((x, y), facecolor=presence.colour if is_filled else "white", linewidth=1.3, gid=f"{gid}-body")
    name = short(presence.name)
    is_inside = len(name) <= 3 and presence.kind != "thing"
    colour = "white" if is_inside and is_filled else presence.colour
    below = 0 if is_inside else 0.14 if presence.kind == "thing" else BODY + 0.08
    label = axes.text(x, y - below, name, color=colour, weight="bold", gid=f"{gid}-name", zorder=4, **CENTRED)
    label.set_bbox(None if is_inside else {"color": "white", "alpha": 0.75, "pad": 0.4, "linewidth": 0})
