"""The manual says what really happens: its examples run, its links lead somewhere, and it misses nothing."""

import re
import shlex
import shutil
from itertools import takewhile
from pathlib import Path

import numpy as np
import pytest
import soundfile
from refresh_doc_outputs import PAGES as TRANSCRIPTS
from refresh_doc_outputs import ROOT, refreshed
from seeing.conftest import photograph
from typer.main import get_command
from typer.testing import CliRunner

import twoears_expert
from twoears_expert.commands.app import app
from twoears_expert.frontend import Request
from twoears_expert.frontend.request import FEATURES
from twoears_expert.hearing.what import DEFAULT_SOUND_MODEL
from twoears_expert.sources.blueprint import COUNTERPARTS
from twoears_expert.world import open_world

MANUAL = sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))
PAGES = [*sorted(path.name for path in ROOT.glob("*.md")), "twoears_expert/data/CREDITS.md", *MANUAL]
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, *languages):
    return [body for language, body in _BLOCK.findall(text(page)) if language in languages]


def prose(page):
    return _BLOCK.sub("", text(page))


def quoted(page):
    return re.findall(r"`([^`\n]+)`", prose(page))


def command_lines(page):
    """The arguments of each `twoears` in the page's examples."""
    lines = re.findall(r"(?:^|\$ |\| )twoears (.*)", "".join(blocks(page, "", "sh")), re.MULTILINE)
    return [list(takewhile(lambda word: word not in "|>", shlex.split(line, True))) for line in lines]


def commands(group=None, words=()):
    for name, command in (group or get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*words, name))
        else:
            yield (*words, name), command


def twoears(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, (arguments, result.output)
    return result.output


def gist(page_text):
    """Measured numbers, which another processor may round the other way, are left out. So is padding."""
    return [re.sub(r"\d+\.\d+|(?<![:\w])\d+", "#", line).split() for line in page_text.splitlines()]


@pytest.fixture(scope="module")
def ears():
    """Three utterances, at 16 kHz."""
    with open_world(ROOT / "examples" / "behind_the_head.toml") as world:
        two = np.concatenate([block.audio for block in iter(world.read, None)])
    return np.concatenate([two, two[: round(4.4 * 16000)]])


@pytest.fixture
def folder(tmp_path, monkeypatch, ears):
    """The working folder, with the files that the examples take for granted."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copy(DEFAULT_SOUND_MODEL, "kitchen.npz")
    Path("scene.toml").write_text(blocks("docs/scenes.md", "toml")[0], encoding="utf-8")
    Path("yaw.csv").write_text(*blocks("docs/files.md", "csv"), encoding="utf-8")
    soundfile.write("meeting.wav", ears[: 2 * 16000], 16000)
    return tmp_path


@pytest.mark.parametrize("page", TRANSCRIPTS)
def test_commands_print_what_the_page_shows(page):
    assert text(page).count("\n$ twoears") > 2
    assert gist(text(page)) == gist(refreshed(text(page))), "Run tools/refresh_doc_outputs.py"


def test_the_transcripts_still_tell_their_stories():
    assert "to settle where s1 is" in text("README.md") and "The outcome flips" in text("README.md")
    tutorial = text("docs/tutorial.md")
    wrong, right = re.search(r"s1 at (\S+)° or \S+ \(unresolved\)  →  s1 at (\S+)°", tutorial).groups()
    assert abs(float(wrong)) < 90 < abs(float(right))
    assert (
        "The outcome flips" in tutorial and "Every clause and rule fired.\n4 of 4 tests passed." in tutorial
    )


# The examples of batches.md, live.md, report.md and scoring.md run among the tests of those features.
@pytest.mark.parametrize("page", ["commands", "concepts", "front-end", "scenes", "separation", "toolbox"])
def test_the_commands_run(page, folder):
    if page == "front-end":
        shutil.copy("meeting.wav", "talk.wav")
    assert [twoears(*line) for line in command_lines(f"docs/{page}.md")]


@pytest.mark.parametrize(
    ("page", "outcome"),
    [
        ("python", "scene.turns and results.passed"),
        ("toolbox", "left.shape == (99, 16)"),
        ("front-end", "found['itd'].shape == (99, 32) and len(new_frames)"),
        ("scenes", "block is None"),
        ("separation", "made.files['s1'].exists()"),
        ("sound-models", "scores['male_speech'] > scores['dog']"),
        ("speech-masks", "chances.shape[1] == 32"),
        ("voice-models", "model.likeness(first, third) > model.likeness(first, second)"),
    ],
)
def test_the_python_examples_run(page, outcome, folder, ears):
    second = ears[8000:24000]
    names = {
        "ears": ears,
        "audio": second[:, 0] if page == "speech-masks" else second,
        "microphone": [second],
    }
    exec("\n".join(blocks(f"docs/{page}.md", "python")), names)
    assert eval(outcome, names)


def test_the_example_of_seeing_finds_two_people():
    frame = photograph({"x": 80}, {"person": 1, "x": 240})
    names = {"video": [(tenths / 10, frame) for tenths in range(8)]}
    exec(*blocks("docs/seeing.md", "python"), names)
    assert names["first"].azimuth_deg * names["second"].azimuth_deg < 0


def test_the_example_pack_in_the_manual_is_clean(folder):
    (folder / "pack").mkdir()
    for suffix, language in [("pl", "prolog"), ("py", "python")]:
        (folder / "pack" / f"manual.{suffix}").write_text("\n".join(blocks("docs/knowledge.md", language)))
    assert twoears("check", "pack") == "No problems found.\n"


def test_every_example_of_a_command_is_well_formed():
    known = dict(commands())
    for line in (line for page in PAGES for line in command_lines(page)):
        words = tuple(line[: 2 if line[0] == "train" else 1])
        assert known[words].make_context(" ".join(words), line[len(words) :]).params


def test_the_page_of_commands_has_them_all():
    listed = re.findall(r"^\| `twoears ((?:train )?[a-z-]+)", text("docs/commands.md"), re.MULTILINE)
    assert sorted(listed) == sorted(" ".join(words) for words, _ in commands())


def test_every_public_name_is_documented_and_can_be_imported():
    for name in twoears_expert.__all__:
        assert getattr(twoears_expert, name).__name__ == name
        assert re.search(rf"`(twoears_expert\.)?{name}`", text("docs/python.md")), name


def test_the_toolbox_page_names_what_exists():
    assert set(COUNTERPARTS) <= set(quoted("docs/toolbox.md"))
    rows = re.findall(r"^\| `\w+` \|(.*)\|.*\|(.*)\|$", text("docs/toolbox.md"), re.MULTILINE)
    assert rows
    for requests, parameters in rows:
        assert set(re.findall(r"`(\w+)`", requests)) <= set(FEATURES)
        assert all(hasattr(Request, name) for name in re.findall(r"`(\w+)`", parameters.partition(";")[0]))


def test_every_path_that_is_named_exists():
    assert len([name for name in quoted("docs/papers.md") if "/" in name]) > 50
    ours = r"(kb|rules|examples|benchmarks|tools|tests|twoears_expert)/[\w/]*\.(py|pl|toml|xml|npz)"
    named = [
        *quoted("docs/papers.md"),
        *(n for page in MANUAL for n in quoted(page) if re.fullmatch(ours, n)),
    ]
    assert not [n for n in named if not ((ROOT / n).exists() or (ROOT / "twoears_expert" / n).exists())]


def test_the_readme_lists_every_page():
    assert not [page for page in MANUAL if f"]({page})" not in text("README.md").partition("## Manual")[2]]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings], path
