"""An e-puck as a rigid body in MuJoCo, with imperfect parts, driven by a controller's exported Python.

Its size, sensor poses and response tables are the run's nominal figures. Everything else is fixed here, and is
independent of what training assumes. Do not change a figure to make a controller pass.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import tomllib
from numpy.typing import NDArray

from trial import Box, Maze, Pose, Post, Trial

# From the e-puck's documents in Webots.
MASS = 0.15  # kg
BODY_HEIGHT = 0.045  # m
SENSOR_HEIGHT = 0.033  # m

# Estimates, since those documents give none. The wheels reach about 50 rad/s^2, and then follow within 10 ms.
WHEEL_MASS = 0.005  # kg
ROTOR_INERTIA = 7e-5  # kg m^2, seen through the 50:1 gear
MAX_TORQUE = 0.005  # N m
SPEED_GAIN = 0.01  # N m for each rad/s of error
TYRE_FRICTION = 0.9  # rubber
CASTER_FRICTION = 0.15  # a plastic skid
CASTER_RADIUS = 0.003  # m
CASTER_LIFT = 0.0003  # m above the floor when level, so that the wheels carry the weight
MASS_BEHIND_AXLE = 0.002  # m, so that the body rests on its rear caster

# Each trial draws these uniformly. All lie inside the ranges that an e-puck is trained for.
SENSOR_GAIN = 0.12  # +-, for each sensor
SENSOR_OFFSET = 15.0  # +- counts, for each sensor, also in open space
MISALIGNMENT = 2.0  # +- degrees, for each sensor
REFLECTANCE = (0.7, 1.0)  # a wall's distance is divided by it
WHEEL_RADIUS_ERROR = 0.015  # +-, for each wheel
MAX_LATENCY = 0.04  # s from the readings to the command
DROPOUT_RATE = 0.002  # the chance that a reading shows open space; never two in a row

MAX_PHYSICS_STEP = 0.008  # s
WALL_HEIGHT = 0.1  # m

# Takes every sensor's raw reading, and gives the left and right commands.
ControlStep = Callable[[list[float]], tuple[float, float]]


@dataclass(frozen=True)
class Sensor:
    """One ray, whatever cone the run gives it. The table's noise is on even if training turned it off."""

    pose: Pose
    distances: list[float]
    readings: list[float]
    relative_noise: list[float]
    constant_noise: float
    open_space: float
    is_whole: bool

    @staticmethod
    def from_toml(sensor: dict[str, Any], model: dict[str, Any]) -> "Sensor":
        if model["kind"] != "distance":
            raise ValueError(f"{sensor['name']} is a {model['kind']} sensor, and only distance sensors are simulated")
        rows = model["response"]
        return Sensor(
            pose=Pose(sensor["x"], sensor["y"], math.radians(sensor["angle"])),
            distances=[row[0] for row in rows],
            readings=[row[1] for row in rows],
            relative_noise=[row[2] if len(row) > 2 else 0.0 for row in rows],
            constant_noise=model.get("noise", 0.0),
            open_space=model.get("nothing", rows[-1][1]),
            is_whole=model.get("whole", False),
        )

    def read(self, distance: float, gain: float, offset: float, standard_normal: float) -> float:
        if distance > self.distances[-1]:
            mean, relative_noise = self.open_space, self.relative_noise[-1]
        else:
            mean = float(np.interp(distance, self.distances, self.readings))
            relative_noise = float(np.interp(distance, self.distances, self.relative_noise))
        noise = standard_normal * (mean * relative_noise + self.constant_noise)
        reading = min(max(gain * (mean + noise) + offset, 0.0), max(self.readings))
        return math.floor(reading) if self.is_whole else reading


@dataclass(frozen=True)
class Robot:
    """The nominal figures, under the names that `experiment.toml` gives them."""

    radius: float
    axle: float
    wheel_radius: float
    command_unit: float
    max_command: float
    time_step: float
    sensors: list[Sensor]

    @staticmethod
    def of_run(run: Path) -> "Robot":
        robot = tomllib.loads((run / "experiment.toml").read_text())["robot"]
        sensors = [Sensor.from_toml(sensor, robot["sensor_models"][sensor["model"]]) for sensor in robot["sensors"]]
        keys = ["radius", "axle", "wheel_radius", "command_unit", "max_command", "time_step"]
        return Robot(**{key: robot[key] for key in keys}, sensors=sensors)


