"""The shipped knowledge sources that hear the input."""

from collections.abc import Sequence

from twoears_expert.sources.assembly import Maker
from twoears_expert.sources.ears import Ears
from twoears_expert.sources.localiser import LocaliserSource
from twoears_expert.sources.models import Model


def shipped_sensors(ears: Ears, models: Sequence[Model]) -> dict[str, Maker]:
    head = [model for model in models if model.kind == "head"][-1]
    return {
        Ears.name: lambda: ears,
        LocaliserSource.name: lambda: LocaliserSource(head.loaded, head.sha256),
    }
