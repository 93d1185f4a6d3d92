"""Onsets and offsets that many bands share, which mark where events begin and end (report 4.1.3)."""

import numpy as np

from twoears_expert.hearing.events.proto_object import HOP_S, ProtoObject, both_ears, decibels

START_FRAMES, END_FRAMES = 10, 25  # how far into an event its onset and its offset may lie
ECHO_DB = 3.0  # after its offset, an event stays at least this far below what it was


def edge_map(
    strength_db: np.ndarray, least_db: float = 3.0, fused_s: float = 0.03, least_bands: int = 5
) -> np.ndarray:
    """The salient cells of a (frame, band) `onset` or `offset` feature.

    Of the changes in one band within `fused_s` of each other, only the strongest counts. What is left must
    form a front over `least_bands` neighbouring bands, which may lean by a frame from one band to the next.
    """
    peaks = strength_db >= least_db
    for shift in range(1, round(fused_s / HOP_S) + 1):
        is_rising = strength_db[shift:] > strength_db[:-shift]
        peaks[shift:] &= is_rising
        peaks[:-shift] &= ~is_rising
    # Climb to the cells with a whole front below them, then go back down from those.
    climbs = [peaks]
    for _ in range(least_bands - 1):
        climbs.append(_leaning(climbs[-1][:, :-1]) & peaks[:, len(climbs) :])
    fronts, reached = np.zeros_like(peaks), np.ones_like(climbs[-1])
    for step, climb in reversed(list(enumerate(climbs))):
        reached = _leaning(reached) & climb[:, : reached.shape[1]]
        fronts[:, step : step + reached.shape[1]] |= reached
    return fronts


def edge_maps(power: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The onset map and the offset map of (frame, band) power."""
    change_db = _change_db(power)
    return edge_map(change_db), edge_map(-change_db)


def onset_s(event: ProtoObject) -> float:
    """When the first front rises. An event that fades in starts where it was cut."""
    start = both_ears(event.frames["ratemap"][: min(START_FRAMES, _third(event))])
    frames = edge_map(_change_db(start)).nonzero()[0]
    return event.start_s + (int(frames[0]) + 1) * HOP_S if len(frames) else event.start_s


def offset_s(event: ProtoObject) -> float:
    """When the last front falls, if only an echo follows. An event that fades out ends where it was cut."""
    end = both_ears(event.frames["ratemap"][-min(END_FRAMES, _third(event)) :])
    if len(frames := edge_map(-_change_db(end)).nonzero()[0]):
        last, levels_db = int(frames[-1]), decibels(end.sum(axis=1))
        if levels_db[last:].max() <= levels_db[max(last - 4, 0) : last].max() - ECHO_DB:
            return event.end_s - (len(end) - last) * HOP_S
    return event.end_s


def _third(event: ProtoObject) -> int:
    return max(len(event.frames["ratemap"]) // 3, 1)


def _change_db(power: np.ndarray) -> np.ndarray:
    change_db = decibels(power)
    change_db[1:] -= change_db[:-1].copy()
    change_db[:1] = 0
    return change_db


def _leaning(cells: np.ndarray) -> np.ndarray:
    """The cells, and those a frame before or after them."""
    wider = cells.copy()
    wider[1:] |= cells[:-1]
    wider[:-1] |= cells[1:]
    return wider
