"""One function for each command, with the command's options.

Each releases the GIL and stops on Ctrl-C. `threads` is every core by default, and changes no result.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._inputs import Controller, PathLike, Task, as_controller, as_task, as_whole, as_wholes
from ._results import Batch, Checked, Evaluation, Explanation, Exported, Simplified, Trained, build, read
from .errors import BadInput


def train(
    task: Task | PathLike,
    *,
    seed: int | None = None,
    start_from: Controller | PathLike | None = None,
    out: PathLike | None = None,
    resume: bool = False,
    threads: int | None = None,
) -> Trained:
    """Trains a controller, and tests it on trials that it never saw. `seed` is 1, or on `resume` the run's own.

    Files are kept only if `out` names a folder, in which `resume` goes on with an interrupted run.
    """
    if resume and out is None:
        raise BadInput("resume: name the run's folder with `out`")
    task, seed, threads = as_task(task), as_whole("seed", seed), as_whole("threads", threads)
    start = None if start_from is None else as_controller(start_from, task)._native
    with tempfile.TemporaryDirectory() as scratch:
        champion, shown = _native.train(task._native, seed, start, scratch if out is None else out, resume, threads)
    record, test_text, pictures = read(shown)
    result, rows = record["result"], record["history"]
    if out is None:
        result["controller"] = None
    text = f"Trained in {result['seconds']:.2f} s, with {result['evaluations']:,} evaluations. Its test:\n{test_text}"
    test = build(Evaluation, result["test"], test_text, [])
    history = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    return build(Trained, result, text, pictures, controller=Controller._of(champion), test=test, history=history)


def evaluate(
    controller: Controller | PathLike,
    task: Task | PathLike,
    *,
    trials: int | None = None,
    seed: int = 1,
    test: bool = False,
    starts: PathLike | None = None,
    per_trial: bool = False,
    threads: int | None = None,
) -> Evaluation:
    """Runs a controller from the arena's listed starts, or the `test`'s, or those in the CSV file `starts`."""
    if test and starts is not None:
        raise BadInput("starts: the test has starts of its own, so give one or the other")
    task, threads = as_task(task), as_whole("threads", threads)
    options = as_wholes(trials=trials, seed=seed) | {"test": test, "starts": starts, "per_trial": per_trial}
    shown, columns = _native.evaluate(as_controller(controller, task)._native, task._native, options, threads)
    return build(Evaluation, *read(shown), per_trial=columns)


def evaluate_batch(
    task: Task | PathLike,
    parameters: ArrayLike,
    *,
    trials: int = 1,
    first_trial: int = 0,
    seed: int = 1,
    test: bool = False,
    threads: int | None = None,
) -> Batch:
    """Scores a net for each row of `parameters`, which has `task.parameter_count` columns.

    All run the same `trials` training trials, or those of the `test`. If the task is random, move
    `first_trial` on in each generation, or the search will overfit to the same few trials.
    """
    task, rows = as_task(task), np.require(parameters, np.float32, ["C", "ALIGNED"])
    if rows.ndim != 2:
        raise BadInput(f"parameters: a row for each net is needed, but the shape is {rows.shape}")
    options = as_wholes(trials=trials, first_trial=first_trial, seed=seed) | {"test": test}
    names, means, steps = _native.evaluate_batch(task._native, rows, options, as_whole("threads", threads))
    scores, *measures = means.reshape(-1, len(names)).T
    return Batch(scores, dict(zip(names[1:], measures, strict=True)), steps, task)


def explain(
    controller: Controller | PathLike, task: Task | PathLike | None = None, *, seed: int = 1, threads: int | None = None
) -> Explanation:
    """Reads a controller: its rules and their meaning, and with a task what it is seen to do."""
    task = None if task is None else as_task(task)
    seed, threads = as_whole("seed", seed), as_whole("threads", threads)
    shown = _native.explain(as_controller(controller, task)._native, task._native if task else None, seed, threads)
    return build(Explanation, *read(shown))


def simplify(
    controller: Controller | PathLike,
    task: Task | PathLike,
    *,
    max_rules: int | None = None,
    max_states: int | None = None,
    steps: int | None = None,
    seed: int = 1,
    threads: int | None = None,
) -> Simplified:
    """Finds the smallest machine that does a controller's job, tuning for up to `steps` robot-steps."""
    task, threads = as_task(task), as_whole("threads", threads)
    options = as_wholes(max_rules=max_rules, max_states=max_states, steps=steps, seed=seed)
    machine, shown = _native.simplify(as_controller(controller, task)._native, task._native, options, threads)
    details, text, pictures = read(shown)
    agreement = float(details["simplified"]["agreement"])
    return build(Simplified, details, text, pictures, controller=Controller._of(machine), agreement=agreement)


def check(
    controller: Controller | PathLike,
    task: Task | PathLike,
    *,
    time: float | None = None,
    memory: int | None = None,
    sensor_error: float = 0.0,
    wheel_error: float = 0.0,
    claims: str | Sequence[str] = (),
    trials: int | None = None,
    seed: int = 1,
    out: PathLike | None = None,
    threads: int | None = None,
) -> Checked:
    """Proves that a controller never crashes, or finds a start from which it does. Either is a result, not an error.

    It gives up after `time` seconds or `memory` megabytes.
    """
    task, claims = as_task(task), [claims] if isinstance(claims, str) else claims
    limits, threads = as_wholes(memory=memory, trials=trials, seed=seed) | {"time": time}, as_whole("threads", threads)
    options = limits | {"sensor_error": sensor_error, "wheel_error": wheel_error, "claims": claims, "out": out}
    passed, shown = _native.check(as_controller(controller, task)._native, task._native, options, threads)
    return build(Checked, *read(shown), passed=passed)


def export(
    controller: Controller | PathLike,
    to: str,
    out: PathLike | None = None,
    *,
    name: str = "controller",
    task: Task | PathLike | None = None,
) -> Exported:
    """Writes a controller into the folder `out` as c, python, webots or dot. The format fsm needs no folder.

    With a `task`, its robot and arena replace those that the controller was made for.
    """
    task = None if task is None else as_task(task)
    shown = _native.export(as_controller(controller, task)._native, task._native if task else None, to, name, out)
    details, text, pictures = read(shown)
    return build(Exported, details, text, pictures, files=[Path(file) for file in details["files"]])
