"""Stands in for Webots' `controller` module, with the calls that its reference documents.

It plays back the trial in trial.json, and prints the wheels' mean speeds over each step.
"""

import json
import math
import re
from pathlib import Path

TRIAL = json.loads(Path("trial.json").read_text())
WORLD = Path("worlds/controller.wbt").read_text()
BASIC_STEP_MS = int(re.findall(r"basicTimeStep (\d+)", WORLD)[0])
DEFAULT_MAX_TORQUE = 10.0


class Device:
    def __init__(self, robot: "Robot", name: str) -> None:
        assert f'name "{name}"' in WORLD, f"the world has no device {name}"
        self.robot, self.name = robot, name
        self.is_ready = False
        self.target = math.nan
        self.velocity = 0.0

    def enable(self, period: int) -> None:
        self.is_ready = period == TRIAL["step_ms"]

    def getValue(self) -> float:
        assert self.is_ready and self.robot.now >= 0
        return TRIAL["readings"][self.robot.now][TRIAL["sensors"].index(self.name.split(" ray ")[0])]

    def setPosition(self, position: float) -> None:
        self.is_ready = position == math.inf

    def setVelocity(self, velocity: float) -> None:
        assert self.is_ready and abs(velocity) <= float(re.findall(r"maxVelocity (\S+)", WORLD)[0])
        self.target = velocity

    def turn(self, basic_steps: int) -> float:
        """A motor's mean speed over these steps. Without physics, `maxTorque` caps its acceleration (WbMotor.cpp)."""
        torque = re.search(rf'name "{self.name}"[^}}]*?maxTorque (\S+)', WORLD)
        change = (float(torque[1]) if torque else DEFAULT_MAX_TORQUE) * BASIC_STEP_MS / 1000
        total = 0.0
        for _ in range(basic_steps):
            self.velocity = min(max(self.target, self.velocity - change), self.velocity + change)
            total += self.velocity
        return total / basic_steps


class Robot:
    def __init__(self) -> None:
        self.devices: dict[str, Device] = {}
        self.now = -1

    def getDevice(self, name: str) -> Device:
        return self.devices.setdefault(name, Device(self, name))

    def step(self, milliseconds: int) -> int:
        assert milliseconds == TRIAL["step_ms"]
        assert milliseconds % BASIC_STEP_MS == 0
        if self.now >= 0:
            motors = [self.devices[f"{side} wheel motor"] for side in ["left", "right"]]
            print(*(motor.turn(milliseconds // BASIC_STEP_MS) for motor in motors))
        self.now += 1
        return 0 if self.now < len(TRIAL["readings"]) else -1


class Light:
    """Both the node and its one field."""

    def __init__(self, name: str) -> None:
        self.location = re.findall(rf"DEF {name} PointLight {{\s+location (.*)", WORLD)[0]

    def getField(self, name: str) -> "Light":
        assert name == "location"
        return self

    def getSFVec3f(self) -> list[float]:
        return [float(word) for word in self.location.split()]


class Supervisor(Robot):
    """Both the supervisor and its own node."""

    def getFromDef(self, name: str) -> Light:
        return Light(name)

    def getSelf(self) -> "Supervisor":
        assert "supervisor TRUE" in WORLD
        return self

    def getPosition(self) -> list[float]:
        return [*TRIAL["poses"][self.now][:2], 0.0]

    def getOrientation(self) -> list[float]:
        heading = math.radians(TRIAL["poses"][self.now][2])
        cos, sin = math.cos(heading), math.sin(heading)
        return [cos, -sin, 0, sin, cos, 0, 0, 0, 1]
