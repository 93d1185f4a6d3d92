"""The room, and the two ways in which audio_motor.py lets a map learn in it."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from localisation_trials import passages
from scipy.signal import fftconvolve

from twoears_expert import Listener
from twoears_expert.blackboard import Fact
from twoears_expert.formats.sofa import read_head
from twoears_expert.hearing.audio_motor import AudioMotorMap, Lesson, code_of
from twoears_expert.reasoning.packs import read_packs
from twoears_expert.seeing.sighting import Sighting
from twoears_expert.sources.assembly import Assembly
from twoears_expert.sources.audio_motor import placement
from twoears_expert.sources.blueprint import REASONING_ALONE
from twoears_expert.sources.setup import Setup
from twoears_expert.training.audio_motor import HEAD_SPACING_M, calibrated
from twoears_expert.training.head_grid import centred, interpolated
from twoears_expert.world.diffuse import diffuse_noise, rms
from twoears_expert.world.room import Room

RATE, TICK, VIEW_DEG = 16000, 1600, 90
SPEECH_S, TURN_S, SNR_DB = 2, 3.5, 20  # a turn is one utterance and the pause around it
TAKES = 4  # different utterances from each direction
BLANK = AudioMotorMap.blank(HEAD_SPACING_M)


class Turn(NamedTuple):
    head_deg: int
    speaker_deg: int
    faces_deg: tuple[int, ...]
    take: int
    hardware: str = "as built"  # or swapped, or hat


class Office:
    """The thesis's room, around a measured head. Lessons are always training speech."""

    def __init__(self, data: Path, head: str, probe_split: str) -> None:
        rng, self._probe_split = np.random.default_rng(0), probe_split
        self._head = read_head(data / "heads" / f"{head}.sofa")
        if len(self._head.azimuth_deg) < 360:
            self._head = centred(interpolated(self._head))
        self._room = Room(0.35, (4.0, 3.0, 2.8))
        self._tail = self._room.tail(self._head, rng)
        self.noise = diffuse_noise(self._head, 30 * RATE, rng, "pink") * 0.03 * 10 ** (-SNR_DB / 20)
        self._speech = {split: passages(data, split, 2 * SPEECH_S) for split in {"train", probe_split}}
        self.code = cache(self._code)

    def hear(self, azimuth_deg: int, take: int, hardware: str) -> np.ndarray:
        """One turn's audio, from an azimuth in the head frame. The takes from TAKES on are probes."""
        rng = np.random.default_rng([azimuth_deg + 180, take])
        speech = self._speech["train" if take < TAKES else self._probe_split]
        dry = speech[rng.integers(len(speech))]
        dry = dry[rng.integers(len(dry) - SPEECH_S * RATE) :][: SPEECH_S * RATE]
        response = self._room.response(self._head, azimuth_deg, self._tail, distance_m=1.0)
        wet = fftconvolve(dry[:, None], response.T, axes=0)[: round((SPEECH_S + 0.5) * RATE)]
        ears = self.noise[rng.integers(20 * RATE) :][: round(TURN_S * RATE)].copy()
        ears[RATE // 2 :][: len(wet)] += wet * 0.03 / rms(wet)
        if hardware == "hat":  # the way to the left ear is 2 cm longer, and costs 4 dB
            ears[:, 0] = 0.63 * np.roll(ears[:, 0], 1)
        return ears[:, ::-1] if hardware == "swapped" else ears

    def _code(self, azimuth_deg: int, take: int, hardware: str) -> np.ndarray:
        ears = self.hear(azimuth_deg, take, hardware)
        return code_of(ears[RATE // 2 :][: SPEECH_S * RATE], BLANK.max_itd_s)

    def error_deg(self, motor_map: AudioMotorMap, hardware: str = "as built") -> float:
        """The mean over a new utterance from every degree of the front (equation 3.14)."""
        misses_deg = [motor_map.locate(self.code(deg, TAKES, hardware)) - deg for deg in range(-90, 91)]
        return float(np.abs(misses_deg).mean())

    def offline_map(self) -> AudioMotorMap:
        grid = [(deg, take) for deg in range(-90, 91, 10) for take in range(TAKES)]
        return calibrated(BLANK, [(self.code(deg, take, "as built"), deg) for deg, take in grid])


class Outcome(NamedTuple):
    map: AudioMotorMap
    teacher_deg: int | None  # the face with the largest share in the lesson, if there was one


def by_knowledge(
    office: Office, motor_map: AudioMotorMap, turns: Iterable[Turn], settings: Mapping[str, object]
) -> Iterator[Outcome]:
    """The shipped clauses and rules decide, from cached cues and the facts that perfect eyes would post."""
    unrelated = ("take_utterance",)  # who spoke does not matter here, and takes time
    setup = Setup(read_packs([]), changed_settings=settings, disabled=unrelated, blueprint=REASONING_ALONE)
    assembly, loaded = Assembly(setup, {}), Fact.of("map_loaded", motor_map.error_deg)
    board, seen_s, was_deg = assembly.board, dict[int, float](), 0
    for number, turn in enumerate(turns):
        event, start_s, end_s = f"e{number}", number * TURN_S, (number + 1) * TURN_S
        code = office.code(turn.speaker_deg - turn.head_deg, turn.take, turn.hardware)
        facts = [loaded, Fact.of("camera", VIEW_DEG), Fact.of("head_moved", was_deg, turn.head_deg, start_s)]
        board.state("senses", dict.fromkeys(facts, ()))
        assembly.tick(start_s)
        seen_s |= dict.fromkeys(_in_view(turn), end_s)
        for face_deg, last_s in seen_s.items():
            if end_s - last_s <= float(board.setting("face_keep_s")):
                face = f"f{face_deg}"
                in_view = Fact.of("in_view_during", event, face, face_deg, "unknown")
                facts += [in_view if last_s == end_s else Fact.of("face_left", face, face_deg, last_s)]
                facts += [Fact.of("found", face)]
        facts += [
            Fact.of("sound", event, start_s, end_s, SNR_DB),
            Fact.of("whole_speech", event, start_s, end_s),
            *placement(motor_map, event, code, turn.head_deg),
        ]
        board.state("senses", dict.fromkeys(facts, ()))
        assembly.tick(end_s - 0.1)
        shares = {}
        for _, face, *numbers in (posting.fact.args for posting in board.postings("lesson")):
            lesson = Lesson(*numbers)
            motor_map = motor_map.taught(code, lesson, board.setting("map_rate"))
            shares[int(face[1:])] = lesson.share
        was_deg = turn.head_deg
        yield Outcome(motor_map, max(shares, key=shares.get, default=None))


def by_listener(
    office: Office, motor_map: AudioMotorMap, turns: Iterable[Turn], settings: Mapping[str, object]
) -> Iterator[Outcome]:
    """The whole system, from audio and from detections that jitter and are missed one time in ten."""
    rng = np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        motor_map.save(path := Path(folder) / "map.npz")
        listener = Listener(RATE, camera_fov_deg=VIEW_DEG, models=[path], settings=settings)
    for turn in turns:
        ears = office.hear(turn.speaker_deg - turn.head_deg, turn.take, turn.hardware)
        for start in range(0, len(ears), TICK):
            seen_deg = [deg - turn.head_deg + rng.normal() for deg in _in_view(turn) if rng.random() > 0.1]
            listener.step(ears[start : start + TICK], turn.head_deg, [Sighting(deg) for deg in seen_deg])
        yield Outcome(listener.system.sources["localiser"].map, None)


def _in_view(turn: Turn) -> list[int]:
    return [face_deg for face_deg in turn.faces_deg if abs(face_deg - turn.head_deg) <= VIEW_DEG / 2]
