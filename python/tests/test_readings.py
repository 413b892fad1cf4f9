"""A controller that is called on a trial's readings gives that trial's commands."""

import pickle
from typing import Any

import numpy as np
import pytest
from conftest import REPOSITORY, RULES

import glassbot

FEW = {"budget.evaluations": 200, "test.trials": 5}


def assert_replays(controller: glassbot.Controller, task: glassbot.Task) -> None:
    traces = glassbot.evaluate(controller, task, test=True, trials=3, seed=4, trace=True).traces
    assert traces and len(np.unique(np.concatenate([trace.commands for trace in traces]), axis=0)) > 1
    for trial, trace in enumerate(traces):
        controller.reset(seed=4, trial=trial)
        measured = trace.readings[:, : len(controller.sensors)]
        assert np.array_equal([controller(readings) for readings in measured], trace.commands)
        controller.reset(seed=4, trial=trial)
        assert np.array_equal(controller(inputs=trace.inputs), trace.commands)


@pytest.mark.parametrize("name", ["light-net", "maze-q"])
def test_a_net_with_memory_and_a_table_that_samples(name: str) -> None:
    task = glassbot.Task(name, set=FEW)
    assert_replays(glassbot.train(task).controller, task)


@pytest.mark.parametrize(("file", "name"), [("paper.fsm", "light-mealy"), ("table4.csv", "maze-rbf")])
def test_the_papers_machines(file: str, name: str) -> None:
    assert_replays(glassbot.Controller(RULES / file, name), glassbot.Task(name))


def test_sensors_that_are_formulas_are_computed() -> None:
    task = glassbot.Task("line-race", set={"controller": {"kind": "layered", "hidden": []}})
    controller = task.net(np.random.default_rng(1).uniform(-0.6, 0.6, task.parameter_count))
    assert len(controller.sensors) < len(task.sensors)
    assert_replays(controller, task)


@pytest.mark.parametrize("combine", ["min", "max", "mean"])
def test_combined_sonars_that_may_hear_no_echo(combine: str) -> None:
    sensors = [{"name": f"s{index}", "model": "echo", "angle": 40 * index} for index in range(3)]
    changes = {
        "arena.steps": 200,
        "robot.sensors": sensors,
        "robot.inputs": [{"name": "all", "sensors": ["s0", "s1", "s2"], "combine": combine}],
        "controller": {"kind": "layered", "hidden": []},
    }
    task = glassbot.Task(REPOSITORY / "tests/data/cases/sensors/sonar-task.toml", set=changes)
    controller = task.net([0.1, 0.5, 0.7, -0.3])
    assert_replays(controller, task)
    assert np.array_equal(controller([0, 0, 0]), controller(inputs=[200]))


def test_memory_lasts_until_reset_and_is_not_pickled() -> None:
    task = glassbot.Task("light-net")
    controller = task.net(np.random.default_rng(3).uniform(-0.6, 0.6, task.parameter_count))
    readings = np.full(len(controller.sensors), 20)
    first = controller(readings)
    assert first.shape == (2,) and not np.array_equal(controller(readings), first)
    assert np.array_equal(pickle.loads(pickle.dumps(controller))(readings), first)
    controller.reset()
    assert np.array_equal(controller(readings), first)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"readings": [1, 2, 3]}, r"^readings: a row holds .*shape is \(3,\)"),
        ({"inputs": [1, np.nan, 3]}, "^inputs: one of them is NaN"),
        ({"inputs": [[1, 2, 3], [1]]}, "^inputs: .*not rows of numbers"),
        ({}, "either"),
    ],
)
def test_bad_readings(arguments: dict[str, Any], message: str) -> None:
    with pytest.raises(glassbot.BadInput, match=message):
        glassbot.Controller(RULES / "table4.csv", "maze-rbf")(**arguments)
