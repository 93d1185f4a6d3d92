"""Where in a mixture speech dominates, judged by amplitude modulation. See docs/speech-masks.md."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.model_file import read_model, write_model
from twoears_expert.frontend import checked_audio
from twoears_expert.hearing.events.proto_object import BANDS, HOP_S, SAMPLE_RATE
from twoears_expert.hearing.what.sound_model import checked_arrays
from twoears_expert.hearing.which.band_classifiers import WINDOW, BandMachines, BandMixtures, logistic
from twoears_expert.hearing.which.mask_network import REACHES, VIEWS, MaskNetwork
from twoears_expert.hearing.which.modulation_cues import AMS_SCALES, LEVEL_CUES, cell_cues, frame_count

DEFAULT_MASK_MODEL = Path(__file__).parents[2] / "data" / "models" / "masks.npz"
KIND, FORMAT_VERSION = "masks", 1

# Long audio is judged in stretches, each with medians of its own, so that they follow a changing background.
STRETCH_FRAMES, CONTEXT_FRAMES = 400, 40

MaskClassifier = BandMixtures | BandMachines | MaskNetwork
CLASSIFIERS: dict[str, type[MaskClassifier]] = {
    kind.__name__: kind for kind in (BandMixtures, BandMachines, MaskNetwork)
}


@dataclass(frozen=True, eq=False)
class SpeechMaskModel:
    """It holds no state, so listeners can share one."""

    scale: str  # of the modulation filters: a name in AMS_SCALES
    classifier: MaskClassifier

    def probabilities(self, audio: ArrayLike) -> np.ndarray:
        """(frame, band): the chance that speech has more power than all else in each cell of the ratemap.

        `audio` is mono at 16 kHz, at any level, and should last a second or more.
        """
        samples = np.asarray(audio)
        if samples.ndim != 1:
            raise TwoEarsError(
                f"A speech mask needs mono audio of shape (samples,), not {samples.shape}. "
                "Pass one ear, or the mean of both."
            )
        frames, hop = frame_count(len(samples)), round(HOP_S * SAMPLE_RATE)
        chances = np.zeros((frames, BANDS), np.float32)
        edges = np.linspace(0, frames, 1 - frames // -STRETCH_FRAMES).astype(int)
        for first, last in pairwise(edges):
            start = max(first - CONTEXT_FRAMES, 0)
            stretch = samples[start * hop : (last + CONTEXT_FRAMES + 1) * hop]
            stretch = checked_audio(np.column_stack([stretch, stretch]))[:, 0]
            if stretch.any():
                log_odds = self.classifier.log_odds(cell_cues(stretch, self.scale))
                chances[first:last] = logistic(log_odds[:, first - start : last - start].T)
        return chances

    @classmethod
    def load(cls, path: Path | str = DEFAULT_MASK_MODEL) -> "SpeechMaskModel":
        file = read_model(Path(path), KIND, FORMAT_VERSION)
        scale, kind = file.text("scale"), file.text("classifier")
        file.require(scale in AMS_SCALES and kind in CLASSIFIERS, "it uses a method that this release lacks")
        filters = AMS_SCALES[scale].ams_filters
        lengths = {"band": BANDS, "class": 2, "filter": filters, "cue": filters + LEVEL_CUES}
        lengths |= {"neighbour": len(WINDOW), "layer": len(REACHES), "view": VIEWS}
        return cls(scale, CLASSIFIERS[kind](**checked_arrays(file, CLASSIFIERS[kind].AXES, lengths)))

    def save(self, path: Path | str, overwrite: bool = False) -> None:
        arrays = {name: getattr(self.classifier, name) for name in self.classifier.AXES}
        arrays |= {"scale": self.scale, "classifier": type(self.classifier).__name__}
        write_model(Path(path), KIND, FORMAT_VERSION, arrays, overwrite)
