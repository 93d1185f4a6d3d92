"""Speech and a noise, each played in a room, for which the ideal binary mask is known."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
from scipy import fft

from twoears_expert.frontend import FrontEnd
from twoears_expert.hearing.events import REQUESTS, SAMPLE_RATE
from twoears_expert.training.dry_sounds import DrySounds, Recordings, unit_power
from twoears_expert.training.event_scenes import LEAD_S, Conditions, EventScenes

ROOMS_ALONE = Conditions(quiet_share=1)  # the noise is added here, at a known level
SCENE_S, TRIAL_S = (1.3, 4.0), 3
SNR_DB = (-10.0, -2.0, 20.0)  # the lowest, the commonest and the highest
PART_SPOKEN_SHARE, UNSPOKEN_SHARE = 0.15, 0.05
HUSH_DB = (-40.0, -20.0)  # of a steady background under the noise, or its pauses would belong to nobody
GENERATED_SHARE = 0.2
GENERATORS = (DrySounds.noise, DrySounds.noise, DrySounds.knocks, DrySounds.ringing)
SPEECH_SPEED_RANGE, NOISE_SPEED_RANGE = 0.08, 0.35
EAR_SHARES = ((1, 0), (0, 1), (0.5, 0.5))


class Material(NamedTuple):
    """Dry mono recordings at SAMPLE_RATE."""

    speech: Sequence[np.ndarray]
    noises: Mapping[str, Sequence[np.ndarray]]  # by kind

    def split(self, share: float) -> tuple["Material", "Material"]:
        """What to train on, and this share held out."""
        speech, noises = (
            _split(self.speech, share),
            {kind: _split(x, share) for kind, x in self.noises.items()},
        )
        seen, unseen = (Material(speech[n], {kind: x[n] for kind, x in noises.items()}) for n in range(2))
        return seen, unseen


class Mixture(NamedTuple):
    """Its parts, as one ear or the mean of both heard them."""

    speech: np.ndarray
    noise: np.ndarray

    @property
    def audio(self) -> np.ndarray:
        return self.speech + self.noise

    def at(self, snr_db: float) -> "Mixture":
        gain = np.float32(10 ** (snr_db / 40))
        return Mixture(unit_power(self.speech) * gain, unit_power(self.noise) / gain)

    def ideal_mask(self) -> np.ndarray:
        """(frame, band): where the speech has more power than the noise."""
        (power,) = FrontEnd(SAMPLE_RATE, [REQUESTS["ratemap"]]).process(np.column_stack(self)).values()
        return power[..., 0] > power[..., 1]


def heard(speech: np.ndarray, noise: np.ndarray, scenes: EventScenes, rng: np.random.Generator) -> Mixture:
    """From two dry sounds of one length, each from a direction of its own."""
    hush = DrySounds(Recordings(), rng).noise(len(noise)) * 10 ** (rng.uniform(*HUSH_DB) / 20)
    shares, lead = (
        np.array(EAR_SHARES, np.float32)[rng.integers(len(EAR_SHARES))],
        round(LEAD_S * SAMPLE_RATE),
    )
    return Mixture(
        *(
            scenes.play(dry, rng)[lead : lead + len(dry)] @ shares
            for dry in (speech, unit_power(noise) + hush)
        )
    )


def excerpt(recordings: Sequence[np.ndarray], samples: int, rng: np.random.Generator) -> np.ndarray:
    """From any place in any of them, looped where that is too short."""
    return DrySounds(Recordings(speech=recordings), rng).talker(samples)


def trials(
    material: Material, scenes: EventScenes, count: int, rng: np.random.Generator
) -> Iterator[Mixture]:
    """For measuring: the recordings as they are, with the kinds of noise in turn."""
    samples = TRIAL_S * SAMPLE_RATE
    for kind in islice(cycle(material.noises.values()), count):
        yield heard(excerpt(material.speech, samples, rng), excerpt(kind, samples, rng), scenes, rng)


def training_mixture(material: Material, scenes: EventScenes, rng: np.random.Generator) -> Mixture:
    """Of any length and ratio. Some have speech in a part only, or none to be heard."""
    kinds = list(material.noises.values())
    samples = round(rng.uniform(*SCENE_S) * 10) * SAMPLE_RATE // 10
    spoken = round(samples * rng.uniform(0.3, 1)) if rng.random() < PART_SPOKEN_SHARE else samples
    speech = _varied(material.speech, spoken, SPEECH_SPEED_RANGE, rng)
    before = rng.integers(samples - spoken + 1)
    if rng.random() < GENERATED_SHARE:
        noise = GENERATORS[rng.integers(len(GENERATORS))](DrySounds(Recordings(), rng), samples)
    else:
        noise = _varied(kinds[rng.integers(len(kinds))], samples, NOISE_SPEED_RANGE, rng)
    mixture = heard(np.pad(speech, (before, samples - spoken - before)), noise, scenes, rng)
    return mixture.at(-100 if rng.random() < UNSPOKEN_SHARE else rng.triangular(*SNR_DB))


def _varied(
    recordings: Sequence[np.ndarray], samples: int, speed_range: float, rng: np.random.Generator
) -> np.ndarray:
    """An excerpt at another speed, so that a few recordings stand for many."""
    length = fft.next_fast_len(round(samples * np.exp(rng.uniform(-speed_range, speed_range))), real=True)
    return fft.irfft(fft.rfft(excerpt(recordings, length, rng)), samples)


def _split(recordings: Sequence[np.ndarray], share: float) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Whole recordings where there are enough, and otherwise the end of each."""
    if count := int(share * len(recordings)):
        return list(recordings[:-count]), list(recordings[-count:])
    # By the samples that sound, so that neither side is all pause.
    cuts = [np.quantile(np.flatnonzero(audio), 1 - share, method="higher") for audio in recordings]
    pairs = list(zip(recordings, cuts, strict=True))
    return [audio[:cut] for audio, cut in pairs], [audio[cut:] for audio, cut in pairs]
