"""What is known about voices in general and about enrolled people, and its file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from twoears_expert.formats.model_file import ModelFile, read_model, write_model
from twoears_expert.frontend import Request
from twoears_expert.hearing.events import ProtoObject
from twoears_expert.hearing.who.features import FEATURE_SETS, Speech, requests_for
from twoears_expert.hearing.who.methods import METHODS, Method
from twoears_expert.hearing.who.voiceprint import Voiceprint

DEFAULT_VOICE_MODEL = Path(__file__).parents[2] / "data" / "models" / "voices.npz"
KIND, FORMAT_VERSION = "voices", 1

HALF_TRUSTED_S = 1.0
CALIBRATION_TERMS = 6


@dataclass(frozen=True, eq=False)
class VoiceModel:
    """Measures how alike two voices are. Whether they are one person is for the knowledge base to say."""

    methods: Mapping[str, Method]  # by feature set; their scores add up
    calibration: np.ndarray  # (2, term): weights of `evidence`, for one room and then for different ones
    trained_on: str
    enrolled: dict[str, Voiceprint] = field(default_factory=dict)

    @property
    def requests(self) -> dict[str, Request]:
        """The front-end features that events must carry, at 16 kHz."""
        return requests_for(list(self.methods))

    def voiceprint(self, event: ProtoObject) -> Voiceprint:
        return self.summarise(Speech.of(event, list(self.methods)))

    def summarise(self, speech: Speech) -> Voiceprint:
        frames, speech_s = speech
        statistics = (method.statistics(frames[name], speech_s) for name, method in self.methods.items())
        return Voiceprint(tuple(statistics), speech_s)

    def likeness(self, first: Voiceprint, second: Voiceprint) -> float:
        """The natural logarithm of how much likelier the prints are from one person than from two."""
        return self.likenesses([(first, second)])[0]

    def likenesses(self, pairs: Sequence[tuple[Voiceprint, Voiceprint]]) -> list[float]:
        """The same for many pairs, in little more time than for one."""
        found = np.zeros(len(pairs))
        places: dict[bool, list[int]] = {}
        for place, (first, second) in enumerate(pairs):
            if first.speech_s and second.speech_s:
                places.setdefault(not (first.from_elsewhere or second.from_elsewhere), []).append(place)
        for same_room, chosen in places.items():
            evidence = self._evidence([pairs[place] for place in chosen], same_room)
            found[chosen] = self.calibration[0 if same_room else 1] @ evidence
        return found.tolist()

    def evidence(self, first: Voiceprint, second: Voiceprint, same_room: bool) -> np.ndarray:
        """The raw score and a constant, each scaled in three ways by how much speech is behind them."""
        return self._evidence([(first, second)], same_room)[:, 0]

    def _evidence(self, pairs: Sequence[tuple[Voiceprint, Voiceprint]], same_room: bool) -> np.ndarray:
        voices = [voice for pair in pairs for voice in pair]
        stacks = map(np.array, zip(*[voice.statistics for voice in voices], strict=True))
        methods = zip(self.methods.values(), stacks, strict=True)
        score = sum(method.score(stack[::2], stack[1::2], same_room) for method, stack in methods)
        trust = np.array([voice.speech_s / (voice.speech_s + HALF_TRUSTED_S) for voice in voices])
        both = trust[::2] * trust[1::2]
        scales = np.sqrt(both) * np.array([np.ones(len(both)), trust[::2] + trust[1::2], both])
        return np.concatenate([score * scales, scales])

    def save(self, path: Path, overwrite: bool = False) -> None:
        arrays: dict[str, Any] = {"trained_on": self.trained_on, "calibration": self.calibration}
        for features, method in self.methods.items():
            arrays[features] = next(name for name, kind in METHODS.items() if isinstance(method, kind))
            arrays |= _flattened(method, features)
        for number, (name, voice) in enumerate(self.enrolled.items()):
            arrays |= {f"person{number}": name, f"person{number}.speech_s": voice.speech_s}
            for features, values in zip(self.methods, voice.statistics, strict=True):
                arrays[f"person{number}.{features}"] = values
        write_model(Path(path), KIND, FORMAT_VERSION, arrays, overwrite)

    @classmethod
    def load(cls, path: Path) -> "VoiceModel":
        file = read_model(path, KIND, FORMAT_VERSION)
        names = {features: file.text(features) for features in file.arrays if features in FEATURE_SETS}
        file.require(bool(names) and set(names.values()) <= METHODS.keys(), "it names no known method")
        methods = {features: _restored(METHODS[name], file, features) for features, name in names.items()}
        model = cls(methods, file.numbers("calibration", 2, CALIBRATION_TERMS), file.text("trained_on"))
        while (person := f"person{len(model.enrolled)}") in file.arrays:
            file.require(file.text(person) not in model.enrolled, "two people have the same name")
            statistics = tuple(_restored(np.ndarray, file, f"{person}.{features}") for features in methods)
            speech_s = float(file.numbers(f"{person}.speech_s"))
            file.require(speech_s > 0, f"{person} has no speech")
            model.enrolled[file.text(person)] = Voiceprint(statistics, speech_s, from_elsewhere=True)
        file.require(model._works(), "its parts do not fit together")
        return model

    def _works(self) -> bool:
        """Trying the model once finds any wrong shape or sign, which would otherwise surface in mid-run."""
        frames = {
            name: np.ones((9, request.channels, 2), np.float32) for name, request in self.requests.items()
        }
        try:
            with np.errstate(all="ignore"):
                probe = self.voiceprint(ProtoObject(0, 1, frames, np.ones(1)))
                voices = [
                    probe,
                    Voiceprint(probe.statistics, 1, from_elsewhere=True),
                    *self.enrolled.values(),
                ]
                return bool(np.isfinite([self.likeness(probe, voice) for voice in voices]).all())
        except (ValueError, IndexError, TypeError, ZeroDivisionError):
            return False


def _flattened(part: Any, name: str) -> dict[str, np.ndarray]:
    """The arrays in nested dataclasses, by dotted name."""
    if not is_dataclass(part):
        return {name: part}
    inner = (_flattened(getattr(part, each.name), f"{name}.{each.name}") for each in fields(part))
    return {key: values for arrays in inner for key, values in arrays.items()}


def _restored(kind: Any, file: ModelFile, name: str) -> Any:
    if kind is np.ndarray:
        return file.numbers(name, *np.shape(file.arrays.get(name, 0))).astype(np.float32)
    return kind(*(_restored(inner, file, f"{name}.{key}") for key, inner in get_type_hints(kind).items()))
