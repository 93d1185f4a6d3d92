"""Whether a talker who walks 120° in 6 s stays one source, and how closely it is followed.

Run as: python benchmarks/tracking.py DATA [--development] [--trials N] [--set NAME=VALUE]
"""

from collections.abc import Iterator

import numpy as np
from localisation_trials import (
    RATE,
    STEP,
    Mixture,
    Talker,
    Venue,
    excerpts,
    listen,
    measured_venues,
    passages,
    simulated_venues,
)
from scipy.optimize import linear_sum_assignment
from tables import add_settings, parser_for, row, table

from twoears_expert.geometry import apart_deg, lateral_deg
from twoears_expert.scene import Scene

SECONDS, WALK_DEG, GOAL_DEG = 6, 120, 6
SWAY_DEG, SWAY_S = 25, 4
PAUSE_S, FIRST_SCORED_S = (3, 4), 0.5
AUDIBLE_DB = -20  # beside the talker's mean level
TIME_S = np.arange(SECONDS * RATE) / RATE
WALKS = ("alone", "with a pause of 1 s", "past a standing talker", "two who cross")
HEADS = ("head fixed", "swaying ±25°", "turned by the rules")


def walks(kind: str, venue: Venue, speech: list[np.ndarray], trials: int) -> Iterator[Mixture]:
    rng = np.random.default_rng([WALKS.index(kind), *venue.name.encode()])
    for _ in range(trials):
        dry, other = excerpts(speech, 2, SECONDS, rng)
        path_deg = rng.choice([-1, 1]) * WALK_DEG * (TIME_S / SECONDS - 0.5)
        paused = dry * ((PAUSE_S[0] > TIME_S) | (PAUSE_S[1] < TIME_S))
        standing_deg = np.full(len(TIME_S), 5.0 * rng.integers(-4, 5))
        casts = (
            [Talker(dry, path_deg)],
            [Talker(paused, path_deg)],
            [Talker(dry, path_deg), Talker(other, standing_deg)],
            [Talker(dry, path_deg), Talker(other, -path_deg)],
        )
        yield Mixture(venue, casts[WALKS.index(kind)])


def worst_error_deg(scene: Scene, talkers: list[Talker], sideways: bool) -> float:
    """The largest of the talkers' RMS errors while they are audible, or NaN unless each is one source."""
    if len(scene.sources) != len(talkers):
        return np.nan
    errors_deg, ticks = np.zeros((len(talkers), len(talkers))), slice(STEP // 2, None, STEP)
    for number, (dry, path_deg) in enumerate(talkers):
        audible = dry.reshape(-1, STEP).std(axis=1) > dry.std() * 10 ** (AUDIBLE_DB / 20)
        scored = audible & (TIME_S[ticks] > FIRST_SCORED_S)
        for column, source in enumerate(scene.sources):
            times_s, track_deg = np.transpose(source.track)
            track_deg = lateral_deg(track_deg) if sideways else np.unwrap(track_deg, period=360)
            misses_deg = apart_deg(np.interp(TIME_S[ticks], times_s, track_deg), path_deg[ticks])
            errors_deg[number, column] = np.sqrt(np.mean(misses_deg[scored] ** 2))
    return errors_deg[linear_sum_assignment(errors_deg)].max()


def errors_by_head_deg(mixture: Mixture, settings: dict[str, str], rng: np.random.Generator) -> list[float]:
    sway_deg = SWAY_DEG * np.sin(2 * np.pi * (TIME_S / SWAY_S + rng.random()))
    return [
        worst_error_deg(listen(mixture, settings, forced_deg), mixture.talkers, sideways)
        for forced_deg, sideways in ((0 * TIME_S, True), (sway_deg, False), (None, False))
    ]


def summary(errors_deg: np.ndarray) -> str:
    whole_deg = errors_deg[~np.isnan(errors_deg)]
    typical = (
        f"{np.median(whole_deg):.1f}° ({np.sqrt(np.mean(whole_deg**2)):.1f}°)" if len(whole_deg) else "–"
    )
    shares = np.array([len(whole_deg), np.sum(whole_deg <= GOAL_DEG)]) / len(errors_deg)
    return f"{shares[0]:.0%}, {shares[1]:.0%}, {typical}"


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--trials", type=int, default=10, help="in each room")
    add_settings(parser)
    args, sways = parser.parse_args(), np.random.default_rng(0)
    if args.development:
        rooms = [venue for venue in simulated_venues(args.data) if venue.widest_deg == WALK_DEG / 2]
    else:
        rooms = [venue for venue in measured_venues(args.data) if venue.name.startswith("room")]
    readers = passages(args.data, "train" if args.development else "test", SECONDS)
    table("walk", *HEADS)
    for walk in WALKS:
        trials = (mixture for room in rooms for mixture in walks(walk, room, readers, args.trials))
        row(
            walk,
            *map(summary, np.transpose([errors_by_head_deg(one, dict(args.set), sways) for one in trials])),
        )
