"""How well talkers are placed and counted, beside section 5.1 of the Two!Ears report and beside peers.

Run as: python benchmarks/localisation.py DATA [--only PART ...] [--trials N] [--set NAME=VALUE]
Settings are chosen with --development: simulated rooms and training speech. Without it, the rooms are
measured ones and the speech is test speech, which are only ever used to measure.
"""

from argparse import Namespace
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from localisation_report import SNRS_DB, TABLE_5_1, TABLE_5_2, TURN_DEG, ReportLocaliser, trained
from localisation_trials import (
    COUNTS,
    GRID_DEG,
    GUESS_DEG,
    TOLERANCE_DEG,
    Method,
    Mixture,
    Talker,
    Venue,
    listen,
    matched,
    measured_venues,
    mixtures,
    passages,
    rms_error_deg,
    share_placed,
    simulated_venues,
    told_listener,
)
from matplotlib.figure import Figure
from tables import add_settings, parser_for, row, slashed, table

from twoears_expert.geometry import lateral_deg

CONFIDENCE_EDGES = np.linspace(0, 1, 11)
LEAST_PLOTTED = 10  # sources in a bin

Score = Callable[[Mixture], float]


class Bench:
    def __init__(self, args: Namespace) -> None:
        self.args, self.settings = args, dict(args.set)
        self.speech = passages(args.data, "train" if args.development else "test")
        self.venues = (simulated_venues if args.development else measured_venues)(args.data)
        self.unfamiliar = [venue for venue in self.venues if venue.name != "KEMAR"]
        self.frontal = [venue for venue in self.unfamiliar if venue.widest_deg < 90]
        self.circle = next(venue for venue in self.unfamiliar if venue.widest_deg > 90)

    @cached_property
    def report_methods(self) -> dict[str, Method]:
        methods = {}
        for name in SNRS_DB:
            localiser = ReportLocaliser(trained(self.args.data, name))
            methods |= {name: localiser.still, f"{name}, one turn": localiser.turning}
        return methods

    @cached_property
    def peers(self) -> dict[str, Method]:
        from localisation_peers import fitted_peers  # only this needs the bench extra

        return {peer.title: peer for peer in fitted_peers(self.args.data)}

    def listener(self, **settings: object) -> Method:
        return told_listener({**self.settings, **settings})

    def means(self, score: Score, venue: Venue, counts: Iterable[int] = COUNTS, seconds: float = 2) -> list:
        return [
            np.mean(list(map(score, mixtures(venue, count, self.speech, self.args.trials, seconds))))
            for count in counts
        ]

    def start_table(self, title: str) -> None:
        table(title, *(venue.name for venue in self.venues), "frontal mean", "circle mean")

    def add_row(
        self, name: str, score: Score, counts: Iterable[int] = COUNTS, quoted: dict | None = None
    ) -> None:
        shares = {venue.name: 100 * np.array(self.means(score, venue, counts)) for venue in self.venues}
        cells = [
            slashed(ours) + (f" ({slashed(quoted[where])})" if where in (quoted or {}) else "")
            for where, ours in shares.items()
        ]
        groups = self.frontal, [venue for venue in self.unfamiliar if venue not in self.frontal]
        row(name, *cells, *(f"{np.mean([shares[venue.name] for venue in group]):.1f}" for group in groups))


def listener(bench: Bench) -> None:
    def counted(mixture: Mixture) -> bool:
        return len(listen(mixture, bench.settings).sources) == len(mixture.talkers)

    def admitted(mixture: Mixture) -> bool:
        """There is one source, and the truth is its azimuth or its first rival."""
        sources = listen(mixture, bench.settings, np.zeros(mixture.samples)).sources
        offered_deg = [deg for one in sources for deg in (one.azimuth_deg, *one.other_azimuths_deg[:1])]
        return len(sources) == 1 and matched(offered_deg, mixture.truth_deg).any()

    bench.start_table("the listener")
    bench.add_row("**placed**", partial(share_placed, bench.listener()))
    bench.add_row("placed, `localiser=mixtures`", partial(share_placed, bench.listener(localiser="mixtures")))
    bench.add_row("counted", counted)
    bench.add_row("fixed head, one talker", admitted, [1])


def baselines(bench: Bench) -> None:
    """The report's table 5.1 and the peers."""
    bench.start_table("placed by others")
    for name, method in (bench.report_methods | bench.peers).items():
        bench.add_row(name, partial(share_placed, method), quoted=TABLE_5_1.get(name))


