"""Drives a run's exported champion in a simulator that shares nothing with glassbot's.

`mujoco` and `webots` put an e-puck in unseen mazes. `enki` puts a Thymio on a table, `mujoco-car` a kit car in a room,
and `ir-sim` a TurtleBot among pillars or in a map. Every trial has a random start, and fails if the body touches a
wall. A maze is solved once the robot has visited every zone. The other judges' files say what they require.
"""

import argparse
import runpy
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import car_judge
import enki_judge
import irsim_judge
import mujoco_judge
import webots_judge
from picture import save_paths
from rooms import LIVING_ROOM, PILLARS, Drive, Room, read_ros_map
from trial import Maze, Outcome, Trial, own_maze, random_maze, run_glassbot

FIRST_MAZE = 900_001


def unseen_mazes(binary: Path, count: int) -> Iterator[tuple[Maze, np.random.Generator]]:
    """Each maze's number seeds its start, parts and noise, so a trial does not depend on the others."""
    for number in range(FIRST_MAZE, FIRST_MAZE + count):
        yield random_maze(binary, number), np.random.default_rng(number)


def own_mazes(run: Path, count: int) -> Iterator[tuple[Maze, np.random.Generator]]:
    """The run's own maze, with another start, parts and noise each time."""
    maze = own_maze(run)
    for number in range(FIRST_MAZE, FIRST_MAZE + count):
        yield maze, np.random.default_rng(number)


def exported_python(binary: Path, run: Path) -> Callable[[], Any]:
    """The class of the run's controller."""
    with TemporaryDirectory() as folder:
        run_glassbot(binary, "export", run / "controller.toml", "--to", "python", "--out", folder)
        controller_class: Callable[[], Any] = runpy.run_path(f"{folder}/controller.py")["Controller"]
    return controller_class


def judge_in_mujoco(binary: Path, run: Path, count: int, in_own_maze: bool = False) -> list[Trial]:
    controller_class = exported_python(binary, run)
    robot = mujoco_judge.Robot.of_run(run)
    trials = []
    for maze, random in own_mazes(run, count) if in_own_maze else unseen_mazes(binary, count):
        start = maze.draw_start(robot.radius, random)
        trials.append(mujoco_judge.run_trial(robot, controller_class().step, maze, start, random))
    return trials


def export_to_webots(binary: Path, run: Path, maze: Maze, project: Path) -> None:
    run_glassbot(binary, "export", run / "controller.toml", "--to", "webots", "--arena", maze.name, "--out", project)


def judge_in_webots(binary: Path, run: Path, count: int, use_default_torque: bool = True) -> list[Trial]:
    trials = []
    for maze, random in unseen_mazes(binary, count):
        with TemporaryDirectory() as folder:
            project = Path(folder)
            export_to_webots(binary, run, maze, project)
            start = maze.draw_start(webots_judge.body_radius(webots_judge.read_world(project)), random)
            trials.append(webots_judge.run_trial(project, maze, start, random, use_default_torque))
    return trials


def judge_thymio(binary: Path, run: Path, count: int) -> list[Drive]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        run_glassbot(binary, "export", run / "controller.toml", "--to", "aseba", "--out", folder)
        enki_judge.build(folder)
        return enki_judge.run_trials(folder, count)


def judge_car(binary: Path, run: Path, count: int) -> list[Drive]:
    controller_class, car = exported_python(binary, run), car_judge.Car.of_run(run)
    drives = []
    for random in map(np.random.default_rng, range(count)):
        [start] = LIVING_ROOM.draw_poses(car.radius + car_judge.START_GAP, 1, random)
        drives.append(car_judge.run_trial(car, controller_class().step, LIVING_ROOM, start, random))
    return drives


def judge_turtlebot(binary: Path, run: Path, count: int, room: Room = PILLARS) -> list[Drive]:
    with TemporaryDirectory() as folder:
        run_glassbot(binary, "export", run / "controller.toml", "--to", "ros2", "--out", folder)
        return irsim_judge.run_trials(Path(folder, "controller"), room, count)


def summary(trials: Sequence[Trial | Drive]) -> str:
    counts = Counter(trial.outcome for trial in trials)
    return ", ".join(f"{outcome.value} {counts[outcome]}" for outcome in Outcome) + f" of {len(trials)} trials"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glassbot", type=Path, help="the glassbot binary")
    parser.add_argument("run", type=Path, help="a folder that `glassbot train` wrote")
    parser.add_argument(
        "--in", dest="simulator", choices=["mujoco", "webots", "enki", "mujoco-car", "ir-sim"], required=True
    )
    parser.add_argument("--trials", "--mazes", type=int, default=100, help="how many trials (default: 100)")
    parser.add_argument("--own-maze", action="store_true", help="in MuJoCo, use the maze that the run trained in")
    parser.add_argument("--map", type=Path, help="in ir-sim, use this ROS map's YAML file")
    parser.add_argument(
        "--max-torque",
        choices=["default", "world"],
        default="default",
        help="in Webots, cap the wheels' acceleration at its default of 10 rad/s^2, or at the world's maxTorque",
    )
    parser.add_argument("--png", type=Path, help="draw the paths of eight trials here, failures first")
    options = parser.parse_args()
    if options.trials < 1:
        parser.error("--trials must be at least 1")
    if options.own_maze and options.simulator != "mujoco":
        parser.error("--own-maze needs --in mujoco")

    request = (options.glassbot, options.run, options.trials)
    judges: dict[str, Callable[[], Sequence[Trial | Drive]]] = {
        "mujoco": lambda: judge_in_mujoco(*request, options.own_maze),
        "webots": lambda: judge_in_webots(*request, options.max_torque == "default"),
        "enki": lambda: judge_thymio(*request),
        "mujoco-car": lambda: judge_car(*request),
        "ir-sim": lambda: judge_turtlebot(*request, read_ros_map(options.map) if options.map else PILLARS),
    }
    try:
        trials = judges[options.simulator]()
    except (OSError, RuntimeError, ValueError) as error:
        parser.exit(1, f"error: {error}\n")
    print(summary(trials))
    if options.png:
        save_paths(sorted(trials, key=lambda trial: trial.outcome is Outcome.SOLVED)[:8], options.png)


if __name__ == "__main__":
    main()
