"""The places in which the Thymio, the car and the TurtleBot are judged. glassbot's generators make none of them."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
import yaml
from PIL import Image

from trial import Box, Outcome, Pose, Post


class Block(NamedTuple):
    """A box that is turned about its centre."""

    box: Box
    degrees: float = 0.0

    def outline(self) -> shapely.Polygon:
        return shapely.affinity.rotate(shapely.box(*self.box), self.degrees)


@dataclass(frozen=True)
class Room:
    name: str
    edge: shapely.Polygon  # a wall, or a table's edge
    blocks: list[Block]
    posts: list[Post]
    seconds: float  # the longest that a trial may take

    def floor(self) -> shapely.Polygon:
        return self.edge.difference(shapely.union_all([thing.outline() for thing in self.blocks + self.posts]))

    def draw_poses(self, clearance: float, count: int, random: np.random.Generator) -> list[Pose]:
        """Uniform over the places that are this far from every wall and edge, and can be reached from one another."""
        clear = max(shapely.get_parts(self.floor().buffer(-clearance)), key=lambda part: part.area)
        poses: list[Pose] = []
        while len(poses) < count:
            x, y = random.uniform(clear.bounds[:2], clear.bounds[2:]).tolist()
            if shapely.contains_xy(clear, x, y):
                poses.append(Pose(x, y, random.uniform(-math.pi, math.pi)))
        return poses


@dataclass(frozen=True)
class Drive:
    """One trial in a room."""

    room: Room
    path: list[Pose]
    outcome: Outcome
    goal: Pose | None = None


def roamed(path: list[Pose], cell_size: float, cells: int) -> Outcome:
    """The outcome of a trial with no mishap: it must have been in so many cells of a square grid."""
    visited = {(pose.x // cell_size, pose.y // cell_size) for pose in path}
    return Outcome.SOLVED if len(visited) >= cells else Outcome.TIMED_OUT


TABLE = Room(
    "table",
    shapely.box(0, 0, 1.2, 0.8),
    [Block(Box(0.3, 0.3, 0.42, 0.5)), Block(Box(0.8, 0.15, 0.95, 0.23), 25)],
    [Post(0.85, 0.55, 0.04)],
    seconds=90,
)

LIVING_ROOM = Room(
    "living room",
    shapely.box(0, 0, 4, 3),
    [Block(Box(0, 2.2, 1.8, 3)), Block(Box(2.4, 1.0, 3.2, 1.5), 30), Block(Box(3.5, 0, 4, 0.5))],
    [Post(1.0, 1.0, 0.15)],
    seconds=60,
)

# Laid out like TurtleBot3's world: nine pillars in a hexagon.
PILLARS = Room(
    "pillars",
    shapely.Polygon([(2.9 * math.cos(turn * math.pi / 3), 2.9 * math.sin(turn * math.pi / 3)) for turn in range(6)]),
    [],
    [Post(1.1 * column, 1.1 * row, 0.15) for column in (-1, 0, 1) for row in (-1, 0, 1)],
    seconds=120,
)


def read_ros_map(file: Path) -> Room:
    """The largest free region of a map, pixel for pixel."""
    header = yaml.safe_load(file.read_text())
    darkness = 1 - np.asarray(Image.open(file.parent / header["image"]).convert("L"))[::-1] / 255
    rows, columns = np.nonzero((1 - darkness if header["negate"] else darkness) < header["free_thresh"])
    pixels = shapely.union_all(shapely.box(columns, rows, columns + 1, rows + 1))
    region = max(shapely.get_parts(pixels), key=lambda part: part.area).simplify(0)
    edge = shapely.transform(region, lambda corners: corners * header["resolution"] + header["origin"][:2])
    return Room(file.name, edge, [], [], PILLARS.seconds)
