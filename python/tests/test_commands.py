"""Each function gives what its command gives."""

import pickle
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import QUICK, RULES, Command

import glassbot

TABLE = RULES / "table4.csv"


def test_train(trained: glassbot.Trained, command: Command) -> None:
    settings = [word for key, value in QUICK.items() for word in ("--set", f"{key}={value}")]
    result = command("train", "light-net", "--seed", 3, "--out", "run", *settings)
    assert (trained.fitness, trained.steps, trained.test.details) == (
        result["fitness"],
        result["steps"],
        result["test"],
    )
    assert trained.controller.to_toml() == Path(result["controller"]).read_text()
    history = np.genfromtxt("run/history.csv", delimiter=",", names=True)
    assert len(history) == 30 and np.array_equal(trained.history["best"], history["best"])


def test_train_keeps_files_only_if_asked_and_can_start_from_a_controller(trained: glassbot.Trained) -> None:
    task = glassbot.Task("light-net", set=QUICK | {"budget.generations": 1})
    glassbot.train(task)
    assert list(Path().iterdir()) == []
    glassbot.train(task, start_from=trained.controller, out="run")
    start, champion = glassbot.Controller("run/start.toml").parameters, trained.controller.parameters
    assert start is not None and champion is not None and np.array_equal(start, champion)
    with pytest.raises(glassbot.BadInput, match="never overwritten"):
        glassbot.train(task, out="run")


def test_evaluate(command: Command) -> None:
    result = glassbot.evaluate(TABLE, "maze-rbf", trials=200, seed=5, test=True, per_trial=True)
    options = ["--trials", 200, "--seed", 5, "--test", "--per-trial", "trials.csv"]
    assert result.details == command("eval", TABLE, "maze-rbf", *options)
    rows: Any = np.genfromtxt("trials.csv", delimiter=",", names=True, dtype=np.float32)
    assert result.per_trial is not None and ("trial", *result.per_trial) == rows.dtype.names
    for name, column in result.per_trial.items():
        assert np.array_equal(column, rows[name]), name


def test_explain_and_simplify(command: Command) -> None:
    assert glassbot.explain(TABLE, "maze-rbf").details == command("explain", TABLE, "maze-rbf")
    simple = glassbot.simplify(TABLE, glassbot.Task("maze-rbf", set={"test.trials": 100}))
    result = command("simplify", TABLE, "maze-rbf", "--out", "simple.toml", "--set", "test.trials=100")
    assert simple.exact and simple.details | {"controller": "simple.toml"} == result
    assert isinstance(simple.agreement, float) and simple.agreement == 1.0
    assert glassbot.explain(simple.controller).details == command("explain", "simple.toml")


def test_check_finds_a_crash_that_evaluate_replays() -> None:
    Path("ahead.csv").write_text(TABLE.read_text().splitlines()[0] + "\n*,*,*,500,500\n")
    checked = glassbot.check(
        "ahead.csv", "maze-rbf", trials=50, claims="never drives forward when front is NEAR", out="check"
    )
    assert [claim["verdict"] for claim in checked.details["claims"]] == ["refuted"]
    assert (checked.verdict, checked.passed, len(checked.pictures)) == ("refuted", False, 1)
    assert checked.counterexample is not None and "heading_deg" in checked.counterexample
    assert glassbot.evaluate("ahead.csv", "maze-rbf", starts="check/counterexample.csv").crash_rate == 1


def test_export(trained: glassbot.Trained, command: Command) -> None:
    trained.controller.save("net.toml")
    expected = command("export", "net.toml", "--to", "c", "--out", "by-command")["files"]
    files = glassbot.export(trained.controller, "c", "by-function").files
    assert len(files) == 2 and [file.read_text() for file in files] == [Path(file).read_text() for file in expected]


def test_errors_have_the_commands_message(command: Command) -> None:
    Path("task.toml").write_text('base = "light-net"\n\n[robot]\nradios = 3\n')
    with pytest.raises(glassbot.BadInput, match="task.toml:4.*did you mean `radius`") as caught:
        glassbot.Task("task.toml")
    assert str(pickle.loads(pickle.dumps(caught.value))) == command("train", "task.toml", status=2)["error"]
    with pytest.raises(glassbot.Failed, match="cannot write"):
        glassbot.train("light-net", out="task.toml/run")


def test_a_count_is_any_whole_number(trained: glassbot.Trained) -> None:
    whole: list[Any] = [1e2, np.int32(100), np.float32(100)]
    for trials in whole:
        assert glassbot.evaluate(trained.controller, "light-net", trials=trials, seed=2**64 - 1).trials == 100
    others: list[Any] = [-1, 2.5, float("nan"), 2**64, "3"]
    for trials in others:
        with pytest.raises(glassbot.BadInput, match="trials: a whole number"):
            glassbot.evaluate(trained.controller, "light-net", trials=trials)


def test_a_controller_for_another_robot_is_refused(trained: glassbot.Trained) -> None:
    functions: list[Any] = [glassbot.evaluate, glassbot.explain, glassbot.simplify, glassbot.check]
    for function in functions:
        with pytest.raises(glassbot.BadInput, match="does not fit the robot"):
            function(trained.controller, "maze-rbf")


def test_settings_take_python_values() -> None:
    walls = [{"circle": np.array([0.5, 0.5, 0.1])}]
    values = {"arena.walls": walls, "arena.steps": np.int64(7), "score.total": "x", "score.parts": None}
    Path("same.toml").write_text(
        'base = "kheperax"\nname = "kheperax"\narena = { steps = 7, walls = [{ circle = [0.5, 0.5, 0.1] }] }\n'
        'score.total = "x"'
    )
    expected = glassbot.Task("same.toml", set={"score.parts": None}).to_toml()
    assert glassbot.Task("kheperax", set=values).to_toml() == expected and "energy" not in expected


def test_a_pickled_task_needs_no_file(trained: glassbot.Trained) -> None:
    Path("task.toml").write_text('base = "light-net"\narena.steps = 77')
    task = glassbot.Task("task.toml")
    pickled = pickle.dumps((trained.controller, task))
    Path("task.toml").unlink()
    assert glassbot.evaluate(*pickle.loads(pickled)).details == glassbot.evaluate(trained.controller, task).details


def test_results_pickle_and_draw_themselves(trained: glassbot.Trained) -> None:
    mealy, task = RULES / "paper.fsm", glassbot.Task("light-mealy", set={"test.trials": 50})
    for result in [trained, glassbot.evaluate(mealy, task), glassbot.explain(mealy, task)]:
        page = pickle.loads(pickle.dumps(result))._repr_html_()
        pictures = ElementTree.fromstring(f"<body>{page}</body>").findall(".//figure/{*}svg")
        assert page == result._repr_html_() and len(pictures) == len(result.pictures) > 0
    batch = glassbot.evaluate_batch("kheperax", np.eye(66))
    assert pickle.loads(pickle.dumps(batch))._repr_svg_() == batch._repr_svg_() != batch.task._repr_svg_()
