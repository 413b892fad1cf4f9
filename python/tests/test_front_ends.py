"""Each function gives the JSON and the files that its command does. tests/front_ends.rs shows the same of Rust."""

import json
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from conftest import REPOSITORY, RULES, Command

import glassbot

DATA = REPOSITORY / "tests/data"
TABLE = RULES / "table4.csv"
STUDY = REPOSITORY / "examples/studies/first.toml"
FEW = {"budget.evaluations": 100, "test.trials": 10}
SET = ["--set", "budget.evaluations=100", "--set", "test.trials=10"]


def maze() -> glassbot.Task:
    return glassbot.Task("maze-rbf", set=FEW)


# For each command, its arguments and the same call. The call takes `force`, and writes to "out".
CASES: dict[str, tuple[list[object], Callable[..., Any]]] = {
    "init": (["light-net", "--out", "out"], lambda **more: glassbot.init("light-net", out="out", **more)),
    "show": (["maze-rbf", "--svg", "out", *SET], lambda **more: glassbot.show(maze(), svg="out", **more)),
    "train": (
        ["maze-rbf", "--seed", 3, "--out", "out", *SET],
        lambda **more: glassbot.train(maze(), seed=3, out="out", **more),
    ),
    "eval": (
        [TABLE, "maze-rbf", "--test", "--per-trial", "out", "--trace", "trace.csv", *SET],
        lambda **more: glassbot.evaluate(TABLE, maze(), test=True, per_trial="out", trace="trace.csv", **more),
    ),
    "explain": ([TABLE, "maze-rbf", "--seed", 2, *SET], lambda: glassbot.explain(TABLE, maze(), seed=2)),
    "simplify": (
        [TABLE, "maze-rbf", "--out", "out", *SET],
        lambda **more: glassbot.simplify(TABLE, maze(), out="out", **more),
    ),
    "check": (
        [TABLE, "maze-rbf", "--trials", 40, "--out", "out", *SET],
        lambda **more: glassbot.check(TABLE, maze(), trials=40, out="out", **more),
    ),
    "study": (
        [STUDY, "--seeds", 2, "--out", "out", *SET],
        lambda **more: glassbot.study(STUDY, seeds=2, out="out", set=FEW, **more),
    ),
    "reproduce": (
        ["light", "--seeds", 2, "--out", "out", *SET],
        lambda **more: glassbot.reproduce("light", seeds=2, out="out", set=FEW, **more),
    ),
    "report": (["out"], lambda **more: glassbot.report("out", **more)),
    "import": (
        [DATA / "arenas/small-maze.txt", "--width", 2, "--out", "out"],
        lambda **more: glassbot.import_file(DATA / "arenas/small-maze.txt", "out", width=2, **more),
    ),
    "export": (
        [TABLE, "--to", "webots", "--task", "maze-rbf", "--arena", "maze-test", "--out", "out"],
        lambda **more: glassbot.export(TABLE, "webots", "out", task="maze-rbf", arena="maze-test", **more),
    ),
}
# A file that each command writes, if that is not "out" itself.
WRITES = {
    "train": "out/controller.toml",
    "check": "out/checked-controller.toml",
    "study": "out/tables.md",
    "report": "out/report.html",
    "export": "out/worlds/controller.wbt",
}


def without_times(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_times(inner) for key, inner in value.items() if key != "seconds"}
    return [without_times(item) for item in value] if isinstance(value, list) else value


def files() -> dict[Path, Any]:
    paths = [path for path in Path().rglob("*") if path.name != "timings.csv" and path.suffix != ".hash"]
    texts = {path: path.read_text() for path in paths if path.is_file()}
    return {path: without_times(json.loads(text)) if path.suffix == ".json" else text for path, text in texts.items()}


def test_every_command_has_a_case(capfd: pytest.CaptureFixture[str]) -> None:
    assert glassbot._native.main(["glassbot", "--help"]) == 0
    listing = capfd.readouterr().out.split("Commands:")[1].split("Options:")[0]
    assert set(re.findall(r"^  (\w+)", listing, re.MULTILINE)) - {"help", "studio"} == set(CASES)


@pytest.mark.parametrize("name", CASES)
def test_same_json_and_files(name: str, command: Command) -> None:
    arguments, call = CASES[name]
    Path("python").mkdir()
    if name == "report":
        glassbot.train(maze(), out="python/out")
    shutil.copytree("python", "command")

    os.chdir("command")
    printed = command(name, *arguments, status=1 if name == "check" else 0)
    expected = files()
    os.chdir("../python")
    assert without_times(call().details) == without_times(printed)
    assert files() == expected and bool(expected) == (name != "explain")


