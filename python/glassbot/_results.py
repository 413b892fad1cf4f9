"""What the commands give: plain objects that pickle, print, and draw themselves in a notebook."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._objects import Controller, Task
from ._shown import LazyPictures, Picture, as_html

Verdict = Literal["proved", "refuted", "unknown"]
Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Result:
    details: dict[str, Any] = field(repr=False)
    """All that the command prints with `--json`."""
    text: str = field(repr=False)
    _pictures: LazyPictures = field(repr=False)

    @property
    def pictures(self) -> list[Picture]:
        """They are drawn when first asked for."""
        return self._pictures.get()

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return as_html(self.text, self.pictures)


SomeResult = TypeVar("SomeResult", bound=Result)


def read(shown: _native._Shown) -> dict[str, Any]:
    """All that a command gave, under the names of a result's fields."""
    details = json.loads(shown["details"])
    common = {"details": details, "text": shown["text"], "_pictures": LazyPictures(shown["drawing"])}
    return {**details, **json.loads(shown["more"]), **common}


def build(kind: type[SomeResult], values: dict[str, Any], **given: Any) -> SomeResult:
    """Each field that is not `given` comes from `values`, which leaves out those that are None."""
    values = values | given
    arguments: dict[str, Any] = {member.name: values.get(member.name) for member in fields(kind)}
    return kind(**arguments)


def optional_path(text: str | None) -> Path | None:
    return None if text is None else Path(text)


@dataclass(frozen=True, eq=False)
class Preset(Result):
    """Its `text` is the commented file."""

    preset: str
    file: Path | None


@dataclass(frozen=True, eq=False)
class Description(Result):
    name: str
    quantities: dict[str, str] = field(repr=False)
    """The meaning of each name that a formula can use."""
    functions: list[str] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Trace:
    """One trial, with a row for each step."""

    layout: int
    lights: NDArray[np.float32] = field(repr=False)
    """A row of x and y for each light."""
    poses: NDArray[np.float32] = field(repr=False)
    """x, y and heading in degrees before each step, and one more row for after the last."""
    readings: NDArray[np.float32] = field(repr=False)
    """A column for each of `task.sensors`."""
    inputs: NDArray[np.float32] = field(repr=False)
    """A column for each of `task.inputs`."""
    commands: NDArray[np.float32] = field(repr=False)
    """Left and right, before the robot clamps them."""
    states: NDArray[np.str_] | None = field(repr=False)
    """For a machine, the name of the state that it was in."""
    rules: NDArray[np.int64] | None = field(repr=False)
    """For a machine, the number from 1 of the rule that fired."""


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
    traces: list[Trace] | None = field(repr=False)
    """If asked for, one for each trial."""


@dataclass(frozen=True, eq=False)
class Trained(Result):
    controller: Controller
    test: Evaluation
    """On trials that training never saw. Quote this, not `fitness`."""
    success_interval: tuple[float, float] | None
    """The 95% Clopper-Pearson interval of the test's success rate, if the test is a sample."""
    crash_interval: tuple[float, float] | None
    baselines: dict[str, Any] | None = field(repr=False)
    """The champion beside robots that sense nothing: `standing_still` and `driving_blindly`. Also its `stuck_rate`."""
    unseen_arenas: int
    """How many of the test's arenas training never ran in."""
    tolerances: dict[str, Any] | None = field(repr=False)
    """As in `Checked`, if the task's robot has imperfections."""
    subject: dict[str, str] = field(repr=False)
    """Fingerprints of the controller, robot, arena and scoring that the test and the verdict are about."""
    fitness: float
    verdict: Verdict | None
    """What the champion's check said, if the task asks for a proof."""
    archive: dict[str, Any] | None = field(repr=False)
    """The descriptors and each cell's score, if the trainer was map-elites."""
    passed: bool
    """False if the task asks for a proof, and the champion has none."""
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
class Candidate:
    """One of the machines that `simplify` chose among, and how it does on the task's test."""

    controller: Controller = field(repr=False)
    rules: int
    states: int
    agreement: float
    score: float
    success_rate: float
    crash_rate: float


@dataclass(frozen=True, eq=False)
class Simplified(Result):
    controller: Controller
    states: int
    rules: int
    exact: bool
    """Whether it gives the original's commands on every sequence of inputs."""
    agreement: float
    """The share of its steps in which both wheels are within a tenth of top speed of the original's commands."""
    curve: list[Candidate] = field(repr=False)
    """The best machine of each size, smallest first. Sizes that gained nothing are left out."""


@dataclass(frozen=True, eq=False)
class Checked(Result):
    verdict: Verdict
    passed: bool
    """Whether it is proved, and every claim holds."""
    reason: str
    counterexample: dict[str, Any] | None
    tolerances: dict[str, Any] = field(repr=False)
    """Its `limits` say where each imperfection `holds_at` and `fails_at`. `nearest` names the one nearest its limit,
    unless time ran out and left some `unmeasured`."""
    subject: dict[str, str] = field(repr=False)
    """Fingerprints of the controller, robot, arena and scoring that the verdict is about."""


@dataclass(frozen=True, eq=False)
class Report(Result):
    report: Path
    """The page."""
    plots: list[Path] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Imported(Result):
    kind: str
    """arena, robot, or a controller's kind."""
    file: Path
    skipped: list[str]
    """What the file held that was dropped."""
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Exported(Result):
    files: list[Path]
    footprint: dict[str, int] | None
    """The most bytes of `flash` and `ram` that code for a microcontroller takes."""
    notes: list[str]
    string: str | None
    """For the format `fsm`."""


@dataclass(frozen=True, eq=False)
class Study(Result):
    folder: Path
    table: Path | None
    report: Path | None
    runs: int
    missing: int
    """Runs that other shards have yet to finish. There is no table or report until this is 0."""
    failed: int
    rows: list[dict[str, Any]] = field(repr=False)
    """Each run's variant, seed, measures and error, as `pandas.DataFrame` takes them."""


@dataclass(frozen=True, eq=False)
class Batch:
    """Each array has an entry for each controller: its mean over the trials."""

    scores: NDArray[np.float64]
    measures: dict[str, NDArray[np.float64]] = field(repr=False)
    """The final x, y, heading_x and heading_y; steps, success, crashed and zones; and each named part."""
    steps: int
    """Robot-steps really simulated, by all of them together."""
    task: Task
    test: bool
    """Whether the trials were the test's."""

    def stack(self, *names: str) -> NDArray[np.float64]:
        """These measures side by side, with a row for each controller."""
        return np.column_stack([self.measures[name] for name in names])

    @property
    def picture(self) -> Picture:
        return Picture(*_native.draw_positions(self.task._native, self.test, self.stack("x", "y").tolist()))

    def _repr_svg_(self) -> str:
        return self.picture.svg
