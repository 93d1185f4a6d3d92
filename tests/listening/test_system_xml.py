from pathlib import Path

import pytest
from stage import RATE, perform

from twoears_expert import Listener, TwoEarsError, open_run

EXAMPLE = Path(__file__).parents[2] / "examples" / "localisation_system.xml"


def edited(tmp_path, old, new):
    assert old in EXAMPLE.read_text()
    path = tmp_path / "system.xml"
    path.write_text(EXAMPLE.read_text().replace(old, new))
    return path


def test_a_system_from_xml_turns_and_settles_a_source(tmp_path):
    scene, _ = perform(Listener(RATE, (-90, 90), system=EXAMPLE, run=tmp_path / "x.run"), 150)
    assert [source.azimuth_deg for source in scene.sources] == [pytest.approx(150, abs=5)]
    run = open_run(tmp_path / "x.run")
    assert run.ask("fired(turn_at_random)")
    assert run.what_if().scene == scene


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("GmmLocationKS", "FactorialSourceModelKS", "no counterpart of FactorialSourceModelKS"),
        ("<sink>turn", "<sink>trun", "Did you mean turn"),
        ('Mode="add"', 'Mode="append"', "no binding mode append"),
        ("</blackboardsystem>", "", "not plain, well-formed XML"),
        ("<blackboardsystem>", '<!DOCTYPE a [<!ENTITY b "c">]><blackboardsystem>', "not plain"),
        ('Event="AgendaEmpty"', "", "never raises"),
    ],
)
def test_mistakes_are_named(tmp_path, old, new, message):
    with pytest.raises(TwoEarsError, match=message):
        Listener(RATE, system=edited(tmp_path, old, new))
