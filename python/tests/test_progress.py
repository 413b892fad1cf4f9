"""A callback follows long work, and can cancel it."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import QUICK, REPOSITORY, RULES

import glassbot

MEALY = RULES / "paper.fsm"
STUDY = REPOSITORY / "examples/studies/first.toml"
ENDLESS = {"budget.generations": 10**12}
WORK: dict[str, Callable[..., object]] = {
    "train": lambda **more: glassbot.train(glassbot.Task("light-net", set=ENDLESS), **more),
    "evaluate": lambda **more: glassbot.evaluate(MEALY, "light-mealy", trials=10**12, **more),
    "batch": lambda **more: glassbot.evaluate_batch("kheperax", np.zeros((3, 66)), trials=10**12, **more),
    "simplify": lambda **more: glassbot.simplify(MEALY, "light-mealy", max_rules=3, steps=10**12, **more),
    "check": lambda **more: glassbot.check(MEALY, "light-mealy", trials=10**12, **more),
    "study": lambda **more: glassbot.study(STUDY, set=ENDLESS, **more),
}


@pytest.mark.parametrize("name", WORK)
def test_false_cancels(name: str) -> None:
    seen = []

    def stop_at_the_second(status: glassbot.Status) -> bool:
        assert threading.current_thread() is threading.main_thread() and 0 <= status.share <= 1 and str(status)
        seen.append(status)
        return len(seen) < 2

    with pytest.raises(glassbot.Cancelled):
        WORK[name](progress=stop_at_the_second)
    assert len(seen) == 2


def test_an_exception_stops_a_run_that_then_resumes(trained: glassbot.Trained) -> None:
    task = glassbot.Task("light-net", set=QUICK)
    with pytest.raises(ZeroDivisionError):
        glassbot.train(task, seed=3, out="run", progress=lambda status: 1 / 0)
    with pytest.raises(glassbot.Cancelled, match='resume=True, out="run"'):
        glassbot.train(task, out="run", resume=True, progress=lambda status: False)
    assert glassbot.train(task, out="run", resume=True).test.details == trained.test.details


def test_a_callback_may_call_glassbot() -> None:
    scores = []

    def score_a_net(status: glassbot.Status) -> None:
        scores.append(glassbot.evaluate_batch("kheperax", np.zeros((1, 66)), threads=1).scores)

    glassbot.train(glassbot.Task("light-net", set=QUICK), progress=score_a_net, threads=1)
    assert scores


def test_the_bar_is_drawn_and_wiped(trained: glassbot.Trained, capsys: pytest.CaptureFixture[str]) -> None:
    run = glassbot.train(glassbot.Task("light-net", set=QUICK), seed=3, progress=True)
    printed = capsys.readouterr()
    first, *_, last = printed.err.splitlines()
    assert "%  generation " in first and last.isspace() and not printed.out
    assert run.test.details == trained.test.details


def test_a_study_on_an_executor() -> None:
    seen: list[glassbot.Status] = []
    with ThreadPoolExecutor(1) as executor:
        with pytest.raises(glassbot.Cancelled):
            glassbot.study(STUDY, seeds=2, executor=executor, progress=lambda status: False)
        assert glassbot.study(STUDY, seeds=2, executor=executor, resume=True, progress=seen.append).runs == 6
    assert seen[-1] == glassbot.Status("study", 1.0, done=5, total=5)
