"""Python's values as the library takes them: TOML text, whole numbers and rows of numbers."""

import json
import os
from collections.abc import Collection, Mapping
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .errors import BadInput

PathLike = str | os.PathLike[str]


def as_toml(key: str, value: Any) -> str:
    """The value as inline TOML. `key` says where it is, for an error."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return "{" + ", ".join(toml_entries(value, f"{key}.")) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(as_toml(f"{key}.{index}", item) for index, item in enumerate(value)) + "]"
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, float):
        return repr(value)
    if isinstance(value, str | int):
        return json.dumps(value, ensure_ascii=False)
    raise BadInput(f"{key}: a number, text, list or dict is needed, not {value!r}")


def toml_entries(table: Mapping[str, Any], prefix: str = "") -> list[str]:
    """`"key" = value` for each entry."""
    return [f"{as_toml(prefix, str(key))} = {as_toml(f'{prefix}{key}', value)}" for key, value in table.items()]


def as_settings(values: Mapping[str, Any] | None) -> list[str]:
    """What the command line's `--set` would be given."""
    return [f"{key}={'' if value is None else as_toml(key, value)}" for key, value in (values or {}).items()]


def as_text(path: PathLike | None) -> str | None:
    """A preset's name or a path, as text."""
    return None if path is None else os.fspath(path)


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


def as_rows(name: str, values: ArrayLike, dtype: DTypeLike, lengths: Collection[int], meaning: str) -> NDArray[Any]:
    """One row of numbers, or several. A row must have one of the `lengths`."""
    try:
        rows: NDArray[Any] = np.require(values, dtype, ["C", "ALIGNED"])
    except (TypeError, ValueError) as cause:
        raise BadInput(f"{name}: a row holds {meaning}, but these are not rows of numbers") from cause
    if rows.ndim not in (1, 2) or rows.shape[-1] not in lengths:
        raise BadInput(f"{name}: a row holds {meaning}, but the shape is {rows.shape}")
    return rows
