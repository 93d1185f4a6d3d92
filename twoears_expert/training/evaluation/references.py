"""Finding the labels that belong to a run."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.audio import AUDIO_SUFFIXES, VIDEO_SUFFIXES
from twoears_expert.formats.folders import visible_files
from twoears_expert.formats.labels.files import BY_SUFFIX, SUFFIXES, format_of, read_labels
from twoears_expert.formats.labels.marks import Conventions, Labels, plain
from twoears_expert.formats.labels.scene_json import marks_of
from twoears_expert.inquiry.rehearing import reopen_input
from twoears_expert.inquiry.run import Run
from twoears_expert.world.render import truth_path
from twoears_expert.world.simulator import Simulator


class UnlabelledError(TwoEarsError):
    """No labels were found for a run."""


class References:
    """`labels` is a file, a folder of files named like the recordings, or None for the simulator's truth."""

    def __init__(self, labels: Path | None, format: str | None, conventions: Conventions) -> None:
        self._labels = labels
        self._read = cache(lambda path: read_labels(path, format, conventions))
        self._files: defaultdict[str, list[Path]] = defaultdict(list)
        if labels and labels.is_dir():
            suffixes = [SUFFIXES[format_of(None, format)].lower()] if format else BY_SUFFIX
            for path in visible_files(labels, suffixes):
                self._files[_key(path.stem)].append(path)

    def of(self, run: Run, inside: Path | None) -> Labels:
        """`inside` is the run's path within its folder, if it is one of several."""
        names = list(dict.fromkeys(map(_key, [run.path.stem, run.recording])))
        if self._labels is None:
            return self._truth(run)
        path = self._file(run, names, inside) if self._labels.is_dir() else self._labels
        labels = self._read(path)
        by_recording = defaultdict(list)
        for mark in labels.marks:
            by_recording[mark.recording].append(mark)
        if len(by_recording) <= 1 and (inside is None or path != self._labels):
            return labels
        if None in by_recording:
            raise TwoEarsError(
                f"{path} does not say which recording each label is of. Give a folder with a file for each."
            )
        for name in names:
            match [recording for recording in by_recording if _key(str(recording)) == name]:
                case [recording]:
                    return replace(labels, marks=by_recording[recording])
                case [first, second, *_]:
                    raise TwoEarsError(
                        f"In {path}, both {first} and {second} could be {run.path}. Rename one."
                    )
        raise UnlabelledError(f"{path} has no labels for a recording called {run.recording}.")

    def _file(self, run: Run, names: list[str], inside: Path | None) -> Path:
        assert self._labels
        for name in names:
            found = [path for path in self._files[name] if path.resolve() not in run.input_paths.values()]
            alike = [path for path in found if inside and path.parent == self._labels / inside.parent]
            match alike or found:
                case [path]:
                    return path
                case [first, second, *_]:
                    raise TwoEarsError(
                        f"Both {first} and {second} could label {run.path}. Move one, or give --format."
                    )
        raise UnlabelledError(f"{self._labels} has no label file named like {run.recording}.")

    def _truth(self, run: Run) -> Labels:
        path = run.input_paths.get("path")
        if path and path.suffix.lower() == ".toml":
            with reopen_input(run) as world:
                if isinstance(world, Simulator):
                    return Labels(marks_of(world.truth()))
            raise UnlabelledError(f"The scene of {run.path}, {path}, has changed or is gone. Run it again.")
        if path and truth_path(path).is_file():
            labels = self._read(truth_path(path))
            return replace(labels, notes=[*labels.notes, f"The labels are those in {truth_path(path).name}."])
        raise UnlabelledError(f"{run.path} is not of a simulated scene. Name its labels after it.")


def _key(name: str) -> str:
    """The same for `takes/Talk 1.wav` and `talk_1`."""
    last = plain(name.replace("\\", "/").rpartition("/")[2])
    return last.rpartition(".")[0] if last.endswith(AUDIO_SUFFIXES + VIDEO_SUFFIXES) else last
