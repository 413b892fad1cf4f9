"""Draws trials' paths, seen from above."""

import math
from collections.abc import Sequence
from pathlib import Path

import shapely
from PIL import Image, ImageDraw

from rooms import Drive
from trial import Box, Outcome, Trial

COLUMNS = 4
PANEL = 400  # pixels a side
MARGIN = 28
PATH_COLOURS = {
    Outcome.SOLVED: "#1f5fbf",
    Outcome.TOUCHED: "#d62728",
    Outcome.FELL: "#8e24aa",
    Outcome.TIMED_OUT: "#c77700",
}
WALL = "#444444"


def draw_trial(trial: Trial | Drive) -> Image.Image:
    """A ring marks the start, and a dot the end."""
    assert trial.outcome is not None
    if isinstance(trial, Trial):
        name, bounds = trial.maze.name, trial.maze.bounds
        zones = [(zone.outline(), "#d5efd5" if zone in trial.visited else "#eeeeee") for zone in trial.maze.zones]
        shapes = zones + [(wall.outline(), WALL) for wall in trial.maze.walls]
    else:
        floor = trial.room.floor()
        name, bounds = trial.room.name, Box(*floor.bounds)
        shapes = [
            (floor.envelope, WALL),
            (floor, "#eeeeee"),
            *((shapely.Polygon(hole), WALL) for hole in floor.interiors),
        ]
        shapes += [(shapely.Point(trial.goal[:2]).buffer(0.15), "#7cc47c")] if trial.goal else []
    scale = (PANEL - 2 * MARGIN) / max(bounds.right - bounds.left, bounds.top - bounds.bottom)

    def pixel(x: float, y: float) -> tuple[float, float]:
        return MARGIN + (x - bounds.left) * scale, MARGIN + (bounds.top - y) * scale

    image = Image.new("RGB", (PANEL, PANEL), "white")
    draw = ImageDraw.Draw(image)
    for shape, fill in shapes:
        draw.polygon([pixel(*corner) for corner in shape.exterior.coords], fill=fill)
    colour = PATH_COLOURS[trial.outcome]
    points = [pixel(pose.x, pose.y) for pose in trial.path]
    draw.line(points, fill=colour, width=2)
    draw.circle(points[0], 5, outline=colour, width=2)
    draw.circle(points[-1], 4, fill=colour)
    draw.text((MARGIN, 4), f"{name}: {trial.outcome.value} at step {len(points) - 1}", fill="black")
    return image


def save_paths(trials: Sequence[Trial | Drive], file: Path) -> None:
    sheet = Image.new("RGB", (COLUMNS * PANEL, math.ceil(len(trials) / COLUMNS) * PANEL), "white")
    for index, trial in enumerate(trials):
        row, column = divmod(index, COLUMNS)
        sheet.paste(draw_trial(trial), (column * PANEL, row * PANEL))
    sheet.save(file)
