"""The report as a reader meets it."""

import csv
import json
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import Page, expect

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
