from pathlib import Path

import pytest
import soundfile
from stage import BEHIND_THE_HEAD, RATE

from twoears_expert import TwoEarsError, listen_to, open_run
from twoears_expert.hearing.who import DEFAULT_VOICE_MODEL, VoiceModel
from twoears_expert.training.voices.enrolment import enrol
from twoears_expert.training.voices.people import read_people
from twoears_expert.world.render import render_scene
from twoears_expert.world.sounds import voice_file

IDENTITY_SYSTEM = Path(__file__).parents[2] / "examples" / "identity_system.xml"


@pytest.fixture
def scene_of(tmp_path):
    """Plays (sound, azimuth, start, end) in a quiet room, and keeps the run as a.run."""

    def listen(*sounds, range_deg=0, **options):
        text = (
            f"duration_s = {sounds[-1][3] + 0.3}\n[head]\nrange_deg = [-{range_deg}, {range_deg}]\n[noise]\n"
        )
        text += "[room]\nrt60_s = 0.2\n"
        for sound, azimuth_deg, start_s, end_s in sounds:
            text += f'[[source]]\nsound = "{sound}"\nazimuth_deg = {azimuth_deg}\ndistance_m = 1\n'
            text += f"start_s = {start_s}\nend_s = {end_s}\n"
        (tmp_path / "a.toml").write_text(text)
        return listen_to(tmp_path / "a.toml", run=tmp_path / "a.run", overwrite=True, **options)

    return listen


def speakers(scene):
    return [event.speaker for event in scene.events if event.speaker]


def test_speech_gets_a_speaker_and_a_phone_is_ignored(scene_of, tmp_path):
    scene = scene_of(("female_1", -40, 0.5, 3.5), ("phone", 50, 4.5, 5.5), ("male_1", 10, 6.5, 9.5))
    verdicts = [(event.label, event.ignored, event.speaker) for event in scene.events]
    assert verdicts == [("female_speech", False, "p1"), ("phone", True, None), ("male_speech", False, "p2")]
    assert [event.start_s for event in scene.events] == pytest.approx([0.5, 4.5, 6.5], abs=0.2)
    assert {event.source for event in scene.events} == {source.id for source in scene.sources}
    assert [(person.id, person.seen) for person in scene.people] == [("p1", False), ("p2", False)]
    reason = str(open_run(tmp_path / "a.run").why("ignored(E)"))
    assert "phone counts as environmental" in reason and "namer" in reason


def test_the_level_of_the_recording_does_not_matter(tmp_path):
    render_scene(BEHIND_THE_HEAD, tmp_path / "loud.wav", None, overwrite=False)
    soundfile.write(tmp_path / "quiet.wav", soundfile.read(tmp_path / "loud.wav")[0] / 300, RATE, "FLOAT")
    quiet, loud = (list(map(str, listen_to(tmp_path / name).events)) for name in ("quiet.wav", "loud.wav"))
    assert quiet == loud != []


def test_two_people_who_change_seats_keep_their_identities(scene_of):
    turns = [("female_1", -40), ("male_1", 40), ("female_2", 40), ("male_1", -40)]
    scene = scene_of(*[(voice, deg, 0.5 + 5 * n, 3.5 + 5 * n) for n, (voice, deg) in enumerate(turns)])
    assert speakers(scene) == ["p1", "p2", "p1", "p2"]


def test_a_talker_who_takes_over_without_a_pause_gets_an_event_of_their_own(scene_of):
    scene = scene_of(("female_1", -40, 0.5, 2.5), ("male_1", 40, 2.5, 5.5))
    assert speakers(scene) == ["p1", "p2"]
    assert scene.events[1].start_s == pytest.approx(2.5, abs=0.3)


def test_an_ignored_sound_draws_no_further_turn(scene_of):
    ringing = [("phone", 140, 0.5, 0.9), ("phone", 140, 2, 9)]
    assert not scene_of(*ringing, range_deg=90, settings={"listen_s": 1.8}).turns
    assert scene_of(*ringing, range_deg=90, settings={"listen_s": 1.8}, disable="tune_out").turns


def test_one_line_makes_a_sound_alarming_and_the_head_faces_it(scene_of, pack):
    folder = pack(a_pl="kind_of(phone, alarm).\nsetting(alarm_score, 0.3).")
    scene = scene_of(("phone", 75, 0.5, 6), range_deg=90, knowledge=folder)
    assert scene.turns[-1].to_deg == pytest.approx(75, abs=10)
    assert not any(event.ignored for event in scene.events)


def test_a_television_never_becomes_a_person(scene_of, pack):
    folder = pack(a_pl="appliance(television, speech, -40).")
    scene = scene_of(("female_1", -40, 0.5, 3.5), ("male_1", 30, 4.5, 7.5), knowledge=folder)
    assert [(event.ignored, event.speaker) for event in scene.events] == [(True, None), (False, "p1")]


def test_an_enrolled_person_is_called_by_name(scene_of, tmp_path):
    (folder := tmp_path / "team" / "Ada O'Neil").mkdir(parents=True)
    (folder / "a.flac").write_bytes(voice_file("female_2").read_bytes())
    enrol(VoiceModel.load(DEFAULT_VOICE_MODEL), read_people(folder.parent), 0, lambda _: None).save(
        tmp_path / "team.npz"
    )
    scene = scene_of(("female_1", -40, 0.5, 3.5), ("male_1", 30, 4.5, 7.5), models=tmp_path / "team.npz")
    assert speakers(scene) == ["Ada O'Neil", "p2"]
    run = open_run(tmp_path / "a.run")
    assert run.what_if().scene == scene
    assert "--model team.npz" in run.what_if(settings={"event_pause_s": 0.3}).reason


def test_the_report_s_identity_system_names_only_its_classes(tmp_path):
    scene = listen_to(BEHIND_THE_HEAD, system=IDENTITY_SYSTEM)
    assert [event.label for event in scene.events] == ["unknown", "female_speech"]
    (tmp_path / "a.xml").write_text(IDENTITY_SYSTEM.read_text().replace(">baby<", ">piano<"))
    with pytest.raises(TwoEarsError, match="IdentityKS class piano"):
        listen_to(BEHIND_THE_HEAD, system=tmp_path / "a.xml")
