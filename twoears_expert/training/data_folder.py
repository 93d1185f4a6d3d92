"""The data folder from which the shipped models are trained and measured. See docs/accuracy.md."""

import csv
from pathlib import Path

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.head_responses import HeadResponses
from twoears_expert.formats.sofa import read_head
from twoears_expert.hearing.events import SAMPLE_RATE


def listed(data: Path, table: str, split: str | None = None) -> list[dict[str, str]]:
    """The rows of speech.csv, sounds.csv or video.csv: all of them, or those of one split."""
    if not (path := data / f"{table}.csv").is_file():
        raise TwoEarsError(f"There is no {path}. Name a data folder laid out as docs/accuracy.md says.")
    with path.open(newline="", encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if split is None or row["split"] == split]


def paths_by_speaker(data: Path, split: str) -> dict[str, list[Path]]:
    paths: dict[str, list[Path]] = {}
    for row in listed(data, "speech", split):
        paths.setdefault(row["speaker"], []).append(data / row["path"])
    return paths


def sofa_heads(data: Path) -> list[HeadResponses]:
    return [read_head(path, SAMPLE_RATE) for path in sorted(data.glob("heads/*.sofa"))]


def cipic_heads(data: Path) -> list[HeadResponses]:
    with np.load(data / "heads" / "cipic_45_heads.npz") as stored:
        azimuths_deg, order = np.unique(stored["azimuth_deg"], return_index=True)
        return [HeadResponses(azimuths_deg, ir[order], SAMPLE_RATE) for ir in stored["ir"].astype(np.float32)]
