"""One function for each command, with the command's options.

Each releases the GIL, and long ones stop on Ctrl-C. `threads` is every core by default, and changes no result.
`progress` is True for a bar, or a function of a `Status` that may return False to cancel.
Without `force`, nothing is replaced that was edited, or that another command wrote.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import PathLike, as_rows, as_settings, as_text, as_whole, as_wholes
from ._objects import Controller, ControllerLike, TaskLike, as_controller, as_task
from ._policy import PolicyLike, as_driver
from ._progress import Execution, Progress
from ._results import (
    Batch,
    Candidate,
    Checked,
    Description,
    Evaluation,
    Explanation,
    Exported,
    Imported,
    Preset,
    Report,
    Simplified,
    Trace,
    Trained,
    build,
    optional_path,
    read,
)
from ._shown import LazyPictures
from .errors import BadInput


def init(preset: str | None = None, *, out: PathLike | None = None, force: bool = False) -> Preset:
    """Gives a built-in task, arena, robot or study as a commented file to start from, and writes it to `out`."""
    values = read(_native.init(preset, out, force))
    return build(Preset, values, file=optional_path(values["file"]))


def show(task: TaskLike, *, svg: PathLike | None = None, force: bool = False) -> Description:
    """Describes a task, and lists what its formulas can use. `svg` names a file for the arena's picture."""
    return build(Description, read(_native.show(as_task(task)._native, svg, force)))


def train(
    task: TaskLike,
    *,
    seed: int | None = None,
    start_from: ControllerLike | None = None,
    prove: bool = False,
    out: PathLike | None = None,
    resume: bool = False,
    force: bool = False,
    progress: Progress = None,
    threads: int | None = None,
) -> Trained:
    """Trains a controller, and tests it on trials that it never saw. `seed` is 1, or on `resume` the run's own.

    Files are written only if `out` names a folder, in which `resume` goes on with an interrupted run.
    With `prove`, it trains until the champion is proved never to crash, and `verdict` says whether it was.
    """
    task = as_task(task)
    start = None if start_from is None else as_controller(start_from, task)._native
    options = as_wholes(seed=seed) | {"prove": prove, "out": out, "resume": resume, "force": force}
    with Execution(threads, progress) as execution:
        champion, shown = _native.train(task._native, start, options, execution)
    values = read(shown)
    rows = values["history"]
    history = {name: np.array([row[name] for row in rows]) for name in (rows[0] if rows else ())}
    test = build(
        Evaluation, values["test"], details=values["test"], text=values["test_text"], _pictures=LazyPictures(None)
    )
    intervals = {name: tuple(values[name]) for name in ("success_interval", "crash_interval") if values[name]}
    return build(Trained, values, controller=Controller._of(champion), test=test, history=history, **intervals)


def evaluate(
    controller: PolicyLike,
    task: TaskLike,
    *,
    trials: int | None = None,
    seed: int = 1,
    test: bool = False,
    starts: PathLike | ArrayLike | None = None,
    per_trial: bool | PathLike = False,
    trace: bool | PathLike = False,
    force: bool = False,
    progress: Progress = None,
    threads: int | None = None,
) -> Evaluation:
    """Runs a controller or a `Policy` from the arena's listed starts, or the `test`'s, or the given `starts`.

    `starts` is a CSV file, or rows of x, y and heading_deg, perhaps followed by light_x and light_y.
    `per_trial` and `trace` are each True for arrays in the result, or a CSV file to write.
    """
    task = as_task(task)
    options = as_wholes(trials=trials, seed=seed) | {
        "test": test,
        "starts_file": _if_path(starts),
        "starts": None,
        "per_trial": _if_path(per_trial),
        "keep_outcomes": _if_path(per_trial) is None and bool(per_trial),
        "trace": _if_path(trace),
        "keep_traces": _if_path(trace) is None and bool(trace),
        "force": force,
    }
    if starts is not None and not isinstance(starts, str | os.PathLike):
        rows = as_rows("starts", starts, np.float64, [3, 5], "x, y and heading_deg, and perhaps light_x and light_y")
        options["starts"] = np.atleast_2d(rows).tolist()
    with Execution(threads, progress) as execution:
        shown, columns, recorded = _native.evaluate(as_driver(controller, task), task._native, options, execution)
    traces = None if recorded is None else [_trace(arrays) for arrays in recorded]
    return build(Evaluation, read(shown), per_trial=columns, traces=traces)


