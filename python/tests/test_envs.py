"""The environments keep Gymnasium's rules, and run the trials that `evaluate` runs."""

import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from conftest import REPOSITORY
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import RecordEpisodeStatistics

import glassbot
from glassbot.envs import Env, VectorEnv

TASKS = ["light-net", "maze-q", "maze-best", "kheperax", *sorted((REPOSITORY / "examples/tasks").glob("*.toml"))]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", TASKS)
def test_gymnasiums_checker(task: str | Path) -> None:
    check_env(gymnasium.make("glassbot/Task-v0", task=task).unwrapped)


def test_a_net_in_numpy_ends_each_trial_as_the_engines_own_does() -> None:
    """The net is a constant and a multiple of one input, so that NumPy gets the same bits."""
    net = {"controller.hidden": [], "controller.output_activation": "clamp", "robot.wheel_noise": 0.1}
    task = glassbot.Task("kheperax", set=net | {"test.starts": "anywhere", "arena.steps": 40})
    robots = 150
    controller = task.net([0.625, 0, 0, 0, 0, 0, 0, 0, 4, 0, 0, 0])
    expected = glassbot.evaluate(controller, task, test=True, seed=7, trials=3 * robots, per_trial=True).per_trial
    assert expected is not None and 0 < expected["crashed"].mean() < 1

    env = VectorEnv(task, robots, test=True)
    observations, _ = env.reset(seed=7)
    trial, steps, was_over = np.arange(robots), np.zeros(robots), np.zeros(robots, dtype=bool)
    while trial.min() < 3 * robots:
        actions = np.column_stack([np.full(robots, 0.25), observations[:, 1] * 4 * 2 - 1])
        observations, rewards, terminated, truncated, info = env.step(actions)
        is_over = terminated | truncated
        steps = np.where(was_over, 0, steps + 1)
        assert observations in env.observation_space and not (is_over & was_over).any() and not rewards[~is_over].any()
        for robot in np.flatnonzero(is_over & (trial < 3 * robots)):
            outcome = {name: column[trial[robot]] for name, column in expected.items()}
            assert rewards[robot] == info["score"][robot] == outcome["score"]
            assert terminated[robot] == info["crashed"][robot] == outcome["crashed"] != truncated[robot]
            assert [steps[robot], *env.poses[robot, :2]] == [outcome["steps"], outcome["x"], outcome["y"]]
        trial, was_over = trial + robots * is_over, is_over


def test_an_action_spans_the_speeds_that_a_nets_output_does() -> None:
    """The e-puck's fastest `speeds` are half its `max_command`."""
    net = {"controller": {"kind": "layered", "hidden": [], "output_activation": "clamp"}, "trainer": {}}
    task = glassbot.Task("maze-rbf", set=net | {"arena.steps": 5})
    controller = task.net([1, 0, 0, 0, 0.75, 0, 0, 0])
    expected = glassbot.evaluate(controller, task, test=True, seed=3, trials=1, per_trial=True).per_trial
    env = Env(task, test=True)
    env.reset(seed=3)
    while not any(env.step([1, 0.5])[2:4]):
        pass
    assert expected is not None and list(env.pose[:2]) == [expected["x"][0], expected["y"][0]]


def test_only_rgb_array_is_rendered() -> None:
    assert gymnasium.make("glassbot/Task-v0", task="maze-q", render_mode=None).render_mode is None
    assert gymnasium.make_vec("glassbot/Task-v0", 2, task="maze-q", render_mode=None).render_mode is None
    with pytest.raises(glassbot.BadInput, match="render_mode"):
        Env("maze-q", render_mode="human")


def test_one_robot_is_gymnasiums_own_vector_of_one() -> None:
    # This reward would be NaN in a step past the limit, which a restart must not take.
    task = glassbot.Task("maze-q", set={"arena.steps": 9, "score.reward": "sqrt(1 - steps / max_steps) + moved"})
    native, looped = (
        RecordEpisodeStatistics(gymnasium.make_vec("glassbot/Task-v0", 1, mode, task=task))
        for mode in ["vector_entry_point", "sync"]
    )
    assert isinstance(native.unwrapped, VectorEnv)
    assert np.array_equal(native.reset(seed=2)[0], looped.reset(seed=2)[0])
    for actions in np.random.default_rng(1).uniform(-1, 1, (45, 1, 2)):
        for own, other in zip(native.step(actions)[:4], looped.step(actions)[:4], strict=True):
            assert np.array_equal(own, other)
    assert len(native.return_queue) == 4 and np.allclose(native.return_queue, looped.return_queue)


