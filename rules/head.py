"""Whether and how to turn the head (report 5.1.3)."""

from itertools import combinations
from math import ceil, floor

from twoears_expert.rulebook import MATCH, NOT, TEST, Actions, apart_deg, fact, lateral_deg, rule, setting


@rule(fact.turn_met(azimuth_deg=MATCH.azimuth_deg), salience=20)
def finish_turn(do: Actions) -> None:
    """saw the head arrive at {azimuth_deg}"""
    do.withdraw(fact.turn_requested())


@rule(fact.turn_overdue(azimuth_deg=MATCH.azimuth_deg), salience=20)
def abandon_turn(do: Actions) -> None:
    """abandoned the turn to {azimuth_deg}, which the head did not make"""
    do.withdraw(fact.turn_requested())
    do.withdraw(fact.turn_planned())


@rule(
    fact.out_of_turns(source=MATCH.source),
    fact.ready_to_turn(),
    NOT(fact.turn_planned()),
    NOT(fact.turn_requested()),
    NOT(fact.given_up(source=MATCH.source)),
    salience=10,
)
def give_up(do: Actions, source: str) -> None:
    """gave up turning for {source}"""
    do.commit(fact.given_up(source=source, time_s=do.time_s))


@rule(fact.worth_another_try(source=MATCH.source), salience=10)
def try_again(do: Actions, source: str) -> None:
    """became willing to turn for {source} again"""
    do.withdraw(fact.given_up(source=source))
    do.withdraw(fact.tried(source=source))


@rule(fact.worth_a_look(source=MATCH.source))
def look_for_speaker(do: Actions, source: str) -> None:
    """began to look for whoever is speaking at {source}"""
    do.withdraw(fact.seeking())
    do.commit(fact.seeking(source=source, since_s=do.time_s))


@rule(
    fact.worth_facing(source=MATCH.source, azimuth_deg=MATCH.azimuth_deg),
    setting(turn_strategy=MATCH.strategy),
    TEST(lambda strategy: strategy != "none"),
    fact.ready_to_turn(azimuth_deg=MATCH.head_deg),
    NOT(fact.turn_requested()),
    setting(max_turn_deg=MATCH.max_turn_deg),
    salience=5,
)
def face_source(do: Actions, azimuth_deg: float, head_deg: float, max_turn_deg: float) -> None:
    """asked the head to turn, to face {source}"""
    do.withdraw(fact.turn_planned())
    do.turn_to(min(max(azimuth_deg, head_deg - max_turn_deg), head_deg + max_turn_deg))


@rule(
    fact.worth_a_turn(source=MATCH.source),
    fact.crowded(),
    fact.ready_to_turn(azimuth_deg=MATCH.head_deg),
    NOT(fact.turn_planned()),
    NOT(fact.turn_requested()),
)
def turn_to_hear_clearly(do: Actions, source: str, head_deg: float) -> None:
    """chose the turn that best settles where {source} is, and what else is there"""
    sounding = [one["source"] for one in do.recall(fact.sounding())]
    places = [
        [place["azimuth_deg"] for kind in (fact.located, fact.rival) for place in do.recall(kind(source=one))]
        for one in sounding
    ]
    known = known_poses(do, head_deg)
    targets = useful_targets(do, source, head_deg, do.setting("crowd_turn_deg"))
    if len(sounding) == 2 or do.recall(fact.mixture()):  # masks need sources that the ears can tell apart
        least_deg = 2 * do.setting("overlap_deg")
        targets = [target for target in targets if closest_deg(target, places) >= least_deg] or targets
    target_deg = max(targets, key=lambda target: promise(target, known, places))
    do.commit(fact.turn_planned(source=source, azimuth_deg=target_deg, steps=do.setting("turn_steps")))
    do.commit(fact.tried(source=source, from_deg=head_deg, to_deg=target_deg, time_s=do.time_s))


