"""The studio as a student meets it."""

import json
import math
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
import tomllib
from playwright.sync_api import Page, expect
from studio import ROOT, WALL_FOLLOWER, Studio, go_to, on_screen, stroke, use_tool

SMALL_TASK = """\
# My room.
base = "maze-best"
robot = "e-puck"
budget.generations = 3
test.trials = 200

[arena]
bounds = [0, 0, 0.8, 0.6] # metres
steps = 300
walls = [
    { box = [0.39, 0, 0.41, 0.2] }, # the low wall
    # The pillar.
    { circle = [0.6, 0.4, 0.04] }, # round
]
zones = [{ box = [0.6, 0, 0.8, 0.2] }]
"""
LIT = "#rules-editor .lit"


def eventually(page: Page, holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        page.wait_for_timeout(30)


def arena(studio: Studio) -> Any:
    return tomllib.loads(studio.read("task.toml"))["arena"]


def begin(page: Page, studio: Studio, rules: str = "", task: str = SMALL_TASK) -> None:
    """Another program writes the files, and the page follows."""
    if rules:
        studio.write("controller.rules", rules)
    studio.write("task.toml", task)
    expect(page.locator("#floor")).to_be_visible()


def figures(page: Page) -> list[int]:
    expect(page.locator("#results")).to_be_visible()
    expect(page.locator("#results")).not_to_have_class("stale")
    return [
        int((page.locator(f"#{name}").get_attribute("title") or "").split()[0]) for name in ["succeeded", "crashed"]
    ]


def command(page: Page, name: str) -> str:
    expect(page.locator("#command")).to_contain_text(f"glassbot {name} ")
    return page.locator("#command").inner_text()


def test_from_an_empty_folder_to_code_and_each_command_does_the_same(page: Page, studio: Studio) -> None:
    page.get_by_role("button", name="Draw your own maze").click()
    expect(page.locator("#floor")).to_be_visible()
    stroke(page, (0.41, 0.02), (0.39, 0.58))
    eventually(page, lambda: arena(studio).get("walls") == [{"box": [0.39, -0.01, 0.41, 0.61]}])
    # Only so that the test is quick.
    studio.write(
        "task.toml",
        studio.read("task.toml").replace("steps = 2.5e8", "generations = 3").replace("[test]", "[test]\ntrials = 200"),
    )

    page.get_by_role("link", name="Next: train").click()
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.locator("#train-status")).to_contain_text("Done")
    expect(page.locator("#curve > svg")).to_be_visible()
    expect(page.locator("#leader-rules .lit")).to_have_count(1)
    studio.run(command(page, "train").replace("runs/1", "again"))
    assert studio.read("again/controller.toml") == studio.read("runs/1/controller.toml")

    page.get_by_role("link", name="Next: read").click()
    shown = figures(page)
    evaluate = command(page, "eval")
    for controller in ["controller.rules", "runs/1/controller.toml"]:
        summary = studio.run(evaluate.replace("controller.rules", controller))
        assert [summary["trials"], summary["successes"], summary["crashes"]] == [1000, *shown]

    go_to(page, "Export")
    page.get_by_label("Code for").select_option("c")
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as saving:
        page.get_by_role("button", name="Download export/c/controller.c").click()
    studio.run(command(page, "export").replace("export/c", "code"))
    assert (
        Path(saving.value.path()).read_text()
        == studio.read("export/c/controller.c")
        == studio.read("code/controller.c")
    )


