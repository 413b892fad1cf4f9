"""Tasks and controllers. Wherever one is asked for, a preset's name or a path will do too."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._shown import Picture, as_html
from .errors import BadInput

PathLike = str | os.PathLike[str]


def _as_toml(value: Any) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_as_toml(key)} = {_as_toml(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_as_toml, value)) + "]"
    return json.dumps(os.fspath(value) if isinstance(value, os.PathLike) else value, ensure_ascii=False)


def as_settings(values: Mapping[str, Any] | None) -> list[str]:
    """What `--set` would be given."""
    return [f"{key}={'' if value is None else _as_toml(value)}" for key, value in (values or {}).items()]


def as_whole(name: str, value: Any) -> Any:
    """A count or a seed as an `int`, so that `1e6` will do. None stays None."""
    if value is None:
        return None
    is_whole_float = isinstance(value, float | np.floating) and float(value).is_integer()
    if not ((is_whole_float or isinstance(value, SupportsIndex)) and 0 <= int(value) < 2**64):
        raise BadInput(f"{name}: a whole number from 0 up is needed, not {value!r}")
    return int(value)


def as_wholes(**values: Any) -> dict[str, Any]:
    return {name: as_whole(name, value) for name, value in values.items()}


class Task:
    """A preset or an experiment file, checked and compiled. It pickles whole, and then needs no file.

    `set` overrides keys as `--set` does, as in `{"trainer.population": 100}`; None removes a key.
    `arena` replaces the arena with a preset or file.
    """

    def __init__(
        self, source: PathLike, *, arena: PathLike | None = None, set: Mapping[str, Any] | None = None
    ) -> None:
        self._native = _native.Task.load(
            os.fspath(source), None if arena is None else os.fspath(arena), as_settings(set)
        )

    @property
    def name(self) -> str:
        return self._native.name()

    @property
    def inputs(self) -> list[str]:
        """The names of what a controller reads, in order."""
        return self._native.inputs()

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
        return Controller._of(self._native.net(row.tolist()))

    def to_toml(self) -> str:
        """The experiment as a file, with every default filled in."""
        return self._native.toml()

    def __repr__(self) -> str:
        return f"<glassbot.Task {self.name}>"

    def __str__(self) -> str:
        return self._native.text()

    def _repr_svg_(self) -> str:
        return self.picture.svg


class Controller:
    """A controller file, a rule table (.csv), a Mealy string (.fsm) or a FREVO result (.zre).

    All but the first need the `task` whose robot they drive.
    """

    def __init__(self, path: PathLike, task: Task | PathLike | None = None) -> None:
        self._native = _native.Controller.load(path, None if task is None else as_task(task)._native)

    @classmethod
    def _of(cls, native: _native.Controller) -> Controller:
        controller = cls.__new__(cls)
        controller._native = native
        return controller

    @classmethod
    def from_toml(cls, text: str) -> Controller:
        return cls._of(_native.Controller(text))

    @property
    def kind(self) -> str:
        """machine, recurrent, layered, rbf or q-table."""
        return self._native.kind()

    @property
    def parameters(self) -> NDArray[np.float32] | None:
        """A net's parameters, as `evaluate_batch` takes them. Other kinds have none."""
        parameters = self._native.parameters()
        return None if parameters is None else np.array(parameters, dtype=np.float32)

    def to_toml(self) -> str:
        return self._native.toml()

    def save(self, path: PathLike) -> None:
        self._native.save(path)

    def __repr__(self) -> str:
        return f"<glassbot.Controller {self.kind}>"

    def __str__(self) -> str:
        return _native.explain(self._native, None, 1, None)[1]

    def _repr_html_(self) -> str:
        _, text, pictures = _native.explain(self._native, None, 1, None)
        return as_html(text, (Picture(*picture) for picture in pictures))


def as_task(task: Task | PathLike) -> Task:
    return task if isinstance(task, Task) else Task(task)


def as_controller(controller: Controller | PathLike, task: Task | None) -> Controller:
    return controller if isinstance(controller, Controller) else Controller(controller, task)
