"""The shipped knowledge sources that hear the input."""

from collections.abc import Sequence

from twoears_expert.hearing.what import Namer
from twoears_expert.seeing.eye import Eye
from twoears_expert.sources.assembly import Maker
from twoears_expert.sources.audio_motor import MapSource
from twoears_expert.sources.ears import Ears
from twoears_expert.sources.events import EventSource, NamerSource
from twoears_expert.sources.eyes import Eyes
from twoears_expert.sources.localiser import LocaliserSource
from twoears_expert.sources.models import Model
from twoears_expert.sources.overlap import OverlapMeter
from twoears_expert.sources.segregation import SegregationSource
from twoears_expert.sources.setup import Setup
from twoears_expert.sources.voices import VoiceSource


def shipped_sensors(ears: Ears, models: Sequence[Model], setup: Setup) -> dict[str, Maker]:
    """A user's head model, map or voice model replaces the shipped one, and sound models join it."""
    (*_, head), sounds, (*_, voices) = (
        [m for m in models if m.kind == kind] for kind in ("head", "sounds", "voices")
    )
    blueprint, detector = (
        setup.blueprint,
        next((m.loaded for m in reversed(models) if m.kind == "faces"), None),
    )
    locator = next((m for m in models if m.kind == "map"), head)
    localiser = MapSource if locator.kind == "map" else LocaliserSource
    namer = Namer([model.loaded for model in sounds])
    labels, sounds_hash = blueprint.labels_among(namer.labels), " ".join(model.sha256 for model in sounds)
    events = EventSource(
        {**namer.requests, **(voices.loaded.requests if VoiceSource.name in blueprint.sources else {})},
        head.loaded.requests if SegregationSource.name in blueprint.sources else {},
    )
    return {
        Ears.name: lambda: ears,
        LocaliserSource.name: lambda: localiser(locator.loaded, locator.sha256),
        EventSource.name: lambda: events,
        OverlapMeter.name: OverlapMeter,
        SegregationSource.name: lambda: SegregationSource(events, head.loaded, head.sha256),
        NamerSource.name: lambda: NamerSource(events, namer, labels, sounds_hash),
        VoiceSource.name: lambda: VoiceSource(events, voices.loaded, voices.sha256),
        Eyes.name: lambda: Eyes(Eye(setup.camera_fov_deg or 0, detector)),
    }
