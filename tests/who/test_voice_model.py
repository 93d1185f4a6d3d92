import subprocess
import sys
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from who.talkers import event_of, sentence

from twoears_expert.errors import TwoEarsError
from twoears_expert.hearing.who import DEFAULT_VOICE_MODEL, VoiceModel
from twoears_expert.hearing.who.features import FEATURE_SETS

MODEL = VoiceModel.load(DEFAULT_VOICE_MODEL)


def voiceprint(name, azimuth_deg=0, gain=1):
    return MODEL.voiceprint(event_of(MODEL, sentence(name), azimuth_deg, gain))


def test_a_voice_that_moved_is_likelier_than_another_in_its_place():
    before = voiceprint("female_1", -40)
    assert MODEL.likeness(before, voiceprint("female_2", 45)) > 0
    assert MODEL.likeness(before, voiceprint("male_1", -40)) < 0
    assert MODEL.likeness(before, voiceprint("male_2", -40)) < 0


def test_likeness_is_symmetric_and_ignores_level():
    one, other = voiceprint("female_1"), voiceprint("female_2", 30)
    assert MODEL.likeness(one, other) == pytest.approx(MODEL.likeness(other, one), abs=1e-4)
    assert MODEL.likeness(one, voiceprint("female_2", 30, 0.01)) == pytest.approx(
        MODEL.likeness(one, other), abs=0.01
    )


def test_pooling_adds_evidence_but_not_size():
    event, stranger = event_of(MODEL, sentence("female_1")), voiceprint("male_1")
    parts = [MODEL.voiceprint(event.part(start_s, start_s + 0.7)) for start_s in (0.6, 1.3, 2.0, 2.7)]
    pooled = sum(parts[1:], parts[0])
    assert MODEL.likeness(pooled, stranger) < min(MODEL.likeness(part, stranger) for part in parts)
    assert [sums.shape for sums in pooled.statistics] == [sums.shape for sums in parts[0].statistics]


def test_next_to_no_speech_is_next_to_no_evidence():
    event, stranger = event_of(MODEL, sentence("female_1")), voiceprint("male_1")
    nothing, blip = (MODEL.voiceprint(event.part(1.5, end_s)) for end_s in (1.501, 1.54))
    assert MODEL.likeness(nothing, stranger) == 0
    assert abs(MODEL.likeness(blip, stranger)) < 2
    assert MODEL.likeness(nothing + stranger, stranger) == MODEL.likeness(stranger, stranger)


@pytest.mark.parametrize("name", FEATURE_SETS)
def test_only_binaural_features_tell_the_ears_apart(name):
    event = event_of(MODEL, sentence("male_1"), 60)
    swapped = replace(event, frames={key: frames[..., ::-1] for key, frames in event.frames.items()})
    is_same = np.allclose(FEATURE_SETS[name].frames(event), FEATURE_SETS[name].frames(swapped), atol=0.01)
    assert is_same == (name not in ("binaural-ratemap", "gfcc"))


def test_a_saved_model_keeps_its_people_and_its_judgement(tmp_path):
    voice, heard = replace(voiceprint("female_1"), from_elsewhere=True), voiceprint("female_2")
    replace(MODEL, enrolled={"Zoë [b]": voice}).save(tmp_path / "team.npz")
    loaded = VoiceModel.load(tmp_path / "team.npz")
    assert loaded.likeness(loaded.enrolled["Zoë [b]"], heard) == pytest.approx(MODEL.likeness(voice, heard))
    assert (loaded.enrolled["Zoë [b]"] + heard).from_elsewhere
    assert not MODEL.enrolled
    with pytest.raises(TwoEarsError, match="already exists"):
        MODEL.save(tmp_path / "team.npz")


@pytest.mark.parametrize(
    "damage",
    [
        {"fine-gfcc": "neural"},
        {"calibration": np.ones(3)},
        {"fine-gfcc.one_room.axes": np.ones((5, 5))},
        {"fine-gfcc.variability.ubm.deviations": np.zeros((32, 42))},
        {"person0": "Ada"},
    ],
)
def test_a_damaged_model_is_refused_on_loading(tmp_path, damage):
    with np.load(DEFAULT_VOICE_MODEL) as arrays:
        np.savez(tmp_path / "damaged.npz", **{**arrays, **damage})
    with pytest.raises(TwoEarsError, match="not a usable model"):
        VoiceModel.load(tmp_path / "damaged.npz")


def test_listening_needs_no_training_library():
    program = (
        "import sys; from twoears_expert.hearing.who import *;"
        "VoiceModel.load(DEFAULT_VOICE_MODEL); print(*sys.modules)"
    )
    assert not {"sklearn", "scipy"} & set(
        subprocess.check_output([sys.executable, "-c", program], text=True).split()
    )


def test_many_pairs_at_once_score_as_each_does_alone():
    one, other = voiceprint("female_2", 30), voiceprint("male_1", -40)
    voices = [one, other, one + other, replace(one, from_elsewhere=True), replace(other, speech_s=0)]
    pairs = list(product(voices, repeat=2))
    assert MODEL.likenesses(pairs) == pytest.approx([MODEL.likeness(*pair) for pair in pairs], abs=1e-3)