def test_each_tool_writes_its_shape_and_undo_brings_back_the_text(page: Page, studio: Studio) -> None:
    begin(page, studio)
    drawn: list[tuple[str, list[tuple[float, float]], str, Any]] = [
        ("Wall", [(0, 0.4), (0.2, 0.6)], "walls", {"segment": [0, 0.4, 0.2, 0.6], "width": 0.02}),
        ("Block", [(0.41, 0.41), (0.59, 0.59)], "walls", {"box": [0.4, 0.4, 0.6, 0.6]}),
        ("Zone", [(0.3, 0.5)], "zones", {"box": [0.2, 0.4, 0.4, 0.6]}),
        ("Start", [(0.11, 0.09), (0.11, 0.3)], "starts", [0.1, 0.1, 90]),
        ("Light", [(0.71, 0.29)], "lights", {"at": [0.7, 0.3]}),
    ]
    for tool, places, key, shape in drawn:
        use_tool(page, tool)
        stroke(page, *places)
        eventually(page, lambda key=key, shape=shape: arena(studio).get(key, [None])[-1] == shape)
    use_tool(page, "Line")
    stroke(
        page, *[(0.25 + 0.15 * math.cos(turn / 2), 0.3 + 0.15 * math.sin(turn / 2)) for turn in range(13)], (0.4, 0.3)
    )
    eventually(page, lambda: arena(studio).get("track", {}).get("closed"))
    assert tomllib.loads(studio.read("task.toml"))["test"]["starts"] == "arena"

    use_tool(page, "Move")
    stroke(page, (0.4, 0.05), (0.2, 0.05), (0.6, 0.05))
    eventually(page, lambda: "    { box = [0.59, 0, 0.61, 0.2] }, # the low wall\n" in studio.read("task.toml"))
    page.get_by_label("Height (cm)").last.fill("12.5")
    page.keyboard.press("Enter")
    eventually(page, lambda: arena(studio)["walls"][0] == {"box": [0.59, 0, 0.61, 0.125]})
    use_tool(page, "Erase")
    stroke(page, (0.63, 0.385))
    eventually(page, lambda: "circle" not in studio.read("task.toml"))
    edited = studio.read("task.toml")
    assert all(comment in edited for comment in re.findall("#.*", SMALL_TASK))
    studio.run("glassbot show task.toml")

    for _ in range(9):
        page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    assert studio.read("task.toml") == SMALL_TASK
    for _ in range(9):
        page.keyboard.press("Control+Shift+Z")
    eventually(page, lambda: studio.read("task.toml") == edited)


def test_the_keyboard_draws_moves_and_deletes(page: Page, studio: Studio) -> None:
    begin(page, studio)
    page.locator("#floor").focus()
    for key in ["ArrowUp", "Enter", "ArrowUp", "Enter"]:
        page.keyboard.press(key)
    eventually(page, lambda: arena(studio)["walls"][-1] == {"box": [0.19, 0.19, 0.21, 0.41]})
    page.get_by_label("Selected").select_option("Wall 3")
    page.locator("#floor").press("ArrowRight")
    eventually(page, lambda: arena(studio)["walls"][-1] == {"box": [0.39, 0.19, 0.41, 0.41]})
    page.keyboard.press("Delete")
    eventually(page, lambda: studio.read("task.toml") == SMALL_TASK)


def test_a_goal_a_robot_and_a_formula_are_chosen_and_bad_ones_are_explained(page: Page, studio: Studio) -> None:
    begin(page, studio, WALL_FOLLOWER)
    before = figures(page)
    page.get_by_text("Formulas").click()
    page.get_by_label("A trial succeeds if").fill("not crashd")
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_contain_text("crashd")
    page.get_by_label("A trial succeeds if").fill("not crashed")
    page.keyboard.press("Enter")
    eventually(page, lambda: sum(figures(page)) == 1000 != sum(before))

    page.get_by_label("Width (cm)").fill("0")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("x0 < x1")
    expect(page.get_by_label("Width (cm)")).to_have_value("80")

    page.get_by_label("Goal").select_option(label="Explore the floor")
    expect(page.locator("#task-words")).to_contain_text("covers 50%")
    page.locator("#robot").select_option("thymio")
    eventually(page, lambda: tomllib.loads(studio.read("task.toml"))["robot"] == "thymio")
    expect(page.get_by_label("Time limit")).to_have_value("38.4")
    assert "# the low wall" in studio.read("task.toml")


