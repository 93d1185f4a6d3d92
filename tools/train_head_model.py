"""Retrain the shipped localiser from a data folder, laid out as docs/localiser.md says.

Run as: python tools/train_head_model.py DATA [OUTPUT]
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from twoears_expert.hearing.where import DEFAULT_HEAD_MODEL
from twoears_expert.training.data_folder import cipic_heads, listed
from twoears_expert.training.head import train_head
from twoears_expert.workers import Workers

EFFORT = 100
TRAINED_ON = (
    "45 CIPIC heads, LISTEN 1002, MIT KEMAR and QU KEMAR; LibriSpeech; ESC-10 and DCASE 2016; six ambiences"
)


def unpack_heads(data: Path, folder: Path) -> list[Path]:
    paths = []
    for number, head in enumerate(cipic_heads(data)):
        paths.append(folder / f"head_{number}.npz")
        np.savez(paths[-1], azimuth_deg=head.azimuth_deg, ir=head.ir)
    return paths


def link_training_rows(data: Path, table: str, folder: Path, under: str = "") -> Path:
    folder.mkdir()
    for number, row in enumerate(listed(data, table, "train")):
        if under in row["path"]:
            (folder / f"{number}_{Path(row['path']).name}").symlink_to((data / row["path"]).resolve())
    return folder


if __name__ == "__main__":
    data, output = Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else DEFAULT_HEAD_MODEL
    with TemporaryDirectory() as scratch:
        people = unpack_heads(data, Path(scratch))
        model = train_head(
            [*sorted(data.glob("heads/*.sofa")), *people],
            link_training_rows(data, "speech", Path(scratch, "speech"), "librispeech"),
            data / "noise",
            EFFORT,
            sounds_folder=link_training_rows(data, "sounds", Path(scratch, "sounds")),
            from_scratch=True,
            workers=Workers(),
        )
    replace(model, trained_on=TRAINED_ON).save(output, overwrite=True)