def test_train_until_proved(command: Command) -> None:
    room = {"bounds": [0, 0, 0.35, 0.3], "steps": 200, "walls": [{"circle": [0.35, 0.3, 0.06]}]}
    changes = {"budget.steps": 2e5, "robot": "e-puck-paper", "trial.success": "sum(moved) > 0.1", "test.trials": 300}
    task = glassbot.Task("maze-best", set=changes | {"arena": room})
    Path("room.toml").write_text(task.to_toml())
    trained = glassbot.train(task, prove=True)
    printed = command("train", "room.toml", "--prove", "--out", "run")
    assert trained.verdict == printed["verdict"] == "proved"
    assert (trained.subject, trained.test.details) == (printed["subject"], printed["test"])


@pytest.mark.parametrize("options", [{"stay_in": 1}, {"reach": 2, "within": 5}])
def test_check_a_zone(options: dict[str, Any], command: Command) -> None:
    flags = [word for key, value in options.items() for word in (f"--{key.replace('_', '-')}", value)]
    printed = command("check", TABLE, "maze-rbf", "--trials", 40, *flags, *SET, status=1)
    assert without_times(glassbot.check(TABLE, maze(), trials=40, **options).details) == without_times(printed)
    with pytest.raises(glassbot.BadInput, match=r"^within: "):
        glassbot.check(TABLE, maze(), reach=2)


@pytest.mark.parametrize(("to", "task"), [("arduino", "car-wander"), ("aseba", "thymio-table"), ("ros2", "goal-seek")])
def test_export_to_a_real_robot(to: str, task: str, command: Command) -> None:
    Path("mine.rules").write_text("if after 2 s: spin left\notherwise: forward")
    expected = command("export", "mine.rules", "--to", to, "--task", task, "--out", "by-command")["files"]
    written = glassbot.export("mine.rules", to, "by-function", task=task).files
    assert written and [path.read_text() for path in written] == [Path(path).read_text() for path in expected]


@pytest.mark.parametrize("name", [name for name in CASES if name not in ("explain", "reproduce")])
def test_an_edited_file_is_replaced_only_by_force(name: str) -> None:
    _, call = CASES[name]
    if name == "report":
        glassbot.train(maze(), out="out")
    call()
    file = Path(WRITES.get(name, "out"))
    edited = "# my own work\n" + file.read_text()
    file.write_text(edited)
    with pytest.raises(glassbot.BadInput, match="overwrite it with force=True") as caught:
        call()
    assert file.read_text() == edited and " --" not in str(caught.value)
    call(force=True)
    assert "my own work" not in file.read_text()


def test_save_replaces_its_own_file_and_others_only_by_force(trained: glassbot.Trained) -> None:
    glassbot.Controller(TABLE, "maze-rbf").save("saved.toml")
    trained.controller.save("saved.toml")
    assert glassbot.Controller("saved.toml").kind == "recurrent"
    Path("saved.toml").write_text("mine")
    with pytest.raises(glassbot.BadInput, match="force=True"):
        trained.controller.save("saved.toml")
    assert Path("saved.toml").read_text() == "mine"
    trained.controller.save("saved.toml", force=True)
    assert glassbot.Controller("saved.toml").to_toml() == trained.controller.to_toml()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: glassbot.train(maze(), resume=True), "^resume: .* with out=$"),
        (lambda: glassbot.export(TABLE, "c", "out"), "with task=$"),
        (lambda: glassbot.export(TABLE, "cobol", "out"), "^to: "),
        (lambda: glassbot.simplify(TABLE, maze(), max_rules=0), "^max_rules: "),
        (lambda: glassbot.check(TABLE, maze(), sensor_error=-1), "^sensor_error: "),
        (lambda: glassbot.check(TABLE, maze(), claims="is nice"), "^claims: "),
        (lambda: glassbot.evaluate(TABLE, maze(), test=True, starts=[0, 0, 0]), "^starts: "),
        (lambda: glassbot.Task("maze-rbf", set={"trainer.populaton": 3}), "^set trainer.populaton=3: "),
        (lambda: glassbot.study(STUDY, shard="3/2", out="out"), "^shard: "),
        (lambda: glassbot.import_file(DATA / "arenas/room.pgm", "out"), "width"),
    ],
)
def test_errors_name_keywords_and_no_flags(call: Callable[[], object], message: str) -> None:
    with pytest.raises(glassbot.BadInput, match=message) as caught:
        call()
    assert not re.search(r"(^|\s)--\w", str(caught.value))
