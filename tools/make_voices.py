"""Make the shipped voice clips with the Flite speech synthesiser (Debian's flite).

Run as: python tools/make_voices.py
"""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

from twoears_expert.formats.audio import read_audio
from twoears_expert.world.sounds import VOICES

SENTENCES = {  # clip: (Flite's voice, text)
    "male_1": ("rms", "I am standing behind you so please turn and listen."),
    "male_2": ("awb", "Six fresh loaves and a basket of peaches should last us this week."),
    "female_1": ("slt", "Now it is my turn to speak from the other side of this little room."),
    "female_2": ("slt", "The last bus to the station leaves at a quarter past seven."),
    # Shorter sentences, so that nobody in a dialogue has to repeat themselves.
    "male_1b": ("rms", "Good morning, shall we begin?"),
    "male_1c": ("rms", "I think somebody is calling us."),
    "male_2b": ("awb", "Sorry I am late, the road was closed."),
    "male_2c": ("awb", "Is there any coffee left for me?"),
    "female_1b": ("slt", "Yes, but one of us is still missing."),
    "female_1c": ("slt", "Come in and find yourself a chair."),
}


def speak(voice: str, text: str) -> tuple[np.ndarray, int]:
    """Speech without the silence around it, so that a scene's start and end times are those of the sound."""
    with TemporaryDirectory() as folder:
        spoken = Path(folder) / "spoken.wav"
        subprocess.run(["flite", "-voice", voice, "-t", text, "-o", spoken], check=True)
        audio, rate = read_audio(spoken)
    audio /= np.abs(audio).max()
    audible = np.flatnonzero(np.abs(audio) > 0.01)
    return 0.7 * audio[audible[0] : audible[-1]], rate


if __name__ == "__main__":
    for name, (voice, text) in SENTENCES.items():
        soundfile.write(VOICES / f"{name}.flac", *speak(voice, text))
