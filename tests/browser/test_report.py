"""The report as a reader meets it."""

import csv
import json
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import Browser, Page, expect

Glassbot = Callable[..., None]
OpenReport = Callable[[str], Page]

TRAINING = {
    "machine": ["light-mealy", "--set", "budget.generations=30"],
    "recurrent": ["light-net"],
    "layered": ["light-net", "--set", 'controller={kind="layered"}', "--set", "budget.generations=30"],
    "rbf": ["maze-rbf", "--set", "budget.generations=30"],
    "q-table": ["maze-q", "--set", "budget.evaluations=500"],
}
LIT_RULE = "#rules li.lit"
# In CSS pixels: 210 mm, less two margins of 15 mm.
A4_TEXT_WIDTH = 680


def train(glassbot: Glassbot, kind: str, *more: str) -> None:
    glassbot("train", *TRAINING[kind], "--set", "test.trials=200", "--out", "run", *more)


def lights_another_rule(page: Page, trial: int) -> bool:
    """Plays a trial until another rule than its first is lit, or to its end."""
    page.locator("#trial").select_option(index=trial)
    first_rule = page.locator(LIT_RULE).get_attribute("data-rule")
    first_pose = page.locator(".robot").get_attribute("transform")
    page.get_by_role("button", name="Play").click()
    seen = page.wait_for_function(
        """([selector, first]) => {
            const lit = document.querySelector(selector);
            return lit === null ? "the end" : lit.dataset.rule !== first && "another rule";
        }""",
        arg=[LIT_RULE, first_rule],
    )
    assert page.locator(".robot").get_attribute("transform") != first_pose
    return bool(seen.json_value() == "another rule")


@pytest.mark.parametrize("kind", TRAINING)
def test_playing_moves_the_robot_and_the_lit_rule(glassbot: Glassbot, open_report: OpenReport, kind: str) -> None:
    train(glassbot, kind)
    page = open_report("run")
    assert page.locator(LIT_RULE).evaluate("row => getComputedStyle(row).backgroundColor") != "rgba(0, 0, 0, 0)"
    # A trial may keep to one rule throughout, but not every trial does.
    assert any(lights_another_rule(page, trial) for trial in range(page.locator("#trial option").count()))

    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_the_lit_state_and_rule_are_those_of_the_trace(
    glassbot: Glassbot, open_report: OpenReport, tmp_path: Path
) -> None:
    train(glassbot, "machine", "--set", "test.trials=1")
    glassbot("eval", "run/controller.toml", "run/experiment.toml", "--test", "--trace", "trace.csv")
    steps = list(csv.DictReader((tmp_path / "trace.csv").read_text().splitlines()))[:-1]
    changes = [now for before, now in pairwise(steps) if now["rule"] != before["rule"]]
    assert changes
    page = open_report("run")
    for step in [steps[0], *changes[:8], steps[-1]]:
        page.get_by_role("slider").fill(step["step"])
        expect(page.locator(f"{LIT_RULE} b")).to_have_text(step["rule"])
        expect(page.locator("#graph [data-state].lit text")).to_have_text(step["state"])
        expect(page.locator("#graph [data-from].lit path").first).to_be_attached()
        seeing = sum(float(step[eye]) > 0 for eye in ["left", "right"])
        expect(page.locator(".sensor.senses")).to_have_count(seeing)


def test_the_keyboard_chooses_plays_and_scrubs(glassbot: Glassbot, open_report: OpenReport) -> None:
    train(glassbot, "rbf")
    page = open_report("run")
    clock, press = page.locator("#clock"), page.keyboard.press

    def tab_to(name: str) -> None:
        for _ in range(20):
            press("Tab")
            if page.evaluate("document.activeElement.id") == name:
                return
        pytest.fail(f"Tab never reaches {name}")

    first_pose = page.locator(".robot").get_attribute("transform")
    tab_to("trial")
    press("ArrowDown")
    assert page.locator(".robot").get_attribute("transform") != first_pose
    tab_to("zoom")
    width = page.locator(".robot .body").first.evaluate("body => body.getBoundingClientRect().width")
    press("Space")
    assert page.locator(".robot .body").first.evaluate("body => body.getBoundingClientRect().width") > 3 * width
    tab_to("play")
    press("Space")
    expect(clock).not_to_contain_text("step 0 ")
    tab_to("scrub")
    press("Home")
    press("ArrowRight")
    expect(clock).to_contain_text("step 1 of")
    expect(page.locator("#play")).to_have_text("Play")
    press("End")
    expect(page.locator("#now")).to_contain_text("The trial has")


