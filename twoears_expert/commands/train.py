"""`twoears train`: models for a user's own data."""

import typer

from twoears_expert.commands.train_head import head
from twoears_expert.commands.train_map import map_
from twoears_expert.commands.train_masks import masks
from twoears_expert.commands.train_sounds import sounds
from twoears_expert.commands.train_voices import voices

train = typer.Typer(help="Train a model on your own data.", no_args_is_help=True, rich_markup_mode=None)
train.command()(head)
train.command()(sounds)
train.command()(voices)
train.command()(masks)
train.command("map")(map_)
