"""Laws that each judge must obey, and the test that `maze-best`'s champion works in both."""

import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mujoco_judge
import wbt
import webots_judge
from judge import FIRST_MAZE, export_to_webots, judge_in_mujoco, judge_in_webots, summary, unseen_mazes
from trial import GLASSBOT, Maze, Outcome, Pose, Post, Trial, random_maze, run_glassbot

# Webots' e-puck.
RADIUS = 0.037
AXLE = 0.052
WHEEL_RADIUS = 0.02
COMMAND_UNIT = 0.00628
TIME_STEP = 0.128

# In the first maze, this is 0.15 m from the bottom wall, and over 0.2 m from the others.
OPEN_FLOOR = Pose(0.25, 0.15, 0.0)

CONSTANT_DRIVER = """
from controller import Robot

robot = Robot()
robot.step(128)
for side, speed in [("left", {left}), ("right", {right})]:
    robot.getDevice(side + " wheel motor").setPosition(float("inf"))
    robot.getDevice(side + " wheel motor").setVelocity(speed)
while robot.step(128) != -1:
    pass
"""

# Runs a trial in which the left and right commands never change.
Drive = Callable[[Maze, Pose, float, float], Trial]


@pytest.fixture(scope="module")
def run(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The laws use only its robot, so it is hardly trained."""
    folder = tmp_path_factory.mktemp("laws") / "run"
    settings = ["--set", "robot=e-puck-webots", "--set", "budget.steps=1e6", "--set", "test.trials=10"]
    run_glassbot(GLASSBOT, "train", "maze-best", *settings, "--out", folder)
    return folder


@pytest.fixture(scope="module")
def maze() -> Maze:
    return random_maze(GLASSBOT, FIRST_MAZE)


@pytest.fixture
def world_text(run: Path, maze: Maze, tmp_path: Path) -> str:
    export_to_webots(GLASSBOT, run, maze, tmp_path)
    return (tmp_path / "worlds/controller.wbt").read_text()


@pytest.fixture(params=["mujoco", "webots"])
def drive(request: pytest.FixtureRequest, run: Path, tmp_path_factory: pytest.TempPathFactory) -> Drive:
    random = np.random.default_rng(1)

    def in_mujoco(maze: Maze, start: Pose, left: float, right: float) -> Trial:
        return mujoco_judge.run_trial(mujoco_judge.Robot.of_run(run), lambda _: (left, right), maze, start, random)

    def in_webots(maze: Maze, start: Pose, left: float, right: float) -> Trial:
        project = tmp_path_factory.mktemp("project")
        export_to_webots(GLASSBOT, run, maze, project)
        driver = webots_judge.driver_path(project, webots_judge.read_world(project))
        driver.write_text(CONSTANT_DRIVER.format(left=left * COMMAND_UNIT, right=right * COMMAND_UNIT))
        return webots_judge.run_trial(project, maze, start, random, use_default_torque=True)

    return in_mujoco if request.param == "mujoco" else in_webots


def test_a_robot_that_never_turns_touches_a_wall(drive: Drive) -> None:
    for maze, random in unseen_mazes(GLASSBOT, 5):
        trial = drive(maze, maze.draw_start(RADIUS, random), 500, 500)
        end = trial.path[-1]
        assert trial.outcome is Outcome.TOUCHED
        assert maze.wall_distance(end.x, end.y) == pytest.approx(RADIUS, abs=0.0025)


def test_a_robot_that_stands_still_solves_nothing(drive: Drive) -> None:
    for maze, random in unseen_mazes(GLASSBOT, 2):
        trial = drive(maze, maze.draw_start(RADIUS, random), 0, 0)
        assert trial.outcome is Outcome.TIMED_OUT
        assert len(trial.path) == maze.steps + 1
        assert trial.path[-1] == pytest.approx(trial.path[0], abs=0.005)


@pytest.mark.parametrize(("left", "right"), [(500, 500), (1000, 1000), (-300, -300), (-500, 500), (500, 100)])
def test_speed_and_turn_rate_are_those_commanded(drive: Drive, maze: Maze, left: float, right: float) -> None:
    trial = drive(replace(maze, steps=18), OPEN_FLOOR, left, right)
    assert trial.outcome is Outcome.TIMED_OUT
    steady = np.array(trial.path[6:])
    speed = np.hypot(np.diff(steady[:, 0]), np.diff(steady[:, 1])).mean() / TIME_STEP
    turn_rate = np.diff(np.unwrap(steady[:, 2])).mean() / TIME_STEP
    metres_a_second = COMMAND_UNIT * WHEEL_RADIUS
    fastest = max(abs(left), abs(right)) * metres_a_second
    assert speed == pytest.approx(abs(left + right) / 2 * metres_a_second, rel=0.03, abs=0.02 * fastest)
    assert turn_rate == pytest.approx((right - left) * metres_a_second / AXLE, rel=0.04, abs=0.03 * fastest / AXLE)


def test_a_trial_is_solved_at_its_last_zone_unless_it_touches(maze: Maze) -> None:
    for touched, outcome in [(False, Outcome.SOLVED), (True, Outcome.TOUCHED)]:
        trial = Trial(maze, [OPEN_FLOOR])
        for zone in maze.zones:
            assert trial.outcome is None
            trial.record(Pose(zone.left + 0.05, zone.bottom + 0.05, 0), touched and zone == maze.zones[-1])
        assert trial.outcome is outcome


# ps2 looks right from 31 mm off centre, so here it is 20 mm from the bottom wall. ps5 looks left, at open space.
BESIDE_WALL = Pose(0.25, 0.051, 0.0)


def test_mujoco_reads_the_response_table_through_its_parts(run: Path, maze: Maze) -> None:
    robot = mujoco_judge.Robot.of_run(run)
    simulation = mujoco_judge.Simulation(robot, maze, BESIDE_WALL, np.random.default_rng(1))
    simulation.drive((0, 0))
    readings = np.array([simulation.read_sensors() for _ in range(2000)])
    parts = simulation.parts
    nominal = (np.median(readings, axis=0) - parts.offsets) / parts.gains
    assert nominal[2] == pytest.approx(np.interp(0.02 / parts.reflectance, [0.02, 0.03], [383.84, 234.93]), rel=0.03)
    assert nominal[5] == pytest.approx(67.19, abs=1.5)
    assert readings[:, 5].std() == pytest.approx(67.19 * 0.04897 * parts.gains[5], rel=0.1)
    assert 0 < (readings[:, 2] < 120).sum() < 15, "dropouts should be rare"


def test_mujoco_senses_and_touches_a_post(run: Path, maze: Maze) -> None:
    robot = mujoco_judge.Robot.of_run(run)
    # ps2 looks at its middle from 20 mm.
    beside = replace(maze, walls=[Post(BESIDE_WALL.x, -0.05, 0.05)])
    simulation = mujoco_judge.Simulation(robot, beside, BESIDE_WALL, np.random.default_rng(1))
    simulation.read_sensors()
    assert simulation.data.sensordata[2] == pytest.approx(0.02, abs=1e-4)
    assert simulation.data.sensordata[1] < 0, "ps1 looks past it"

    post = Post(OPEN_FLOOR.x + 0.15, OPEN_FLOOR.y + 0.05, 0.05)
    ahead = replace(maze, walls=[post], steps=40)
    trial = mujoco_judge.run_trial(robot, lambda _: (500, 500), ahead, OPEN_FLOOR, np.random.default_rng(1))
    assert trial.outcome is Outcome.TOUCHED
    assert math.dist(trial.path[-1][:2], post[:2]) == pytest.approx(RADIUS + post.radius, abs=0.0025)


@pytest.mark.parametrize(
    ("sensor_type", "appearance", "expected"),
    [
        ("infra-red", "PBRAppearance { }", 383.84),
        ("infra-red", "PBRAppearance { roughness 1 }", 209.3),  # 20 mm seems 33.3
        ("infra-red", "Appearance { material Material { diffuseColor 0.375 1 1 } }", 158.03),  # and 40
        ("generic", "PBRAppearance { roughness 1 }", 383.84),
    ],
)
def test_webots_infrared_depends_on_the_wall(
    world_text: str, maze: Maze, sensor_type: str, appearance: str, expected: float
) -> None:
    world = wbt.parse(world_text)
    next(world.find("RectangleArena")).fields["wallAppearance"] = wbt.parse(appearance).fields["children"]
    for node in world.find("DistanceSensor"):
        node.fields["type"] = [sensor_type]
    robot = webots_judge.Robot(world, maze, BESIDE_WALL, np.random.default_rng(1), use_default_torque=True)
    sensors = [sensor for sensor in robot.sensors if sensor.name in ("ps2", "ps5")]
    for sensor in sensors:
        sensor.enable(128)
        assert math.isnan(sensor.getValue())
    readings = []
    for _ in range(1000):
        robot.step(128)
        readings.append([sensor.getValue() for sensor in sensors])
    assert np.mean(readings, axis=0) == pytest.approx([expected, 67.19], rel=0.01)
    assert np.std(readings, axis=0)[1] == pytest.approx(67.19 * 0.04897, rel=0.1)


@pytest.mark.parametrize(("use_default_torque", "expected"), [(True, 1.28), (False, 3.84)])
def test_webots_caps_acceleration_at_max_torque(
    world_text: str, maze: Maze, use_default_torque: bool, expected: float
) -> None:
    world = wbt.parse(world_text)
    for node in world.find("RotationalMotor"):
        node.fields["maxTorque"] = [30.0]
    robot = webots_judge.Robot(world, maze, OPEN_FLOOR, np.random.default_rng(1), use_default_torque)
    robot.left.setPosition(math.inf)
    robot.left.setVelocity(6.0)
    robot.step(128)
    assert robot.left.velocity == pytest.approx(expected)


@pytest.fixture(scope="module")
def champion(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("champion") / "run"
    run_glassbot(GLASSBOT, "train", "maze-best", "--out", folder)
    return folder


@pytest.mark.parametrize("judge", [judge_in_mujoco, judge_in_webots])
def test_the_champion_solves_unseen_mazes(champion: Path, judge: Callable[[Path, Path, int], list[Trial]]) -> None:
    trials = judge(GLASSBOT, champion, 100)
    outcomes = [trial.outcome for trial in trials]
    # The worst of ten seeds solves 96: see docs/imperfections.md.
    assert outcomes.count(Outcome.SOLVED) >= 95, summary(trials)
    assert Outcome.TOUCHED not in outcomes, summary(trials)


def test_the_proved_rules_solve_their_own_maze(tmp_path: Path) -> None:
    # Training `maze-safe` would take half a minute, so its champion's rules are kept.
    rules = Path(__file__).parents[1] / "data/rules/guarded.rules"
    run_glassbot(GLASSBOT, "check", rules, "maze-safe", "--trials", "1", "--time", "600", "--out", tmp_path / "proof")
    (tmp_path / "proof/checked-controller.toml").rename(tmp_path / "controller.toml")
    (tmp_path / "proof/checked-task.toml").rename(tmp_path / "experiment.toml")
    trials = judge_in_mujoco(GLASSBOT, tmp_path, 10, in_own_maze=True)
    assert all(trial.outcome is Outcome.SOLVED for trial in trials), summary(trials)
