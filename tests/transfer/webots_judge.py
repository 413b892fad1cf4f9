"""A closed-loop stand-in for Webots: it runs an exported driver against the robot and walls of the exported world.

It follows Webots' reference for a robot without physics: two-wheel kinematics at the basic time step, motors whose
acceleration is capped at `maxTorque`, and distance sensors with a noisy lookup table. Walls and zones must be boxes.
"""

import math
import runpy
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np

import wbt
from trial import Box, Maze, Pose, Trial

DEFAULT_MAX_TORQUE = 10.0  # without physics, rad/s^2
DEFAULT_MAX_VELOCITY = 10.0  # rad/s
DEFAULT_BASIC_STEP_MS = 32


def reflection_factor(appearance: wbt.Node) -> float:
    """What an infra-red sensor's distance to a surface is divided by."""
    if appearance.kind == "PBRAppearance":
        red = appearance.number("baseColor", 1.0)
        roughness = appearance.number("roughness", 0.0)
    elif appearance.kind == "Appearance":
        red = next(appearance.find("Material")).number("diffuseColor", 0.8)
        roughness = 0.0
    else:
        raise ValueError(f"the colour of {appearance.kind} is not known")
    # The occlusion, whose term is (1 - occlusion / 2), comes only from a texture.
    if any(appearance.find("ImageTexture")):
        raise ValueError("textures are not simulated")
    return 0.2 + 0.8 * red * (1 - roughness / 2)


def yaw(node: wbt.Node) -> float:
    x, y, z, angle = node.numbers("rotation", 0, 0, 1, 0)
    if (x, y, z) != (0, 0, 1):
        raise ValueError(f"{node.text('name')} is not turned about the z axis")
    return angle


def footprint(node: wbt.Node, size: list[float]) -> Box:
    if yaw(node) != 0:
        raise ValueError(f"{node.text('name')} does not lie along the axes")
    x, y, _ = node.numbers("translation", 0, 0, 0)
    return Box(x - size[0] / 2, y - size[1] / 2, x + size[0] / 2, y + size[1] / 2)


class Scenery:
    """The world's walls and zones."""

    def __init__(self, world: wbt.Node) -> None:
        arena = next(world.find("RectangleArena"))
        self.walls = footprint(arena, arena.numbers("floorSize", 1, 1)).fence(arena.number("wallThickness", 0.01))
        self.reflection_factors = [reflection_factor(arena.children("wallAppearance")[0])] * len(self.walls)
        self.zones: list[Box] = []
        for solid in world.children("children"):
            if solid.kind != "Solid":
                continue
            shape = next(solid.find("Shape"))
            (geometry,) = shape.children("geometry")
            if geometry.kind != "Box":
                raise ValueError(f"{solid.text('name')} is not a box")
            box = footprint(solid, geometry.numbers("size"))
            if solid.children("boundingObject"):
                self.walls.append(box)
                self.reflection_factors.append(reflection_factor(shape.children("appearance")[0]))
            elif solid.text("name").startswith("zone"):
                self.zones.append(box)

    def cast_ray(self, ray: Pose, reach: float) -> tuple[float, float]:
        """The distance to the nearest wall within reach, by the slab method, and that wall's reflection factor."""
        cos = math.cos(ray.heading) or 1e-12
        sin = math.sin(ray.heading) or 1e-12
        nearest = (reach, 1.0)
        for wall, factor in zip(self.walls, self.reflection_factors, strict=True):
            if not (wall.left - reach < ray.x < wall.right + reach and wall.bottom - reach < ray.y < wall.top + reach):
                continue
            enter_x, leave_x = sorted([(wall.left - ray.x) / cos, (wall.right - ray.x) / cos])
            enter_y, leave_y = sorted([(wall.bottom - ray.y) / sin, (wall.top - ray.y) / sin])
            enter = max(enter_x, enter_y, 0.0)
            if enter <= min(leave_x, leave_y) and enter < nearest[0]:
                nearest = (enter, factor)
        return nearest


class Motor:
    """A wheel's `RotationalMotor`. Its methods in camel case are Webots' own."""

    def __init__(self, joint: wbt.Node, use_default_torque: bool) -> None:
        motor = next(joint.find("RotationalMotor"))
        self.name = motor.text("name")
        self.y = next(joint.find("HingeJointParameters")).numbers("anchor")[1]
        self.wheel_radius = next(joint.find("Cylinder")).number("radius", 1)
        self.max_velocity = motor.number("maxVelocity", DEFAULT_MAX_VELOCITY)
        self.max_acceleration = motor.number("maxTorque", DEFAULT_MAX_TORQUE)
        if use_default_torque:
            self.max_acceleration = DEFAULT_MAX_TORQUE
        self.controls_speed = False
        self.target = 0.0
        self.velocity = 0.0

    def setPosition(self, position: float) -> None:
        self.controls_speed = position == math.inf

    def setVelocity(self, velocity: float) -> None:
        if not self.controls_speed:
            raise RuntimeError(f"{self.name} controls its position until that is set to infinity")
        self.target = min(max(velocity, -self.max_velocity), self.max_velocity)

    def roll(self, seconds: float) -> float:
        """Runs one basic step, and gives the metres that the wheel rolls."""
        change = self.max_acceleration * seconds
        self.velocity = min(max(self.target, self.velocity - change), self.velocity + change)
        return self.velocity * self.wheel_radius * seconds


