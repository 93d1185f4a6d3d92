"""The data folder from which the shipped models are made, laid out as their model cards say."""

import csv
from pathlib import Path

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.head_responses import HeadResponses
from twoears_expert.formats.sofa import read_head
from twoears_expert.hearing.events import SAMPLE_RATE


def listed_rows(listing: Path, split: str) -> list[dict[str, str]]:
    if not listing.is_file():
        raise TwoEarsError(f"There is no {listing}. Lay the data folder out as docs/sound-models.md says.")
    with listing.open(newline="") as file:
        return [row for row in csv.DictReader(file) if row["split"] == split]


def sofa_heads(data: Path) -> list[HeadResponses]:
    return [read_head(path, SAMPLE_RATE) for path in sorted(data.glob("heads/*.sofa"))]


def cipic_heads(data: Path) -> list[HeadResponses]:
    with np.load(data / "heads" / "cipic_45_heads.npz") as stored:
        azimuths_deg, order = np.unique(stored["azimuth_deg"], return_index=True)
        return [HeadResponses(azimuths_deg, ir[order], SAMPLE_RATE) for ir in stored["ir"].astype(np.float32)]