def test_misuse_is_named() -> None:
    env = pickle.loads(pickle.dumps(Env(glassbot.Task("kheperax", set={"arena.steps": 1}))))
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step([0, 0])
    env.reset()
    with pytest.raises(glassbot.BadInput, match="shape"):
        env.step([0, 0, 0])
    with pytest.raises(glassbot.BadInput, match="NaN"):
        env.step([0, np.nan])
    assert env.step([1, 1])[3] and env.pose == pytest.approx([0.15, 0.175, 90])
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step([0, 0])
    with pytest.raises(glassbot.BadInput, match="robots: must be from 1"):
        VectorEnv("kheperax", 2**20 + 1).reset()


def test_reset_to_a_pose_runs_the_trial_that_evaluate_does() -> None:
    task = glassbot.Task("maze-rbf", set={"arena.steps": 30})
    controller = glassbot.Controller(REPOSITORY / "tests/data/rules/table4.csv", task)
    env = Env(task, test=True)
    env.reset(seed=9)
    pose = env.pose
    traces = glassbot.evaluate(controller, task, starts=pose, seed=5, trace=True).traces
    assert traces is not None
    observation, _ = env.reset(seed=5, options={"pose": pose})
    for inputs, commands in zip(traces[0].inputs, traces[0].commands, strict=True):
        assert observation == pytest.approx(inputs, rel=1e-3, abs=1e-2)
        observation, *_ = env.step(commands / task.top_speed)
    assert env.pose == pytest.approx(traces[0].poses[-1], abs=1e-4)


def test_each_robot_takes_its_pose_for_one_episode() -> None:
    env = VectorEnv(glassbot.Task("kheperax", set={"arena.steps": 1}), 130)
    poses = np.column_stack([np.linspace(0.1, 0.2, 130), np.full(130, 0.1), np.arange(130)])
    env.reset(options={"pose": poses})
    assert np.allclose(env.poses, poses, atol=1e-4)
    env.reset(options={"pose": poses[7]})
    assert np.allclose(env.poses, poses[7], atol=1e-4)
    for _ in range(2):
        env.step(np.zeros((130, 2)))
    assert np.allclose(env.poses, [0.15, 0.15, 90])
    for pose in [poses[:2], [0, 0, 0], [0.1, 0.1], [0.1, np.nan, 0]]:
        with pytest.raises(glassbot.BadInput, match="^pose: "):
            env.reset(options={"pose": pose})


def test_a_frame_shows_each_thing_where_it_is() -> None:
    arena = {
        "bounds": [0, 0, 504, 248],
        "steps": 9,
        "walls": [{"box": [100, 200, 120, 220]}, {"segment": [300, 0, 300, 50]}],
        "patches": [{"circle": [400, 50, 20], "shade": 0}],
        "zones": [{"box": [200, 20, 240, 60]}],
        "lights": [{"at": [450, 200]}],
    }
    env = VectorEnv(glassbot.Task("light-net", arena=arena, set={"robot.radius": 10}), 2, render_mode="rgb_array")
    env.reset(options={"pose": [[50, 50, 90], [200, 150, 0]]})
    frames = env.render()
    assert frames is not None and [frame.shape for frame in frames] == [(256, 512, 3)] * 2

    def colour(robot: int, x: int, y: int) -> list[int]:
        """A pixel is one unit wide, and the margin is four."""
        return list(frames[robot][251 - y, 4 + x])

    white, blue = [255, 255, 255], [0, 114, 178]
    assert colour(0, 110, 210) == colour(0, 300, 25) == [68, 68, 68]
    assert colour(0, 400, 50) == [0, 0, 0] and colour(0, 450, 200) == [230, 159, 0]
    assert colour(0, 220, 40) == [189, 228, 217]
    assert [colour(0, 50, 45), colour(0, 50, 55), colour(0, 195, 150)] == [blue, white, white]
    assert [colour(1, 195, 150), colour(1, 205, 150), colour(1, 50, 45)] == [blue, white, white]


def test_with_several_arenas_a_pose_need_fit_only_its_own_and_frames_have_one_size() -> None:
    arenas = [{"bounds": bounds, "steps": 9, "starts": [[0.2, 0.2, 0]]} for bounds in ([0, 0, 2, 1], [0, 0, 1, 3])]
    env = VectorEnv(glassbot.Task("kheperax", arena=arenas), 2, render_mode="rgb_array")
    poses = [[1.5, 0.5, 0], [0.5, 2.5, 0]]
    env.reset(options={"pose": poses})
    assert np.allclose(env.poses, poses) and [frame.shape for frame in env.render() or ()] == [(512, 352, 3)] * 2
