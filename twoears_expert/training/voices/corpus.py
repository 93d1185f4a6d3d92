"""The data folder from which the shipped model is made, laid out as docs/voice-models.md says."""

from pathlib import Path

from twoears_expert.training.data_folder import cipic_heads, paths_by_speaker, sofa_heads
from twoears_expert.training.dry_sounds import read_recordings
from twoears_expert.training.voices.people import People, read_recording
from twoears_expert.training.voices.venues import RandomVenues

SOFA_WEIGHT = 5  # each of the few heads with long, finely spaced responses counts for this many from CIPIC


def listed_people(data: Path, split: str) -> People:
    """The speakers of one split of the data folder's speech.csv."""
    return {name: list(map(read_recording, paths)) for name, paths in paths_by_speaker(data, split).items()}


def training_venues(data: Path) -> RandomVenues:
    return RandomVenues(SOFA_WEIGHT * sofa_heads(data) + cipic_heads(data), read_recordings(data / "noise"))