@rule(
    fact.worth_a_turn(source=MATCH.source, azimuth_deg=MATCH.azimuth_deg),
    setting(turn_strategy="likeliest"),
    NOT(fact.crowded()),
    fact.ready_to_turn(azimuth_deg=MATCH.head_deg),
    NOT(fact.turn_planned()),
    NOT(fact.turn_requested()),
)
def turn_towards_likeliest(do: Actions, source: str, azimuth_deg: float, head_deg: float) -> None:
    """chose to turn towards {azimuth_deg}, to settle where {source} is"""
    target_deg = min(useful_targets(do, source, head_deg), key=lambda target: apart_deg(target, azimuth_deg))
    do.commit(fact.turn_planned(source=source, azimuth_deg=target_deg, steps=do.setting("turn_steps")))
    do.commit(fact.tried(source=source, from_deg=head_deg, to_deg=target_deg, time_s=do.time_s))


@rule(
    fact.worth_a_turn(source=MATCH.source),
    setting(turn_strategy="random"),
    fact.ready_to_turn(azimuth_deg=MATCH.head_deg),
    NOT(fact.turn_planned()),
    NOT(fact.turn_requested()),
)
def turn_at_random(do: Actions, source: str, head_deg: float) -> None:
    """chose to turn at random, to settle where {source} is"""
    target_deg = do.random.choice(useful_targets(do, source, head_deg))
    do.commit(fact.turn_planned(source=source, azimuth_deg=target_deg, steps=do.setting("turn_steps")))
    do.commit(fact.tried(source=source, from_deg=head_deg, to_deg=target_deg, time_s=do.time_s))


@rule(
    fact.turn_planned(source=MATCH.source, azimuth_deg=MATCH.target_deg, steps=MATCH.steps),
    fact.ready_to_turn(azimuth_deg=MATCH.head_deg),
    NOT(fact.turn_requested()),
)
def take_a_step(do: Actions, source: str, target_deg: float, steps: int, head_deg: float) -> None:
    """asked the head to turn, on its way to {target_deg}"""
    do.turn_to(head_deg + (target_deg - head_deg) / steps)
    do.withdraw(fact.turn_planned())
    if steps > 1:
        do.commit(fact.turn_planned(source=source, azimuth_deg=target_deg, steps=steps - 1))


def known_poses(do: Actions, head_deg: float, **whose: str) -> list[float]:
    """Where the head points, and where it has listened from in earlier tries."""
    return [
        head_deg,
        *(turn[end] for turn in do.recall(fact.tried(**whose)) for end in ("from_deg", "to_deg")),
    ]


def promise(target_deg: float, known_deg: list[float], places: list[list[float]]) -> float:
    """What listening from there would add, in degrees. `places` has each source's direction and rivals."""
    gain_deg = min(abs(lateral_deg(target_deg - pose)) for pose in known_deg)  # for sounds not yet noticed
    for likeliest_deg, *rivals_deg in filter(None, places):
        aside_deg = lateral_deg(likeliest_deg - target_deg)
        least_aside_deg = min(abs(lateral_deg(likeliest_deg - pose)) for pose in known_deg)
        gain_deg += max(least_aside_deg - abs(aside_deg), 0)  # hearing is sharpest ahead and behind
        for rival_deg in rivals_deg:
            gain_deg += min(abs(aside_deg - lateral_deg(rival_deg - target_deg)), 30)
        gain_deg -= abs(aside_deg) / 3
    return gain_deg


def closest_deg(target_deg: float, places: list[list[float]]) -> float:
    """How near two sources would seem from there, since a direction and its mirror sound alike."""
    asides_deg = [lateral_deg(place[0] - target_deg) for place in places if place]
    return min((abs(first - second) for first, second in combinations(asides_deg, 2)), default=180)


def useful_targets(do: Actions, source: str, head_deg: float, least_deg: float = 0) -> list[float]:
    """Whole degrees within reach that lie well away from where this source has been listened to."""
    (reach,) = do.recall(fact.head_range())
    most_deg = do.setting("max_turn_deg")
    low_deg = min(max(reach["low_deg"], head_deg - most_deg), reach["high_deg"])
    high_deg = max(min(reach["high_deg"], head_deg + most_deg), reach["low_deg"])
    targets = [low_deg, *range(floor(low_deg) + 1, ceil(high_deg)), high_deg]
    known = known_poses(do, head_deg, source=source)
    novelty_deg = {target: min(abs(target - pose) for pose in known) for target in targets}
    enough_deg = min(max(do.setting("min_turn_deg"), least_deg), max(novelty_deg.values()))
    return [target for target in targets if novelty_deg[target] >= enough_deg]
