"""What the judges share: mazes, starts, the rule for a trial's outcome, and running the `glassbot` binary."""

import math
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
import tomllib

# The binary that the tests run.
GLASSBOT = Path(os.environ.get("GLASSBOT", Path(__file__).parents[2] / "target/debug/glassbot")).resolve()
START_CLEARANCE = 0.02  # metres from the body to the nearest wall


class Pose(NamedTuple):
    """Metres, and radians anticlockwise from the x axis."""

    x: float
    y: float
    heading: float

    @staticmethod
    def of_free_joint(position: list[float]) -> "Pose":
        """From MuJoCo's place and quaternion."""
        x, y, _, w, i, j, k = position
        return Pose(x, y, math.atan2(2 * (w * k + i * j), 1 - 2 * (j * j + k * k)))


class Box(NamedTuple):
    """A rectangle whose sides lie along the axes."""

    left: float
    bottom: float
    right: float
    top: float

    def distance_to(self, x: float, y: float) -> float:
        """0 for a point inside it."""
        return math.hypot(max(self.left - x, x - self.right, 0.0), max(self.bottom - y, y - self.top, 0.0))

    def outline(self) -> shapely.Polygon:
        return shapely.box(*self)

    def fence(self, thickness: float) -> list["Box"]:
        """Four walls that stand outside it."""
        left, bottom, right, top = self
        return [
            Box(left - thickness, bottom - thickness, left, top + thickness),
            Box(right, bottom - thickness, right + thickness, top + thickness),
            Box(left, bottom - thickness, right, bottom),
            Box(left, top, right, top + thickness),
        ]


class Post(NamedTuple):
    """An upright cylinder."""

    x: float
    y: float
    radius: float

    def distance_to(self, x: float, y: float) -> float:
        """0 for a point inside it."""
        return max(math.hypot(x - self.x, y - self.y) - self.radius, 0.0)

    def outline(self) -> shapely.Polygon:
        return shapely.Point(self.x, self.y).buffer(self.radius, quad_segs=6)


def read_wall(wall: dict[str, list[float]]) -> Box | Post:
    if wall.keys() == {"box"}:
        return Box(*wall["box"])
    if wall.keys() == {"circle"}:
        return Post(*wall["circle"])
    raise ValueError(f"only circles and boxes along the axes are simulated, and not {wall}")


@dataclass(frozen=True)
class Maze:
    name: str
    bounds: Box
    walls: Sequence[Box | Post]  # the outer four included
    zones: list[Box]
    steps: int  # the most control steps that a trial may take

    @staticmethod
    def of_task(name: str, text: str) -> "Maze":
        """From a task's TOML, with its arena written out."""
        arena = tomllib.loads(text)["arena"]
        if isinstance(arena, list) or "bounds" not in arena:
            raise ValueError(f"{name} has no single arena of its own")
        bounds = Box(*arena["bounds"])
        walls = [read_wall(wall) for wall in arena.get("walls", [])]
        zones = [Box(*zone["box"]) for zone in arena.get("zones", []) if "box" in zone and "angle" not in zone]
        if not zones or len(zones) < len(arena["zones"]):
            raise ValueError(f"{name} must have zones, and each must be a box along the axes")
        return Maze(name, bounds, [*walls, *bounds.fence(0.02)], zones, arena["steps"])

    def wall_distance(self, x: float, y: float) -> float:
        return min(wall.distance_to(x, y) for wall in self.walls)

    def draw_start(self, radius: float, random: np.random.Generator) -> Pose:
        """Uniform over the poses at which a body of this radius is clear of the walls."""
        while True:
            x = random.uniform(self.bounds.left, self.bounds.right)
            y = random.uniform(self.bounds.bottom, self.bounds.top)
            if self.wall_distance(x, y) >= radius + START_CLEARANCE:
                return Pose(x, y, random.uniform(-math.pi, math.pi))


class Outcome(Enum):
    SOLVED = "solved"
    TOUCHED = "touched"
    FELL = "fell"
    TIMED_OUT = "timed out"


@dataclass
class Trial:
    """One robot's path through a maze. It ends at the first touch, the last zone, or the step limit."""

    maze: Maze
    path: list[Pose]  # the start, then the pose after each control step
    visited: set[Box] = field(default_factory=set)
    outcome: Outcome | None = None

    def record(self, pose: Pose, touched: bool) -> None:
        """Ends a control step. A zone is visited when the robot's centre is in it."""
        self.path.append(pose)
        self.visited.update(zone for zone in self.maze.zones if zone.distance_to(pose.x, pose.y) == 0)
        if touched:
            self.outcome = Outcome.TOUCHED
        elif self.visited.issuperset(self.maze.zones):
            self.outcome = Outcome.SOLVED
        elif len(self.path) > self.maze.steps:
            self.outcome = Outcome.TIMED_OUT


def run_glassbot(binary: Path, *arguments: str | Path) -> str:
    """Gives what the command prints."""
    done = subprocess.run([binary, *arguments], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"glassbot {' '.join(map(str, arguments))} failed: {done.stderr.strip()}")
    return done.stdout


def random_maze(binary: Path, number: int) -> Maze:
    name = f"random-maze-{number}"
    return Maze.of_task(name, run_glassbot(binary, "init", name))


def own_maze(run: Path) -> Maze:
    """The one that a run trained in."""
    return Maze.of_task(run.name, (run / "experiment.toml").read_text())
