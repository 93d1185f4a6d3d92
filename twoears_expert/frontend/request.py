"""A feature and its parameters."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.frontend.filterbank import Bands
from twoears_expert.frontend.framing import WINDOWS
from twoears_expert.frontend.periodicity import CLIPPINGS

FEATURES = (
    *("gammatone", "hair_cell", "ratemap", "ccf", "itd", "ild", "ic", "autocorrelation", "pitch"),
    *("onset", "offset", "ams_linear", "ams_log", "spectral", "gabor", "gfcc"),
)
HAIR_CELLS = (
    *("none", "halfwave", "fullwave", "square", "hilbert"),
    *("joergensen", "dau", "breebaart", "bernstein"),
)


def _checked(default: Any, accepts: Callable[[Any], bool], complaint: Callable[[Any], str]) -> Any:
    return field(default=default, metadata={"accepts": accepts, "complaint": complaint})


def _choice(default: str, choices: tuple[str, ...]) -> Any:
    return _checked(
        default,
        lambda value: isinstance(value, str) and value in choices,
        lambda value: f"cannot be {value!r}. {suggestion(str(value), choices)}",
    )


def _number(default: float | None, lowest: float, highest: float = math.inf, kind: type = Real) -> Any:
    def accepts(value: Any) -> bool:
        if value is None or isinstance(value, bool):
            return value is default
        finite = isinstance(value, Real) and math.isfinite(value)
        return finite and lowest <= value <= highest and isinstance(value, kind)

    noun = "whole number" if kind is Integral else "number"
    span = f"from {lowest:g} to {highest:g}" if highest < math.inf else f"of at least {lowest:g}"
    return _checked(default, accepts, lambda value: f"must be a {noun} {span}, not {value!r}.")


@dataclass(frozen=True, repr=False)
class Request:
    """What to compute. A feature ignores the parameters that it does not use."""

    name: str
    channels: int = _number(32, 1, 1024, Integral)
    low_hz: float = _number(80, 1)
    high_hz: float = _number(8000, 1)
    hair_cell: str = _choice("dau", HAIR_CELLS)
    bandwidth_erb: float = _number(1.018, 0.1, 10)

    frame_s: float = _number(0.02, 0.001, 1)
    hop_s: float = _number(0.01, 0.0001, 1)
    window: str = _choice("hann", tuple(WINDOWS))
    decay_s: float = _number(0.008, 0, 1)
    scaling: str = _choice("power", ("power", "magnitude"))
    floor_db: float = _number(-140, -300, 0)
    max_delay_s: float = _number(0.0011, 0, 1)
    max_change_db: float = _number(30, 0)
    brightness_hz: float = _number(1500, 0)
    rolloff_ratio: float = _number(0.8, 0, 1)
    coefficients: int = _number(13, 1, 1024, Integral)

    clipping: str = _choice("keep", CLIPPINGS)
    clip_ratio: float = _number(0.6, 0, 1)
    pitch_low_hz: float = _number(80, 1)
    pitch_high_hz: float = _number(400, 1)
    voicing_ratio: float = _number(0.7, 0, 1)

    ams_filters: int = _number(15, 2, 128, Integral)
    ams_low_hz: float | None = _number(None, 1)
    ams_high_hz: float | None = _number(None, 1)
    ams_frame_s: float = _number(0.032, 0.001, 1)
    ams_hop_s: float = _number(0.016, 0.001, 1)
    ams_window: str = _choice("rectangular", tuple(WINDOWS))

    def __new__(cls, *_: Any, **given: Any) -> Self:
        for word in given.keys() - {"name"}:
            check_parameter_name(word)
        return super().__new__(cls)

    def __post_init__(self) -> None:
        if self.name not in FEATURES:
            raise TwoEarsError(f"There is no feature {self.name!r}. {suggestion(str(self.name), FEATURES)}")
        for name, parameter in _PARAMETERS.items():
            value = getattr(self, name)
            if value is not parameter.default and not parameter.metadata["accepts"](value):
                raise TwoEarsError(f"{name} {parameter.metadata['complaint'](value)}")
        for low, high in (("low_hz", "high_hz"), ("pitch_low_hz", "pitch_high_hz")):
            if getattr(self, low) > getattr(self, high):
                raise TwoEarsError(
                    f"{low} ({getattr(self, low):g}) is above {high} ({getattr(self, high):g}). Swap them."
                )

    def __hash__(self) -> int:
        """Requests are looked up many times in each tick, and these few fields tell most apart."""
        return hash((self.name, self.channels, self.hop_s))

    def __repr__(self) -> str:
        changed = (
            name for name, parameter in _PARAMETERS.items() if getattr(self, name) != parameter.default
        )
        return f"Request({self.name!r}{''.join(f', {name}={getattr(self, name)!r}' for name in changed)})"

    def bands(self, sample_rate: int) -> Bands:
        """The filterbank at this rate, ending at half the rate if `high_hz` is beyond that."""
        if self.low_hz >= sample_rate / 2:
            raise TwoEarsError(
                f"Audio at {sample_rate} Hz holds nothing above low_hz ({self.low_hz:g}). Lower low_hz."
            )
        high_hz = min(self.high_hz, sample_rate / 2)
        return Bands(sample_rate, self.channels, self.low_hz, high_hz, self.bandwidth_erb)

    def centres_hz(self, sample_rate: int) -> np.ndarray:
        """The centre frequency of each channel."""
        return self.bands(sample_rate).centres_hz()


_PARAMETERS = {parameter.name: parameter for parameter in fields(Request) if parameter.metadata}


def check_parameter_name(word: str) -> None:
    if word not in _PARAMETERS:
        raise TwoEarsError(f"There is no front-end parameter {word!r}. {suggestion(word, _PARAMETERS)}")
