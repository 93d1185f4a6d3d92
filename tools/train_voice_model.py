"""Retrain the shipped voice model from a data folder, laid out as docs/voice-models.md says.

Run as: python tools/train_voice_model.py DATA [OUTPUT]
"""

import sys
from dataclasses import replace
from pathlib import Path

from twoears_expert.hearing.who import DEFAULT_VOICE_MODEL
from twoears_expert.training.voices.corpus import listed_people, training_venues
from twoears_expert.training.voices.trainer import Recipe, train_voice_model

EFFORT = 2

if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    data, output = Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else DEFAULT_VOICE_MODEL
    model = train_voice_model(listed_people(data, "train"), Recipe(effort=EFFORT), training_venues(data))
    trained_on = f"{model.trained_on} of LibriSpeech and speechocean762"
    replace(model, trained_on=trained_on).save(output, overwrite=True)
