"""Each function gives what its command gives."""

import csv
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
    assert trained.controller.to_toml() == glassbot.Controller(result["controller"]).to_toml()
    history = np.genfromtxt("run/history.csv", delimiter=",", names=True)
    assert len(history) == 30 and np.array_equal(trained.history["best"], history["best"])


def test_train_keeps_files_only_if_asked_and_can_start_from_a_controller(trained: glassbot.Trained) -> None:
    task = glassbot.Task("light-net", set=QUICK | {"budget.generations": 1})
    glassbot.train(task)
    assert list(Path().iterdir()) == []
    glassbot.train(task, start_from=trained.controller, out="run")
    start, champion = glassbot.Controller("run/start.toml").parameters, trained.controller.parameters
    assert start is not None and champion is not None and np.array_equal(start, champion)
    with pytest.raises(glassbot.BadInput, match="holds a finished run"):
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


def test_pictures_are_drawn_when_first_asked_for() -> None:
    result = glassbot.evaluate(TABLE, "maze-rbf", trials=2, test=True)
    assert result._pictures._drawing is not None
    assert len(result.pictures) == 2 and result.pictures is result.pictures


def test_a_run_has_intervals_baselines_and_a_subject(trained: glassbot.Trained) -> None:
    assert trained.success_interval is not None and trained.baselines is not None and trained.passed
    low, high = trained.success_interval
    assert low <= trained.test.success_rate <= high and low < high
    assert trained.baselines["standing_still"]["score"] < trained.test.score
    checked = glassbot.check(trained.controller, glassbot.Task("light-net", set=QUICK), time=0)
    assert checked.subject == trained.subject


def test_traces_hold_what_the_file_does() -> None:
    task = glassbot.Task("light-mealy")
    traces = glassbot.evaluate(RULES / "paper.fsm", task, trials=2, trace=True).traces
    assert glassbot.evaluate(RULES / "paper.fsm", task, trials=2, trace="trace.csv").traces is None
    with open("trace.csv") as file:
        rows = [row for row in csv.DictReader(file) if row["trial"] == "1"]
    assert traces is not None and len(traces) == 2
    trace = traces[1]

    def columns(rows: list[dict[str, str]], names: list[str]) -> Any:
        return np.array([[row[name] for name in names] for row in rows], dtype=np.float32)

    assert np.array_equal(trace.poses, columns(rows, ["x", "y", "heading_deg"]))
    assert np.array_equal(trace.inputs, columns(rows[:-1], task.inputs))
    assert np.array_equal(trace.commands, columns(rows[:-1], ["left_wheel", "right_wheel"]))
    assert trace.states is not None and trace.states.tolist() == [row["state"] for row in rows[:-1]]
    assert trace.rules is not None and trace.rules.tolist() == [int(row["rule"]) for row in rows[:-1]]
    assert trace.lights.shape == (1, 2) and trace.readings.shape == (len(rows) - 1, len(task.sensors))


def test_starts_as_rows_are_starts_as_a_file() -> None:
    mealy, task = RULES / "paper.fsm", glassbot.Task("light-mealy")
    rows = [[0, 0, 90, 20, 30], [5, -5, 0, -30, 10]]
    np.savetxt("starts.csv", rows, delimiter=",", header="x,y,heading_deg,light_x,light_y", comments="")
    expected = glassbot.evaluate(mealy, task, starts="starts.csv").details
    assert glassbot.evaluate(mealy, task, starts=rows).details == expected
    assert glassbot.evaluate(mealy, task, starts=np.array(rows)).details == expected
    assert glassbot.evaluate(mealy, task, starts=[0, 0, 90]).trials == 1
    others: list[Any] = [[], np.zeros((0, 3)), [[0, 0]], [[0, 0, 0], [1e9, 0, 0]], [[0, 0, 0], [0]]]
    for starts in others:
        with pytest.raises(glassbot.BadInput, match="^starts: "):
            glassbot.evaluate(mealy, task, starts=starts)


def test_a_task_from_a_dict_or_text_is_that_of_the_file() -> None:
    text = (
        'base = "kheperax"\nname = "a \\"b\\""\n[arena]\nbounds = [0, 0, 2, 1]\nsteps = 7\nstarts = [[0.5, 0.5, 0]]\n'
    )
    Path("task.toml").write_text(text)
    expected = glassbot.Task("task.toml").to_toml()
    arena = {"bounds": (0, 0, 2, 1), "steps": 7, "starts": np.array([[0.5, 0.5, 0]])}
    assert glassbot.Task.from_toml(text).to_toml() == expected
    assert glassbot.Task({"base": "kheperax", "name": 'a "b"', "arena": arena}).to_toml() == expected
    assert glassbot.Task("kheperax", arena=arena, set={"name": 'a "b"'}).to_toml() == expected
    assert glassbot.Task("kheperax", arena=[arena, "maze-test"]).to_toml().count("[[arena]]") == 2
    with pytest.raises(glassbot.BadInput, match="did you mean `radius`"):
        glassbot.Task({"base": "kheperax", "robot": {"radios": 1}})
    with pytest.raises(glassbot.BadInput, match="robot.radius: "):
        glassbot.Task({"base": "kheperax", "robot": {"radius": float("nan")}})
    with pytest.raises(glassbot.BadInput, match="^robot.radius: a number"):
        glassbot.Task({"base": "kheperax", "robot": {"radius": None}})


def test_results_hold_tolerances_and_unseen_arenas(trained: glassbot.Trained) -> None:
    assert (trained.unseen_arenas, trained.tolerances) == (0, None)
    arenas = {"arena": "random-maze-1", "test.arena": "random-maze-2..4", "test.arena.steps": 20}
    task = glassbot.Task("maze-rbf", set=arenas | {"robot": "e-puck", "budget.generations": 1, "test.trials": 9})
    run = glassbot.train(task)
    assert run.unseen_arenas == 3
    assert run.tolerances is not None and len(run.tolerances["limits"]) == 12
    assert glassbot.check(run.controller, task).tolerances == run.tolerances


def test_proving_keeps_the_controller_that_a_task_begins_from() -> None:
    Path("mine").mkdir()
    Path("mine/still.rules").write_text("otherwise: stop\n")
    task = "base = 'maze-best'\nstart_from = 'still.rules'\nbudget.generations = 1\ntest.trials = 10\n"
    task += "arena = { bounds = [0, 0, 0.3, 0.3], steps = 10 }\nrobot = 'e-puck-paper'"
    Path("mine/task.toml").write_text(task)
    assert glassbot.train("mine/task.toml", prove=True, out="run").verdict is not None
    assert "otherwise: stop" in glassbot.Controller("run/start.toml").to_rules()
