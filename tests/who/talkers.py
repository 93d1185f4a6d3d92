"""The shipped synthetic talkers, which no voice model was trained on, in the simulator's default room."""

import numpy as np
from scipy.signal import fftconvolve

from twoears_expert.formats.sofa import default_head
from twoears_expert.training.event_scenes import find_events
from twoears_expert.world.room import Room
from twoears_expert.world.sounds import VOICES, read_clip

RATE = 16000


def sentence(name):
    """female_1 and female_2 are one voice; male_1 and male_2 are two more."""
    return read_clip(VOICES / f"{name}.flac", RATE)


def in_a_room(dry, azimuth_deg):
    rng, head, room = np.random.default_rng(0), default_head(), Room()
    ears = fftconvolve(
        np.pad(dry, RATE // 2)[:, None], room.response(head, azimuth_deg, room.tail(head, rng)).T
    )
    return (0.05 * (ears / ears.std() + rng.normal(0, 0.02, ears.shape))).astype(np.float32)


def event_of(model, dry, azimuth_deg=0, gain=1):
    events = find_events(gain * in_a_room(dry, azimuth_deg), model.requests)
    return max(events, key=lambda event: event.duration_s)
