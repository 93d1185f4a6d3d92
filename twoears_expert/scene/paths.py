"""Where a source has been. Both of its directions are kept, since which is right shows only later."""

from math import inf

from twoears_expert.geometry import apart_deg

STEP_S = 0.5
STEP_DEG = 2.0
MIRROR_DEG = 20  # a lone direction further than this from the next is only its mirror


class SourcePath:
    def __init__(self) -> None:
        self.last_heard_s = inf
        self._points: list[tuple[float, list[float]]] = []

    def add(self, time_s: float, azimuth_deg: float) -> None:
        points = self._points
        if points and points[-1][0] == time_s:
            points[-1][1].append(azimuth_deg)
        elif not points or time_s <= self.last_heard_s:
            if len(points) > 1 and _says_little(points[-1], points[-2]):
                points.pop()
            points.append((time_s, [azimuth_deg]))

    def ending_at(self, azimuth_deg: float) -> list[list[float]]:
        track = []
        for time_s, options_deg in reversed(self._points):
            nearest_deg = nearest(options_deg, azimuth_deg)
            if apart_deg(nearest_deg, azimuth_deg) < MIRROR_DEG or len(options_deg) > 1:
                track.append([time_s, azimuth_deg := nearest_deg])
        return track[::-1]


def nearest(options_deg: list[float], azimuth_deg: float) -> float:
    return min(options_deg, key=lambda option_deg: apart_deg(option_deg, azimuth_deg))


def _says_little(point: tuple[float, list[float]], before: tuple[float, list[float]]) -> bool:
    moved_deg = min(apart_deg(point[1][0], earlier) for earlier in before[1])
    return point[0] - before[0] < STEP_S - 1e-6 and moved_deg < STEP_DEG
