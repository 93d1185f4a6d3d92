import subprocess
import sys
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from twoears_expert.errors import TwoEarsError
from twoears_expert.memory.faces import FaceMemory, FaceTuning
from twoears_expert.seeing.eye import Eye
from twoears_expert.seeing.looks import likeness

BLANK = np.zeros((240, 320, 3), np.uint8)


def watch(frames, detector=None):
    eye = Eye(90, detector)
    return [eye.look(frame, index / 25) for index, frame in enumerate(frames)]


def only_face(frame, detector=None):
    [[seen]] = watch([frame], detector)
    return seen


def pinhole_deg(offset_px):
    return np.degrees(np.arctan(offset_px / 160))


def test_faces_are_found_where_a_pinhole_camera_puts_them(photograph):
    [[left, right]] = watch([photograph({"x": 240, "y": 120}, {"x": 60, "y": 70, "person": 1})])
    assert left.azimuth_deg == pytest.approx(pinhole_deg(100), abs=1.5)
    assert right.azimuth_deg == pytest.approx(pinhole_deg(-80), abs=1.5)
    assert left.elevation_deg == pytest.approx(14.8, abs=2)
    assert right.elevation_deg == pytest.approx(0, abs=2)


def test_a_face_half_the_size_is_twice_as_far(photograph):
    near, far = (only_face(photograph({"width": width})).distance_m for width in (100, 50))
    assert far / near == pytest.approx(2, rel=0.12)


@pytest.mark.parametrize(("tilt_deg", "gain"), [(28, 1), (-28, 1), (0, 0.15)])
def test_tilted_and_dim_faces_are_found(photograph, tilt_deg, gain):
    assert only_face(photograph({"tilt_deg": tilt_deg}, gain=gain)).azimuth_deg == pytest.approx(0, abs=2)


def test_a_face_printed_on_a_shirt_is_nobody(photograph):
    wearer, badge = {"y": 65, "width": 80}, {"y": 195, "width": 40}
    assert only_face(photograph(badge)).elevation_deg < 0 < only_face(photograph(wearer, badge)).elevation_deg


def test_blank_and_noisy_frames_show_nobody():
    noise = np.random.default_rng(0).integers(0, 256, BLANK.shape, np.uint8)
    assert [watch([frame]) for frame in (BLANK, noise, noise[:16, :16], noise[:16], noise[:, :16])] == [
        [[]]
    ] * 5


def test_looks_tell_people_apart_in_any_place_and_light(photograph):
    first = [only_face(photograph({"person": person})).looks for person in range(4)]
    elsewhere = {"x": 70, "y": 100, "width": 90}
    second = [only_face(photograph({"person": person} | elsewhere, gain=0.6)).looks for person in range(4)]
    table = np.array([[likeness(one, other) for other in second] for one in first])
    assert table.diagonal().min() > max(0, table[~np.eye(4, dtype=bool)].max())


def test_a_moving_face_is_followed_between_detections_and_dropped_when_gone(photograph):
    calls = []

    def first_frame_only(frame):
        calls.append(frame)
        return [(28, 88, 64, 64)] if len(calls) == 1 else []

    places = range(60, 120, 15)
    seen = watch([*(photograph({"x": x}) for x in places), photograph()], first_frame_only)
    assert [one.azimuth_deg for [one] in seen[:-1]] == pytest.approx(
        [pinhole_deg(160 - x) for x in places], abs=0.5
    )
    assert seen[-1] == [] and len(calls) == 1


def test_a_face_that_is_detected_only_once_soon_goes(photograph):
    answers = iter([[(128, 88, 64, 64)]])
    seen = watch([photograph({})] * 10, lambda frame: next(answers, []))
    assert seen[0] and not any(seen[6:])


def test_mouth_motion_comes_from_the_mouth_alone(photograph):
    def motion(mouths):
        frames = [
            photograph(
                {"x": 100 + 7.3 * index, "tilt_deg": index, "width": 80 + index, "mouth": mouth},
                gain=1 - 0.2 * (index % 2),
            )
            for index, mouth in enumerate(mouths)
        ]
        first, *rest = (one.mouth_motion for [one] in watch(frames))
        assert first is None
        return np.mean(rest)

    assert motion([0] * 9) < 0.25
    assert motion([0, 0.3, 0.6, 0.3] * 2) > 0.8


