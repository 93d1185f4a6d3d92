"""Which trained models a run uses, each loaded once per process."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.model_file import model_kind
from twoears_expert.hearing.audio_motor import AudioMotorMap
from twoears_expert.hearing.what import DEFAULT_SOUND_MODEL, SoundModel
from twoears_expert.hearing.where import DEFAULT_HEAD_MODEL, HeadModel
from twoears_expert.hearing.which.speech_mask import SpeechMaskModel
from twoears_expert.hearing.who import DEFAULT_VOICE_MODEL, VoiceModel
from twoears_expert.seeing.eye import Eye

KINDS: dict[str, tuple[Any, Path | None]] = {
    "head": (HeadModel, DEFAULT_HEAD_MODEL),
    "sounds": (SoundModel, DEFAULT_SOUND_MODEL),
    "voices": (VoiceModel, DEFAULT_VOICE_MODEL),
    "map": (AudioMotorMap, None),
    "masks": (SpeechMaskModel, None),  # only `separate` needs one, and loads the shipped one itself
}


class Model(NamedTuple):
    kind: str
    name: str
    sha256: str
    shipped: bool
    loaded: Any


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def load_models(paths: Iterable[Path | str]) -> tuple[Model, ...]:
    """The shipped models, then the user's."""
    loaded = (_load(Path(path)) for path in (*(default for _, default in KINDS.values() if default), *paths))
    models = tuple({model.sha256: model for model in loaded}.values())
    for kind in ("head", "voices", "faces", "map", "masks"):
        if len(names := [model.name for model in models if model.kind == kind and not model.shipped]) > 1:
            raise TwoEarsError(f"{' and '.join(names)} are both {kind} models. Give one.")
    if {"head", "map"} <= {model.kind for model in models if not model.shipped}:
        raise TwoEarsError("A head model and an audio-motor map are both localisers. Give one.")
    return models


def face_detector(detector: Any, name: str) -> Model:
    return Model("faces", name, Eye(90, detector).fingerprint, False, detector)


def _load(path: Path) -> Model:
    changed = (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None
    return _load_version(path.resolve() if changed else path, changed)


@lru_cache(maxsize=16)
def _load_version(path: Path, changed: object) -> Model:
    if path.suffix.lower() == ".onnx":
        return face_detector(path, path.name)
    if (kind := model_kind(path)) not in KINDS:
        raise TwoEarsError(f"{path} is a {kind} model, which this release cannot use. Upgrade it.")
    loader, default = KINDS[kind]
    return Model(
        kind, path.name, file_hash(path), bool(default and path.samefile(default)), loader.load(path)
    )
