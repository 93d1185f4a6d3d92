import numpy as np
import pytest
from audio_motor.microphones import RATE, picked_up, speech

from twoears_expert import Listener, open_run
from twoears_expert.errors import TwoEarsError
from twoears_expert.hearing.audio_motor import AudioMotorMap, code_of
from twoears_expert.seeing.sighting import Sighting
from twoears_expert.sources.audio_motor import save_adapted_map
from twoears_expert.sources.setup import Assumption

TICK = RATE // 10


@pytest.fixture
def random_map(tmp_path):
    AudioMotorMap.random(0.18).save(tmp_path / "random.npz")
    return tmp_path / "random.npz"


def converse(start, heads_deg, path, **options):
    """Someone at +10° speaks once for each pose of the head. Returns the map as it then is."""
    listener = Listener(RATE, camera_fov_deg=140, models=[start], **options)
    for head_deg in heads_deg:
        ears = picked_up(speech("male_1"), 10 - head_deg)
        for first in range(0, len(ears), TICK):
            listener.step(ears[first : first + TICK], head_deg, [Sighting(10 - head_deg)])
    listener.finish()
    save_adapted_map(listener.system, path, overwrite=True)
    return AudioMotorMap.load(path)


def error_deg(motor_map):
    probes = {
        deg: code_of(picked_up(speech("female_1"), deg), motor_map.max_itd_s) for deg in range(-40, 41, 10)
    }
    return np.mean([abs(motor_map.locate(code) - deg) for deg, code in probes.items()])


def test_a_face_teaches_a_random_map(random_map, tmp_path):
    heads_deg = np.random.default_rng(0).integers(-55, 76, 40).tolist()
    start, learnt = AudioMotorMap.load(random_map), converse(random_map, heads_deg, tmp_path / "learnt.npz")
    assert error_deg(start) > 30
    assert error_deg(learnt) < 8
    assert learnt.error_deg < 0.6 * start.error_deg


def test_a_frozen_map_stays_as_it_was_whatever_other_listeners_learn(random_map, tmp_path):
    start, path = AudioMotorMap.load(random_map), tmp_path / "after.npz"
    assert not np.array_equal(converse(random_map, [0], path).table, start.table)
    frozen = converse(random_map, [0], path, settings={"calibration_association": "none"})
    assert np.array_equal(frozen.table, start.table)


def test_a_lesson_is_explained_down_to_the_measurements(random_map, tmp_path):
    converse(random_map, [-20], tmp_path / "learnt.npz", run=tmp_path / "a.run")
    with open_run(tmp_path / "a.run") as run:
        explanation = str(run.why("lesson(e1, _, 30, _, _, _)"))
    assert "rules/calibration.py" in explanation
    assert "by the map, f1 spoke e1" in explanation


def test_a_what_if_does_not_reuse_what_other_lessons_shaped(random_map, tmp_path):
    frozen = {"calibration_association": "none"}
    converse(random_map, [-20, 40, -20], tmp_path / "map.npz", run=tmp_path / "taught.run")
    with open_run(tmp_path / "taught.run") as run:
        assert run.what_if(models=[random_map]).fidelity == "replay"
        assert run.what_if(settings=frozen, models=[random_map]).fidelity == "until"


def test_an_impossible_lesson_is_refused(random_map, tmp_path):
    lesson = Assumption("lesson(e1, f9, 30, 0, 1, 0)", from_s=2.8)
    with pytest.raises(TwoEarsError, match="spread above 0"):
        converse(random_map, [0], tmp_path / "map.npz", assumptions=[lesson])


def test_there_is_no_map_to_save_without_one(tmp_path):
    with pytest.raises(TwoEarsError, match="No audio-motor map is in use"):
        save_adapted_map(Listener(RATE).system, tmp_path / "map.npz")
