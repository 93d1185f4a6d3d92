"""What the sound benchmarks share: the test clips in measured rooms, and the goals' three figures."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from tables import parser_for

from twoears_expert.formats.sofa import read_head
from twoears_expert.hearing.events import SAMPLE_RATE, ProtoObject
from twoears_expert.hearing.what import Namer
from twoears_expert.training.dry_sounds import read_recordings
from twoears_expert.training.event_scenes import Conditions, EventScenes, trimmed
from twoears_expert.training.sounds.clips import UNKNOWN
from twoears_expert.training.sounds.corpus import listed_clips

NAME_THRESHOLD, SPEECH_THRESHOLD = 0.3, 0.5
# The room is in the responses already, so they are played as if in free field.
MEASURED_ROOM = Conditions(free_field_share=1, snr_db=(20, 20), quiet_share=0, colour_db=0)
PLAYS = 4  # of each sound; each speech clip is played once

Trial = tuple[str, list[ProtoObject]]


def options(description: str | None, parts: Iterable[str]) -> argparse.Namespace:
    parser = parser_for(description, parts)
    parser.add_argument("--cache", type=Path)
    return parser.parse_args()


class Trials:
    def __init__(self, data: Path) -> None:
        rooms = [read_head(path) for path in sorted(data.glob("rooms/*_room_*.npz"))]
        self.scenes = EventScenes(rooms, read_recordings(data / "noise"), MEASURED_ROOM)
        self.clips = listed_clips(data, "test")

    def heard_by(self, namer: Namer) -> Iterator[Trial]:
        """Each clip's label and events. The scenes are the same every time."""
        rng = np.random.default_rng(0)
        for clip in self.clips:
            audio = trimmed(clip.audio, 25)[: 4 * SAMPLE_RATE]
            for _ in range(1 if clip.label.endswith("speech") else PLAYS):
                yield clip.label, self.scenes.hear(audio, rng, namer.requests)[0]


def unsexed(label: str) -> str:
    return "speech" if label.endswith("speech") else label


def speech_score(scores: dict[str, float]) -> float:
    return scores["female_speech"] + scores["male_speech"]


def verdict(scores: dict[str, float], threshold: float = NAME_THRESHOLD) -> str:
    """Stands in for the knowledge base, which judges at run time."""
    if speech_score(scores) >= SPEECH_THRESHOLD:
        return "speech"
    others = {label: score for label, score in scores.items() if unsexed(label) != "speech"}
    best = max(others, key=others.__getitem__)
    return best if others[best] >= threshold else UNKNOWN


def seconds_by_name(namer: Namer, events: list[ProtoObject]) -> Counter[str]:
    seconds: Counter[str] = Counter()
    for event in events:
        seconds[verdict(namer.scores(event))] += event.duration_s
    return seconds


def main_name(seconds: Counter[str]) -> str:
    return max(seconds, key=seconds.__getitem__, default=UNKNOWN)


def figures(namer: Namer, trials: Trials) -> list[float]:
    """Shares: named (the mean over classes), speech kept, and other sounds not taken for speech."""
    named, speech = defaultdict(list), defaultdict(list)
    for label, events in trials.heard_by(namer):
        seconds = seconds_by_name(namer, events)
        named[unsexed(label)].append(main_name(seconds) == unsexed(label))
        speech[unsexed(label) == "speech"].append("speech" in seconds)
    return [
        np.mean([np.mean(each) for each in named.values()]),
        np.mean(speech[True]),
        1 - np.mean(speech[False]),
    ]