def test_coming_back_to_a_goal_gives_the_task_back(page: Page, studio: Studio) -> None:
    page.get_by_text("Draw your own maze").click()
    page.locator("#robot").select_option("thymio")
    eventually(page, lambda: "thymio" in studio.read("task.toml"))
    before = studio.read("task.toml")
    page.get_by_label("Goal").select_option(label="Reach the light")
    expect(page.locator("#notice")).to_contain_text("The robot is now turtlebot3")
    assert "[budget]" in studio.read("task.toml")
    page.get_by_label("Goal").select_option(label="Visit every zone")
    eventually(page, lambda: studio.read("task.toml") == before)
    expect(page.locator("#notice")).to_be_hidden()


def test_rules_are_marked_scored_replayed_and_probed(page: Page, studio: Studio) -> None:
    begin(page, studio)
    go_to(page, "Rules")
    editor = page.get_by_role("textbox", name="Rules")
    editor.fill("if frnt < 5 cm: spin right\notherwise: forward\n")
    expect(page.locator("#rules-editor mark")).to_have_text("frnt")
    expect(page.locator("#rules-fault")).to_contain_text("front")
    editor.fill("otherwise: forward\n")
    assert figures(page)[1] > 800
    expect(page.locator("#trials button").first).to_contain_text("Crashed")
    editor.fill("# Turn away.\nif front < 4 cm: spin right\notherwise: forward\n")
    eventually(page, lambda: figures(page)[1] < 800)
    assert page.locator("#paths").evaluate("it => it.getContext('2d').getImageData(0, 0, 300, 300).data.some(Boolean)")

    # The lit line follows the rule that the command line traces.
    row = page.locator("#trials button").last
    trial = int(row.locator("small").inner_text().split()[1])
    row.click()
    expect(page.locator("#stage-title")).to_contain_text(f"Trial {trial},")
    studio.run(f"glassbot eval controller.rules task.toml --test --trials {trial + 1} --trace trace.csv")
    header, *rows = [line.split(",") for line in studio.read("trace.csv").splitlines()]
    steps = [dict(zip(header, row, strict=True)) for row in rows if row[0] == str(trial)][:-1]
    for step in {step["rule"]: step for step in steps}.values():
        page.get_by_role("slider").fill(step["step"])
        expect(page.locator(LIT)).to_contain_text({"1": "spin right", "2": "otherwise"}[step["rule"]])

    # Facing east, the front sensors are 3 cm ahead of the centre and look 17 degrees aside.
    page.get_by_role("slider").fill("0")
    stroke(page, (float(steps[0]["x"]), float(steps[0]["y"])), (0.2, 0.4))
    expect(page.locator("#stage-title")).to_have_text("Here the rule on line 3 would fire")
    handle = page.locator("#scene .turn")
    handle.hover()
    page.mouse.down()
    page.mouse.move(*on_screen(page, 0, 0.4))
    page.mouse.up()
    expect(page.locator("#scene .robot")).to_have_attribute("transform", re.compile(r"rotate\(-?0\)"))
    stroke(page, (0.2, 0.4), (0.8 - 0.03 - 0.03 * math.cos(math.radians(17)), 0.3))
    expect(page.locator(LIT)).to_contain_text("spin right")
    expect(page.locator("#gauges div", has_text="front")).to_contain_text(re.compile(r"(2\.[89]|3|3\.[12]) cm"))


