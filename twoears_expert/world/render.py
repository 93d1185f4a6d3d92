"""Saving a simulated scene as a recording, with its ground truth beside it."""

import json
from pathlib import Path
from typing import Any

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.audio import write_ears
from twoears_expert.formats.output import replacing
from twoears_expert.world.simulator import Simulator

WAV_MAX_SAMPLES = 500_000_000  # of 8 bytes each, in a format that counts bytes in 32 bits


def truth_path(audio_path: Path) -> Path:
    return audio_path.with_suffix(".json")


def render_scene(
    scene: Path, output: Path, yaw: Path | None = None, overwrite: bool = False
) -> dict[str, Any]:
    """Write both files or neither, and return the truth."""
    if output.suffix.lower() != ".wav":
        raise TwoEarsError(f"Simulated audio is written as WAV. Give {output} the ending .wav.")
    with (
        replacing(output, overwrite) as audio_file,
        replacing(truth_path(output), overwrite) as truth_file,
        Simulator(scene, yaw) as simulator,
    ):
        if output.exists() and any(output.samefile(file) for file in simulator.files):
            raise TwoEarsError(f"{output} is one of the scene's own sounds. Choose another name.")
        if simulator.duration_s * simulator.sample_rate > WAV_MAX_SAMPLES:
            raise TwoEarsError(
                f"{scene} would not fit in a WAV file (4 GB). Lower duration_s or sample_rate."
            )
        write_ears(audio_file, (block.audio for block in iter(simulator.read, None)), simulator.sample_rate)
        truth = simulator.truth()
        truth_file.write_text(json.dumps(truth, indent=2) + "\n", encoding="utf-8")
    return truth
