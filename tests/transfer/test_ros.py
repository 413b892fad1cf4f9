"""The exported ROS 2 node against the stand-in for rclpy, and the stand-in against rclpy's source."""

import ast
import dataclasses
import inspect
import math
import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

import pytest

import ros_stand_in as messages
from irsim_judge import odometry_message, pose_message
from ros_stand_in import Ros
from trial import GLASSBOT, Pose, run_glassbot

TASK = """
base = "maze-rbf"
arena = { bounds = [0, 0, 4, 4], steps = 5, lights = [{ at = [1, 1] }], zones = [{ circle = [1, 1, 0.2] }] }
budget = { steps = 1000 }
test = { trials = 1 }
controller = { kind = "linear" }

[robot]
radius = 0.1
axle = 0.16
wheel_radius = 0.04
command_unit = 0.025
max_command = 220
time_step = 0.2
sensors = [
  { name = "front", model = "lidar" },
  { name = "left", model = "lidar", angle = 90 },
  { name = "back", model = "lidar", angle = 180 },
  { name = "bearing", model = "bearing" },
  { name = "ahead", model = "ahead" },
]
sensor_models.lidar = { kind = "distance", scans = true, cone = 60, rays = 60, response = [[0.12, 120], [3.5, 3500]] }
sensor_models.bearing = { kind = "goal-bearing", response = [[-180, -180], [180, 180]] }
sensor_models.ahead = { kind = "goal-distance", cone = 90, nothing = -1, response = [[0, 0], [10, 1000]] }
"""
STOP = (0.0, 0.0)
# Wheels at 0.1 and 0.18 m/s, 0.16 m apart.
DRIVING = pytest.approx((0.14, 0.5))