def test_a_check_shows_its_crash_and_only_beside_its_own_rules(page: Page, studio: Studio) -> None:
    begin(page, studio, "otherwise: forward\n")
    go_to(page, "Check")
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.locator("#verdict-title")).to_have_text("It can crash")
    expect(page.locator("#tolerances")).to_contain_text("latency")
    assert page.locator("#verdict-reason").inner_text() == studio.run(command(page, "check"))["reason"]
    page.get_by_role("button", name="Watch the crash").click()
    expect(page.locator("#scene .contact")).to_be_visible()
    expect(page.locator("#crash-rules .lit")).to_have_text("otherwise: forward")
    page.reload()
    expect(page.locator("#verdict-title")).to_have_text("It can crash")
    studio.write("task.toml", "score.total = 'steps'\n" + studio.read("task.toml"))
    page.reload()
    expect(page.locator("#verdict-title")).to_have_text("It can crash")
    studio.write("controller.rules", "otherwise: stop\n")
    expect(page.locator("#verdict")).to_be_hidden()


def test_training_is_watched_stopped_kept_and_resumed_after_a_kill(page: Page, studio: Studio) -> None:
    begin(page, studio, WALL_FOLLOWER, SMALL_TASK.replace("generations = 3", "generations = 1000000"))
    go_to(page, "Train")
    page.get_by_role("button", name="Train again").click()
    expect(page.locator("#scene .robot")).to_be_visible()
    # The job goes on without the page, and does not hold up other work.
    page.reload()
    go_to(page, "Rules")
    figures(page)
    assert "still running" in studio.sync(change="check")[1]["error"]
    go_to(page, "Train")
    page.get_by_role("button", name="Stop and keep").click()
    expect(page.locator("#train-status")).to_contain_text("The best so far is kept")
    assert studio.read("earlier/1-controller.rules") == WALL_FOLLOWER != studio.read("controller.rules")
    studio.run("glassbot eval controller.rules task.toml")

    stopped_at = len(studio.read("runs/1/history.csv"))
    task = studio.read("task.toml")
    for text, can_resume in [("score.total = 'steps'\n" + task, False), ("# Saved again.\n" + task, True)]:
        studio.write("task.toml", text)
        assert studio.sync()[1]["can_resume"] == can_resume
    studio.kill()
    studio.start()
    page.goto(studio.url + "#train")
    page.get_by_role("button", name="Go on with the last run").click()
    page.get_by_role("button", name="Stop and keep").click()
    expect(page.locator("#train-status")).to_contain_text("The best so far is kept")
    assert len(studio.read("runs/1/history.csv")) > stopped_at


def test_a_second_tab_another_program_and_a_killed_server_lose_nothing(page: Page, studio: Studio) -> None:
    begin(page, studio, WALL_FOLLOWER)
    go_to(page, "Rules")
    other = page.context.new_page()
    other.goto(studio.url + "#rules")
    other.get_by_role("textbox", name="Rules").fill("otherwise: spin left\n")
    editor = page.get_by_role("textbox", name="Rules")
    expect(editor).to_have_value("otherwise: spin left\n")
    other.close()
    (studio.folder / "controller.rules").write_bytes("\ufeffotherwise: backward\r\n".encode())
    expect(editor).to_have_value("otherwise: backward\n")

    studio.kill()
    editor.fill("otherwise: stop # typed too late\n")
    expect(page.locator("#offline")).to_be_visible()
    studio.write("controller.rules", "otherwise: forward # written meanwhile\n")
    studio.start()
    page.goto(studio.url + "#rules")
    expect(page.locator("#notice")).to_contain_text("earlier/1-controller.rules")
    assert "typed too late" in studio.read("controller.rules")
    assert "written meanwhile" in studio.read("earlier/1-controller.rules")


def test_a_broken_task_is_marked_and_mended_in_the_page(page: Page, studio: Studio) -> None:
    begin(page, studio)
    studio.write("task.toml", SMALL_TASK.replace("steps", "stepz"))
    expect(page.locator("#task-editor .faulty")).to_have_text("stepz = 300")
    page.get_by_role("textbox", name="The task as text").fill(SMALL_TASK)
    expect(page.locator("#problem")).to_be_hidden()
    assert studio.read("task.toml") == SMALL_TASK


