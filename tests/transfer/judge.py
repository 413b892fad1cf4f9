"""Drives a run's exported champion through unseen mazes, in a simulator that shares nothing with glassbot's.

Each maze has one random start. It is solved if the robot visits every zone within the maze's step limit, and its body
touches no wall.
"""

import argparse
import runpy
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import mujoco_judge
import webots_judge
from picture import save_paths
from trial import Maze, Outcome, Trial, random_maze, run_glassbot

FIRST_MAZE = 900_001


def unseen_mazes(binary: Path, count: int) -> Iterator[tuple[Maze, np.random.Generator]]:
    """Each maze's number seeds its start, parts and noise, so a trial does not depend on the others."""
    for number in range(FIRST_MAZE, FIRST_MAZE + count):
        yield random_maze(binary, number), np.random.default_rng(number)


def judge_in_mujoco(binary: Path, run: Path, count: int) -> list[Trial]:
    with TemporaryDirectory() as folder:
        run_glassbot(binary, "export", run / "controller.toml", "--to", "python", "--out", folder)
        controller_class = runpy.run_path(f"{folder}/controller.py")["Controller"]
    robot = mujoco_judge.Robot.of_run(run)
    trials = []
    for maze, random in unseen_mazes(binary, count):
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


def summary(trials: list[Trial]) -> str:
    counts = Counter(trial.outcome for trial in trials)
    return ", ".join(f"{outcome.value} {counts[outcome]}" for outcome in Outcome) + f" of {len(trials)} mazes"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glassbot", type=Path, help="the glassbot binary")
    parser.add_argument("run", type=Path, help="a folder that `glassbot train` wrote")
    parser.add_argument("--in", dest="simulator", choices=["mujoco", "webots"], required=True)
    parser.add_argument("--mazes", type=int, default=100, help="how many mazes (default: 100)")
    parser.add_argument(
        "--max-torque",
        choices=["default", "world"],
        default="default",
        help="in Webots, cap the wheels' acceleration at its default of 10 rad/s^2, or at the world's maxTorque",
    )
    parser.add_argument("--png", type=Path, help="draw the paths of eight trials here, failures first")
    options = parser.parse_args()
    if options.mazes < 1:
        parser.error("--mazes must be at least 1")

    try:
        if options.simulator == "mujoco":
            trials = judge_in_mujoco(options.glassbot, options.run, options.mazes)
        else:
            trials = judge_in_webots(options.glassbot, options.run, options.mazes, options.max_torque == "default")
    except (OSError, RuntimeError, ValueError) as error:
        parser.exit(1, f"error: {error}\n")
    print(summary(trials))
    if options.png:
        save_paths(sorted(trials, key=lambda trial: trial.outcome is Outcome.SOLVED)[:8], options.png)


if __name__ == "__main__":
    main()
