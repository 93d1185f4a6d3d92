"""Sounds for tests of the whole system, rendered without the simulator."""

from functools import cache
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import fftconvolve

from twoears_expert.formats.sofa import default_head
from twoears_expert.world.sounds import voice_file

RATE, STEP = 16000, 1600
BEHIND_THE_HEAD = Path(__file__).parents[1] / "examples" / "behind_the_head.toml"
RULE_IMPORTS = "from twoears_expert.rulebook import *\n"


@cache
def talker(azimuth_deg, voice="male_1", seconds=3):
    dry = np.resize(soundfile.read(voice_file(voice))[0], seconds * RATE)
    ears = fftconvolve(dry[:, None], default_head().nearest(azimuth_deg).T, axes=0)[: len(dry)]
    return (0.05 * ears / ears.std()).astype(np.float32)


def perform(listener, azimuth_deg, neck=lambda wanted_deg, head_deg, time_s: wanted_deg, seconds=3):
    """`neck` says where the head goes when it is asked to turn. Returns the scene and the requests."""
    head_deg, requests = 0.0, []
    for start in range(0, seconds * RATE, STEP):
        step = listener.step(talker(azimuth_deg - head_deg, seconds=seconds)[start : start + STEP], head_deg)
        requests.append(step.turn_to_deg)
        if step.turn_to_deg is not None:
            head_deg = 5.0 * round(neck(step.turn_to_deg, head_deg, step.time_s) / 5)
    return listener.finish(), requests
