"""The data folder from which the shipped model is made, laid out as docs/sound-models.md says."""

import re
from dataclasses import replace
from pathlib import Path

from twoears_expert.formats.head_responses import HeadResponses
from twoears_expert.hearing.events import SAMPLE_RATE
from twoears_expert.hearing.what.feature_set import FeatureSet
from twoears_expert.training.data_folder import cipic_heads, listed, sofa_heads
from twoears_expert.training.dry_sounds import DrySounds, read_recordings
from twoears_expert.training.event_scenes import ROOMS, EventScenes
from twoears_expert.training.sounds.audition import Audition
from twoears_expert.training.sounds.clips import UNKNOWN, Clip, generated, tones
from twoears_expert.training.sounds.examples import Examples, joined
from twoears_expert.world.sounds import read_clip

SCENES_PER_CLASS = 440
SPEECH_LABELS = {"f": "female_speech", "m": "male_speech"}
CLIPS_PER_SPEAKER = 5
NOISES, TONES = 150, 70


def listed_clips(data: Path, split: str) -> list[Clip]:
    """The sounds and the speech of one split."""
    clips = []
    for row in listed(data, "sounds", split):
        # ESC-10 marks the takes from one recording -A, -B and so on.
        recording = re.sub(r"-[A-Z]$", "", Path(row["path"]).stem)
        clips.append(Clip(row["label"], recording, read_clip(data / row["path"], SAMPLE_RATE)))
    for row in listed(data, "speech", split):
        if sum(clip.recording == row["speaker"] for clip in clips) < CLIPS_PER_SPEAKER:
            audio = read_clip(data / row["path"], SAMPLE_RATE)
            clips.append(Clip(SPEECH_LABELS[row["sex"]], row["speaker"], audio))
    return clips


def training_examples(
    data: Path, features: FeatureSet, cache: Path | None = None, scenes_per_class: int = SCENES_PER_CLASS
) -> Examples:
    music = [Clip("music", path.name, read_clip(path, SAMPLE_RATE)) for path in sorted(data.glob("music/*"))]
    clips = listed_clips(data, "train") + music
    clips += generated(UNKNOWN, (DrySounds.noise,), NOISES) + tones(UNKNOWN, TONES)
    audition = Audition(
        EventScenes(training_heads(data), read_recordings(data / "noise")), scenes_per_class, cache
    )
    # The recorded phones are a dozen rings from one office, which says little about other ringers.
    ringers = generated("phone", (DrySounds.ringing,), scenes_per_class // 2)
    once_each = replace(audition, scenes_per_class=len(ringers))
    return joined([audition.examples(clips, features), once_each.examples(ringers, features)])


def training_heads(data: Path) -> list[HeadResponses]:
    """A quarter of the rooms have the heads in SOFA files, and the rest have people from CIPIC."""
    return ((sofa_heads(data) * ROOMS)[: ROOMS // 4] + cipic_heads(data))[:ROOMS]
