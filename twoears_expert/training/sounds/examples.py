"""Feature vectors with what is known about each."""

from dataclasses import dataclass, fields, replace

import numpy as np

from twoears_expert.hearing.what.feature_set import FeatureSet
from twoears_expert.hearing.what.sound_model import SoundModel, Specimens
from twoears_expert.training.sounds.clips import UNKNOWN

SPECIMENS_PER_CLASS = 150
SPECIMEN_LEVEL_DB = 20.0  # theirs is not kept, and this is typical


@dataclass(frozen=True, eq=False)
class Examples:
    """One row for each block of each event."""

    vectors: np.ndarray
    labels: np.ndarray
    recordings: np.ndarray
    events: np.ndarray  # numbers, which the blocks of one event share
    shares: np.ndarray  # of its scene's sound, so that a clip counts no more for falling into many events
    levels_db: np.ndarray  # of the event, over the background estimate

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: np.ndarray) -> "Examples":
        return Examples(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def class_labels(self) -> tuple[str, ...]:
        return tuple(sorted(set(self.labels.tolist()) - {UNKNOWN}))

    def with_columns(self, columns: np.ndarray) -> "Examples":
        return replace(self, vectors=self.vectors[:, columns])

    def classes(self, labels: tuple[str, ...]) -> np.ndarray:
        """Each row's place among `labels`. Counter-examples, whatever they are called, come after them."""
        places = {label: place for place, label in enumerate(labels)}
        return np.array([places.get(label, len(labels)) for label in self.labels.tolist()])

    def weights(self, labels: tuple[str, ...]) -> np.ndarray:
        """They average 1, and give every class the same total."""
        classes = self.classes(labels)
        weights = self.shares / np.bincount(classes, self.shares)[classes]
        return weights / weights.mean()

    def at_most(self, count: int, rng: np.random.Generator) -> "Examples":
        """A random choice that thins the commonest labels first."""
        if len(self) <= count:
            return self
        turns = np.empty(len(self))
        for label in np.unique(self.labels):
            rows = np.flatnonzero(self.labels == label)
            turns[rows] = rng.permutation(len(rows))
        return self[np.sort(turns.argsort(kind="stable")[:count])]

    def as_specimens(self, labels: tuple[str, ...], rng: np.random.Generator) -> Specimens:
        own = self[np.isin(self.labels, [*labels, UNKNOWN])]
        kept = own.at_most(SPECIMENS_PER_CLASS * (len(labels) + 1), rng)
        lows, steps = kept.vectors.min(axis=0), np.ptp(kept.vectors, axis=0) / 255
        codes = np.rint((kept.vectors - lows) / np.where(steps, steps, 1)).astype(np.uint8)
        recordings = np.unique(kept.recordings, return_inverse=True)[1]
        return Specimens(codes, lows, steps, kept.classes(labels), recordings)


def joined(parts: list[Examples]) -> Examples:
    firsts = np.cumsum([0] + [part.events.max(initial=-1) + 1 for part in parts])
    parts = [replace(part, events=part.events + first) for part, first in zip(parts, firsts, strict=False)]
    return Examples(*(np.concatenate([getattr(p, field.name) for p in parts]) for field in fields(Examples)))


def specimens_of(model: SoundModel, features: FeatureSet) -> Examples | None:
    """What a model has kept of its own training, if it has these features."""
    if features.block_s != model.features.block_s or set(features.families) - set(model.features.families):
        return None
    specimens, count = model.specimens, len(model.specimens.codes)
    return Examples(
        specimens.vectors[:, model.features.columns(features.families)],
        np.array([*model.labels, UNKNOWN])[specimens.classes],
        np.char.add("specimen ", specimens.recordings.astype(str)),
        np.arange(count),
        np.ones(count),
        np.full(count, SPECIMEN_LEVEL_DB),
    )
