"""Facts, their history, and the scheduler that runs knowledge sources."""

from twoears_expert.blackboard.board import Blackboard
from twoears_expert.blackboard.facts import Fact, FactType, Pattern, Posting, Value
from twoears_expert.blackboard.history import History
from twoears_expert.blackboard.source import FIRED, KnowledgeSource, Readiness, Trigger
from twoears_expert.blackboard.system import AGENDA_EMPTY, SCHEDULER, BlackboardSystem, Mode

__all__ = [
    "AGENDA_EMPTY",
    "FIRED",
    "SCHEDULER",
    "Blackboard",
    "BlackboardSystem",
    "Fact",
    "FactType",
    "History",
    "KnowledgeSource",
    "Mode",
    "Pattern",
    "Posting",
    "Readiness",
    "Trigger",
    "Value",
]
