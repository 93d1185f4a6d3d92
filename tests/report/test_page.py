"""The page in a real browser, opened as a file."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from stage import RATE, talker

from twoears_expert import Listener, open_run
from twoears_expert.report import page as pages
from twoears_expert.report.page import write_report

BROWSER = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
NAME = '</script><img src=x onerror="alert(1)"> $a$ {{b}}'

pytestmark = pytest.mark.skipif(BROWSER is None, reason="needs Chromium: run tools/install_chromium.sh")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=OFFLINE)


@pytest.fixture
def visit(browser):
    """Whatever a test does, the page must report no error and ask for nothing."""
    page, trouble = browser.new_page(viewport={"width": 1440, "height": 900}), []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda happening: trouble.append(happening))
    page.on(
        "request",
        lambda request: request.url.startswith(("file:", "data:", "blob:")) or trouble.append(request),
    )

    def visit(path):
        page.goto(path.as_uri())
        page.wait_for_selector("body.ready")
        return page

    yield visit
    page.close()
    assert not trouble


@pytest.fixture(scope="module")
def demo_page(demo_path, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "demo.html"
    assert write_report(demo_path, path) == []
    return path


def test_every_event_and_turn_opens_its_explanation_with_the_clause(visit, demo_page, demo):
    page, scene = visit(demo_page), demo.scene()
    assert scene.events and scene.turns
    marks = [(f'[data-event="{n}"][data-part=bar]', event.id) for n, event in enumerate(scene.events)]
    marks += [(f'[data-turn="{n}"]', "the head") for n in range(len(scene.turns))]
    clauses = {str(clause.place): clause.text for clause in demo.record.knowledge.clauses.values()}
    for selector, subject in reversed(marks):
        page.click(selector)
        assert subject in page.locator(".say .text").first.inner_text()
        assert clauses[page.locator(".quote p").first.inner_text()] in page.text_content(".quote pre")
    page.click('[data-turn="0"]')
    page.locator(".say.rule").first.click()
    assert "@rule(" in page.text_content(".quote pre")


def test_the_keyboard_reaches_events_reasons_and_playback(visit, demo_page, demo):
    page, scene = visit(demo_page), demo.scene()
    starts_s = sorted([event.start_s for event in scene.events] + [turn.time_s for turn in scene.turns])
    page.keyboard.press("ArrowRight")
    assert float(page.input_value("#time")) == pytest.approx(starts_s[1], abs=0.051)
    assert page.locator(".list button").nth(1).get_attribute("aria-current")
    while not page.locator(".fold:focus").count():
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.locator(".say:visible").count() == 1
    page.locator("#time").focus()
    page.keyboard.press("Space")
    page.wait_for_function("start => time.valueAsNumber > start + 0.3", arg=starts_s[1])
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_attribute("aria-label", "Play")


def test_the_head_and_the_playhead_follow_the_clock(visit, demo_page, demo):
    def middle(selector):
        box = page.locator(selector).first.bounding_box()
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    page, event = visit(demo_page), demo.scene().events[0]
    time_s = round((event.start_s + event.end_s) / 2, 1)
    page.fill("#time", f"{time_s:g}")
    assert middle(".playhead")[0] == pytest.approx(middle('[data-event="0"][data-part=bar]')[0], abs=8)
    head_deg = np.interp(time_s, *np.transpose(demo.head_track()))
    for part, azimuth_deg in [
        ('[data-head="0"]', head_deg),
        (".sounding[data-part=body]", event.azimuth_deg),
    ]:
        right, down = middle(part) - middle(".above svg")
        assert np.degrees(np.arctan2(-right, -down)) == pytest.approx(azimuth_deg, abs=10)


def test_two_runs_share_a_clock_and_names_stay_text(visit, demo_path, pack, tmp_path, monkeypatch):
    named = pack(names_pl=f"known_as(Person, '{NAME}') :- person(Person).")
    with Listener(RATE, knowledge=named, run=tmp_path / "<i>live.run") as listener:
        listener.step(np.pad(talker(30), ((RATE // 2, RATE // 2), (0, 0))))
        listener.finish()
    monkeypatch.setattr(pages, "SHEET_S", 4)
    monkeypatch.setattr(pages, "LONGEST_SHEET_S", 4)
    (note,) = write_report([demo_path, tmp_path / "<i>live.run"], tmp_path / "pair.html")
    page = visit(tmp_path / "pair.html")
    left, right = page.locator(".run").all()
    assert "heard live" in note and "no audio" in right.locator(".note").inner_text()
    assert left.bounding_box()["x"] + left.bounding_box()["width"] <= right.bounding_box()["x"]
    left.locator('.sheet [data-event="0"][data-part=bar]').click()
    assert NAME in right.locator(".subject").inner_text() and not page.locator("img, i").count()
    page.select_option("#ear", "<i>live.run")
    assert page.is_disabled("#play")
    page.click("#later")
    with open_run(demo_path) as demo:
        last = len(demo.scene().events) - 1
    assert left.locator(f'.sheet [data-event="{last}"]').count() and page.inner_text("#clock") == "4.0 s"


def test_a_run_in_which_nothing_happens(visit, tmp_path):
    with Listener(48000, run=tmp_path / "a.run", keep_input=True) as listener:
        listener.step(np.zeros((48000, 2)))
    write_report(tmp_path / "a.run", tmp_path / "a.html")
    page = visit(tmp_path / "a.html")
    page.keyboard.press("ArrowRight")
    assert "breaks off" in page.inner_text("header") and "Nothing happened" in page.inner_text(".list")
