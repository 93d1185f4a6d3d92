"""Which trained models a run uses, each loaded once per process."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.model_file import model_kind
from twoears_expert.hearing.where import DEFAULT_HEAD_MODEL, HeadModel

KINDS: dict[str, tuple[Any, Path]] = {"head": (HeadModel, DEFAULT_HEAD_MODEL)}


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
    models = tuple(_load(Path(path)) for path in (*(default for _, default in KINDS.values()), *paths))
    heads = [model.name for model in models if model.kind == "head" and not model.shipped]
    if len(heads) > 1:
        raise TwoEarsError(f"{' and '.join(heads)} are both head models. Give one.")
    return models


def _load(path: Path) -> Model:
    changed = (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None
    return _load_version(path.resolve() if changed else path, changed)


@lru_cache(maxsize=16)
def _load_version(path: Path, changed: object) -> Model:
    if (kind := model_kind(path)) not in KINDS:
        raise TwoEarsError(f"{path} is a {kind} model, which this release cannot use. Upgrade it.")
    loader, default = KINDS[kind]
    return Model(kind, path.name, file_hash(path), path.samefile(default), loader.load(path))
