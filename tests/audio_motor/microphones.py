"""Two bare microphones in free field: a delay from geometry, and no level difference."""

import numpy as np
import soundfile
from who.talkers import sentence

RATE = 16000


def picked_up(dry, azimuth_deg, spacing_m=0.18, seed=0):
    lead_s = spacing_m / 343 * np.sin(np.radians(azimuth_deg)) * np.array([0.5, -0.5])
    turns = np.fft.rfftfreq(len(dry), 1 / RATE)[:, None] * lead_s
    ears = np.fft.irfft(np.fft.rfft(dry)[:, None] * np.exp(2j * np.pi * turns), len(dry), axis=0)
    ears = np.pad(ears, [(RATE // 2, RATE), (0, 0)])
    return (ears + 0.01 * dry.std() * np.random.default_rng(seed).standard_normal(ears.shape)).astype("f4")


def speech(name, seconds=1.5):
    return sentence(name)[: round(seconds * RATE)]


def record(folder, spacing_m=0.18, name="{}/take.wav", azimuths_deg=range(-90, 91, 15)):
    for azimuth_deg in azimuths_deg:
        path = folder / name.format(azimuth_deg)
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, picked_up(speech("male_1"), azimuth_deg, spacing_m), RATE)
    return folder
