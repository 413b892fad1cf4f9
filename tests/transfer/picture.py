"""Draws trials' paths, seen from above."""

import math
from pathlib import Path

from PIL import Image, ImageDraw

from trial import Box, Outcome, Trial

COLUMNS = 4
PANEL = 400  # pixels a side
MARGIN = 28
PATH_COLOURS = {Outcome.SOLVED: "#1f5fbf", Outcome.TOUCHED: "#d62728", Outcome.TIMED_OUT: "#c77700"}


def draw_trial(trial: Trial) -> Image.Image:
    """A ring marks the start, and a dot the end."""
    assert trial.outcome is not None
    bounds = trial.maze.bounds
    scale = (PANEL - 2 * MARGIN) / max(bounds.right - bounds.left, bounds.top - bounds.bottom)

    def pixel(x: float, y: float) -> tuple[float, float]:
        return MARGIN + (x - bounds.left) * scale, MARGIN + (bounds.top - y) * scale

    def corners(box: Box) -> list[tuple[float, float]]:
        return [pixel(box.left, box.top), pixel(box.right, box.bottom)]

    image = Image.new("RGB", (PANEL, PANEL), "white")
    draw = ImageDraw.Draw(image)
    for zone in trial.maze.zones:
        draw.rectangle(corners(zone), fill="#d5efd5" if zone in trial.visited else "#eeeeee")
    for wall in trial.maze.walls:
        draw.rectangle(corners(wall), fill="#444444")
    colour = PATH_COLOURS[trial.outcome]
    points = [pixel(pose.x, pose.y) for pose in trial.path]
    draw.line(points, fill=colour, width=2)
    draw.circle(points[0], 5, outline=colour, width=2)
    draw.circle(points[-1], 4, fill=colour)
    draw.text((MARGIN, 4), f"{trial.maze.name}: {trial.outcome.value} at step {len(points) - 1}", fill="black")
    return image


def save_paths(trials: list[Trial], file: Path) -> None:
    sheet = Image.new("RGB", (COLUMNS * PANEL, math.ceil(len(trials) / COLUMNS) * PANEL), "white")
    for index, trial in enumerate(trials):
        row, column = divmod(index, COLUMNS)
        sheet.paste(draw_trial(trial), (column * PANEL, row * PANEL))
    sheet.save(file)