class DistanceSensor:
    """One ray. Only the type "infra-red" depends on a wall's appearance."""

    def __init__(self, node: wbt.Node) -> None:
        self.name = node.text("name")
        if node.number("numberOfRays", 1) != 1:
            raise ValueError(f"{self.name} has more than one ray")
        x, y, _ = node.numbers("translation", 0, 0, 0)
        self.pose = Pose(x, y, yaw(node))
        self.is_infrared = node.text("type", "generic") == "infra-red"
        table = node.numbers("lookupTable")
        self.distances = table[0::3]
        self.readings = table[1::3]
        self.relative_noise = table[2::3]
        self.period_ms = 0
        self.value = math.nan  # until one period has passed

    def enable(self, period_ms: int) -> None:
        self.period_ms = period_ms

    def getValue(self) -> float:
        return self.value

    def measure(self, robot: Pose, scenery: Scenery, random: np.random.Generator) -> None:
        cos = math.cos(robot.heading)
        sin = math.sin(robot.heading)
        x, y, angle = self.pose
        ray = Pose(robot.x + x * cos - y * sin, robot.y + x * sin + y * cos, robot.heading + angle)
        distance, factor = scenery.cast_ray(ray, self.distances[-1])
        if self.is_infrared:
            distance /= factor
        mean = float(np.interp(distance, self.distances, self.readings))
        relative_noise = float(np.interp(distance, self.distances, self.relative_noise))
        self.value = mean * (1 + relative_noise * random.standard_normal())


class Robot:
    """What a driver gets from Webots' `controller.Robot()`. The walls and zones of its trial are the world's."""

    def __init__(
        self, world: wbt.Node, maze: Maze, start: Pose, random: np.random.Generator, use_default_torque: bool
    ) -> None:
        node = next(world.find("Robot"))
        self.scenery = Scenery(world)
        self.radius = body_radius(world)
        self.basic_step_ms = round(next(world.find("WorldInfo")).number("basicTimeStep", DEFAULT_BASIC_STEP_MS))
        motors = [Motor(joint, use_default_torque) for joint in node.find("HingeJoint")]
        self.right, self.left = sorted(motors, key=lambda motor: motor.y)
        self.sensors = [DistanceSensor(sensor) for sensor in node.find("DistanceSensor")]
        self.random = random
        self.pose = start
        self.now_ms = 0
        self.trial = Trial(replace(maze, walls=self.scenery.walls, zones=self.scenery.zones), [start])

    def getDevice(self, name: str) -> Motor | DistanceSensor | None:
        devices: list[Motor | DistanceSensor] = [self.left, self.right, *self.sensors]
        return next((device for device in devices if device.name == name), None)

    def getBasicTimeStep(self) -> float:
        return self.basic_step_ms

    def step(self, milliseconds: int) -> int:
        """Gives -1 when the trial is over, as Webots does when it ends a controller."""
        if milliseconds % self.basic_step_ms != 0:
            raise ValueError(f"a step of {milliseconds} ms is not a multiple of the basic time step")
        # The driver's first step only waits for readings, so it does not count against the limit.
        is_first = self.now_ms == 0
        touched = any(self.basic_step() for _ in range(milliseconds // self.basic_step_ms))
        if touched or not is_first:
            self.trial.record(self.pose, touched)
        return 0 if self.trial.outcome is None else -1

    def basic_step(self) -> bool:
        """Moves the robot, refreshes the sensors that are due, and gives whether the body meets a wall."""
        left = self.left.roll(self.basic_step_ms / 1000)
        right = self.right.roll(self.basic_step_ms / 1000)
        forward = (left + right) / 2
        turn = (right - left) / (self.left.y - self.right.y)
        x, y, heading = self.pose
        midway = heading + turn / 2
        self.pose = Pose(x + forward * math.cos(midway), y + forward * math.sin(midway), heading + turn)
        self.now_ms += self.basic_step_ms
        for sensor in self.sensors:
            if sensor.period_ms and self.now_ms % sensor.period_ms == 0:
                sensor.measure(self.pose, self.scenery, self.random)
        return self.trial.maze.wall_distance(self.pose.x, self.pose.y) <= self.radius


def read_world(project: Path) -> wbt.Node:
    return wbt.parse((project / "worlds/controller.wbt").read_text())


def body_radius(world: wbt.Node) -> float:
    (body,) = next(world.find("Robot")).children("boundingObject")
    return next(body.find("Cylinder")).number("radius", 1)


def driver_path(project: Path, world: wbt.Node) -> Path:
    name = next(world.find("Robot")).text("controller")
    return project / "controllers" / name / f"{name}.py"


def run_trial(project: Path, maze: Maze, start: Pose, random: np.random.Generator, use_default_torque: bool) -> Trial:
    """Runs the project's driver, unchanged, with the robot moved to `start`."""
    world = read_world(project)
    robot = Robot(world, maze, start, random, use_default_torque)
    driver = driver_path(project, world)
    # Both patches are undone afterwards, so the next project imports its own modules.
    with (
        patch.dict(sys.modules, controller=SimpleNamespace(Robot=lambda: robot)),
        patch.object(sys, "path", [str(driver.parent), *sys.path]),
    ):
        runpy.run_path(str(driver), run_name="__main__")
    if robot.trial.outcome is None:
        raise RuntimeError(f"{driver.name} ended before the trial did")
    return robot.trial
