"""What the localisation and tracking benchmarks share: venues, talkers, the renderer and the scoring."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from scipy.fft import irfft, next_fast_len, rfft
from scipy.optimize import linear_sum_assignment

from twoears_expert import Listener
from twoears_expert.formats.sofa import read_head
from twoears_expert.geometry import apart_deg, wrap_deg
from twoears_expert.scene import Scene
from twoears_expert.training.data_folder import cipic_heads, listed, sofa_heads
from twoears_expert.training.head_grid import centred, interpolated
from twoears_expert.world.room import Room

RATE, STEP, SECONDS, LEVEL = 16000, 1600, 2, 0.05
GRID_DEG, TOLERANCE_DEG, LEAST_GAP_DEG = 5, 5, 10
GUESS_DEG = 90  # the error of a talker who is not found: that of a blind guess
COUNTS = (1, 2, 3)
FRONTAL, AROUND = (60, 30), (180, 90)
MEASURED = {
    "KEMAR": ("heads/qu_kemar.sofa", FRONTAL),
    "Surrey, anechoic": ("rooms/surrey_anechoic.npz", FRONTAL),
    "room A": ("rooms/surrey_room_a.npz", FRONTAL),
    "room C": ("rooms/surrey_room_c.npz", FRONTAL),
    "ARI, full circle": ("rooms/ari_nh2_anechoic.npz", AROUND),
}


class Venue(NamedTuple):
    name: str
    response: Callable[[float], np.ndarray]  # (ear, tap) by azimuth in the head frame
    widest_deg: float  # of the talkers
    neck_deg: int
    spacing_deg: float = GRID_DEG  # of the responses


class Talker(NamedTuple):
    dry: np.ndarray
    azimuth_deg: float | np.ndarray  # in the world frame; by sample for one who walks


@dataclass
class Mixture:
    venue: Venue
    talkers: list[Talker]
    rest_deg: float = 0.0  # where the head starts; it stops only at whole grid steps from there

    def __post_init__(self) -> None:
        self.samples = len(self.talkers[0].dry)
        self._size = next_fast_len(self.samples + self.venue.response(0).shape[-1], real=True)
        self._spectra = [rfft(talker.dry, self._size) for talker in self.talkers]
        self._images: dict[tuple[int, float], np.ndarray] = {}

    @property
    def truth_deg(self) -> np.ndarray:
        return np.array([talker.azimuth_deg for talker in self.talkers])

    def stop_deg(self, wanted_deg: float) -> float:
        return self.rest_deg + GRID_DEG * round((wanted_deg - self.rest_deg) / GRID_DEG)

    def ears(self, span: slice, head_deg: float | np.ndarray) -> np.ndarray:
        """Between two measured directions, what each would give is cross-faded."""
        heard = []
        for number, (_, azimuth_deg) in enumerate(self.talkers):
            relative_deg = (azimuth_deg[span] if np.ndim(azimuth_deg) else azimuth_deg) - head_deg
            places = np.round(np.reshape(relative_deg / self.venue.spacing_deg, (-1, 1)), 6)
            for place in range(int(np.floor(places.min())), int(np.ceil(places.max())) + 1):
                image = self._image(number, wrap_deg(place * self.venue.spacing_deg))
                heard.append(image[span] * np.maximum(1 - abs(places - place), 0).astype(np.float32))
        return sum(heard)

    def _image(self, number: int, relative_deg: float) -> np.ndarray:
        if (number, relative_deg) not in self._images:
            spectrum = self._spectra[number] * _spectrum(self.venue.response, relative_deg, self._size)
            self._images[number, relative_deg] = irfft(spectrum, self._size)[:, : self.samples].T.copy()
        return self._images[number, relative_deg]


Method = Callable[[Mixture], list[float]]  # told how many talkers there are, it says where


@cache
def _spectrum(response: Callable[[float], np.ndarray], relative_deg: float, size: int) -> np.ndarray:
    return rfft(response(relative_deg).astype(np.float32), size)


def measured_venues(data: Path) -> list[Venue]:
    return [
        Venue(name, read_head(data / path, RATE).nearest, *limits_deg)
        for name, (path, limits_deg) in MEASURED.items()
    ]


def simulated_venues(data: Path) -> list[Venue]:
    """Training heads, on which settings may be chosen."""
    heads, rng = sofa_heads(data) + cipic_heads(data)[::15], np.random.default_rng(0)

    def venue(number: int, rt60_s: float, limits_deg: tuple[int, int]) -> Venue:
        head, room = centred(interpolated(heads[number])), Room(rt60_s, (8.0, 6.5, 3.0), (3.6, 3.0, 1.6))
        tail = room.tail(head, rng)
        return Venue(
            f"head {number}, {rt60_s} s", cache(lambda deg: room.response(head, deg, tail, 0.8)), *limits_deg
        )

    plan = [(0.15, AROUND), (0.5, FRONTAL), (0.3, FRONTAL), (0.15, FRONTAL), (0.2, AROUND), (0.6, FRONTAL)]
    return [venue(number, *setting) for number, setting in enumerate(plan)]


def passages(data: Path, split: str, least_s: float = 4) -> list[np.ndarray]:
    """One by each of up to 80 LibriSpeech readers."""
    rows = [row for row in listed(data, "speech", split) if row["speaker"].startswith("libri")]
    read = (soundfile.read(data / row["path"], dtype="float32")[0] for row in rows[:80])
    return [dry for dry in read if len(dry) > least_s * RATE]


def excerpts(
    speech: list[np.ndarray], count: int, seconds: float, rng: np.random.Generator
) -> list[np.ndarray]:
    """Equally loud, and by different readers."""
    samples = round(seconds * RATE)
    chosen = (speech[index] for index in rng.choice(len(speech), count, replace=False))
    cuts = [dry[rng.integers(len(dry) - samples) :][:samples] for dry in chosen]
    return [LEVEL * cut / cut.std() for cut in cuts]


def mixtures(
    venue: Venue, count: int, speech: list[np.ndarray], trials: int, seconds: float = SECONDS
) -> Iterator[Mixture]:
    """Talkers who stand still. They are the same for every method, and a shorter time is their loudest."""
    rng = np.random.default_rng([count, *venue.name.encode()])
    for _ in range(trials):
        talkers, free_deg = (
            [],
            np.unique(wrap_deg(np.arange(-venue.widest_deg, venue.widest_deg + 1, GRID_DEG))),
        )
        for whole in excerpts(speech, count, SECONDS, rng):
            dry = max(whole.reshape(-1, round(seconds * RATE)), key=np.std)
            talkers.append(Talker(dry, azimuth_deg := float(rng.choice(free_deg))))
            free_deg = free_deg[apart_deg(free_deg, azimuth_deg) >= LEAST_GAP_DEG]
        yield Mixture(venue, talkers)


def listen(mixture: Mixture, settings: dict[str, object], forced_deg: np.ndarray | None = None) -> Scene:
    """The head does at once what the rules ask, unless `forced_deg` has its direction for every sample."""
    neck_deg, head_deg = mixture.venue.neck_deg if forced_deg is None else 0, mixture.rest_deg
    listener = Listener(RATE, (head_deg - neck_deg, head_deg + neck_deg), settings=settings)
    for start in range(0, mixture.samples, STEP):
        span = slice(start, start + STEP)
        pose_deg = head_deg if forced_deg is None else forced_deg[span]
        if (wanted_deg := listener.step(mixture.ears(span, pose_deg), pose_deg).turn_to_deg) is not None:
            head_deg = mixture.stop_deg(wanted_deg)
    return listener.finish()


def told_listener(settings: dict[str, object]) -> Method:
    def locate(mixture: Mixture) -> list[float]:
        count = len(mixture.talkers)
        sources = listen(mixture, {**settings, "source_count": count}).sources
        return [source.azimuth_deg for source in sorted(sources, key=lambda one: -one.confidence)[:count]]

    return locate


def matched(found_deg: list[float], truth_deg: np.ndarray) -> np.ndarray:
    """Which of those found lie near a talker. Each talker serves once, the earlier first."""
    near = apart_deg(np.array(found_deg)[:, None], truth_deg) <= TOLERANCE_DEG
    rows, columns = linear_sum_assignment(near * np.linspace(1.1, 1, len(near))[:, None], maximize=True)
    return np.isin(np.arange(len(near)), rows[near[rows, columns]])


def share_placed(method: Method, mixture: Mixture) -> float:
    return matched(method(mixture), mixture.truth_deg).sum() / len(mixture.talkers)


def rms_error_deg(method: Method, mixture: Mixture) -> float:
    squares = apart_deg(np.array(method(mixture))[:, None], mixture.truth_deg) ** 2
    paired, count = squares[linear_sum_assignment(squares)], len(mixture.talkers)
    return np.sqrt((paired.sum() + (count - len(paired)) * GUESS_DEG**2) / count)


def circular_peaks(values: np.ndarray) -> np.ndarray:
    """The indices of the local maxima, highest first."""
    peaks = np.flatnonzero((values > np.roll(values, 1)) & (values >= np.roll(values, -1)))
    return peaks[np.argsort(-values[peaks])]
