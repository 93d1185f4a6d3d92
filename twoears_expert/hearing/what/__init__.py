"""What made a sound: a probability for each class that has been learnt. See docs/sound-models.md."""

from twoears_expert.hearing.what.namer import Namer
from twoears_expert.hearing.what.sound_model import DEFAULT_SOUND_MODEL, SoundModel

__all__ = ["DEFAULT_SOUND_MODEL", "Namer", "SoundModel"]
