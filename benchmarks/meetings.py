"""Who spoke, by ear alone, in meetings that are long enough for mistakes to feed on themselves.

Run as: python benchmarks/meetings.py DATA [--split train] [--set NAME=VALUE]
"""

from collections import Counter
from pathlib import Path

import numpy as np
import soundfile
from scipy.optimize import linear_sum_assignment
from scipy.signal import fftconvolve
from tables import add_settings, parser_for, row, table

from twoears_expert import Listener
from twoears_expert.formats.sofa import HeadResponses, read_head
from twoears_expert.scene import Scene
from twoears_expert.training.data_folder import paths_by_speaker

RATE, MEETINGS, TURNS = 16000, 8, 60
SEATS_DEG = [-60, -30, 0, 25, 55]
NOISE_DB = -30

Turn = tuple[int, float, float]  # who, from when, until when


def meeting(
    room: HeadResponses, cast: list[list[Path]], rng: np.random.Generator
) -> tuple[np.ndarray, list[Turn]]:
    """Five people speak in random order. Half way, two of them change seats."""
    audio, turns, seats_deg, start = np.zeros((TURNS * 6 * RATE, 2)), [], list(SEATS_DEG), RATE
    for turn in range(TURNS):
        if turn == TURNS // 2:
            seats_deg[0], seats_deg[3], start = seats_deg[3], seats_deg[0], start + 3 * RATE
        who = int(rng.integers(len(cast)))
        dry = soundfile.read(rng.choice(cast[who]))[0]
        loud = np.flatnonzero(abs(dry) > abs(dry).max() / 10)
        dry = dry[loud[0] : loud[-1]][: 4 * RATE]
        wet = fftconvolve(dry[:, None], room.nearest(seats_deg[who]).T, axes=0)
        audio[start : start + len(wet)] += wet / wet[: len(dry)].std()
        turns.append((who, start / RATE, (start + len(dry)) / RATE))
        start += len(dry) + int(RATE * rng.uniform(0.3, 1.5))
    return 0.03 * (audio[:start] + rng.normal(0, 10 ** (NOISE_DB / 20), (start, 2))), turns


def share_right(scene: Scene, turns: list[Turn]) -> float:
    """Under the best pairing of the people found with the true ones."""
    people = [person.id for person in scene.people]
    votes = np.zeros((len(SEATS_DEG), len(people)))
    for who, start_s, end_s in turns:
        overlaps_s: Counter[str] = Counter()
        for event in (event for event in scene.events if event.speaker):
            overlaps_s[event.speaker] += max(min(end_s, event.end_s) - max(start_s, event.start_s), 0)
        for speaker, _ in (+overlaps_s).most_common(1):
            votes[who, people.index(speaker)] += 1
    return votes[linear_sum_assignment(votes, maximize=True)].sum() / len(turns)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--split", default="test")
    add_settings(parser)
    args, rng = parser.parse_args(), np.random.default_rng(0)
    speakers = [paths for paths in paths_by_speaker(args.data, args.split).values() if len(paths) >= 10]
    rooms = [read_head(path) for path in sorted(args.data.glob("rooms/*_room_*.npz"))]
    shares, counts = [], []
    for number in range(MEETINGS):
        cast = [speakers[index] for index in rng.choice(len(speakers), len(SEATS_DEG), replace=False)]
        audio, turns = meeting(rooms[number % len(rooms)], cast, rng)
        listener = Listener(RATE, settings=dict(args.set))
        listener.step(audio)
        shares.append(share_right(scene := listener.finish(), turns))
        counts.append(len(scene.people))
    table("by ear alone", "turns given to the right person, %", "in the worst meeting", "right head count")
    row("meetings", np.mean(shares), min(shares), f"{counts.count(len(SEATS_DEG))} of {MEETINGS}")