@pytest.fixture(scope="module")
def package(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("ros")
    (folder / "task.toml").write_text(TASK)
    run_glassbot(GLASSBOT, "train", folder / "task.toml", "--out", folder / "run")
    run_glassbot(GLASSBOT, "export", folder / "run/controller.toml", "--to", "ros2", "--name", "seek", "--out", folder)
    return folder / "seek"


def scan(beams: dict[int, float], first: int = 0, count: int = 360) -> messages.LaserScan:
    """A beam for each degree. Those that are not listed have no return."""
    ranges = [beams.get(degrees, math.inf) for degrees in range(first, first + count)]
    start, end, step = map(math.radians, [first, first + count - 1, 1])
    return messages.LaserScan(messages.Header(), start, end, step, range_min=0.12, range_max=3.5, ranges=ranges)


class Rig:
    """The node, whose controller is replaced by one that keeps its readings."""

    def __init__(self, package: Path, **parameters: object) -> None:
        self.ros = Ros({"stamped": False} | parameters)
        self.readings: list[float] = []
        self.ros.load(package).Driver().controller.step = self.control

    def control(self, readings: list[float]) -> tuple[float, float]:
        self.readings = readings
        return 100, 180

    def send_goal(self, x: float, y: float, frame: str = "odom") -> None:
        self.ros.send("goal_pose", messages.PoseStamped(messages.Header(frame_id=frame), pose_message(Pose(x, y, 0))))

    def step(self, **topics: messages.Message | None) -> tuple[float, float]:
        """Sends an empty scan and a pose at the origin, unless told otherwise. Gives the speed and rate of turn."""
        for topic, message in ({"scan": scan({}), "odom": odometry_message(Pose(0, 0, 0))} | topics).items():
            if message:
                self.ros.send(topic, message, is_best_effort=True)
        self.ros.wait(0.2)
        last = self.ros.published["cmd_vel"][-1]
        twist = getattr(last, "twist", last)
        return twist.linear.x, twist.angular.z


@pytest.fixture
def rig(package: Path) -> Rig:
    rig = Rig(package)
    rig.send_goal(2, 0)
    return rig


def test_sectors_read_their_nearest_beam_wherever_the_scan_begins(rig: Rig) -> None:
    for first in [0, -180]:
        beams = {10: 1.0, -25: 0.5, 31: 0.2, 100: 2.0, 179: 3.0, -170: 0.7}
        rig.step(scan=scan({(degrees - first) % 360 + first: metres for degrees, metres in beams.items()}, first))
        assert rig.readings[:3] == pytest.approx([500, 2000, 700])


def test_a_beam_with_no_return_is_far_and_one_too_near_is_near(rig: Rig) -> None:
    rig.step(scan=scan({0: 0.0, 1: math.nan, 2: 9.0, 90: -math.inf, 180: 0.05}))
    assert rig.readings[:3] == [3500, 120, 120]


def test_a_lidar_that_is_mounted_backwards_is_turned(package: Path) -> None:
    rig = Rig(package, scan_yaw=180.0)
    rig.send_goal(2, 0)
    rig.step(scan=scan({180: 1.0, 270: 2.0}))
    assert rig.readings[:3] == pytest.approx([1000, 2000, 3500])


def test_the_goal_is_seen_from_the_odometrys_pose(rig: Rig) -> None:
    rig.step(odom=odometry_message(Pose(2, -3, math.radians(60))))
    assert rig.readings[3:] == pytest.approx([30, 300])
    rig.step(odom=odometry_message(Pose(2, -3, math.radians(-170))))
    assert rig.readings[3:] == pytest.approx([-100, -1])


@pytest.mark.parametrize("topic", ["scan", "odom"])
def test_it_stops_while_a_topic_is_stale(rig: Rig, topic: str) -> None:
    assert rig.step(**{topic: None}) == STOP
    assert rig.step() == DRIVING
    assert [rig.step(**{topic: None}) for _ in range(3)] == [DRIVING, STOP, STOP]
    assert topic in rig.ros.log[-1]
    assert rig.step() == DRIVING


def test_it_stops_for_messages_that_it_cannot_use(rig: Rig) -> None:
    assert rig.step(scan=scan({}, -90, 181)) == STOP
    assert "180 degrees" in rig.ros.log[-1]
    assert rig.step(scan=scan({}, count=0)) == STOP
    assert rig.step(odom=odometry_message(Pose(math.nan, 0, 0))) == STOP
    rig.send_goal(2, 0, frame="map")
    assert rig.step() == STOP


def test_it_drives_only_between_a_goal_and_its_arrival(package: Path) -> None:
    rig = Rig(package, stamped=True)
    assert rig.step() == STOP
    rig.send_goal(2, 0)
    assert rig.step() == DRIVING
    assert rig.step(odom=odometry_message(Pose(1.95, 0, 0))) == STOP
    assert rig.step() == STOP


def test_its_last_command_after_an_interrupt_is_to_stop(package: Path) -> None:
    ros = Ros({"stamped": False})
    node = ros.load(package)
    node.Controller.step = lambda _controller, _readings: (100, 100)

    def spin() -> None:
        if ros.published["cmd_vel"]:
            signal.raise_signal(signal.SIGTERM)
        ros.send("goal_pose", messages.PoseStamped(pose=pose_message(Pose(2, 0, 0))))
        ros.send("scan", scan({}))
        ros.send("odom", messages.Odometry())

    ros.on_spin = spin
    handler = signal.getsignal(signal.SIGTERM)
    node.main()
    signal.signal(signal.SIGTERM, handler)
    assert [twist.linear.x for twist in ros.published["cmd_vel"]] == pytest.approx([0.1, 0])
    assert not ros.is_ok


def test_the_package_names_its_program_and_what_it_imports(package: Path) -> None:
    subprocess.run([sys.executable, "setup.py", "-q", "egg_info"], cwd=package, check=True, capture_output=True)
    assert "drive = seek.node:main" in (package / "seek.egg-info/entry_points.txt").read_text()
    assert (package / "resource/seek").exists()
    depends = {element.text for element in ElementTree.parse(package / "package.xml").iter("exec_depend")}
    imported = set(re.findall(r"^(?:from|import) (\w+)", (package / "seek/node.py").read_text(), re.MULTILINE))
    assert depends == imported - sys.stdlib_module_names


def test_a_robot_without_a_lidar_is_refused(tmp_path: Path) -> None:
    rules = Path(__file__).parents[1] / "data/rules/table4.csv"
    with pytest.raises(RuntimeError, match="reads one scan"):
        run_glassbot(GLASSBOT, "export", rules, "--task", "maze-rbf", "--to", "ros2", "--out", tmp_path)


@pytest.fixture
def sources() -> Path:
    if "ROS_SOURCES" not in os.environ:
        pytest.skip("set ROS_SOURCES to a folder that holds ros2/rclpy, common_interfaces and rcl_interfaces")
    return Path(os.environ["ROS_SOURCES"])


def rclpys_definition(sources: Path, module: str, name: str) -> ast.stmt:
    """The last statement that defines a name, in the module or in the one from which it is imported."""
    file = "rclpy/__init__" if module == "rclpy" else module.replace(".", "/")
    for statement in reversed(ast.parse((sources / "rclpy/rclpy" / f"{file}.py").read_text()).body):
        if isinstance(statement, ast.ImportFrom) and name in [alias.name for alias in statement.names]:
            return rclpys_definition(sources, statement.module or "", name)
        if getattr(statement, "name", None) == name or re.match(rf"{name}( =|:)", ast.unparse(statement)):
            return statement
    pytest.fail(f"{module} has no {name}")


def methods_of(real: ast.stmt) -> dict[str, ast.stmt]:
    assert isinstance(real, ast.ClassDef)
    return {method.name: method for method in real.body if isinstance(method, ast.FunctionDef)}


def assert_is_called_like(ours: Callable[..., object], real: ast.stmt) -> None:
    """Our parameters must be the real function's first, or be passed by keyword, and leave none without a value."""
    assert isinstance(real, ast.FunctionDef)
    own, theirs = inspect.getfullargspec(ours), real.args
    assert own.args == [argument.arg for argument in theirs.args][: len(own.args)], real.name
    assert len(own.args) >= len(theirs.args) - len(theirs.defaults), real.name
    assert set(own.kwonlyargs) <= {argument.arg for argument in theirs.kwonlyargs}, real.name


def test_the_stand_ins_calls_are_rclpys(sources: Path) -> None:
    modules = {name: module for name, module in Ros().modules().items() if name.startswith("rclpy")}
    for module_name, module in modules.items():
        for name, ours in vars(module).items():
            real = rclpys_definition(sources, module_name, name)
            if inspect.isfunction(ours):
                assert_is_called_like(ours, real)
            elif isinstance(real, ast.ClassDef):
                # The node makes no object itself but a Node.
                for method, function in inspect.getmembers(ours, inspect.isfunction):
                    if method != "__init__" or name == "Node":
                        assert_is_called_like(function, methods_of(real)[method])

    assert {"nanoseconds", "to_msg"} <= methods_of(rclpys_definition(sources, "rclpy.time", "Time")).keys()
    assert "value" in methods_of(rclpys_definition(sources, "rclpy.parameter", "Parameter"))
    bindings = (sources / "rclpy/rclpy/src/rclpy/signal_handler.cpp").read_text()
    assert all(f'.value("{option.name}"' in bindings for option in messages.SignalHandlerOptions)


def test_the_stand_ins_messages_are_ros_messages(sources: Path) -> None:
    python_types = {
        "float32": "float",
        "float64": "float",
        "float32[]": "list",
        "string": "str",
        "int32": "int",
        "uint32": "int",
    }
    for message in messages.Message.__subclasses__():
        [file] = sources.glob(f"*/*/msg/{message.__name__}.msg")
        lines = [line.split("#")[0].split() for line in file.read_text().splitlines()]
        real = {words[1]: python_types.get(words[0], words[0].split("/")[-1]) for words in lines if words}
        own = {field.name: field.type.__name__ for field in dataclasses.fields(message)}  # type: ignore[arg-type,union-attr]
        assert own.items() <= real.items()
