"""Any task as a Gymnasium environment, for one robot or for thousands.

An observation is the controller's inputs (`task.inputs`), in the sensors' own units. An action is
the left and right command, from -1 to 1 of the robot's top speed: the fastest of its `speeds`, or
without those its `max_command`. The reward is the task's `score.reward`, or else its total at the
last step. Episodes are training trials, or with `test=True` those of the task's test.

`reset(options={"pose": [x, y, heading_deg]})` starts from a chosen pose, and `render_mode="rgb_array"`
draws the arena from above. Importing this module registers the id `glassbot/Task-v0`, which takes `task=`.
"""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.utils import EzPickle
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import as_rows, as_whole
from ._objects import Task, TaskLike, as_task
from .errors import BadInput

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
_RENDER_MODES = ["rgb_array"]
_AT_THE_END = ("score", "is_success", "crashed")


def _checked_render_mode(render_mode: str | None) -> str | None:
    if render_mode is not None and render_mode not in _RENDER_MODES:
        raise BadInput(f"render_mode: must be None or 'rgb_array', but is {render_mode!r}")
    return render_mode


class _Robots:
    """What both environments share."""

    def __init__(self, task: Task, count: int, test: bool) -> None:
        self.task = task
        self.count = count
        self.test = test
        self.steps_per_second = 1 / task._native.time_step()
        low, high = np.array(task._native.input_limits(), dtype=np.float32).T
        self.observation_space = Box(low, high, dtype=np.float32)
        self.action_space = Box(-1.0, 1.0, (2,), dtype=np.float32)
        self._episodes: _native.Episodes | None = None

    @property
    def episodes(self) -> _native.Episodes:
        if self._episodes is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._episodes

    def reset(self, seed: int | None, options: dict[str, Any] | None, random: np.random.Generator) -> Floats:
        options = options or {}
        if unknown := [name for name in options if name != "pose"]:
            raise BadInput(f"options: reset takes only pose, but was given {', '.join(unknown)}")
        if seed is None and self._episodes is not None:
            self._episodes.restart()
        else:
            seed = int(random.integers(2**63)) if seed is None else seed
            self._episodes = _native.Episodes(self.task._native, self.count, seed, self.test)
        if options.get("pose") is not None:
            poses = as_rows("pose", options["pose"], np.float64, [3], "x, y and heading_deg")
            self.episodes.place(poses.reshape(-1, 3).tolist())
        return self.episodes.observations().reshape(self.count, -1)

    def step(self, actions: ArrayLike, shape: tuple[int, ...]) -> dict[str, NDArray[Any]]:
        commands = np.require(actions, np.float32, ["C", "ALIGNED"])
        if commands.shape != shape:
            raise BadInput(f"actions: the shape must be {shape}, but is {commands.shape}")
        return self.episodes.step(commands.reshape(self.count, 2))


class Env(gymnasium.Env[Floats, Floats], EzPickle):
    """One robot. An episode's last `info` holds its `score`, `is_success` and `crashed`."""

    metadata = {"render_modes": _RENDER_MODES}

    def __init__(self, task: TaskLike, *, test: bool = False, render_mode: str | None = None) -> None:
        self.render_mode = _checked_render_mode(render_mode)
        self.task = as_task(task)
        EzPickle.__init__(self, self.task, test=test, render_mode=render_mode)
        self._robots = _Robots(self.task, 1, test)
        self._is_over = False
        self.metadata = self.metadata | {"render_fps": self._robots.steps_per_second}
        self.observation_space = self._robots.observation_space
        self.action_space = self._robots.action_space

    @property
    def pose(self) -> NDArray[np.float64]:
        """x, y and heading in degrees."""
        return self._robots.episodes.poses()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        observations = self._robots.reset(seed, options, self.np_random)
        self._is_over = False
        return observations[0], {}

    def step(self, action: ArrayLike) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        if self._is_over:
            raise gymnasium.error.ResetNeeded("the episode is over; call reset()")
        step = self._robots.step(action, (2,))
        terminated = step["terminated"].item()
        truncated = step["truncated"].item()
        self._is_over = terminated or truncated
        info = {name: step[name].item() for name in _AT_THE_END if self._is_over}
        return step["observations"], step["rewards"].item(), terminated, truncated, info

    def render(self) -> Any:
        """The arena and the robot as a height x width x 3 array of bytes, if there is a `render_mode`."""
        return None if self.render_mode is None else self._robots.episodes.frame(0)


class VectorEnv(gymnasium.vector.VectorEnv[Floats, Floats, NDArray[Any]], EzPickle):
    """Many robots, stepped together on one thread. One whose episode has ended restarts in the next step."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": _RENDER_MODES}

    def __init__(self, task: TaskLike, num_envs: int, *, test: bool = False, render_mode: str | None = None) -> None:
        self.render_mode = _checked_render_mode(render_mode)
        num_envs = as_whole("num_envs", num_envs)
        self.task = as_task(task)
        self.num_envs = num_envs
        EzPickle.__init__(self, self.task, num_envs, test=test, render_mode=render_mode)
        self._robots = _Robots(self.task, num_envs, test)
        self.metadata = self.metadata | {"render_fps": self._robots.steps_per_second}
        self.single_observation_space = self._robots.observation_space
        self.single_action_space = self._robots.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    @property
    def poses(self) -> NDArray[np.float64]:
        """A row of x, y and heading in degrees for each robot."""
        return self._robots.episodes.poses().reshape(-1, 3)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        return self._robots.reset(seed, options, self.np_random), {}

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Flags, Flags, dict[str, Any]]:
        step = self._robots.step(actions, (self.num_envs, 2))
        ended = step["terminated"] | step["truncated"]
        info = {}
        if ended.any():
            # Gymnasium marks the robots that an entry is for under the same name, after an underscore.
            info = {name: step[name] for name in _AT_THE_END} | {f"_{name}": ended for name in _AT_THE_END}
        observations = step["observations"].reshape(self.num_envs, -1)
        return observations, step["rewards"], step["terminated"], step["truncated"], info

    def render(self) -> tuple[Any, ...] | None:
        """A frame for each robot, if there is a `render_mode`."""
        if self.render_mode is None:
            return None
        return tuple(self._robots.episodes.frame(robot) for robot in range(self.num_envs))


gymnasium.register("glassbot/Task-v0", entry_point="glassbot.envs:Env", vector_entry_point="glassbot.envs:VectorEnv")
