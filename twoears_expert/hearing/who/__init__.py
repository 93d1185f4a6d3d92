"""Whose voice it is: voiceprints, and how alike two are (report 5.3). See docs/voice-models.md."""

from twoears_expert.hearing.who.voice_model import DEFAULT_VOICE_MODEL, VoiceModel
from twoears_expert.hearing.who.voiceprint import Voiceprint

__all__ = ["DEFAULT_VOICE_MODEL", "VoiceModel", "Voiceprint"]
