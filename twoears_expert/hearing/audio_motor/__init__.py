"""Audio-motor maps: a localiser that is a table, and so can learn in use. See docs/audio-motor-maps.md."""

from twoears_expert.hearing.audio_motor.cues import OnsetCoder, code_of, cue_requests, mirrored, onset_count
from twoears_expert.hearing.audio_motor.motor_map import AudioMotorMap, Lesson

__all__ = ["AudioMotorMap", "Lesson", "OnsetCoder", "code_of", "cue_requests", "mirrored", "onset_count"]