def test_the_gallery_has_every_preset_and_a_drawing_keeps_the_arena_that_is_shown(page: Page, studio: Studio) -> None:
    presets = {path.stem for path in (ROOT / "crates/formats/presets/tasks").iterdir()}
    expect(page.locator(".gallery b")).to_have_count(len(presets))
    assert set(page.locator(".gallery b").all_inner_texts()) == presets
    card = page.get_by_role("button", name=re.compile("^explore"))
    eventually(page, lambda: card.locator("img").evaluate("picture => picture.naturalWidth"))
    card.click()
    expect(page.locator("#floor")).to_be_visible()
    preset = studio.run(command(page, "init").split(" --out")[0])["text"]
    assert studio.read("task.toml") == preset
    page.get_by_label("Time limit").fill("64")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("this one alone")
    assert arena(studio)["steps"] == 500 and arena(studio)["walls"] and studio.read("earlier/1-task.toml") == preset


@pytest.mark.parametrize("names", [["small-maze.txt"], ["room.yaml", "room.pgm"], ["room.pgm"]], ids=" ".join)
def test_a_dropped_arena_is_imported_as_the_command_does(page: Page, studio: Studio, names: list[str]) -> None:
    page.locator("#files").set_input_files([ROOT / "tests/data/arenas" / name for name in names])
    if names == ["room.pgm"]:
        page.get_by_label("Width of the whole picture").fill("300")
        page.get_by_role("button", name="Import").click()
    expect(page.locator("#floor")).to_be_visible()
    studio.run(command(page, "import").replace("task.toml", "same.toml"))
    assert studio.read("task.toml") == studio.read("same.toml")


def test_the_advice_on_a_picture_of_a_line_can_be_followed(page: Page, studio: Studio) -> None:
    def open_as(kind: str) -> None:
        page.locator("#files").set_input_files(ROOT / "tests/data/cases/arenas/ring.png")
        page.get_by_label("It shows").select_option(label=kind)
        page.get_by_role("button", name="Import").click()

    open_as("walls")
    expect(page.locator("#notice")).to_contain_text("again under New task, and choose “a line to follow”")
    expect(page.locator("#notice")).not_to_contain_text("option")
    page.get_by_role("link", name="New task").click()
    open_as("a line to follow")
    eventually(page, lambda: "track" in arena(studio))


def test_dropped_rules_and_measurements_join_the_task_and_a_bad_file_changes_nothing(
    page: Page, studio: Studio
) -> None:
    begin(page, studio)
    page.locator("#files").set_input_files({"name": "bad.wbt", "mimeType": "", "buffer": b"\x00\x01"})
    expect(page.locator("#notice")).to_contain_text("imported/bad.wbt")
    assert studio.read("task.toml") == SMALL_TASK
    page.locator("#files").set_input_files(ROOT / "tests/data/rules/wall-follower.csv")
    expect(page.get_by_role("textbox", name="Rules")).to_have_value(re.compile("otherwise"))
    page.locator("#files").set_input_files(ROOT / "tests/data/calibration.csv")
    expect(page.locator("#notice")).to_contain_text("has these measurements")
    assert "sensor_models" in studio.read("task.toml") and "# the low wall" in studio.read("task.toml")


def test_users_text_stays_text(page: Page, studio: Studio) -> None:
    markup = "<img src=x id=injected>"
    begin(page, studio, f"# {markup}\n{markup}\n", f"name = {json.dumps(markup)}\n{SMALL_TASK}")
    go_to(page, "Rules")
    expect(page.locator("#rules-editor .comment")).to_have_text(f"# {markup}")
    page.locator("#files").set_input_files({"name": f"{markup}.doc", "mimeType": "", "buffer": b"x"})
    expect(page.locator("#notice")).to_contain_text(markup)
    expect(page.locator("#injected")).to_have_count(0)


