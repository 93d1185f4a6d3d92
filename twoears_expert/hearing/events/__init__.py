"""When something sounds: the background, and the events that stand out from it (thesis 3.2.1)."""

from twoears_expert.hearing.events.proto_object import HOP_S, REQUESTS, SAMPLE_RATE, ProtoObject
from twoears_expert.hearing.events.segmenter import Segmenter

__all__ = ["HOP_S", "REQUESTS", "SAMPLE_RATE", "ProtoObject", "Segmenter"]
