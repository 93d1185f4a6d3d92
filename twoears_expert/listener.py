"""The listener: audio in steps of any length goes in, and turn requests and a scene come out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import isfinite
from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from twoears_expert.blackboard import BlackboardSystem
from twoears_expert.errors import TwoEarsError
from twoears_expert.frontend import checked_audio
from twoears_expert.frontend.audio import checked_rate
from twoears_expert.reasoning.packs import read_packs
from twoears_expert.scene import Scene
from twoears_expert.seeing.eye import FindBoxes
from twoears_expert.sources.assembly import Assembly
from twoears_expert.sources.audio_motor import save_adapted_map
from twoears_expert.sources.blueprint import DEFAULT, Blueprint, from_xml
from twoears_expert.sources.ears import Ears, Heard
from twoears_expert.sources.eyes import Eyes
from twoears_expert.sources.models import Model, face_detector, load_models
from twoears_expert.sources.recorder import Recorder
from twoears_expert.sources.sensors import shipped_sensors
from twoears_expert.sources.setup import Assumption, Paths, Setup, listed
from twoears_expert.world.interface import Frame

TICKS_PER_S = 10
HEAD_READINGS_PER_TICK = 10
LOWEST_RATE_HZ = 4000
# After the last audio, a few ticks of next to no time let the last event be named and given a speaker.
CLOSING_TICKS, CLOSING_TICK_S = 8, 0.0001

LIVE = {"kind": "live"}  # where the input came from, for a later what-if


@dataclass(frozen=True)
class Step:
    time_s: float  # up to which the audio has been reasoned about
    turn_to_deg: float | None  # stands until it is met or abandoned


class Listener:
    """See docs/python.md."""

    def __init__(
        self,
        sample_rate: int,
        head_range_deg: tuple[float, float] = (0, 0),
        camera_fov_deg: float | None = None,
        knowledge: Paths = (),
        models: Paths = (),
        settings: Mapping[str, object] | None = None,
        run: Path | str | None = None,
        keep_input: bool = False,
        overwrite: bool = False,
        system: Path | str | Blueprint = DEFAULT,
        disable: Iterable[str] | str = (),
        assumptions: Iterable[Assumption] = (),
        find_faces: FindBoxes | None = None,
        origin: Mapping[str, Any] = LIVE,
    ) -> None:
        blueprint = system if isinstance(system, Blueprint) else from_xml(Path(system))
        setup = Setup(
            read_packs(listed(knowledge)),
            checked_rate(sample_rate),
            _checked_range(head_range_deg),
            _checked_view(camera_fov_deg),
            dict(settings or {}),
            tuple(listed(disable)),
            tuple(assumptions),
            blueprint if camera_fov_deg is None else blueprint.with_eyes(),
        )
        own_detector = (
            () if find_faces is None else (face_detector(find_faces, "(the program's face detector)"),)
        )
        self._begin(setup, load_models(listed(models)) + own_detector, run, keep_input, overwrite, origin)

    @classmethod
    def from_setup(
        cls,
        setup: Setup,
        models: tuple[Model, ...],
        origin: Mapping[str, Any],
        run: Path | str | None = None,
        keep_input: bool = False,
        overwrite: bool = False,
    ) -> Self:
        listener = cls.__new__(cls)
        listener._begin(setup, models, run, keep_input, overwrite, origin)
        return listener

    def _begin(
        self,
        setup: Setup,
        models: tuple[Model, ...],
        run: Path | str | None,
        keep_input: bool,
        overwrite: bool,
        origin: Mapping[str, Any],
    ) -> None:
        if setup.sample_rate < LOWEST_RATE_HZ:
            raise TwoEarsError(
                f"{setup.sample_rate} Hz is too low a sample rate. Give it in hertz, from {LOWEST_RATE_HZ}."
            )
        if keep_input and run is None:
            raise TwoEarsError("The input can only be kept in a run. Name a file for the run too.")
        self._rate = setup.sample_rate
        self._ears = Ears(self._rate)
        self.assembly = Assembly(setup, shipped_sensors(self._ears, models, setup))
        about = {"origin": origin, "models": [model[:4] for model in models], "keeps_input": keep_input}
        self._recorder = Recorder(self.assembly, Path(run), overwrite, about) if run is not None else None
        self._keep_input = keep_input
        self._pieces: list[np.ndarray] = []  # of the tick that is filling
        self._head_deg: list[float] = []
        self._samples = self._ticks = self._closing_ticks = 0
        self._scene: Scene | None = None
        self._closed = False

    @property
    def system(self) -> BlackboardSystem:
        """The knowledge sources and their bindings, which may be changed between steps."""
        return self.assembly.system

    def step(self, audio: ArrayLike, head_deg: ArrayLike = 0.0, frame: Frame | None = None) -> Step:
        """Hear (samples, 2) audio, during which the head was at `head_deg`: one angle, or one per sample."""
        if self._closed:
            raise TwoEarsError("This listener has finished. Make a new one for more audio.")
        samples = checked_audio(audio)
        angles_deg = _checked_head(head_deg, len(samples))
        if frame is not None:
            self._look(frame, angles_deg)
        start = 0
        while start < len(samples):
            room = self._reading_sample((self._ticks + 1) * HEAD_READINGS_PER_TICK) - self._samples
            stop = min(start + room, len(samples))
            self._take(samples[start:stop], angles_deg[start:stop] if angles_deg.ndim else angles_deg)
            if stop - start == room:
                self._ticks += 1
                self._tick(self._ticks / TICKS_PER_S)
            else:
                self._pieces[-1] = self._pieces[-1].copy()  # the caller may reuse its buffer
            start = stop
        return Step(self.assembly.board.time_s, self.assembly.neck.turn_to_deg)

    def finish(self) -> Scene:
        """Reason about what is left, close the run, and say what was there."""
        if self._scene is None:
            if self._closed:
                raise TwoEarsError("This listener stopped before its end, so it has no scene.")
            for _ in range(CLOSING_TICKS):
                time_s = max(self._samples / self._rate, self.assembly.board.time_s + CLOSING_TICK_S)
                self._tick(round(time_s, 6), is_last=True)
        assert self._scene is not None
        return self._scene

    def save_map(self, path: Path | str, overwrite: bool = False) -> None:
        """Keep the audio-motor map that is in use, with all that it has learnt so far."""
        save_adapted_map(self.system, path, overwrite)

    def close(self) -> None:
        """Stop where it is. The run opens, and says that it was not finished."""
        if self._recorder and not self._closed:
            self._recorder.writer.close(finished=self._scene is not None)
        self._closed = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _look(self, frame: Frame, angles_deg: np.ndarray) -> None:
        if self.assembly.setup.camera_fov_deg is None:
            raise TwoEarsError("This listener has no camera. To give it frames, make it with camera_fov_deg.")
        if angles_deg.size and isinstance(eyes := self.system.sources.get(Eyes.name), Eyes):
            eyes.take(frame, float(angles_deg.flat[0]), round(self._samples / self._rate, 6))

    def _reading_sample(self, reading: int) -> int:
        """The sample at which the head is read for this time; every tenth starts a tick."""
        return -(-reading * self._rate // (TICKS_PER_S * HEAD_READINGS_PER_TICK))

    def _take(self, audio: np.ndarray, angles_deg: np.ndarray) -> None:
        first = self._ticks * HEAD_READINGS_PER_TICK + len(self._head_deg)
        last = (self._samples + len(audio) - 1) * TICKS_PER_S * HEAD_READINGS_PER_TICK // self._rate
        if angles_deg.ndim:
            readings = [self._reading_sample(reading) - self._samples for reading in range(first, last + 1)]
            self._head_deg += angles_deg[readings].tolist()
        else:
            self._head_deg += [float(angles_deg)] * (last + 1 - first)
        self._pieces.append(audio)
        self._samples += len(audio)

    def _tick(self, time_s: float, is_last: bool = False) -> None:
        pieces = self._pieces or [np.empty((0, 2), np.float32)]
        heard = Heard(
            pieces[0] if len(pieces) == 1 else np.concatenate(pieces), np.array(self._head_deg), is_last
        )
        self._pieces, self._head_deg = [], []
        self.hear(heard, time_s)

    def hear(self, heard: Heard, time_s: float) -> None:
        """Run one whole tick. `step` cuts audio into these, and a what-if has them ready cut."""
        self._ears.waiting = heard
        recorder = self._recorder
        try:
            if recorder:
                recorder.before_tick()
            postings, events = self.assembly.tick(time_s)
        except BaseException:
            self.close()
            raise
        if recorder:
            if self._keep_input:
                audio, head_deg = heard.audio.astype("<f4"), heard.head_deg.astype("<f8")
                recorder.writer.add_input(recorder.ticks, audio.tobytes(), head_deg.tobytes())
            recorder.after_tick(postings, events)
        self._closing_ticks += heard.is_last
        if self._closing_ticks == CLOSING_TICKS:
            self._scene = self.assembly.scene_builder.scene()
            self.close()


def _checked_range(range_deg: Any) -> tuple[float, float]:
    match tuple(range_deg) if isinstance(range_deg, Iterable) else range_deg:
        case (Real() as low, Real() as high) if -180 <= float(low) <= float(high) <= 180:
            return float(low), float(high)
    raise TwoEarsError(
        f"head_range_deg is (lowest, highest) within ±180, such as (-90, 90), not {range_deg!r}."
    )


def _checked_view(fov_deg: Any) -> float | None:
    if fov_deg is None or (isinstance(fov_deg, Real) and 0 < float(fov_deg) < 180):
        return None if fov_deg is None else float(fov_deg)
    raise TwoEarsError(
        f"camera_fov_deg is an angle between 0 and 180, or None for no camera, not {fov_deg!r}."
    )


def _checked_head(head_deg: ArrayLike, samples: int) -> np.ndarray:
    angles_deg = np.asarray(head_deg)
    if type(head_deg) is float and isfinite(head_deg):
        return angles_deg
    if (
        angles_deg.dtype.kind not in "fiu"
        or angles_deg.shape not in ((), (samples,))
        or not np.isfinite(angles_deg).all()
    ):
        raise TwoEarsError(
            "head_deg must be a finite angle in degrees, or an array with one for each sample."
        )
    return angles_deg
