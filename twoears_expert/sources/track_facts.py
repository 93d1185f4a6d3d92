"""What the tracker says of a track: afresh only after a change, which spares Prolog and the run file."""

from collections.abc import Callable, Iterable, Iterator

from twoears_expert.blackboard import Fact
from twoears_expert.geometry import wrap_deg
from twoears_expert.memory.tracks import Track

STEP_SHARE, STEP_S, STEP_DEG, STEP_AMBIENT = 0.1, 0.002, 0.4, 0.05

Said = dict[Fact, tuple[int, ...]]  # with the ids of the glimpses that each rests on


def rounded_deg(azimuth_deg: float) -> float:
    return wrap_deg(round(azimuth_deg, 1))


class Topic:
    """Facts that are stated together, and the numbers from which they were made."""

    def __init__(self, facts_of: Callable[[Track], Iterable[Fact]]) -> None:
        self.said: Said = {}
        self._facts_of = facts_of
        self._numbers: list[tuple[float, float]] = []

    def follow(self, track: Track, numbers: list[tuple[float, float]]) -> None:
        """Each number comes with the change in it that is worth stating."""
        if len(numbers) == len(self._numbers):
            for (new, step), (old, _) in zip(numbers, self._numbers, strict=True):
                if abs(new - old) > step:
                    break
            else:
                return
        self._numbers = numbers
        self.said = dict.fromkeys(self._facts_of(track), track.latest_ids)


class TrackFacts:
    def __init__(self) -> None:
        self._when, self._lately, self._where = Topic(_when), Topic(_lately), Topic(_where)

    def about(self, track: Track, ambient_share: float) -> Said:
        self._when.follow(track, [_amount(track.heard_s), (track.last_s, 0)])
        self._lately.follow(track, [_amount(track.recent_s)])
        numbers = [(track.directions[0].error_deg, STEP_DEG), (track.travel_deg or 0, 1)]
        for direction in track.directions:
            tally = direction.tally
            numbers += (direction.azimuth_deg, STEP_DEG), _amount(tally.heard_s), _amount(tally.apart_s)
        self._where.follow(track, numbers)
        said = self._when.said | self._lately.said | self._where.said
        if steps := round(ambient_share / STEP_AMBIENT):
            said[Fact.of("ambience", track.name, steps * STEP_AMBIENT)] = ()
        return said


def _amount(heard_s: float) -> tuple[float, float]:
    return heard_s, STEP_S + STEP_SHARE * heard_s


def _when(track: Track) -> Iterator[Fact]:
    first_s = min(track.first_s, track.born_s)
    yield Fact.of("heard", track.name, round(track.heard_s, 3), first_s, max(track.last_s, first_s))


def _lately(track: Track) -> Iterator[Fact]:
    yield Fact.of("heard_lately", track.name, round(track.recent_s, 3))


def _where(track: Track) -> Iterator[Fact]:
    name = track.name
    for direction in track.directions:
        azimuth_deg, tally = rounded_deg(direction.azimuth_deg), direction.tally
        yield Fact.of("direction", name, azimuth_deg, round(tally.heard_s, 3), round(direction.favour, 2))
        for other in track.directions:
            if other is not direction and tally.apart_s > 2 * STEP_S:
                evidence = round(tally.apart_s, 3), round(other.tally.apart_s, 3)
                yield Fact.of("told_apart", name, azimuth_deg, rounded_deg(other.azimuth_deg), *evidence)
    if track.directions[0].tally.say:
        yield Fact.of("blur", name, round(track.directions[0].error_deg, 1))
    if (travel_deg := track.travel_deg) is not None:
        yield Fact.of("travelled", name, round(travel_deg))
