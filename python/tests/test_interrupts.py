"""Long work leaves Python's other threads running, and stops on Ctrl-C."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from conftest import REPOSITORY, RULES

import glassbot

ENDLESS = {"budget.generations": 10**12}
MEALY = RULES / "paper.fsm"
WORK: dict[str, Callable[[], object]] = {
    "train": lambda: glassbot.train(glassbot.Task("light-net", set=ENDLESS)),
    "evaluate": lambda: glassbot.evaluate(MEALY, "light-mealy", trials=10**12),
    "batch": lambda: glassbot.evaluate_batch(glassbot.Task("kheperax"), np.zeros((3, 66)), trials=10**12),
    "simplify": lambda: glassbot.simplify(MEALY, "light-mealy", max_rules=3, steps=10**12),
    "check": lambda: glassbot.check(MEALY, "light-mealy", trials=10**12),
    "study": lambda: glassbot.study(REPOSITORY / "examples/studies/first.toml", set={"budget.evaluations": 10**12}),
}


def interrupt(work: Callable[[], object]) -> None:
    """The signal comes from a Python thread, which could never send it if the work held the GIL."""
    timer = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            work()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)


@pytest.mark.parametrize("name", WORK)
def test_ctrl_c(name: str) -> None:
    interrupt(WORK[name])


def test_an_interrupted_run_is_saved_and_resumes() -> None:
    task, generations = glassbot.Task("light-net", set=ENDLESS), []
    for resume in [False, True]:
        interrupt(lambda resume=resume: glassbot.train(task, out="run", resume=resume))  # type: ignore[misc]
        generations.append(int(Path("run/history.csv").read_text().splitlines()[-1].split(",")[0]))
    assert 0 < generations[0] < generations[1]


def test_the_command_saves_its_run_on_ctrl_c() -> None:
    command = [sys.executable, "-m", "glassbot", "train", "light-net", "--out", "run", "--set", "budget.steps=1e15"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not Path("run/experiment.toml").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert "--resume" in process.communicate()[1] and process.returncode == 1
