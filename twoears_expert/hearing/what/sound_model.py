"""What is known about a set of sound classes, and its file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from twoears_expert.formats.model_file import ModelFile, read_model, write_model
from twoears_expert.frontend import Request
from twoears_expert.hearing.what.classifiers import CLASSIFIERS, Axes, Classifier
from twoears_expert.hearing.what.feature_set import FAMILIES, LONGEST_S, SHORTEST_BLOCK_S, FeatureSet

DEFAULT_SOUND_MODEL = Path(__file__).parents[2] / "data" / "models" / "sounds.npz"
KIND, FORMAT_VERSION = "sounds", 1  # a change to any feature family outdates both models and caches

MOST_DEVIATIONS = 4  # so that one wild feature cannot outvote the rest
HALF_PRECISION = ("supports",)  # the bulk of a file, and no finer than the features' own scatter


@dataclass(frozen=True, eq=False)
class Scaling:
    """Standardises the selected features, and sets the others to zero."""

    centres: np.ndarray
    gains: np.ndarray

    AXES: ClassVar[Axes] = {"centres": ("feature",), "gains": ("feature",)}

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return ((vectors - self.centres) * self.gains).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)


class Calibration(NamedTuple):
    """From evidence, whose last column is for the sounds that were given as counter-examples."""

    slope: float
    counter_offset: float
    stranger_logit: float  # what any class must beat: the claim of sounds unlike all that were heard

    def log_odds(self, evidence: np.ndarray) -> np.ndarray:
        """(row, label): each against the sound being none of them."""
        logits = self.slope * evidence.astype(float)
        return logits[:, :-1] - np.logaddexp(logits[:, -1:] + self.counter_offset, self.stranger_logit)


@dataclass(frozen=True, eq=False)
class Specimens:
    """Some of the training vectors, a byte per feature, against which further classes can be taught."""

    codes: np.ndarray
    lows: np.ndarray
    steps: np.ndarray
    classes: np.ndarray
    recordings: np.ndarray

    AXES: ClassVar[Axes] = {
        "codes": ("specimen", "feature"),
        "lows": ("feature",),
        "steps": ("feature",),
        "classes": ("specimen",),
        "recordings": ("specimen",),
    }

    @property
    def vectors(self) -> np.ndarray:
        return self.lows + self.steps * self.codes


@dataclass(frozen=True, eq=False)
class SoundModel:
    labels: tuple[str, ...]
    features: FeatureSet
    scaling: Scaling
    classifier: Classifier
    calibration: Calibration
    specimens: Specimens

    @property
    def requests(self) -> dict[str, Request]:
        """The front-end features that the model needs, at 16 kHz."""
        return self.features.requests

    def log_odds(self, vectors: np.ndarray, level_db: float) -> np.ndarray:
        """For each label, against none of them, given the blocks of one event."""
        evidence = self.classifier.evidence(self.scaling(vectors), np.full(len(vectors), level_db))
        return self.calibration.log_odds(evidence.mean(axis=0, keepdims=True))[0]

    @classmethod
    def load(cls, path: Path) -> "SoundModel":
        file = read_model(path, KIND, FORMAT_VERSION)
        labels, families = _words(file, "labels"), _words(file, "families")
        block_s, kind = float(file.numbers("block_s")), file.text("classifier")
        file.require(set(families) <= set(FAMILIES), "it uses features that this release lacks")
        file.require(SHORTEST_BLOCK_S <= block_s <= LONGEST_S, "its block length is out of range")
        file.require(kind in CLASSIFIERS, "it uses a classifier that this release lacks")
        file.require(kind != "SpikeMachine" or families == ("spikes",), "it matches spikes but codes none")

        features = FeatureSet(families, block_s)
        lengths = {"feature": len(features.column_families), "class": len(labels) + 1}
        specimens = Specimens(**checked_arrays(file, Specimens.AXES, lengths))
        has_classes = (
            specimens.classes.dtype.kind == "i" and np.isin(specimens.classes, range(len(labels) + 1)).all()
        )
        file.require(has_classes, "a specimen belongs to no class")
        return cls(
            labels,
            features,
            Scaling(**checked_arrays(file, Scaling.AXES, lengths)),
            CLASSIFIERS[kind](**checked_arrays(file, CLASSIFIERS[kind].AXES, lengths)),
            Calibration(*file.numbers("calibration", len(Calibration._fields)).tolist()),
            specimens,
        )

    def save(self, path: Path, overwrite: bool = False) -> None:
        arrays: dict[str, Any] = {
            "labels": self.labels,
            "families": self.features.families,
            "block_s": self.features.block_s,
            "classifier": type(self.classifier).__name__,
            "calibration": self.calibration,
        }
        for part in (self.scaling, self.classifier, self.specimens):
            arrays |= {name: getattr(part, name) for name in part.AXES}
        arrays |= {name: arrays[name].astype(np.float16) for name in HALF_PRECISION if name in arrays}
        write_model(Path(path), KIND, FORMAT_VERSION, arrays, overwrite)


def probabilities(log_odds: np.ndarray) -> np.ndarray:
    """Along the last axis. What they leave of 1 is the chance that the sound is none of the classes."""
    return np.exp(log_odds - np.logaddexp.reduce(log_odds, axis=-1, keepdims=True, initial=0))


def _words(file: ModelFile, name: str) -> tuple[str, ...]:
    array = file.arrays.get(name, np.empty(0))
    file.require(array.dtype.kind == "U" and array.ndim == 1 and array.size > 0, f"it has no list of {name}")
    return tuple(array.tolist())


def checked_arrays(file: ModelFile, axes: Axes, lengths: dict[str, int]) -> dict[str, np.ndarray]:
    """The named arrays, in which axes of the same name have the same length."""
    arrays = {}
    for name, names in axes.items():
        array = file.numbers(name, *(lengths.get(axis) for axis in names))
        lengths = lengths | dict(zip(names, array.shape, strict=True))
        arrays[name] = array.astype(np.float32, copy=False) if array.dtype.kind == "f" else array
    return arrays
