"""tools/refill_docs.py puts what the benchmarks print between the manual's markers."""

import runpy
from pathlib import Path

import pytest

from twoears_expert.errors import TwoEarsError

ROOT = Path(__file__).parents[1]
TOOL = runpy.run_path(str(ROOT / "tools" / "refill_docs.py"))
refill = TOOL["refill"]
SCRIPTS = {
    "echo": r"import sys, os; print('\n| 5° \\1 |', os.path.basename(sys.argv[1]), sys.argv[2:], '\n')",
    "broken": "print('| half a table |'); raise SystemExit(1)",
    "mute": "",
}


def block(command, body="old\n"):
    return f"<!-- benchmarks/{command} -->\n{body}<!-- end -->\n"


def echoed(*arguments):
    return f"| 5° \\1 | my data {list(arguments)}\n"


@pytest.fixture
def project(tmp_path):
    for folder in ("docs", "benchmarks", "my data"):
        (tmp_path / folder).mkdir()
    for name, code in SCRIPTS.items():
        (tmp_path / "benchmarks" / f"{name}.py").write_text(code, encoding="utf-8")

    def run(pages, *names):
        paths = {name: tmp_path / "docs" / f"{name}.md" for name in pages}
        for name, text in pages.items():
            paths[name].write_text(text, encoding="utf-8")
        failed = refill(tmp_path, tmp_path / "my data", names)
        return failed, {path.stem: path.read_text(encoding="utf-8") for path in (tmp_path / "docs").iterdir()}

    return run


def test_blocks_are_replaced_and_the_rest_is_kept(project):
    page = "# Title\n{}between\n<!-- a remark -->\n{}after\n"
    before = page.format(block("echo.py", ""), block("echo.py --only 'a b' c", "old\n\nolder\n"))
    after = page.format(
        block("echo.py", echoed()), block("echo.py --only 'a b' c", echoed("--only", "a b", "c"))
    )
    assert project({"page": before}) == ([], {"page": after})


def test_a_failure_keeps_its_figures_and_the_others_go_on(project):
    failing = block("broken.py") + block("mute.py")
    failed, pages = project({"page": failing + block("echo.py")})
    assert failed == ["benchmarks/broken.py", "benchmarks/mute.py"]
    assert pages == {"page": failing + block("echo.py", echoed())}


def test_names_choose_pages_or_scripts(project):
    old, new = block("echo.py"), block("echo.py", echoed())
    assert project({"one": old, "two": old}, "docs/two.md") == ([], {"one": old, "two": new})
    assert project({"one": old, "two": block("mute.py")}, "echo") == (
        [],
        {"one": new, "two": block("mute.py")},
    )
    with pytest.raises(TwoEarsError, match=r"called three\. Choose from echo, one, two"):
        project({"one": old, "two": old}, "three")


def test_an_unclosed_block_does_not_swallow_the_text_up_to_the_next(project):
    with pytest.raises(TwoEarsError, match=r"mute\.py needs a line"):
        project({"page": "<!-- benchmarks/mute.py -->\nprose\n" + block("echo.py")})


def test_a_missing_data_folder_is_named(tmp_path):
    with pytest.raises(TwoEarsError, match=r"no folder .*nowhere"):
        refill(tmp_path, tmp_path / "nowhere")


def test_the_manual_quotes_only_scripts_that_exist():
    scripts = {command.split()[0] for _, command in TOOL["_chosen"](ROOT, set())}
    assert scripts and all((ROOT / script).is_file() for script in scripts)