def test_no_track_passes_from_one_person_to_another_as_they_cross(photograph):
    paths = np.linspace(70, 250, 40), np.linspace(250, 70, 40)
    frames = [photograph({"x": one}, {"x": other, "person": 1}) for one, other in zip(*paths, strict=True)]
    memory, suspects = FaceMemory(FaceTuning()), {}
    for index, sightings in enumerate(watch(frames)):
        memory.see(sightings, 0, index / 25, 90)
        for track in memory.tracks:
            if track.last_s == index / 25:
                near = {
                    who for who in (0, 1) if abs(pinhole_deg(160 - paths[who][index]) - track.azimuth_deg) < 6
                }
                suspects[track.id] = suspects.get(track.id, near) & near
    assert all(suspects.values()) and set().union(*suspects.values()) == {0, 1}


def test_the_same_frames_give_the_same_sightings(photograph):
    frames = [photograph({"x": 100 + 3 * index}) for index in range(7)]
    [first], [second] = watch(frames)[-1], watch(frames)[-1]
    assert (first.azimuth_deg, first.mouth_motion) == (second.azimuth_deg, second.mouth_motion)
    assert np.array_equal(first.looks.total, second.looks.total)


def test_yunet_is_given_bgr_and_its_landmarks_place_the_face(tmp_path, monkeypatch):
    given = []
    landmarks = [220, 110, 260, 110, 240, 130, 225, 146, 255, 146]

    def detect(picture):
        given.append(picture)
        return 1, np.array([[205, 75, 70, 90, *landmarks, 0.9]], np.float32)

    network = SimpleNamespace(detect=detect, setInputSize=lambda size: None)
    monkeypatch.setattr(cv2, "FaceDetectorYN", SimpleNamespace(create=lambda *_: network))
    (tmp_path / "yunet.onnx").write_bytes(b"weights")
    seen = only_face(BLANK + np.uint8([200, 0, 0]), tmp_path / "yunet.onnx")
    assert (seen.azimuth_deg, seen.elevation_deg) == pytest.approx((pinhole_deg(-80), 0), abs=0.5)
    assert given[-1][0, 0].tolist() == [0, 0, 200]


def test_the_fingerprint_changes_with_the_detector(tmp_path):
    model = tmp_path / "yunet.onnx"
    prints = [
        Eye(90, each).fingerprint for each in (None, lambda _: [(0, 0, 9, 9)], lambda _: [(1, 0, 9, 9)])
    ]
    for content in (b"one", b"two"):
        model.write_bytes(content)
        prints.append(Eye(90, str(model)).fingerprint)
    assert len(set(prints)) == 5 and Eye(90, model).fingerprint == prints[-1]


@pytest.mark.parametrize(
    "frame", [BLANK / 255, BLANK[..., 0], BLANK[:0], np.zeros((40, 40, 4), np.uint8), "a.png"]
)
def test_a_bad_frame_is_refused(frame):
    with pytest.raises(TwoEarsError, match="RGB array of uint8"):
        watch([frame])


@pytest.mark.parametrize("boxes", [None, [(1, 2, 3)], (1, 2, 3, 4), [(0, 0, -5, 5)], [(0, np.nan, 5, 5)]])
def test_bad_boxes_are_refused(boxes):
    with pytest.raises(TwoEarsError, match="boxes in pixels"):
        watch([BLANK], lambda frame: boxes)


def test_a_bad_detector_file_is_refused(tmp_path, capfd):
    with pytest.raises(TwoEarsError, match="Cannot read the face detector"):
        Eye(90, tmp_path / "yunet.onnx")
    (tmp_path / "yunet.onnx").write_text("not a network")
    with pytest.raises(TwoEarsError, match="not a YuNet model"):
        watch([BLANK], tmp_path / "yunet.onnx")
    assert not capfd.readouterr().err


def test_opencv_is_not_loaded_before_a_frame():
    script = "import sys, twoears_expert.seeing.eye as eye; eye.Eye(90); sys.exit('cv2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
