"""From dry clips to examples: each is played in many scenes and heard as at run time."""

import hashlib
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy import fft

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.model_file import read_model, write_model
from twoears_expert.formats.sofa import read_head
from twoears_expert.hearing.events import SAMPLE_RATE, ProtoObject
from twoears_expert.hearing.what.feature_set import LONGEST_S, FeatureSet
from twoears_expert.hearing.what.sound_model import FORMAT_VERSION
from twoears_expert.progress import StagedProgress
from twoears_expert.training.dry_sounds import read_recordings
from twoears_expert.training.event_scenes import EventScenes, trimmed
from twoears_expert.training.sounds.clips import UNKNOWN, Clip
from twoears_expert.training.sounds.examples import Examples, joined
from twoears_expert.workers import THIS_PROCESS, Workers

SCENES_PER_CLASS = 300
SHORTEST_EXCERPT_S = 0.7
SPEED_RANGE, SPEECH_SPEED_RANGE = 0.15, 0.05  # more would turn a man's voice into a woman's
UNFINISHED_SHARE, UNFINISHED_S = 0.12, (0.5, 1.5)  # at run time, events are scored while they go on
CACHE_KIND = "cached sounds"


@dataclass(frozen=True)
class Audition:
    """How clips are played. The same clip always gets the same scenes, whatever else is in the set."""

    scenes: EventScenes
    scenes_per_class: int = SCENES_PER_CLASS
    cache: Path | None = None
    workers: Workers = THIS_PROCESS

    @classmethod
    def from_files(
        cls,
        heads: Sequence[Path],
        ambience: Path | None,
        scenes_per_class: int,
        cache: Path | None,
        seed: int,
        workers: Workers = THIS_PROCESS,
    ) -> "Audition":
        if cache and cache.exists() and not cache.is_dir():
            raise TwoEarsError(f"{cache} is a file, but the cache needs a folder. Choose another name.")
        ambiences = read_recordings(ambience) if ambience else []
        scenes = EventScenes([read_head(path, SAMPLE_RATE) for path in heads], ambiences, seed=seed)
        return cls(scenes, scenes_per_class, cache and cache.absolute(), workers)

    def examples(
        self,
        clips: Sequence[Clip],
        features: FeatureSet,
        report: StagedProgress = lambda stage, share_done: None,
    ) -> Examples:
        clip_counts = Counter(clip.label for clip in clips)
        examples_of = partial(self._examples_of, features, clip_counts)
        return joined(self.workers.map(examples_of, clips, partial(report, "Listening to the clips")))

    def _examples_of(self, features: FeatureSet, clip_counts: Counter[str], clip: Clip) -> Examples:
        count = max(round(self.scenes_per_class / clip_counts[clip.label]), 1)
        heard = self._cached(clip, count, features)
        return Examples(
            np.hstack([heard[name] for name in features.families]),
            np.where(heard["is_own"], clip.label, UNKNOWN),
            np.full(len(heard["events"]), clip.recording),
            *(heard[name] for name in ("events", "shares", "levels_db")),
        )

    def _cached(self, clip: Clip, count: int, features: FeatureSet) -> dict[str, np.ndarray]:
        """Families are stored apart, so that only those not met before are worked out."""
        if self.cache is None:
            return self._hear(clip, count, features)
        key = hashlib.sha256(f"{self.scenes.fingerprint} {clip.label} {count} {features.block_s}".encode())
        key.update(clip.audio.tobytes())
        path = self.cache / f"{key.hexdigest()[:32]}.npz"
        try:
            heard = dict(read_model(path, CACHE_KIND, FORMAT_VERSION).arrays)
            del heard["kind"], heard["format_version"]
        except TwoEarsError:  # absent, damaged or out of date
            heard = {}
        if missing := tuple(name for name in features.families if name not in heard):
            heard |= self._hear(clip, count, replace(features, families=missing))
            self.cache.mkdir(parents=True, exist_ok=True)
            write_model(path, CACHE_KIND, FORMAT_VERSION, heard, overwrite=True)
        return heard

    def _hear(self, clip: Clip, count: int, features: FeatureSet) -> dict[str, np.ndarray]:
        vectors, facts = [], []
        for number, (event, is_own, share) in enumerate(self._events(clip, count, features)):
            blocks = features.vectors(event)
            vectors += list(blocks)
            facts += [(is_own, number, share / len(blocks), event.level_db)] * len(blocks)
        table = np.array(vectors, np.float32).reshape(len(facts), len(features.column_families))
        columns = np.array(
            facts, [("is_own", bool), ("events", int), ("shares", float), ("levels_db", float)]
        )
        families = {name: table[:, features.columns((name,))] for name in features.families}
        return families | {name: columns[name] for name in columns.dtype.names or ()}

    def _events(
        self, clip: Clip, count: int, features: FeatureSet
    ) -> Iterator[tuple[ProtoObject, bool, float]]:
        """Each with whether it is the clip rather than the background, and its share of the scene."""
        rng = np.random.default_rng([zlib.crc32(clip.audio.tobytes()), self.scenes.seed])
        audio = trimmed(clip.audio)
        speed_range = SPEECH_SPEED_RANGE if clip.label.endswith("speech") else SPEED_RANGE
        for _ in range(count):
            own, stray = self.scenes.hear(_variation(audio, speed_range, rng), rng, features.requests)
            total_s = sum(event.duration_s for event in own)
            for event in own:
                heard_s = rng.uniform(*UNFINISHED_S) if rng.random() < UNFINISHED_SHARE else event.duration_s
                yield event.part(event.start_s, event.start_s + heard_s), True, event.duration_s / total_s
            yield from ((event, False, 1.0) for event in stray)


def _variation(audio: np.ndarray, speed_range: float, rng: np.random.Generator) -> np.ndarray:
    """An excerpt: half the time as long as may be, and otherwise of random length and speed."""
    is_plain = rng.random() < 0.5
    length = round(SAMPLE_RATE * (LONGEST_S if is_plain else rng.uniform(SHORTEST_EXCERPT_S, LONGEST_S)))
    # Centred on a sample drawn by its magnitude, so that it never falls in a pause.
    magnitudes = np.cumsum(np.abs(audio), dtype=float)
    centre = int(magnitudes.searchsorted(rng.uniform(0, magnitudes[-1])))
    start = max(min(centre - length // 2, len(audio) - length), 0)
    excerpt = trimmed(audio[start : start + length], rng.uniform(20, 35))
    if is_plain:
        return excerpt
    size = fft.next_fast_len(len(excerpt) + 200, real=True)
    new_size = fft.next_fast_len(round(size * np.exp(rng.uniform(-speed_range, speed_range))), real=True)
    return fft.irfft(fft.rfft(excerpt, size), new_size)[: len(excerpt) * new_size // size]
