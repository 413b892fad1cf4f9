"""Tasks and controllers. Wherever one is asked for, a preset's name or a path will do too."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import PathLike, as_rows, as_settings, as_whole, toml_entries
from ._progress import Execution
from ._shown import LazyPictures, Picture, as_html
from .errors import BadInput

Table = Mapping[str, Any]
ArenaLike = PathLike | Table | Sequence[PathLike | Table]


def _changes(arena: ArenaLike | None, values: Table | None) -> tuple[str | None, list[str]]:
    """The name of an arena, and the settings. An arena that is written out is the first setting."""
    if isinstance(arena, str | os.PathLike):
        return os.fspath(arena), as_settings(values)
    return None, as_settings(None if arena is None else {"arena": arena}) + as_settings(values)


class Task:
    """A preset, an experiment file, or a dict of what such a file holds. It is checked and compiled.

    `arena` replaces the arena with a preset, a file, a dict, or a list of those.
    `set` overrides keys, as in `{"trainer.population": 100}`; None removes a key.
    It pickles whole, and then needs no file.
    """

    def __init__(self, source: PathLike | Table, *, arena: ArenaLike | None = None, set: Table | None = None) -> None:
        if isinstance(source, Mapping):
            self._native = _native.Task.parse("\n".join(toml_entries(source)), *_changes(arena, set))
        else:
            self._native = _native.Task.load(os.fspath(source), *_changes(arena, set))

    @classmethod
    def from_toml(cls, text: str, *, arena: ArenaLike | None = None, set: Table | None = None) -> Task:
        """From the text of an experiment file. Paths in it begin at the current folder."""
        task = cls.__new__(cls)
        task._native = _native.Task.parse(text, *_changes(arena, set))
        return task

    @property
    def name(self) -> str:
        return self._native.name()

    @property
    def sensors(self) -> list[str]:
        """The names of the robot's sensors, in order."""
        return self._native.sensors()

    @property
    def inputs(self) -> list[str]:
        """The names of what a controller reads, in order."""
        return self._native.inputs()

    @property
    def top_speed(self) -> float:
        """The command that an action of 1 stands for in the Gymnasium environments."""
        return self._native.top_speed()

    @property
    def bounds(self) -> list[float]:
        """x0, y0, x1 and y1 of the arena, or of the first if there are several."""
        return self._native.bounds()

    @property
    def parameter_count(self) -> int:
        """How many parameters the task's net has."""
        return self._native.parameter_count()

    @property
    def picture(self) -> Picture:
        return Picture(*self._native.picture())

    def net(self, parameters: ArrayLike) -> Controller:
        """The controller that one row of `evaluate_batch`'s parameters stands for."""
        row = np.asarray(parameters, dtype=np.float32)
        if row.ndim != 1:
            raise BadInput(f"parameters: one row is needed, but the shape is {row.shape}")
        return Controller._of(_native.net(self._native, row.tolist()))

    def to_toml(self) -> str:
        """The experiment as a file, with every default filled in."""
        return self._native.toml()

    def __repr__(self) -> str:
        return f"<glassbot.Task {self.name}>"

    def __str__(self) -> str:
        return self._native.text()

    def _repr_svg_(self) -> str:
        return self.picture.svg


TaskLike = Task | PathLike | Table


class Controller:
    """A controller file, rules (.rules), a rule table (.csv), a Mealy string (.fsm) or a FREVO result (.zre).

    All but the first take the robot of the `task`. Call it on readings to get its commands.
    """

    def __init__(self, path: PathLike, task: TaskLike | None = None) -> None:
        self._native = _native.Controller.load(path, None if task is None else as_task(task)._native)

    @classmethod
    def _of(cls, native: _native.Controller) -> Controller:
        controller = cls.__new__(cls)
        controller._native = native
        return controller

    @classmethod
    def from_toml(cls, text: str, task: TaskLike | None = None) -> Controller:
        """From the text of a controller file. If that holds no robot, it takes the `task`'s."""
        return cls._of(_native.Controller(text, None if task is None else as_task(task)._native))

    @classmethod
    def from_rules(cls, text: str, task: TaskLike) -> Controller:
        """From the text of a .rules file, for the robot of the `task`."""
        return cls._of(_native.Controller.from_rules(text, as_task(task)._native))

    @property
    def kind(self) -> str:
        """machine, linear, recurrent, layered, rbf or q-table."""
        return self._native.kind()

    @property
    def sensors(self) -> list[str]:
        """The names of its robot's sensors, in order, without those that are formulas of the others."""
        return self._native.sensors()

    @property
    def inputs(self) -> list[str]:
        """The names of what it reads, in order. Each is one sensor's reading, or combines several."""
        return self._native.inputs()

    @property
    def parameters(self) -> NDArray[np.float32] | None:
        """A net's parameters, as `evaluate_batch` takes them. Other kinds have none."""
        parameters = self._native.parameters()
        return None if parameters is None else np.array(parameters, dtype=np.float32)

    def __call__(self, readings: ArrayLike | None = None, *, inputs: ArrayLike | None = None) -> NDArray[np.float32]:
        """The left and right command for the raw `readings` of its `sensors`, or for its `inputs`.

        Each call is one step, and changes its memory. Several rows are steps in turn, and give a row each.
        """
        if readings is not None and inputs is None:
            rows = as_rows("readings", readings, np.float32, [len(self.sensors)], ", ".join(self.sensors))
            commands = self._native.on_readings(rows.ravel())
        elif inputs is not None and readings is None:
            rows = as_rows("inputs", inputs, np.float32, [len(self.inputs)], ", ".join(self.inputs))
            commands = self._native.on_inputs(rows.ravel())
        else:
            raise BadInput("give either readings or inputs=")
        return commands.reshape(*rows.shape[:-1], 2)

    def reset(self, *, seed: int = 1, trial: int = 0) -> None:
        """Clears its memory. A Q-table then draws its actions as in this `trial` of `evaluate` with this `seed`."""
        self._native.reset(as_whole("seed", seed), as_whole("trial", trial))

    def to_toml(self) -> str:
        return self._native.toml()

    def to_rules(self) -> str:
        """The text of a .rules file. Only a machine has one."""
        text = self._native.rules()
        if text is None:
            raise BadInput(f"a {self.kind} controller has no rules; `simplify` makes a machine of it")
        return text

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Writes its file: as rules if the name ends in .rules, and else as TOML.

        Without `force`, it replaces only a file that `save` wrote and nobody has edited.
        """
        self._native.save(path, force)

    def __repr__(self) -> str:
        return f"<glassbot.Controller {self.kind}>"

    def __str__(self) -> str:
        return _native.explain(self._native, None, 1, Execution(None))["text"]

    def _repr_html_(self) -> str:
        shown = _native.explain(self._native, None, 1, Execution(None))
        return as_html(shown["text"], LazyPictures(shown["drawing"]).get())


ControllerLike = Controller | PathLike


def as_task(task: TaskLike) -> Task:
    return task if isinstance(task, Task) else Task(task)


def as_controller(controller: ControllerLike, task: Task | None) -> Controller:
    return controller if isinstance(controller, Controller) else Controller(controller, task)
