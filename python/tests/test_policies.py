"""A function drives as it would in the Gymnasium environment, and becomes rules that act as it does."""

import threading
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import REPOSITORY
from numpy.typing import NDArray

import glassbot
import glassbot.envs

Array = NDArray[Any]
MAZE = glassbot.Task("maze-q", set={"test.trials": 100, "arena.steps": 200, "score.reward": None})
T_MAZE = glassbot.Task(REPOSITORY / "examples/tasks/t-maze.toml", set={"test.trials": 100})


def avoid(observations: Array) -> Array:
    """Three rules in disguise."""
    left, front, _ = observations.T
    return np.select([front[:, None] > 150, left[:, None] > 300], [[0.6, -0.6], [1, 0.2]], [1, 1])


def hesitate(observations: Array, memories: Array) -> tuple[Array, Array]:
    """Its speed rises slowly from the start, and after each wall."""
    memories = np.where(observations[:, 1:2] > 150, 0.25, 0.875 * memories[:, 0] + 0.125)[:, None]
    return avoid(observations) * memories[:, 0], memories


def follow_the_cue(observations: Array, memories: Array) -> tuple[Array, Array]:
    """It follows the left wall once it has seen a black floor, and the right one until then."""
    left, front, right, floor = observations.T
    on_left = np.maximum(memories[:, 0], floor == 0)
    near = np.where(on_left, left, right)
    actions = np.select([front[:, None] > 300, near[:, None] > 200], [[0.6, -0.6], [1, 0.6]], [0.2, 1])
    return np.where(on_left[:, None], actions, actions[:, ::-1]), on_left[:, None]


def test_each_trial_goes_as_in_the_vector_environment() -> None:
    """There are more trials than rows in a call, so rows are used again, and move as trials end."""
    trials = 4500
    policy = glassbot.Policy(hesitate, memory=[[0.5]])
    result = glassbot.evaluate(policy, MAZE, test=True, trials=trials, seed=7, per_trial=True)

    robots = glassbot.envs.VectorEnv(MAZE, trials, test=True)
    observations, _ = robots.reset(seed=7)
    memories = np.full((trials, 1, 1), 0.5, np.float32)
    scores = np.full(trials, np.nan, np.float32)
    while np.isnan(scores).any():
        actions, memories = hesitate(observations, memories)
        observations, rewards, terminated, truncated, _ = robots.step(actions)
        scores = np.where(np.isnan(scores) & (terminated | truncated), rewards, scores)
    assert result.per_trial is not None and len(set(result.per_trial["steps"])) > 10
    assert np.array_equal(result.per_trial["score"], scores)


def test_traces_hold_its_commands_and_it_is_called_on_the_calling_thread() -> None:
    threads = set()

    def spy(observations: Array) -> Array:
        threads.add(threading.current_thread())
        return avoid(observations)

    for trace in glassbot.evaluate(spy, MAZE, trace=True).traces or []:
        assert np.allclose(trace.commands, avoid(trace.inputs) * MAZE.top_speed) and trace.rules is None
    assert threads == {threading.current_thread()}
    glassbot.evaluate(avoid, MAZE, trace="trace.csv")
    assert Path("trace.csv").read_text().startswith("trial,step,x,y,heading_deg,left,front,right,left_wheel")


def test_only_a_random_policy_repeats_a_start() -> None:
    assert glassbot.evaluate(avoid, MAZE, trials=50).trials == 5
    assert glassbot.evaluate(glassbot.Policy(avoid, random=True), MAZE, trials=50).trials == 50


def test_explain_asks_it_and_watches_it() -> None:
    explained = glassbot.explain(avoid, MAZE)
    assert explained.kind == "policy" and "no memory" in explained.text and explained.details["watched"]["trials"]
    for response in explained.details["policy"]["responses"]:
        assert np.allclose(response["commands"], avoid(np.array([response["readings"]]))[0] * MAZE.top_speed)
    with pytest.raises(glassbot.BadInput, match=r"^task: a policy has no robot"):
        glassbot.explain(avoid)


def test_simplify_recovers_the_rules_behind_a_function() -> None:
    simplified = glassbot.simplify(avoid, MAZE, steps=30_000_000)
    assert (simplified.states, simplified.rules) == (1, 3) and simplified.agreement > 0.98
    for candidate in simplified.curve:
        assert glassbot.evaluate(candidate.controller, MAZE, test=True).score == candidate.score
        assert glassbot.explain(candidate.controller).rules == candidate.rules
    assert simplified.controller.to_toml() in [candidate.controller.to_toml() for candidate in simplified.curve]


def test_simplify_follows_a_smooth_policy_and_crashes_no_more() -> None:
    def swerve(observations: Array) -> Array:
        left, front, right = np.tanh(np.maximum(observations.T - 50, 0) / 400)
        turn = 2 * front + left - right
        return np.asarray(np.clip(np.column_stack([1 - front + turn, 1 - front - turn]), -1, 1))

    simplified = glassbot.simplify(swerve, MAZE, max_rules=10, steps=30_000_000)
    assert simplified.rules <= 10 and simplified.agreement > 0.8
    assert simplified.details["simplified"]["crash_rate"] <= simplified.details["original"]["crash_rate"] + 0.05


def test_simplify_finds_the_bit_that_a_policy_remembers() -> None:
    simplified = glassbot.simplify(glassbot.Policy(follow_the_cue, memory=[0]), T_MAZE, steps=60_000_000)
    assert simplified.details["original"]["success_rate"] > 0.9
    assert simplified.states == 2 and simplified.agreement > 0.9
    assert simplified.details["simplified"]["success_rate"] > 0.9


@pytest.mark.parametrize("calls_allowed", [0, 150, 700])
def test_its_exception_is_passed_on_and_nothing_is_written(calls_allowed: int) -> None:
    calls = 0

    def fail(observations: Array) -> Array:
        nonlocal calls
        calls += 1
        if calls > calls_allowed:
            raise KeyError("mine")
        return avoid(observations)

    with pytest.raises(KeyError, match="mine"):
        glassbot.simplify(fail, MAZE, steps=1_000_000, out="rules.toml")
    assert calls == calls_allowed + 1
    with pytest.raises(KeyError, match="mine"):
        glassbot.evaluate(fail, MAZE, per_trial="trials.csv", trace="trace.csv")
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("function", "memory", "message"),
    [
        (lambda rows: [1, 1], None, r"actions: the shape must be \(5, 2\), but is \(2,\)"),
        (lambda rows: (avoid(rows), None), None, "actions: an array of numbers is needed, not this tuple"),
        (lambda rows: avoid(rows) * np.nan, None, "^policy: one of its actions is NaN"),
        (lambda rows, memories: avoid(rows), [0], "must return its actions and the new memories"),
        (lambda rows, memories: (avoid(rows), memories.T), [0], r"memories: the shape must be \(5, 1\)"),
        (hesitate, 8, r"^memory: its first values are needed"),
        (hesitate, np.zeros(70_000), r"^memory: .*65"),
        ("policy.zip", None, "^policy: a function is needed"),
    ],
)
def test_bad_input(function: Any, memory: Any, message: str) -> None:
    with pytest.raises(glassbot.BadInput, match=message):
        glassbot.evaluate(glassbot.Policy(function, memory=memory), MAZE)