@dataclass(frozen=True)
class Parts:
    """How one copy of the robot, and its maze, differ from the nominal figures."""

    gains: list[float]
    offsets: list[float]
    misalignments: list[float]  # radians
    reflectance: float
    wheel_scales: list[float]  # left, right
    latency: float

    @staticmethod
    def draw(robot: Robot, random: np.random.Generator) -> "Parts":
        def around(centre: float, spread: float, count: int) -> list[float]:
            return [random.uniform(centre - spread, centre + spread) for _ in range(count)]

        return Parts(
            gains=around(1, SENSOR_GAIN, len(robot.sensors)),
            offsets=around(0, SENSOR_OFFSET, len(robot.sensors)),
            misalignments=around(0, math.radians(MISALIGNMENT), len(robot.sensors)),
            reflectance=random.uniform(*REFLECTANCE),
            wheel_scales=around(1, WHEEL_RADIUS_ERROR, 2),
            latency=random.uniform(0, MAX_LATENCY),
        )


def wall_xml(wall: Box | Post) -> str:
    if isinstance(wall, Post):
        kind, centre, half_size = "cylinder", f"{wall.x} {wall.y}", f"{wall.radius}"
    else:
        kind, centre = "box", f"{(wall.left + wall.right) / 2} {(wall.bottom + wall.top) / 2}"
        half_size = f"{(wall.right - wall.left) / 2} {(wall.top - wall.bottom) / 2}"
    place = f'pos="{centre} {WALL_HEIGHT / 2}" size="{half_size} {WALL_HEIGHT / 2}"'
    return f'<geom type="{kind}" {place} conaffinity="1" rgba="1 1 1 1"/>'


def wheel_xml(side: str, y: float, radius: float, nominal_radius: float) -> str:
    """A sphere meets the floor at one point, as a thin tyre does. It meets nothing else."""
    return f"""
      <body pos="0 {y} {nominal_radius}">
        <joint name="{side}" axis="0 1 0" armature="{ROTOR_INERTIA}"/>
        <geom name="{side}" size="{radius}" mass="{WHEEL_MASS}"/>
      </body>"""


def model_xml(robot: Robot, parts: Parts, maze: Maze, start: Pose, physics_step: float) -> str:
    """The scene in MJCF. The robot's geoms are transparent, which hides them from its rangefinders."""
    sites = []
    for index, sensor in enumerate(robot.sensors):
        x, y, angle = sensor.pose
        angle += parts.misalignments[index]
        direction = f"{math.cos(angle)} {math.sin(angle)} 0"
        sites.append(f'<site name="sensor{index}" pos="{x} {y} {SENSOR_HEIGHT}" zaxis="{direction}"/>')
    rangefinders = [f'<rangefinder site="sensor{index}"/>' for index in range(len(sites))]
    left_radius, right_radius = (robot.wheel_radius * scale for scale in parts.wheel_scales)
    caster_x = robot.radius - 2 * CASTER_RADIUS
    caster_z = CASTER_RADIUS + CASTER_LIFT
    body_mass = MASS - 2 * WHEEL_MASS
    yaw_inertia = body_mass * robot.radius**2 / 2
    tilt_inertia = body_mass * (3 * robot.radius**2 + BODY_HEIGHT**2) / 12
    return f"""
<mujoco>
  <compiler angle="radian"/>
  <option timestep="{physics_step}" integrator="implicitfast" cone="elliptic" impratio="10"/>
  <default>
    <geom contype="0" conaffinity="0" rgba="0 0 0 0"/>
    <velocity kv="{SPEED_GAIN}" forcerange="{-MAX_TORQUE} {MAX_TORQUE}"/>
  </default>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1"/>
    {"".join(map(wall_xml, maze.walls))}
    <body pos="{start.x} {start.y} 0" euler="0 0 {start.heading}">
      <freejoint/>
      <inertial pos="{-MASS_BEHIND_AXLE} 0 {robot.wheel_radius}" mass="{body_mass}"
                diaginertia="{tilt_inertia} {tilt_inertia} {yaw_inertia}"/>
      <geom name="body" type="cylinder" size="{robot.radius} {BODY_HEIGHT / 2}"
            pos="0 0 {BODY_HEIGHT / 2 + CASTER_RADIUS}" contype="1"/>
      <geom name="front" size="{CASTER_RADIUS}" pos="{caster_x} 0 {caster_z}"/>
      <geom name="rear" size="{CASTER_RADIUS}" pos="{-caster_x} 0 {caster_z}"/>
      {"".join(sites)}
      {wheel_xml("left", robot.axle / 2, left_radius, robot.wheel_radius)}
      {wheel_xml("right", -robot.axle / 2, right_radius, robot.wheel_radius)}
    </body>
  </worldbody>
  <contact>
    <pair geom1="floor" geom2="left" friction="{TYRE_FRICTION} {TYRE_FRICTION}"/>
    <pair geom1="floor" geom2="right" friction="{TYRE_FRICTION} {TYRE_FRICTION}"/>
    <pair geom1="floor" geom2="front" friction="{CASTER_FRICTION} {CASTER_FRICTION}"/>
    <pair geom1="floor" geom2="rear" friction="{CASTER_FRICTION} {CASTER_FRICTION}"/>
  </contact>
  <actuator><velocity joint="left"/><velocity joint="right"/></actuator>
  <sensor>{"".join(rangefinders)}</sensor>
</mujoco>"""


