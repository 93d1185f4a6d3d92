"""Features of a recording, saved as an .npz archive."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.audio import ChannelPair, read_ears
from twoears_expert.formats.output import replacing
from twoears_expert.frontend.request import Request, check_parameter_name
from twoears_expert.frontend.stream import FrontEnd


def parse_requests(name_lists: list[str], assignments: list[str], **parameters: Any) -> list[Request]:
    """Requests from text such as ["itd,ild"] and ["hop_s=0.005"]."""
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise TwoEarsError(f"Cannot set {assignment!r}. Write NAME=VALUE, such as hop_s=0.005.")
        check_parameter_name(name)
        parameters[name] = _number_or_word(text)
    return [Request(name.strip(), **parameters) for names in name_lists for name in names.split(",")]


def _number_or_word(text: str) -> float | str:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text


def save_features(
    recording: Path, output: Path, requests: list[Request], overwrite: bool, ears: ChannelPair | None = None
) -> dict[str, tuple[int, ...]]:
    """Write an array per request, with `sample_rate` and `centres_hz`. Returns the features' shapes."""
    if output.suffix != ".npz":
        raise TwoEarsError(
            f"Features are saved as a NumPy archive. Name the output {output.stem or 'OUT'}.npz."
        )
    with replacing(output, overwrite) as scratch:
        audio, sample_rate = read_ears(recording, ears)
        computed = FrontEnd(sample_rate, requests).process(audio)
        arrays: dict[str, Any] = {request.name: frames for request, frames in computed.items()}
        np.savez(scratch, **arrays, sample_rate=sample_rate, centres_hz=requests[0].centres_hz(sample_rate))
    return {name: frames.shape for name, frames in arrays.items()}