def test_a_name_full_of_markup_shows_as_text(glassbot: Glassbot, open_report: OpenReport) -> None:
    name = "</script><b>\"'&amp;<!--"
    train(glassbot, "machine", "--set", f"name={json.dumps(name)}")
    page = open_report("run")
    expect(page.locator("h1")).to_have_text(name)
    expect(page.locator("h1 *")).to_have_count(0)
    expect(page).to_have_title(name)
    expect(page.locator(LIT_RULE)).to_have_count(1)


def test_a_figure_saves_from_the_page_as_the_file_in_the_folder(
    glassbot: Glassbot, open_report: OpenReport, tmp_path: Path
) -> None:
    train(glassbot, "machine")
    page = open_report("run")
    with page.expect_download() as saving:
        page.locator("#learning-curve").get_by_role("link").click()
    assert saving.value.suggested_filename == "learning-curve.svg"
    saved = ElementTree.canonicalize(from_file=saving.value.path())
    assert saved == ElementTree.canonicalize(from_file=tmp_path / "run/plots/learning-curve.svg")


def test_a_crash_ends_with_its_rule_lit_and_named_and_the_contact_marked(
    glassbot: Glassbot, open_report: OpenReport, tmp_path: Path
) -> None:
    rules = "left,front,right,left_motor,right_motor\n*,NOWHERE,*,500,500\n*,*,*,400,400\n"
    (tmp_path / "rules.csv").write_text(rules)
    glassbot("check", "rules.csv", "maze-rbf", "--out", "found", status=1)
    page = open_report("found")
    expect(page.locator(".contact")).to_be_hidden()
    page.get_by_role("slider").press("End")
    expect(page.locator(f"{LIT_RULE} b")).to_have_text("2")
    expect(page.locator("#now")).to_contain_text("touched a wall")
    expect(page.locator("#now")).to_contain_text("Rule 2")
    expect(page.locator(".contact")).to_be_visible()


def test_space_plays_after_scrubbing(glassbot: Glassbot, open_report: OpenReport) -> None:
    train(glassbot, "rbf")
    page = open_report("run")
    page.locator("#speed").select_option("0.25")
    page.get_by_role("slider").click(position={"x": 12, "y": 8})
    scrolled = page.evaluate("scrollY")
    for label in ["Pause", "Play"]:
        page.keyboard.press("Space")
        expect(page.locator("#play")).to_have_text(label)
    assert page.evaluate("scrollY") == scrolled


def test_menu_and_replay_agree_after_going_back(glassbot: Glassbot, browser: Browser, tmp_path: Path) -> None:
    train(glassbot, "rbf")
    glassbot("report", "run")
    with browser.new_page() as page:
        page.goto((tmp_path / "run/report.html").as_uri())
        page.locator("#trial").select_option(index=1)
        page.get_by_role("slider").press("End")
        page.goto((tmp_path / "run/plots/failures.svg").as_uri())
        page.go_back()
        # A browser restores a form just after the page has loaded.
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        expect(page.locator("#clock")).to_contain_text(f"step {page.get_by_role('slider').input_value()} of")
        route = page.locator(".route").get_attribute("points")
        page.locator("#trial").dispatch_event("change")
        assert page.locator(".route").get_attribute("points") == route


@pytest.mark.parametrize("folder", ["run", "study"])
def test_nothing_is_cut_off_on_a4(glassbot: Glassbot, open_report: OpenReport, tmp_path: Path, folder: str) -> None:
    if folder == "run":
        train(glassbot, "rbf")
    else:
        tests = ["a_test_with_a_long_name", "another_test_with_a_long_name"]
        kinds = ["score", "success_rate", "crash_rate", "mean_steps", "mean_zones", "trials"]
        measures = json.dumps([f"{test}.{kind}" for test in tests for kind in kinds])
        (tmp_path / "s.toml").write_text(
            f"task = 'maze-rbf'\nseeds = 3\nmeasures = {measures}\nbudget.evaluations = 100\nset.test.trials = 10\n"
            + "".join(f"tests.{test}.trials = 10\n" for test in tests)
            + "[[figures]]\nshow = 'best'\n[[figures]]\nshow = 'runs'\n"
        )
        glassbot("study", "s.toml", "--out", "study")
    page = open_report(folder)
    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 1000})
    cut_off = page.evaluate(
        """() => [...document.querySelectorAll("html, .scrolls, pre, #rules, td, th")]
            .filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.textContent.slice(0, 80))"""
    )
    assert cut_off == []
