"""What the commands give: plain objects that pickle, print, and draw themselves in a notebook."""

import json
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._inputs import Controller, Task
from ._shown import Picture, as_html

Verdict = Literal["proved", "refuted", "unknown"]
Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Result:
    details: dict[str, Any] = field(repr=False)
    """All that the command prints with `--json`."""
    text: str = field(repr=False)
    pictures: list[Picture] = field(repr=False)

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return as_html(self.text, self.pictures)


SomeResult = TypeVar("SomeResult", bound=Result)


def read(shown: tuple[str, str, list[tuple[str, str]]]) -> tuple[Any, str, list[Picture]]:
    record, text, pictures = shown
    return json.loads(record), text, [Picture(*picture) for picture in pictures]


def build(
    kind: type[SomeResult], details: dict[str, Any], text: str, pictures: list[Picture], **given: Any
) -> SomeResult:
    """Each field that is not `given` comes from `details`, which leaves out those that are None."""
    values = details | {"details": details, "text": text, "pictures": pictures} | given
    return kind(**{it.name: values.get(it.name) for it in fields(kind)})  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Evaluation(Result):
    trials: int
    is_sample: bool
    """False if nothing is random: each start then ran once."""
    steps: int
    score: float
    success_rate: float
    crash_rate: float
    mean_steps: float
    """A failed trial counts as the step limit."""
    mean_zones: float
    parts: dict[str, float]
    per_trial: Columns | None = field(repr=False)
    """If asked for: steps, success, crashed, zones, score, x, y, heading_deg, and part_NAME for each part."""


@dataclass(frozen=True, eq=False)
class Trained(Result):
    controller: Controller
    test: Evaluation
    """On trials that training never saw. Quote this, not `fitness`."""
    fitness: float
    verdict: Verdict | None
    """What the champion's check said, if the task asks for a proof."""
    seed: int
    generations: int
    evaluations: int
    steps: int
    seconds: float
    history: Columns = field(repr=False)
    """generation, evaluations, steps, best, mean and success_rate."""


@dataclass(frozen=True, eq=False)
class Explanation(Result):
    kind: str
    states: int
    rules: int


@dataclass(frozen=True, eq=False)
class Simplified(Result):
    controller: Controller
    states: int
    rules: int
    exact: bool
    """Whether it gives the original's commands on every sequence of inputs."""
    agreement: float
    """The share of its steps in which both wheels are within a tenth of top speed of the original's commands."""


@dataclass(frozen=True, eq=False)
class Checked(Result):
    verdict: Verdict
    passed: bool
    """Whether it is proved, and every claim holds."""
    reason: str
    counterexample: dict[str, Any] | None


@dataclass(frozen=True, eq=False)
class Exported(Result):
    files: list[Path]
    notes: list[str]
    string: str | None
    """For the format `fsm`."""


@dataclass(frozen=True, eq=False)
class Study(Result):
    folder: Path
    table: Path
    report: Path
    runs: int
    failed: int
    rows: list[dict[str, Any]] = field(repr=False)
    """Each run's variant, seed, measures and error, as `pandas.DataFrame` takes them."""


@dataclass(frozen=True, eq=False)
class Batch:
    """Each array has an entry for each net: its mean over the trials."""

    scores: NDArray[np.float64]
    measures: dict[str, NDArray[np.float64]] = field(repr=False)
    """The final x, y, heading_x and heading_y; steps, success, crashed and zones; and each named part."""
    steps: int
    """Robot-steps really simulated, by all the nets together."""
    task: Task

    def stack(self, *names: str) -> NDArray[np.float64]:
        """These measures side by side, with a row for each net."""
        return np.column_stack([self.measures[name] for name in names])

    @property
    def picture(self) -> Picture:
        return Picture(*_native.draw_positions(self.task._native, self.stack("x", "y").tolist()))

    def _repr_svg_(self) -> str:
        return self.picture.svg
