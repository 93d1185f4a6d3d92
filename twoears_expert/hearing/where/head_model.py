"""What the localiser knows about a head, and its file."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from twoears_expert.formats.model_file import ModelFile, read_model, write_model
from twoears_expert.frontend import Request
from twoears_expert.frontend.cells import CELL_TRAITS
from twoears_expert.frontend.layers import Layer
from twoears_expert.hearing.where.cues import BANDS, REQUESTS
from twoears_expert.hearing.where.mixtures import CueMixtures
from twoears_expert.hearing.where.network import NETWORK_AZIMUTHS_DEG, DirectionNetwork
from twoears_expert.hearing.where.traits import TRAITS
from twoears_expert.hearing.where.weighting import CellWeighting

DEFAULT_HEAD_MODEL = Path(__file__).parents[2] / "data" / "models" / "head.npz"
KIND, FORMAT_VERSION = "head", 1

STEP_DEG = 5
AZIMUTHS_DEG = np.arange(STEP_DEG - 180, 180 + STEP_DEG, STEP_DEG)


@dataclass(frozen=True, eq=False)
class HeadModel:
    """Cue mixtures for each of AZIMUTHS_DEG, how far to trust each cell, and a network. It can be shared."""

    mixtures: CueMixtures
    weighting: CellWeighting
    trained_on: str
    network: DirectionNetwork | None = None

    @property
    def requests(self) -> dict[str, Request]:
        """The front-end features that the model needs, at 16 kHz."""
        return dict(REQUESTS)

    @cached_property
    def layers(self) -> list[Layer]:
        """Those of the network, if it has one."""
        return self.network.layers() if self.network else []

    @classmethod
    def load(cls, path: Path) -> "HeadModel":
        file = read_model(path, KIND, FORMAT_VERSION)

        def floats(name: str, *shape: int | None) -> np.ndarray:
            return file.numbers(name, *shape).astype(np.float32)

        weights = floats("mixture_weights", BANDS, len(AZIMUTHS_DEG) + 1, None)
        mixtures = CueMixtures(
            weights,
            floats("mixture_means", *weights.shape, 2),
            floats("mixture_deviations", *weights.shape, 2),
        )
        file.require((weights >= 0).all(), "a mixture has a negative weight")
        file.require((mixtures.deviations > 0).all(), "a mixture has a deviation that is not positive")

        hidden_weights = floats("hidden_weights", None, len(TRAITS))
        units = len(hidden_weights)
        weighting = CellWeighting(
            hidden_weights,
            floats("hidden_biases", units, 1),
            floats("output_weights", 2, units),
            floats("output_biases", 2, 1),
        )
        return cls(
            mixtures,
            weighting,
            file.text("trained_on"),
            _network(file) if "band_weights" in file.arrays else None,
        )

    def save(self, path: Path, overwrite: bool = False) -> None:
        arrays = {
            "trained_on": self.trained_on,
            # Half precision is far finer than the look-up table, and halves the file.
            "mixture_weights": self.mixtures.weights.astype(np.float16),
            "mixture_means": self.mixtures.means.astype(np.float16),
            "mixture_deviations": self.mixtures.deviations.astype(np.float16),
            **self.weighting._asdict(),
        }
        if self.network:
            arrays |= {name: values.astype(np.float16) for name, values in self.network._asdict().items()}
        write_model(Path(path), KIND, FORMAT_VERSION, arrays, overwrite)


def _network(file: ModelFile) -> DirectionNetwork:
    arrays = [file.numbers("band_weights", BANDS, None, len(CELL_TRAITS))]
    below = BANDS * arrays[0].shape[1]
    for layer, units in [("first", None), ("second", None), ("last", len(NETWORK_AZIMUTHS_DEG) + 1)]:
        weights = file.numbers(f"{layer}_weights", units, below)
        below = len(weights)
        arrays += [weights, file.numbers(f"{layer}_biases", below, 1)]
    return DirectionNetwork(*(values.astype(np.float32) for values in arrays))