class Simulation:
    """One copy of the robot in one maze."""

    def __init__(self, robot: Robot, maze: Maze, start: Pose, random: np.random.Generator) -> None:
        self.robot = robot
        self.maze = maze
        self.random = random
        self.parts = Parts.draw(robot, random)
        self.substeps = math.ceil(round(robot.time_step / MAX_PHYSICS_STEP, 6))
        physics_step = robot.time_step / self.substeps
        self.late_substeps = min(round(self.parts.latency / physics_step), self.substeps)
        # Half as much again as the top speed covers the wheels' errors and the body's rocking.
        self.max_travel = 1.5 * robot.max_command * robot.command_unit * robot.wheel_radius * physics_step
        self.model = mujoco.MjModel.from_xml_string(model_xml(robot, self.parts, maze, start, physics_step))
        self.data = mujoco.MjData(self.model)
        self.body = self.model.geom("body").id
        self.dropped: NDArray[np.bool_] = np.zeros(len(robot.sensors), dtype=bool)

    def pose(self) -> Pose:
        return Pose.of_free_joint(self.data.qpos[:7].tolist())

    def read_sensors(self) -> list[float]:
        # Rays are cast only here, which costs far less than in every physics step.
        self.model.opt.disableflags = 0
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_sensorPos(self.model, self.data)
        self.model.opt.disableflags = int(mujoco.mjtDisableBit.mjDSBL_SENSOR)

        ranges = self.data.sensordata  # -1 where a ray hits nothing
        self.dropped = (self.random.random(len(ranges)) < DROPOUT_RATE) & ~self.dropped
        distances = np.where((ranges < 0) | self.dropped, math.inf, ranges / self.parts.reflectance).tolist()
        noise = self.random.standard_normal(len(ranges)).tolist()
        return list(map(Sensor.read, self.robot.sensors, distances, self.parts.gains, self.parts.offsets, noise))

    def advance(self, substeps: int) -> bool:
        """Gives whether the body met a wall. Substeps are batched while no wall can be reached, so none is missed."""
        while substeps > 0:
            x, y = self.data.qpos[:2].tolist()
            gap = self.maze.wall_distance(x, y) - self.robot.radius
            batch = min(substeps, max(1, int(gap / self.max_travel)))
            mujoco.mj_step(self.model, self.data, nstep=batch)
            substeps -= batch
            if batch == 1 and self.body in self.data.contact.geom:
                return True
        return False

    def drive(self, commands: tuple[float, float]) -> bool:
        """Runs one control step, in which the last commands hold until these arrive. Gives whether it met a wall."""
        if self.advance(self.late_substeps):
            return True
        limit = self.robot.max_command
        self.data.ctrl[:] = [min(max(command, -limit), limit) * self.robot.command_unit for command in commands]
        return self.advance(self.substeps - self.late_substeps)


def run_trial(robot: Robot, control_step: ControlStep, maze: Maze, start: Pose, random: np.random.Generator) -> Trial:
    simulation = Simulation(robot, maze, start, random)
    trial = Trial(maze, [start])
    while trial.outcome is None:
        touched = simulation.drive(control_step(simulation.read_sensors()))
        trial.record(simulation.pose(), touched)
    if simulation.data.warning.number.any():
        raise RuntimeError(f"MuJoCo's simulation of {maze.name} was unstable")
    return trial
