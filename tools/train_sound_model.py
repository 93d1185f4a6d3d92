"""Retrain the shipped sound model from a data folder, laid out as docs/sound-models.md says.

Run as: python tools/train_sound_model.py DATA [--output MODEL] [--cache DIR]
"""

import argparse
from pathlib import Path

from rich.console import Console

from twoears_expert.hearing.what import DEFAULT_SOUND_MODEL
from twoears_expert.training.sounds.corpus import training_examples
from twoears_expert.training.sounds.pipeline import Recipe, train
from twoears_expert.training.sounds.summary import summary

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--output", type=Path, default=DEFAULT_SOUND_MODEL)
    parser.add_argument("--cache", type=Path)
    args = parser.parse_args()

    recipe = Recipe()
    examples = training_examples(args.data, recipe.features, args.cache)
    outcome = train(examples, examples.class_labels, recipe)
    outcome.model.save(args.output, overwrite=True)
    Console(width=110).print(summary(outcome))