def _if_path(value: object) -> PathLike | None:
    return value if isinstance(value, str | os.PathLike) else None


def _trace(arrays: dict[str, Any]) -> Trace:
    commands = arrays["commands"].reshape(-1, 2)
    states, rules = map(np.array, arrays["states_and_rules"]) if arrays["states_and_rules"] else (None, None)
    return Trace(
        layout=arrays["layout"],
        lights=arrays["lights"].reshape(-1, 2),
        poses=arrays["poses"].reshape(-1, 3),
        readings=arrays["readings"].reshape(len(commands), -1),
        inputs=arrays["inputs"].reshape(len(commands), -1),
        commands=commands,
        states=states,
        rules=rules,
    )


def evaluate_batch(
    task: TaskLike,
    parameters: ArrayLike | Sequence[Controller],
    *,
    trials: int = 1,
    first_trial: int = 0,
    seed: int = 1,
    test: bool = False,
    progress: Progress = None,
    threads: int | None = None,
) -> Batch:
    """Scores a net for each row of `parameters`, which has `task.parameter_count` columns.

    A list of machines, or of any `Controller`s, will do in place of the rows.

    All run the same `trials` training trials, or those of the `test`, each in the arenas that the task has for it.
    If the task is random, move `first_trial` on in each generation, or the search will overfit to the same few trials.
    """
    task = as_task(task)
    options = as_wholes(trials=trials, first_trial=first_trial, seed=seed) | {"test": test}
    with Execution(threads, progress) as execution:
        if isinstance(parameters, Sequence) and all(isinstance(member, Controller) for member in parameters):
            controllers = [member._native for member in parameters if isinstance(member, Controller)]
            names, means, steps = _native.evaluate_controllers(task._native, controllers, options, execution)
        else:
            names, means, steps = _native.evaluate_batch(task._native, _as_nets(parameters), options, execution)
    scores, *measures = means.reshape(-1, len(names)).T
    return Batch(scores, dict(zip(names[1:], measures, strict=True)), steps, task, test)


def _as_nets(parameters: Any) -> NDArray[np.float32]:
    try:
        rows: NDArray[np.float32] = np.require(parameters, np.float32, ["C", "ALIGNED"])
    except (TypeError, ValueError) as cause:
        raise BadInput("parameters: rows of numbers are needed, or else a list of nothing but controllers") from cause
    if rows.ndim != 2:
        raise BadInput(f"parameters: a row for each net is needed, but the shape is {rows.shape}")
    return rows


def explain(
    controller: PolicyLike, task: TaskLike | None = None, *, seed: int = 1, threads: int | None = None
) -> Explanation:
    """Reads a controller: its rules and their meaning, and with a task what it is seen to do.

    A `Policy` needs the task. It has no rules, so its answers to steady inputs are listed.
    """
    task = None if task is None else as_task(task)
    native = as_driver(controller, task)
    shown = _native.explain(native, task._native if task else None, as_whole("seed", seed), Execution(threads))
    return build(Explanation, read(shown))


def simplify(
    controller: PolicyLike,
    task: TaskLike,
    *,
    max_rules: int | None = None,
    max_states: int | None = None,
    steps: int | None = None,
    seed: int = 1,
    out: PathLike | None = None,
    force: bool = False,
    progress: Progress = None,
    threads: int | None = None,
) -> Simplified:
    """Finds a small machine that acts as a controller or a `Policy` does, tuning for up to `steps` robot-steps.

    `out` names a file to write it to.
    """
    task = as_task(task)
    options = as_wholes(max_rules=max_rules, max_states=max_states, steps=steps, seed=seed)
    options |= {"out": out, "force": force}
    with Execution(threads, progress) as execution:
        machine, machines, shown = _native.simplify(as_driver(controller, task), task._native, options, execution)
    values = read(shown)
    agreement = float(values["simplified"]["agreement"])
    curve = [
        Candidate(Controller._of(native), *(point[member.name] for member in fields(Candidate)[1:]))
        for native, point in zip(machines, values["curve"], strict=True)
    ]
    return build(Simplified, values, controller=Controller._of(machine), agreement=agreement, curve=curve)


