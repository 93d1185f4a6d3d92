"""A spherical head from formulas, as an oracle that the localiser was never trained on."""

import numpy as np
from scipy.signal import fftconvolve

from twoears_expert.frontend import FrontEnd
from twoears_expert.hearing.where import Localiser

RATE = 16000
SOUND_SPEED_M_S = 343.0
TAPS = 128


def sphere_response(azimuth_deg, radius_m=0.0875):
    """(2, taps): Woodworth's path lengths and Brown and Duda's head shadow."""
    from_ear = np.arccos(np.sin(np.radians(azimuth_deg)) * np.array([[1], [-1]]))
    transit_s = radius_m / SOUND_SPEED_M_S
    delay_s = transit_s * np.where(from_ear < np.pi / 2, -np.cos(from_ear), from_ear - np.pi / 2)
    omega = 2 * np.pi * np.fft.rfftfreq(TAPS, 1 / RATE)
    treble_gain = 1.05 + 0.95 * np.cos(from_ear * 180 / 150)
    shadow = (1 + 0.5j * treble_gain * omega * transit_s) / (1 + 0.5j * omega * transit_s)
    return np.fft.irfft(shadow * np.exp(-1j * omega * (delay_s + 0.003)))


def save_sphere(path, azimuths_deg, radius_m=0.0875):
    ir = [sphere_response(azimuth_deg, radius_m) for azimuth_deg in azimuths_deg]
    np.savez(path, azimuth_deg=azimuths_deg, ir=ir)
    return path


def heard(dry, response):
    return fftconvolve(dry[:, None], response.T, axes=0)[: len(dry)]


def listen(model, ears):
    """Every glimpse of every 0.1 s tick."""
    front_end, localiser = FrontEnd(RATE), Localiser(model)
    for request in model.requests.values():
        front_end.add(request)
    ticks = []
    for start in range(0, len(ears), RATE // 10):
        frames = front_end.process(ears[start : start + RATE // 10])
        ticks.append(localiser.glimpses({name: frames[request] for name, request in model.requests.items()}))
    return ticks


def seconds_near(ticks, lateral_deg, within_deg=5):
    return sum(g.heard_s for tick in ticks for g in tick if abs(g.lateral_deg - lateral_deg) <= within_deg)


def seconds_in_all(ticks):
    return seconds_near(ticks, 0, within_deg=90)
