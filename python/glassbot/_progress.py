"""How far long work has got, for a callback or a bar."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ._arguments import as_whole
from .errors import BadInput

BAR_WIDTH = 30


@dataclass(frozen=True)
class Status:
    """What a `progress=` callback is given. It cancels the work by returning False."""

    stage: Literal["training", "trials", "tuning", "checking", "study"]
    share: float
    """From 0 to 1. While checking, it is the share of the time limit."""
    generation: int | None = None
    best: float | None = None
    """In training, the leader's score."""
    done: int | None = None
    """Trials, or a study's runs."""
    total: int | None = None
    """A study's runs that were still to do at the start."""

    def __str__(self) -> str:
        if self.stage == "training":
            return f"generation {self.generation}, best {self.best:.3f}"
        if self.stage == "trials":
            return f"{self.done:,} trials"
        if self.stage == "study":
            return f"{self.done} of {self.total} runs"
        return self.stage


Progress = bool | Callable[[Status], object] | None


class Execution:
    """The `threads=` and `progress=` of one call. Leaving its `with` block wipes the bar."""

    def __init__(self, threads: int | None, progress: Progress = None) -> None:
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            raise BadInput(f"progress: True or a function is needed, not {progress!r}")
        self.threads: int | None = as_whole("threads", threads)
        self._progress = progress
        self._line_length = 0

    @property
    def callback(self) -> Callable[..., bool] | None:
        return None if self._progress is None or self._progress is False else self.report

    def report(self, *arguments: Any, **figures: Any) -> bool:
        """Takes the fields of a `Status`, and says whether to go on."""
        status = Status(*arguments, **figures)
        if callable(self._progress):
            answer = self._progress(status)
            return answer is not False and answer is not np.False_
        if self._progress:
            bar = "#" * round(status.share * BAR_WIDTH)
            self._rewrite_line(f"[{bar:{BAR_WIDTH}}] {status.share:4.0%}  {status}")
        return True

    def _rewrite_line(self, line: str) -> None:
        print(line.ljust(self._line_length), end="\r", file=sys.stderr, flush=True)
        self._line_length = len(line)

    def __enter__(self) -> "Execution":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._line_length:
            self._rewrite_line("")
