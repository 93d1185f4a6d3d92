"""The data folder from which the shipped model is made, laid out as docs/voice-models.md says."""

import csv
from pathlib import Path

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.head_responses import HeadResponses
from twoears_expert.formats.sofa import read_head
from twoears_expert.hearing.events import SAMPLE_RATE
from twoears_expert.training.dry_sounds import read_recordings
from twoears_expert.training.voices.people import People, read_recording
from twoears_expert.training.voices.venues import RandomVenues

SOFA_WEIGHT = 5  # each of the few heads with long, finely spaced responses counts for this many from CIPIC


def listed_people(data: Path, split: str) -> People:
    """The speakers of one split of the data folder's speech.csv."""
    if not (listing := data / "speech.csv").is_file():
        raise TwoEarsError(f"There is no {listing}. Lay the data folder out as docs/voice-models.md says.")
    people: People = {}
    with listing.open(newline="") as file:
        for row in csv.DictReader(file):
            if row["split"] == split:
                people.setdefault(row["speaker"], []).append(read_recording(data / row["path"]))
    return people


def training_venues(data: Path) -> RandomVenues:
    heads = SOFA_WEIGHT * [read_head(path, SAMPLE_RATE) for path in sorted(data.glob("heads/*.sofa"))]
    with np.load(data / "heads" / "cipic_45_heads.npz") as cipic:
        azimuths_deg, order = np.unique(cipic["azimuth_deg"], return_index=True)
        heads += [
            HeadResponses(azimuths_deg, ir[order], SAMPLE_RATE) for ir in cipic["ir"].astype(np.float32)
        ]
    return RandomVenues(heads, read_recordings(data / "noise"))