def off_grid(bench: Bench) -> None:
    """One talker. Round the full circle's head, every angle lies half way between two of the grid's."""
    between = bench.circle._replace(spacing_deg=GRID_DEG / 2)
    rng, drawn = (
        np.random.default_rng(0),
        partial(mixtures, count=1, speech=bench.speech, trials=bench.args.trials),
    )

    def askew(mixture: Mixture) -> Mixture:
        ((dry, azimuth_deg),), rest_deg = mixture.talkers, rng.uniform(1, GRID_DEG - 1)
        return Mixture(mixture.venue, [Talker(dry, azimuth_deg + rest_deg)], rest_deg)

    def error_deg(method: Method, mixture: Mixture) -> float:
        if mixture.venue.neck_deg:
            return rms_error_deg(method, mixture)
        return min(abs(lateral_deg(np.array(method(mixture))) - mixture.truth_deg), default=GUESS_DEG)

    cases = {
        "fixed head, within ±42.5°, sideways": drawn(between._replace(widest_deg=42.5, neck_deg=0)),
        "head turning ±20°, within ±22.5°": drawn(between._replace(widest_deg=22.5, neck_deg=20)),
        "frontal, head at rest off the grid": (askew(one) for venue in bench.frontal for one in drawn(venue)),
    }
    methods = {
        "the default": bench.listener(),
        "the report": bench.report_methods["multi-condition, one turn"],
    }
    methods |= {title.split(",")[0]: peer for title, peer in bench.peers.items()}
    table("mean error (median)", *methods)
    for name, trials in cases.items():
        errors_deg = np.array([[error_deg(method, one) for method in methods.values()] for one in trials])
        row(name, *(f"{column.mean():.1f}° ({np.median(column):.1f}°)" for column in errors_deg.T))


def strategies(bench: Bench) -> None:
    """Figure 5.4 and table 5.2: one turn, with the time shared evenly among the head's stops."""
    venues = bench.frontal[-1]._replace(widest_deg=90 - TURN_DEG, neck_deg=TURN_DEG), bench.circle

    def cells(seconds: float, **settings: object) -> list[str]:
        score = partial(rms_error_deg, bench.listener(**settings))
        return [slashed(bench.means(score, venue, seconds=seconds)) for venue in venues]

    def one_turn(strategy: str, steps: int, seconds: float) -> list[str]:
        return cells(
            seconds,
            **({"survey": "yes"} if strategy == "survey" else {"survey": "no", "turn_strategy": strategy}),
            turn_steps=steps,
            max_turns=1,
            crowd_turns=1,
            crowd_listen_share=1,
            max_turn_deg=TURN_DEG,
            listen_s=_listen_s(seconds, steps),
            **({"min_turn_deg": TURN_DEG} if strategy == "likeliest" else {}),
        )

    heads = (f"{venue.name}, {seconds} s" for seconds in (2, 0.5) for venue in venues)
    table("RMS error, degrees", *heads, "report: spirit", "auditorium 3")
    plan = [
        ("none", 1, 0),
        ("random", 1, None),
        *(("likeliest", steps, steps) for steps in list(TABLE_5_2)[1:]),
    ]
    for strategy, steps, quoted in plan:
        row(
            f"`{strategy}`" + f", {steps} steps" * (steps > 1),
            *one_turn(strategy, steps, 2),
            *(one_turn(strategy, steps, 0.5) if steps == 1 else ["", ""]),
            *map(slashed, TABLE_5_2.get(quoted, [(), ()])),
        )
    row("`survey`, one turn", *one_turn("survey", 1, 2), *one_turn("survey", 1, 0.5), "", "")
    row("the defaults", *cells(2), *cells(0.5), "", "")


def _listen_s(seconds: float, steps: int) -> float:
    """The rules rest for listen_s / √steps at each stop, in whole ticks of 0.1 s."""
    return (int(10 * seconds / (steps + 1)) / 10 - 0.01) * steps**0.5


def confidence(bench: Bench) -> None:
    """The count is estimated. Only a source's first azimuth counts, so a wrong side is wrong."""
    figure = Figure((5, 4.4), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], ":", color="grey")
    table("head", "sources", "mean confidence", "right", "expected calibration error")
    for name, turns, venues in (
        ("turning", True, bench.unfamiliar),
        ("fixed, talkers all round", False, [bench.circle]),
        ("fixed, talkers in front", False, bench.frontal),
    ):
        outcomes = []
        for venue in venues:
            for count in COUNTS:
                for mixture in mixtures(venue, count, bench.speech, bench.args.trials):
                    scene = listen(mixture, bench.settings, None if turns else np.zeros(mixture.samples))
                    sources = sorted(scene.sources, key=lambda source: -source.confidence)
                    hits = matched([source.azimuth_deg for source in sources], mixture.truth_deg)
                    outcomes += zip((source.confidence for source in sources), hits, strict=True)
        stated, right = np.transpose(outcomes)
        bins = np.digitize(stated, CONFIDENCE_EDGES[1:-1])
        sizes, promised, kept = (np.bincount(bins, weights) for weights in (None, stated, right))
        row(name, str(len(stated)), stated.mean(), right.mean(), abs(promised - kept).sum() / len(stated))
        shown = sizes >= LEAST_PLOTTED
        points = promised[shown] / sizes[shown], kept[shown] / sizes[shown]
        axes.plot(*points, label=f"head {name}")
        axes.scatter(*points, s=6 * np.sqrt(sizes[shown]))
    axes.set(xlabel="stated confidence", ylabel=f"share within {TOLERANCE_DEG}° of a talker")
    axes.legend(frameon=False, loc="lower right")
    if bench.args.plots:
        figure.savefig(bench.args.plots / "confidence.png", dpi=80)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (listener, baselines, off_grid, strategies, confidence)}
    parser = parser_for(__doc__, parts)
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--trials", type=int, default=40)
    parser.add_argument("--plots", type=Path, metavar="DIR")
    add_settings(parser)
    chosen = Bench(parser.parse_args())
    for part_name in chosen.args.only:
        parts[part_name](chosen)