def test_every_step_fits_a_tablet_and_dark_is_remembered(page: Page, studio: Studio) -> None:
    begin(page, studio, WALL_FOLLOWER)
    page.get_by_role("button", name="light and dark").click()
    page.set_viewport_size({"width": 768, "height": 1024})
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 23, 29)")
    for step in ["Arena", "Train", "Rules", "Check", "Export"]:
        go_to(page, step)
        expect(page.locator("#floor")).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") <= 768


@pytest.mark.parametrize(
    "walls",
    [
        "[arena]\nbounds = [0, 0, 1, 1]\nsteps = 9\nwalls = [\n  # a\n  { W1 }, # b\n  { W2 } # c\n]\n",
        "arena = { bounds = [0, 0, 1, 1], steps = 9, walls = [{ W1 }, { W2 }] } # a\n",
        "arena.bounds = [0, 0, 1, 1] # a\narena.steps = 9\narena.walls = [{ W1 }, { W2 }] # b\n",
        "[arena]\nbounds = [0, 0, 1, 1]\nsteps = 9\n# a\n[[arena.walls]]\nW1 # b\n[[arena.walls]]\nW2 # c\n",
        "# a\n[[arena]] # b\nbounds = [0, 0, 1, 1]\nsteps = 9\nwalls = [{ W1 }, { W2 }]",
    ],
    ids=["lines", "inline", "dotted", "sections", "list"],
)
def test_edits_keep_the_comments_of_a_task_in_any_style(studio: Studio, walls: str) -> None:
    first, second, third = [{"circle": [x, 0.5, 0.05]} for x in (0.25, 0.5, 0.75)]
    walls = walls.replace("W1", f"circle = {first['circle']}").replace("W2", f"circle = {second['circle']}")
    text = "# Mine.\nbase = 'maze-rbf' # my base\n" + re.sub("# (.)", r"# remark \1", walls)
    (studio.folder / "task.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    steps = [
        ({"edit": "add", "key": "walls", "value": third}, [first, second, third]),
        ({"edit": "put", "key": "walls", "index": 1, "value": first}, [first, first, third]),
        ({"edit": "put", "key": "walls", "index": 0}, [first, third]),
        ({"edit": "goal", "name": "explore"}, [first, third]),
        ({"edit": "put", "key": "walls", "index": 1}, [first]),
    ]
    for edit, expected in steps:
        status, reply = studio.sync(change="edit", edits=[edit], version=studio.sync()[1]["task"]["version"])
        assert status == 200, reply
        assert arena(studio)["walls"] == expected
        assert sorted(re.findall("#.*", studio.read("task.toml"))) == sorted(re.findall("#.*", text))
    assert tomllib.loads(studio.read("task.toml"))["robot"] == "e-puck-paper"


def test_a_net_is_scored_and_turned_into_rules(page: Page, studio: Studio) -> None:
    begin(page, studio, task="base = 'maze-rbf'\nbudget.generations = 2\ntest.trials = 50\narena.steps = 50")
    go_to(page, "Train")
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.locator("#train-status")).to_contain_text("Done")
    go_to(page, "Rules")
    assert "weights.toml" in command(page, "eval")
    page.get_by_role("button", name="Turn it into rules").click()
    expect(page.get_by_role("textbox", name="Rules")).to_have_value(re.compile("otherwise"))
    assert (studio.folder / "earlier/1-weights.toml").exists()


def test_rules_of_another_robot_are_pointed_out(page: Page, studio: Studio) -> None:
    begin(page, studio, WALL_FOLLOWER)
    go_to(page, "Rules")
    figures(page)
    expect(page.locator("#rules-note")).to_be_hidden()
    studio.run("glassbot export controller.rules --task maze-rbf --to rules --out paper")
    studio.write("controller.rules", studio.read("paper/controller.rules"))
    expect(page.locator("#rules-note")).to_contain_text("made for another robot")