def check(
    controller: ControllerLike,
    task: TaskLike,
    *,
    stay_in: str | int | None = None,
    reach: str | int | None = None,
    within: int | None = None,
    time: float | None = None,
    memory: int | None = None,
    sensor_error: float = 0.0,
    wheel_error: float = 0.0,
    claims: str | Sequence[str] = (),
    trials: int | None = None,
    seed: int = 1,
    out: PathLike | None = None,
    force: bool = False,
    progress: Progress = None,
    threads: int | None = None,
) -> Checked:
    """Proves that a controller never crashes, or finds a start from which it does. Either is a result, not an error.

    With `stay_in`, it must also never leave that zone. With `reach`, it must get to that zone in `within` steps.
    It gives up after `time` seconds or `memory` megabytes. `out` names a folder to save it in.
    """
    task = as_task(task)
    options = as_wholes(memory=memory, trials=trials, seed=seed, within=within) | {
        "stay_in": None if stay_in is None else str(stay_in),
        "reach": None if reach is None else str(reach),
        "time": time,
        "sensor_error": sensor_error,
        "wheel_error": wheel_error,
        "claims": [claims] if isinstance(claims, str) else claims,
        "out": out,
        "force": force,
    }
    with Execution(threads, progress) as execution:
        shown = _native.check(as_controller(controller, task)._native, task._native, options, execution)
    return build(Checked, read(shown))


def report(
    folder: PathLike, task: TaskLike | None = None, *, force: bool = False, threads: int | None = None
) -> Report:
    """Writes report.html in the folder of a run, a check or a study, and its figures under plots/.

    In place of a folder it takes a controller's file and a `task`, and writes wall.html beside wall.rules.
    """
    native_task = None if task is None else as_task(task)._native
    values = read(_native.report(folder, native_task, force, Execution(threads)))
    return build(Report, values, report=Path(values["report"]), plots=[Path(plot) for plot in values["plots"]])


def import_file(
    file: PathLike,
    out: PathLike,
    *,
    task: PathLike | None = None,
    goal: str | None = None,
    robot: PathLike | None = None,
    set: Mapping[str, Any] | None = None,
    width: float | None = None,
    invert: bool = False,
    force: bool = False,
) -> Imported:
    """Turns an arena, a calibration or a controller from elsewhere into the file `out`. Its ending tells its kind.

    `task` is the preset or file that it is for, which `out` names as its base. `width` is the whole width
    in metres of a picture or a micromouse maze, and `invert` takes a picture's light parts for walls.
    `goal` is "explore", "zones" or "line", and `robot` is a preset or a file.
    """
    if not isinstance(task, str | os.PathLike | None):
        raise BadInput("task: a preset's name or a path is needed, since the new file refers to it")
    options = {"task": as_text(task), "settings": as_settings(set), "width": width, "invert": invert, "force": force}
    values = read(_native.import_file(file, out, options | {"goal": goal, "robot": as_text(robot)}))
    return build(Imported, {"skipped": [], "notes": []} | values, file=Path(out))


def export(
    controller: ControllerLike,
    to: str,
    out: PathLike | None = None,
    *,
    name: str = "controller",
    task: TaskLike | None = None,
    arena: PathLike | None = None,
    chip: str | None = None,
    force: bool = False,
) -> Exported:
    """Writes a controller into the folder `out` as c, python, arduino, aseba, ros2, webots, rules or dot.

    The format fsm needs no folder. C or a sketch that does not fit the `chip`, such as "uno", is refused.
    With a `task`, its robot and arena replace those that the controller was made for.
    `arena` is a preset or file to put the Webots robot in.
    """
    task = None if task is None else as_task(task)
    options = {"to": to, "out": out, "name": name, "arena": as_text(arena), "chip": chip, "force": force}
    values = read(_native.export(as_controller(controller, task)._native, task._native if task else None, options))
    return build(Exported, values, files=[Path(file) for file in values["files"]])
