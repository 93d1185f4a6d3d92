"""Retrain the shipped speech mask model from a data folder, laid out as docs/sound-models.md says.

Run as: python tools/train_mask_model.py DATA [--output MODEL]
"""

import argparse
from pathlib import Path

from twoears_expert.hearing.which.speech_mask import DEFAULT_MASK_MODEL
from twoears_expert.training.masks.corpus import listed_material, training_scenes
from twoears_expert.training.masks.pipeline import MaskRecipe, train_masks

ROUNDS = (4000, 3000)  # of mixtures; each goes on from the last, so that they need not all be in memory

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--output", type=Path, default=DEFAULT_MASK_MODEL)
    args = parser.parse_args()

    material, scenes, model = listed_material(args.data, "train"), training_scenes(args.data), None
    for seed, count in enumerate(ROUNDS):
        model = train_masks(material, MaskRecipe(scenes=count, seed=seed), scenes, model)
    model.save(args.output, overwrite=True)
