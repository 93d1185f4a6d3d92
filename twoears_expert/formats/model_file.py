"""Trained models on disk: an .npz of plain arrays with a kind and a format version, and no pickles."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.arrays import read_arrays
from twoears_expert.formats.output import replacing


@dataclass(frozen=True)
class ModelFile:
    """The arrays of one model, handed out only after they have been checked."""

    path: Path
    arrays: Mapping[str, np.ndarray]

    def numbers(self, name: str, *shape: int | None) -> np.ndarray:
        """A finite, non-empty array of this shape, where None stands for any length."""
        array = self._entry(name)
        self.require(array.dtype.kind in "fiu" and np.isfinite(array).all(), f"{name} is not finite numbers")
        fits = array.ndim == len(shape) and all(
            wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
        )
        self.require(fits and array.size > 0, f"{name} has the wrong shape, {array.shape}")
        return array

    def text(self, name: str) -> str:
        array = self._entry(name)
        self.require(array.dtype.kind == "U" and array.ndim == 0, f"{name} is not text")
        return str(array)

    def require(self, condition: bool | np.bool_, problem: str) -> None:
        if not condition:
            raise TwoEarsError(
                f"{self.path} is not a usable model: {problem}. Make one with `twoears train`."
            )

    def _entry(self, name: str) -> np.ndarray:
        self.require(name in self.arrays, f"it has no entry called {name}")
        return self.arrays[name]


def write_model(
    path: Path, kind: str, version: int, arrays: Mapping[str, ArrayLike], overwrite: bool = False
) -> None:
    with replacing(path, overwrite) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, kind=kind, format_version=version, **arrays)


def read_model(path: Path, kind: str, version: int) -> ModelFile:
    """Open a model that must be of this kind and format version."""
    file = _open(path)
    if (found := file.text("kind")) != kind:
        raise TwoEarsError(f"{path} is a {found} model, but a {kind} model is needed here.")
    if (found_version := file.numbers("format_version")) != version:
        raise TwoEarsError(
            f"{path} is a {kind} model of format version {found_version}, but this release reads version "
            f"{version}. Train it again, or use the release that made it."
        )
    return file


def model_kind(path: Path) -> str:
    """What a model file is for, such as "head"."""
    return _open(path).text("kind")


def _open(path: Path) -> ModelFile:
    path = Path(path)
    if not path.is_file():
        raise TwoEarsError(
            f"There is no model file {path}. Check the path, or make one with `twoears train`."
        )
    try:
        return ModelFile(path, read_arrays(path))
    except ValueError as error:
        raise TwoEarsError(
            f"{path} is not a model file, or is damaged: a model is an .npz of plain arrays. "
            "Copy it again, or make one with `twoears train`."
        ) from error
