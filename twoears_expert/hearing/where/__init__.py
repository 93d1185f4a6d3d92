"""Where a sound comes from: evidence for directions, from the differences between the ears."""

from twoears_expert.hearing.where.head_model import DEFAULT_HEAD_MODEL, HeadModel
from twoears_expert.hearing.where.localiser import Glimpse, Localiser

__all__ = ["DEFAULT_HEAD_MODEL", "Glimpse", "HeadModel", "Localiser"]
