"""The shipped knowledge sources that hear the input."""

from collections.abc import Sequence

from twoears_expert.hearing.what import Namer
from twoears_expert.sources.assembly import Maker
from twoears_expert.sources.blueprint import Blueprint
from twoears_expert.sources.ears import Ears
from twoears_expert.sources.events import EventSource, NamerSource
from twoears_expert.sources.localiser import LocaliserSource
from twoears_expert.sources.models import Model
from twoears_expert.sources.voices import VoiceSource


def shipped_sensors(ears: Ears, models: Sequence[Model], blueprint: Blueprint) -> dict[str, Maker]:
    """A user's head or voice model replaces the shipped one, and sound models join it."""
    (*_, head), sounds, (*_, voices) = (
        [m for m in models if m.kind == kind] for kind in ("head", "sounds", "voices")
    )
    namer = Namer([model.loaded for model in sounds])
    labels, sounds_hash = blueprint.labels_among(namer.labels), " ".join(model.sha256 for model in sounds)
    events = EventSource(
        {**namer.requests, **(voices.loaded.requests if VoiceSource.name in blueprint.sources else {})}
    )
    return {
        Ears.name: lambda: ears,
        LocaliserSource.name: lambda: LocaliserSource(head.loaded, head.sha256),
        EventSource.name: lambda: events,
        NamerSource.name: lambda: NamerSource(events, namer, labels, sounds_hash),
        VoiceSource.name: lambda: VoiceSource(events, voices.loaded, voices.sha256),
    }
