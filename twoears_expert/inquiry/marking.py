"""A scene as marks, which is how it is exported, scored and drawn."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from twoears_expert.formats.labels.marks import FRAMES_PER_S, Mark, Points
from twoears_expert.formats.labels.scene_json import marks_of
from twoears_expert.scene import Scene, Source

PAUSE_S = 1.0  # a longer gap in a source's track is a silence


def event_marks(scene: Scene) -> list[Mark]:
    """In the order of the scene's events."""
    return marks_of({"events": list(map(vars, scene.events)), "sources": list(map(vars, scene.sources))})


def stretches(source: Source) -> list[Points]:
    """Its track, cut where it fell silent."""
    parts: list[list[tuple[float, float]]] = []
    for time_s, azimuth_deg in source.track:
        if not parts or time_s - parts[-1][-1][0] > PAUSE_S:
            parts.append([])
        parts[-1].append((time_s, azimuth_deg))
    return list(map(tuple, parts))


def eventless_marks(scene: Scene) -> Iterator[Mark]:
    """Where a source was heard without an event of its own, as when several talk at once."""
    taken: defaultdict[str | None, set[int]] = defaultdict(set)
    for mark in event_marks(scene):
        taken[mark.source].update(mark.frames if mark.track else ())
    for source in scene.sources:
        for track in stretches(source):
            whole = Mark(track[0][0], track[-1][0], track=track, source=source.id)
            for is_taken, group in groupby(whole.frames, key=taken[source.id].__contains__):
                if not is_taken:
                    frames = list(group)
                    yield replace(
                        whole, start_s=frames[0] / FRAMES_PER_S, end_s=(frames[-1] + 1) / FRAMES_PER_S
                    )
