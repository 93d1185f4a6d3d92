"""Auditory features of two-ear audio, from a stream or a whole recording. See docs/front-end.md."""

from twoears_expert.frontend.audio import checked_audio
from twoears_expert.frontend.periodicity import PITCH_COLUMNS
from twoears_expert.frontend.request import FEATURES, HAIR_CELLS, Request
from twoears_expert.frontend.resampler import Resampler
from twoears_expert.frontend.spectral import SPECTRAL_FEATURES
from twoears_expert.frontend.stream import FrontEnd, features

__all__ = [
    "FEATURES",
    "HAIR_CELLS",
    "PITCH_COLUMNS",
    "SPECTRAL_FEATURES",
    "FrontEnd",
    "Request",
    "Resampler",
    "checked_audio",
    "features",
]
