"""Scoring runs against labels, and finding the setting that scores best. See docs/scoring.md."""

from twoears_expert.training.evaluation.scoring import Evaluation, evaluate
from twoears_expert.training.evaluation.tuning import Tuning, tune

__all__ = ["Evaluation", "Tuning", "evaluate", "tune"]
