"""The outcome of a run."""

from twoears_expert.scene.builder import SceneBuilder
from twoears_expert.scene.entries import Event, Person, Scene, Source, Turn

__all__ = ["Event", "Person", "Scene", "SceneBuilder", "Source", "Turn"]
