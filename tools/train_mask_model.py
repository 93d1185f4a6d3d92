"""Retrain the shipped speech mask model from a data folder, laid out as docs/sound-models.md says.

Run as: python tools/train_mask_model.py DATA [--output MODEL] [--scenes N]
"""

import argparse
from pathlib import Path

from twoears_expert.hearing.which.speech_mask import DEFAULT_MASK_MODEL
from twoears_expert.training.masks.corpus import listed_material, training_scenes
from twoears_expert.training.masks.pipeline import MaskRecipe, train_masks

SCENES = 4000

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--output", type=Path, default=DEFAULT_MASK_MODEL)
    parser.add_argument("--scenes", type=int, default=SCENES)
    args = parser.parse_args()

    recipe = MaskRecipe(scenes=args.scenes)
    model = train_masks(listed_material(args.data, "train"), recipe, training_scenes(args.data))
    model.save(args.output, overwrite=True)
